"""How much labelled evidence recall finds, what each signal adds, and how long it takes.

python -m benchmarks.recall_quality [--locomo FILE] [--signals]
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median
from typing import Any
from unittest.mock import patch

from benchmarks import harness, recall_sets
from benchmarks.recall_sets import Labelled
from memory.api import recall, retain
from memory.conf import conf
from memory.providers.embeddings import get_embedder
from memory.recall.corpus import rows
from memory.recall.ranking import WEIGHTS
from memory.retain.indexing import vector_literal

FLOOR = """
SELECT id, text FROM hindsight_unit JOIN hindsight_embedding ON unit_id = id
WHERE bank_id = %(bank)s ORDER BY vector <#> %(vector)s::halfvec LIMIT 10
"""


def scores(labelled: Labelled) -> dict[str, dict[str, float]]:
    """By kind of question: the share of its evidence among the first k distinct items."""
    shares: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for question in labelled.questions:
        found = recall(
            question.bank, question.text, types=["world", "experience"], query_timestamp=labelled.now
        )
        ranked = list(dict.fromkeys(result.metadata["label"] for result in found.results))
        for kind in ("all", question.kind):
            for k in (1, 5, 10, 20):
                shares[kind][k].append(
                    len(question.evidence.intersection(ranked[:k])) / len(question.evidence)
                )
    return {
        kind: {"questions": len(by_k[1]), **{f"recall@{k}": fmean(values) for k, values in by_k.items()}}
        for kind, by_k in shares.items()
    }


def signals(labelled: Labelled) -> list[dict[str, Any]]:
    """The candidates stay the same, so "only meaning" is a little better than a plain vector search."""
    trials = {f"without {name}": {name: 0} for name in WEIGHTS if name != "proof"}
    trials |= {
        f"only {kept}": {name: 0 for name in WEIGHTS if name != kept} for kept in ("meaning", "keywords")
    }
    table = []
    for trial, weights in trials.items():
        with patch.dict(WEIGHTS, weights):
            table.append({"ranking": trial, **scores(labelled)["all"]})
    return table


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
    parser.add_argument("--signals", action="store_true", help="also score with each signal turned off")
    options = parser.parse_args()
    sets = {"Notes and tickets": recall_sets.notes()}
    if options.locomo:
        sets["LoCoMo"] = recall_sets.locomo(options.locomo)
    with harness.scratch_database():
        for name, labelled in sets.items():
            harness.report(f"{name}: retain", [load(labelled)])
            harness.analyze()
            harness.report(name, [{"kind": kind, **row} for kind, row in scores(labelled).items()])
            harness.report(f"{name}: median latency", [latency(labelled)])
            if options.signals:
                harness.report(f"{name}: signals", signals(labelled))


if __name__ == "__main__":
    main()
