"""Scores the shipped network on examples that it was not trained on. It needs no PyTorch."""

import argparse
from pathlib import Path

import numpy as np

from memory.kinds import Intent, Kind, classify, intents
from training.kinds.examples import Example, written
from training.kinds.outside import public


def share(hits: np.ndarray) -> str:
    return f"{hits.mean():.2f} of {len(hits)}" if len(hits) else "none"


def report_kinds(examples: list[Example], show_mistakes: bool) -> None:
    """The likeliest kind is right if it is among a sentence's labels. Recall is over those with one label."""
    targets = np.array([example.kinds for example in examples])
    best = classify([example.text for example in examples]).argmax(axis=1)
    right = targets[np.arange(len(best)), best] > 0
    print("\n| Kind | Precision | Recall |\n|---|---|---|")
    for kind in Kind:
        print(f"| {kind.name} | {share(right[best == kind])} | {share(right[targets[:, kind] == 1])} |")
    print(f"| All | {share(right)} | |")
    for at in np.flatnonzero(~right & show_mistakes):
        print(f"{Kind(best[at]).name}, not {Kind(targets[at].argmax()).name}: {examples[at].text}")


def report_intents(examples: list[Example], show_mistakes: bool) -> None:
    wanted = np.array([example.intents for example in examples]) > 0
    found = intents([example.text for example in examples]) > 0.5
    print("\n| Intent | Precision | Recall |\n|---|---|---|")
    for intent, is_wanted, is_found in zip(Intent, wanted.T, found.T, strict=True):
        print(f"| {intent.name} | {share(is_wanted[is_found])} | {share(is_found[is_wanted])} |")
    for at, column in np.argwhere((wanted != found) & show_mistakes):
        print(f"{'Missed' if wanted[at, column] else 'Wrongly'} {Intent(column).name}: {examples[at].text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", default="test*", help="a pattern for the names of the example files")
    parser.add_argument(
        "--suite", type=Path, help="the folder of the public sets, to score their sentences too"
    )
    parser.add_argument("--mistakes", action="store_true")
    options = parser.parse_args()
    examples = written(options.files)
    report_kinds([example for example in examples if example.kinds is not None], options.mistakes)
    report_intents([example for example in examples if example.kinds is None], options.mistakes)
    if options.suite:
        report_kinds(public(options.suite, options.files), options.mistakes)


if __name__ == "__main__":
    main()
