"""Retain and recall as one bank grows, with the real embedder. At full size it takes half an hour.

python -m benchmarks.recall_scale --locomo FILE [--units 100000] [--plot FILE.svg]

Each unit is two random sentences of the file's conversations, so the vocabulary does not grow with the bank
and every word gets commoner: the hard case for keyword search. The queries are the file's questions.
"""

import argparse
import itertools
import random
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import fmean, quantiles
from typing import Any
from unittest.mock import patch

from benchmarks import harness, recall_sets
from memory.api import recall, retain
from memory.conf import conf
from memory.index.indexing import vector_literal
from memory.inputs.scope import Scope
from memory.providers.embeddings import get_embedder
from memory.recall import vectors
from memory.recall.corpus import Corpus, rows
from memory.recall.search import BUDGETS

CALL = 500
QUERIES = 300
SCOPES = {
    "whole bank": Scope(),
    "20% tag": Scope(["fifth"], "any_strict"),
    "1% tag": Scope(["rare"], "any_strict"),
}


def items(labelled: recall_sets.Labelled, seed: int) -> Iterator[dict[str, Any]]:
    turns = [item["content"].partition(": ") for _, items in labelled.documents for item in items]
    sentences = [
        s for _, _, text in turns for s in re.split(r"(?<=[.!?]) +", " ".join(text.split())) if len(s) > 25
    ]
    speakers, dice = sorted({speaker for speaker, _, _ in turns}), random.Random(seed)
    for n in itertools.count():
        yield {
            "content": f"{dice.choice(speakers)}: {' '.join(dice.sample(sentences, 2))}",
            "document_id": f"chat-{n // 20}",
            "timestamp": datetime(2022, 1, 1, tzinfo=UTC) + timedelta(days=n // 20 * 37 % 730),
            "tags": [tag for tag, share in (("fifth", 0.2), ("rare", 0.01)) if dice.random() < share],
        }


def grow(bank: str, source: Iterator[dict[str, Any]], units: int) -> dict[str, float]:
    """The rates of the last calls, each of which is also given to the embedder alone."""
    alone = stored = 0.0
    calls = units // CALL
    for call in range(calls):
        batch = list(itertools.islice(source, CALL))
        seconds = harness.timed(lambda batch=batch: retain(bank, batch))
        if call >= calls - 6:
            stored += seconds
            texts = [item["content"] for item in batch]
            alone += harness.timed(lambda texts=texts: get_embedder(conf.EMBEDDING_MODEL).embed(texts))
    count = CALL * min(calls, 6)
    return {"embedder items/s": count / alone, "retain items/s": count / stored, "share": alone / stored}


def latencies(banks: dict[str, int], queries: list[str], **options: Any) -> list[dict[str, Any]]:
    """The banks take turns, so that any other load falls on all alike."""
    times = [[1000 * harness.timed(lambda b=b, q=q: recall(b, q, **options)) for b in banks] for q in queries]
    cuts = [quantiles(column, n=20) for column in zip(*times, strict=True)]
    return [
        {
            "units": units,
            "median ms": cut[9],
            "p95 ms": cut[18],
            "median ratio": cut[9] / cuts[0][9],
            "p95 ratio": cut[18] / cuts[0][18],
        }
        for units, cut in zip(banks.values(), cuts, strict=True)
    ]


def agreement(bank: str, scope: Scope, queries: list[str]) -> dict[str, Any]:
    """At the depth that recall asks for."""
    corpus, shares = Corpus(bank, scope), []
    for vector in map(vector_literal, get_embedder(conf.EMBEDDING_MODEL).embed(queries)):
        found = vectors.nearest(corpus, vector, BUDGETS["mid"])[:10]
        with patch.object(vectors, "worth_the_index", lambda corpus: False):
            shares.append(len(set(found) & set(vectors.nearest(corpus, vector, 10))) / 10)
    method = "HNSW" if vectors.worth_the_index(corpus) else "exact"
    return {"units": corpus.size, "method": method, "top 10 shared with brute force": fmean(shares)}


def plot(table: list[dict[str, Any]], path: Path) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(6, 3.2), layout="constrained")
    sizes = [row["units"] for row in table]
    for name in ("p95", "median"):
        axes.semilogx(sizes, [row[f"{name} ms"] for row in table], marker="o", label=name)
    axes.set(xlabel="Units in the bank", ylabel="Recall, ms", ylim=(0, None))
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.legend(frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, required=True, metavar="FILE")
    parser.add_argument("--units", type=int, default=100_000)
    parser.add_argument("--plot", type=Path, metavar="FILE", help="needs matplotlib")
    options = parser.parse_args()
    labelled = recall_sets.locomo(options.locomo)
    queries = [question.text for question in random.Random(0).sample(labelled.questions, QUERIES)]
    banks = {"small": options.units // 100, "medium": options.units // 10, "large": options.units}
    with harness.scratch_database():
        rates = [
            {"units": units, **grow(bank, items(labelled, units), units)} for bank, units in banks.items()
        ]
        harness.report("Bulk retain, as each bank reaches its size", rates)
        harness.analyze()
        harness.report("Recall", table := latencies(banks, queries))
        harness.report("Recall, 1% tag", latencies(banks, queries, tags=["rare"], tags_match="any_strict"))
        searches = [
            {"scope": name, **agreement("large", scope, queries[:100])} for name, scope in SCOPES.items()
        ]
        harness.report("Vector search", searches)
        [(size,)] = rows("SELECT pg_database_size(current_database())")
        harness.report("Storage", [{"bytes a unit": size // sum(banks.values())}])
    if options.plot:
        plot(table, options.plot)


if __name__ == "__main__":
    main()
