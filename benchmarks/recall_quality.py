"""How much labelled evidence recall finds, what each signal adds, and how long it takes.

python -m benchmarks.recall_quality [--locomo FILE]
"""

import argparse
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from statistics import fmean, median
from typing import Any

from benchmarks import harness, recall_sets
from benchmarks.recall_sets import Labelled, Question
from memory.api import Recalled, recall, retain
from memory.conf import conf
from memory.index.indexing import vector_literal
from memory.providers.embeddings import get_embedder
from memory.recall.corpus import rows
from memory.recall.ranking import WEIGHTS

FLOOR = """
SELECT id, text FROM hindsight_unit JOIN hindsight_embedding ON unit_id = id
WHERE bank_id = %(bank)s ORDER BY vector <#> %(vector)s::halfvec LIMIT 10
"""


def ask(labelled: Labelled) -> list[tuple[Question, list[Recalled]]]:
    options: dict[str, Any] = {
        "types": ["world", "experience"],
        "query_timestamp": labelled.now,
        "max_tokens": 10**6,
    }
    return [
        (question, recall(question.bank, question.text, **options).results) for question in labelled.questions
    ]


def scores(
    answers: list[tuple[Question, list[Recalled]]], names: Collection[str] | None = None
) -> dict[str, float]:
    """The mean share of the evidence among the first k distinct items, if need be ranked by some signals only."""
    shares = defaultdict(list)
    for question, results in answers:
        if names is not None:
            shuffled = sorted(
                results, key=lambda result: result.text
            )  # So that ties keep nothing of the ranking.
            results = sorted(shuffled, key=lambda result: -sum(result.signals.get(name, 0) for name in names))
        ranked = list(dict.fromkeys(result.metadata["label"] for result in results))
        for k in (1, 5, 10, 20):
            shares[k].append(len(question.evidence.intersection(ranked[:k])) / len(question.evidence))
    return {"questions": len(answers), **{f"recall@{k}": fmean(values) for k, values in shares.items()}}


def by_kind(answers: list[tuple[Question, list[Recalled]]]) -> list[dict[str, Any]]:
    kinds = ["all", *sorted({question.kind for question, _ in answers})]
    return [{"kind": kind, **scores([a for a in answers if kind in ("all", a[0].kind)])} for kind in kinds]


def by_signal(answers: list[tuple[Question, list[Recalled]]]) -> list[dict[str, Any]]:
    """The same candidates, ranked with one more signal at a time."""
    names = list(WEIGHTS)
    return [{"adding": name, **scores(answers, names[: n + 1])} for n, name in enumerate(names)]


def latency(labelled: Labelled) -> dict[str, float]:
    embedder = get_embedder(conf.EMBEDDING_MODEL)

    def floor(bank: str, text: str) -> None:
        rows(FLOOR, {"bank": bank, "vector": vector_literal(embedder.embed([text])[0])})

    pairs = [
        [1000 * harness.timed(lambda run=run, q=q: run(q.bank, q.text)) for run in (floor, recall)]
        for q in labelled.questions
    ]
    floors, recalls = map(median, zip(*pairs, strict=True))
    return {"floor ms": floors, "recall ms": recalls, "ratio": recalls / floors}


def load(labelled: Labelled) -> dict[str, float]:
    """A document a call, each also given to the embedder alone, in turn."""
    embedder = get_embedder(conf.EMBEDDING_MODEL)
    alone = stored = 0.0
    for bank, items in labelled.documents:
        alone += harness.timed(lambda items=items: embedder.embed([item["content"] for item in items]))
        stored += harness.timed(lambda bank=bank, items=items: retain(bank, items))
    count = sum(len(items) for _, items in labelled.documents)
    return {
        "items": count,
        "embedder items/s": count / alone,
        "retain items/s": count / stored,
        "share": alone / stored,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, metavar="FILE", help="conversations in LoCoMo's format")
    options = parser.parse_args()
    sets = {"Notes and tickets": recall_sets.notes()}
    if options.locomo:
        sets["LoCoMo"] = recall_sets.locomo(options.locomo)
    with harness.scratch_database():
        for name, labelled in sets.items():
            harness.report(f"{name}: retain", [load(labelled)])
            harness.analyze()
            harness.report(name, by_kind(answers := ask(labelled)))
            harness.report(f"{name}: signals", by_signal(answers))
            harness.report(f"{name}: median latency", [latency(labelled)])


if __name__ == "__main__":
    main()
