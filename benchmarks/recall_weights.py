"""Fit the weights of recall's ranking, and score them leaving one conversation out at a time.

python -m benchmarks.recall_weights --locomo FILE

The fit makes a question's evidence as likely as it can under a softmax of the candidates' scores.
"""

import argparse
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks import harness, recall_sets
from benchmarks.recall_quality import ask, by_kind, store
from benchmarks.recall_sets import Labelled
from memory.recall import ranking

# These serve what the labelled sets lack: models without token vectors, identifiers, given entities, causes,
# relatives, junk and observations.
FIXED = {"cosine", "bm25", "named entities", "cause or effect", "about a relative", "junk", "sources"}
SHIPPED = {name: weight for weights in ranking.WEIGHTS.values() for name, weight in weights.items()}
FITTED = [name for name in SHIPPED if name not in FIXED]
PULL_TO_ZERO = 0.02
STEPS = 12


@dataclass
class Example:
    bank: str
    features: np.ndarray  # A row for each candidate, and a column for each of FITTED.
    fixed_scores: np.ndarray
    evidence: np.ndarray  # Each candidate's share of the question's evidence.


def examples(labelled: Labelled) -> list[Example]:
    found, features = [], ranking.features
    questions = iter(labelled.questions)

    def noting(units: list[Any], *rest: Any) -> ranking.Features:
        values, question = features(units, *rest), next(questions)
        hits = np.array([json.loads(unit.metadata)["label"] in question.evidence for unit in units])
        columns = np.array([values[name] for name in FITTED], float).T
        fixed = sum(SHIPPED[name] * values[name] for name in FIXED)
        found.append(Example(question.bank, columns, fixed, hits / len(question.evidence)))
        return values

    with patch.object(ranking, "features", noting):
        ask(labelled)
    return found


def fit(training: list[Example]) -> dict[str, float]:
    """By Newton's method, from zero, so that nothing of the shipped weights is in the result."""
    weights = np.zeros(training[0].features.shape[1])
    for _ in range(STEPS):
        slope, curvature = PULL_TO_ZERO * weights, PULL_TO_ZERO * np.eye(len(weights))
        for example in training:
            chances = np.exp(example.features @ weights + example.fixed_scores)
            chances /= chances.sum()
            centred = example.features - chances @ example.features
            slope -= example.evidence @ centred
            curvature += example.evidence.sum() * (centred.T * chances) @ centred
        weights -= np.linalg.solve(curvature, slope) / 2  # A whole step overshoots from so far away.
    return dict(zip(FITTED, weights.round(2).tolist(), strict=True))


def weighted(fitted: dict[str, float]) -> Any:
    signals = {
        signal: {name: fitted.get(name, weight) for name, weight in weights.items()}
        for signal, weights in ranking.WEIGHTS.items()
    }
    return patch.object(ranking, "WEIGHTS", signals)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, required=True, metavar="FILE")
    sets = {"LoCoMo": recall_sets.locomo(parser.parse_args().locomo), "Notes": recall_sets.notes()}
    with harness.scratch_database():
        store(*sets.values())
        known = [example for labelled in sets.values() for example in examples(labelled)]
        for name, labelled in sets.items():
            answers = []
            for bank in sorted({question.bank for question in labelled.questions}):
                with weighted(fit([example for example in known if example.bank != bank])):
                    answers += ask(
                        replace(labelled, questions=[q for q in labelled.questions if q.bank == bank])
                    )
            harness.report(f"{name}: each bank with weights fitted on the others", by_kind(answers))
    table = [
        {"feature": name, "fitted": weight, "shipped": SHIPPED[name]} for name, weight in fit(known).items()
    ]
    harness.report("Weights fitted on all", table)


if __name__ == "__main__":
    main()
