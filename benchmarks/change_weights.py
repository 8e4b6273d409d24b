"""Fit the weights by which consolidation judges a replacement, on the tuning pairs, and print them.

python -m benchmarks.change_weights
"""

import numpy as np

from benchmarks import harness
from benchmarks.changes import OTHER_FACTS, pairs
from consolidation.observations.judging import Judge
from memory.providers.entailment import get_entailment_model
from memory.text.changes import could_replace, cues
from memory.text.claims import read_claim

PENALTY = 0.3  # On the square of each weight.
STEPS = 30


def examples() -> list[tuple[str, str, bool]]:
    """The labelled pairs, and each earlier fact beside one that has nothing to do with it."""
    labelled = [(old, new, kind == "replaces") for kind, (old, new, *_) in pairs("tuning") if kind != "same"]
    unrelated = [(old, OTHER_FACTS[n % len(OTHER_FACTS)], False) for n, (old, _, _) in enumerate(labelled)]
    return labelled + unrelated


def fit(evidence: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Logistic regression, by Newton's method."""
    weights = np.zeros(evidence.shape[1])
    for _ in range(STEPS):
        chance = 1 / (1 + np.exp(-evidence @ weights))
        curvature = (evidence.T * chance * (1 - chance)) @ evidence + PENALTY * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, evidence.T @ (chance - labels) + PENALTY * weights)
    return weights


def weights() -> dict[str, float]:
    judge = Judge(get_entailment_model())
    read = [(read_claim(old), read_claim(new), label) for old, new, label in examples()]
    cases = [(old, new, label) for old, new, label in read if could_replace(old, new)]
    rows = [
        {"always": 1, **cues(old, new), "closeness": judge.closeness(old, new), **judge.inferences(old, new)}
        for old, new, _ in cases
    ]
    fitted = fit(np.array([list(row.values()) for row in rows]), np.array([label for *_, label in cases]))
    return dict(zip(rows[0], fitted.round(1).tolist(), strict=True))


if __name__ == "__main__":
    with harness.scratch_database():
        print(weights())
