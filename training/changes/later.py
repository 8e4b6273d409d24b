"""Fit the weights by which recall orders two answers that no link joins, and write memory/recall/later.json.

python -m training.changes.later LONGMEMEVAL

A logistic regression, on the pairs of candidates of which just one is evidence: is it the later?
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import harness  # isort: split

from benchmarks import changes, chats
from memory.inputs.scope import Scope
from memory.recall.later import WEIGHTS, WEIGHTS_FILE, challenges
from memory.recall.request import parse_request
from memory.recall.search import BUDGETS, Search

CHAT_BANKS = 3
# Of long turns, few that are close behind are updates, but an outdated answer in front does the most harm.
WEIGHT_OF_LATER = 4
PULL_TO_ZERO = 0.1
STEPS = 20


def cases(bank: str, question: str, evidence: frozenset[str]) -> Iterator[tuple[dict[str, float], bool]]:
    ranking, _ = Search({bank: Scope(types=["world"])}, parse_request(question), BUDGETS["mid"]).run()
    wanted = [json.loads(unit.metadata).get("turn", unit.document_id) in evidence for unit in ranking.units]
    scores = ranking.scores() - ranking.signals["current"]
    for (old, new), features in challenges(ranking.units, ranking.query, scores):
        if wanted[old] != wanted[new]:
            yield features, wanted[new]


def questions(longmemeval: Path) -> Iterator[tuple[str, str, frozenset[str]]]:
    for name in ("tune", "turns"):
        for bank, (kind, texts) in changes.stored_pairs(name).items():
            if kind != "same":
                yield bank, texts[-1], frozenset(["new" if kind == "replaces" else "old"])
    for bank in chats.read_banks(longmemeval)[:CHAT_BANKS]:
        yield from ((asked.bank, asked.text, asked.evidence) for asked in chats.prepare(bank))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("longmemeval", type=Path)
    path = parser.parse_args().longmemeval
    WEIGHTS.clear()  # They may name features that are gone.
    with harness.scratch_database():
        features, later = zip(*(case for asked in questions(path) for case in cases(*asked)), strict=True)
    table = np.array([list(each.values()) for each in features], float)
    weights, counts = (
        np.zeros(table.shape[1]),
        np.where(np.array(later) & [each["long"] for each in features], WEIGHT_OF_LATER, 1),
    )
    for _ in range(STEPS):
        chances = 1 / (1 + np.exp(-table @ weights))
        curvature = (table.T * counts * chances * (1 - chances)) @ table + PULL_TO_ZERO * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, (counts * (chances - later)) @ table + PULL_TO_ZERO * weights)
    moved = np.array(later)[table @ weights > 0]
    print(
        f"The later is right in {sum(later)} of {len(later)}, and in {moved.sum()} of {len(moved)} that move."
    )
    fitted = dict(zip(features[0], weights.round(2).tolist(), strict=True))
    WEIGHTS_FILE.write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
