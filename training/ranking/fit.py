"""Fit recall's weights and write them to memory/recall/weights.json.

python -m training.ranking.fit --fit SET... [--measure SET...]

Sets are in the form of `benchmarks.chats`. Those of `--measure` are only scored, for their licences allow no more.
The project's own sets are always fitted on. Each set is reported with weights that were fitted on the others.

The ranking makes a question's evidence as likely as it can under a softmax of the candidates' scores. The chance that a
candidate is needed, by which `context()` cuts, is a logistic regression on those scores.
"""

import argparse
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import chats, harness
from memory.inputs.scope import Scope
from memory.inputs.values import parse_as_of, parse_timestamp
from memory.recall.ranking import WEIGHTS, WEIGHTS_FILE, chance_features
from memory.recall.request import parse_request
from memory.recall.search import BUDGETS, Search
from training.ranking import own_sets

NAMES = [name for weights in WEIGHTS["signals"].values() for name in weights]
# These serve what the sets lack: identifiers, dates in a query, named speakers, given entities, causes, tool output,
# small talk and observations. They were chosen, not fitted.
FIXED = {
    "bm25": 1.0,
    "in window": 4.0,
    "named speaker": 2.5,
    "named entities": 0.5,
    "cause or effect": 1.0,
    "machine": -6.0,
    "courtesy": -2.0,
    "sources": 0.2,
}
# Every set counts as 1, whatever its size, but for those with few or uniform questions.
SET_WEIGHTS = {"memora": 0.5, "notes": 0.2, "factconsolidation": 0.1}
PULL_TO_ZERO = 0.0005
STEPS = 14


@dataclass
class Example:
    features: np.ndarray  # A row for each candidate, and a column for each of NAMES.
    labels: list[str]
    evidence: frozenset[str]
    documents: np.ndarray
    relevance: np.ndarray
    intent: np.ndarray

    def groups(self) -> list[np.ndarray]:
        """For each piece of evidence that is among the candidates, its passages."""
        labels = np.array(self.labels)
        return [np.flatnonzero(labels == label) for label in self.evidence.intersection(self.labels)]


def examples(banks: Iterable[dict[str, Any]]) -> list[Example]:
    found = []
    for question in (question for bank in banks for question in chats.prepare(bank)):
        scopes = {question.bank: Scope(types=["world", "experience"])}
        times = (
            parse_as_of(question.times.get("as_of")),
            parse_timestamp(question.times.get("query_timestamp")),
        )
        ranking, _ = Search(scopes, parse_request(question.text), BUDGETS["mid"], *times).run()
        if ranking and (question.evidence or question.kind == own_sets.KIND):
            features = np.array([ranking.features[name] for name in NAMES], float).T
            labels = [question.label(json.loads(unit.metadata)) for unit in ranking.units]
            others = (
                np.array([unit.document for unit in ranking.units]),
                ranking.relevance,
                ranking.query.intent,
            )
            found.append(Example(features, labels, question.evidence, *others))
    return found


def weighted(sets: dict[str, list[Example]]) -> list[tuple[Example, float]]:
    total = sum(SET_WEIGHTS.get(name, 1) for name in sets)
    return [(each, SET_WEIGHTS.get(name, 1) / total / len(own)) for name, own in sets.items() for each in own]


def fit_ranking(sets: dict[str, list[Example]]) -> np.ndarray:
    """By Newton's method, from zero, so that nothing of the shipped weights is in the result."""
    weights = np.array([FIXED.get(name, 0) for name in NAMES])
    free = np.array([name not in FIXED for name in NAMES])
    cases = [(each, each.features[:, free], each.groups(), weight) for each, weight in weighted(sets)]
    for _ in range(STEPS):
        slope, curvature = PULL_TO_ZERO * weights[free], PULL_TO_ZERO * np.eye(free.sum())
        for example, features, groups, weight in cases:
            scores = example.features @ weights
            chances = np.exp(scores - np.logaddexp.reduce(scores))
            centred, share = features - chances @ features, weight / max(len(example.evidence), 1)
            for group in groups:  # Any one passage of a turn will do.
                slope -= share * chances[group] @ centred[group] / chances[group].sum()
            curvature += share * len(groups) * (centred.T * chances) @ centred
        weights[free] -= np.linalg.solve(curvature, slope) / 2  # A whole step overshoots from so far away.
    return weights


def fit_chance(sets: dict[str, list[Example]], ranking: np.ndarray) -> dict[str, float]:
    """The best passage of each piece of evidence is needed. Its other passages count neither way.

    Every labelled question has an answer, and many real requests do not. So each is also asked without the
    documents that hold its evidence, and then nothing is needed.
    """
    tables, needed, counts = [], [], []
    for example, weight in weighted(sets):
        scores = example.features @ ranking
        wanted, count = np.zeros(len(scores)), np.full(len(scores), weight)
        for group in example.groups():
            best = group[scores[group].argmax()]
            count[group], count[best], wanted[best] = 0, weight, 1
        for kept in (np.full(len(scores), True), ~np.isin(example.documents, example.documents[wanted > 0])):
            if kept.any():
                found = chance_features(scores[kept], example.relevance[kept], example.intent)
                tables.append(np.array(list(found.values())).T)
                needed.append(wanted[kept])
                counts.append(count[kept])
    table, wanted, count = np.vstack(tables), np.concatenate(needed), np.concatenate(counts)
    weights = np.zeros(table.shape[1])
    pull = PULL_TO_ZERO / 10  # Few candidates are needed, so the slopes are small.
    for _ in range(STEPS):
        chances = 1 / (1 + np.exp(-table @ weights))
        curvature = (table.T * count * chances * (1 - chances)) @ table + pull * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, (count * (chances - wanted)) @ table + pull * weights)
    return dict(zip(found, weights.round(2).tolist(), strict=True))


def scored(known: Sequence[Example], weights: np.ndarray) -> dict[str, float]:
    rows = []
    for example in (each for each in known if each.evidence):
        order = np.argsort(-example.features @ weights)
        top = list(dict.fromkeys(example.labels[number] for number in order))[:10]
        rows.append(
            (len(example.evidence.intersection(top)) / len(example.evidence), top[0] in example.evidence)
        )
    return {
        "questions": len(rows),
        **dict(zip(["recall@10", "first"], np.mean(rows, axis=0).tolist(), strict=True)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--fit", nargs="+", type=Path, required=True, metavar="SET")
    parser.add_argument("--measure", nargs="+", type=Path, default=[], metavar="SET")
    options = parser.parse_args()
    banks = {path.name.partition(".")[0]: chats.read_banks(path) for path in (*options.fit, *options.measure)}
    strangers = [session for bank in next(iter(banks.values())) for session in bank["sessions"]]
    banks |= {"people": own_sets.people(strangers), "notes": own_sets.notes()}
    with harness.scratch_database(NLI_MODEL="off"):
        sets = {name: examples(own) for name, own in banks.items()}
    measured = {path.name.partition(".")[0] for path in options.measure}
    fitted = {name: own for name, own in sets.items() if name not in measured}
    weights = fit_ranking(fitted)
    rows = []
    for name, own in sets.items():
        others = {other: each for other, each in fitted.items() if other != name}
        rows.append({"set": name, **scored(own, fit_ranking(others) if name in fitted else weights)})
    harness.report("Each set, with weights that were fitted on the others", rows)
    by_name = dict(zip(NAMES, weights.round(2).tolist(), strict=True))
    signals = {signal: {name: by_name[name] for name in own} for signal, own in WEIGHTS["signals"].items()}
    written = {"signals": signals, "chance": fit_chance(fitted, weights)}
    WEIGHTS_FILE.write_text(json.dumps(written, indent=2) + "\n")


if __name__ == "__main__":
    main()
