"""Scores the shipped network on examples that it was not trained on. It needs no PyTorch."""

import argparse

import numpy as np

from memory.kinds import Intent, Kind, classify, intents
from training.kinds.examples import written


def print_row(
    name: str, chosen: np.ndarray, right: np.ndarray, wanted: np.ndarray, found: np.ndarray
) -> None:
    print(f"| {name} | {wanted.sum()} | {right[chosen].mean():.2f} | {found[wanted].mean():.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "files", nargs="?", default="test*", help="a pattern for the names of the example files"
    )
    parser.add_argument("--mistakes", action="store_true")
    options = parser.parse_args()
    examples = written(options.files)
    sentences = [example for example in examples if example.kinds is not None]
    queries = [example for example in examples if example.kinds is None]

    # The likeliest kind is right if it is among a sentence's labels. Recall is over the sentences with one label.
    targets, kinds = np.array([e.kinds for e in sentences]), classify([e.text for e in sentences])
    best = kinds.argmax(axis=1)
    right = targets[np.arange(len(best)), best] > 0
    print("| Kind | Examples | Precision | Recall |\n|---|---|---|---|")
    for kind in Kind:
        print_row(kind.name, best == kind, right, targets[:, kind] == 1, right)
    print(f"\nRight: {right.mean():.3f} of {len(right)}\n")

    wanted, asked = np.array([e.intents for e in queries]) > 0, intents([e.text for e in queries]) > 0.5
    print("| Intent | Examples | Precision | Recall |\n|---|---|---|---|")
    for intent in Intent:
        print_row(intent.name, asked[:, intent], wanted[:, intent], wanted[:, intent], asked[:, intent])

    if options.mistakes:
        for at in np.flatnonzero(~right):
            print(
                f"{Kind(best[at]).name} {kinds[at].max():.2f}, not {Kind(targets[at].argmax()).name}:",
                sentences[at].text,
            )
        for at, intent in np.argwhere(wanted != asked):
            print("Missed" if wanted[at, intent] else "Wrongly", f"{Intent(intent).name}:", queries[at].text)


if __name__ == "__main__":
    main()
