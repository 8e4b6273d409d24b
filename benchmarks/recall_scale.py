"""Recall and retain as one bank grows to a million units, and what that does to the small banks beside it.

BENCHMARK_DIR=FOLDER python -m benchmarks.recall_scale --locomo FILE [--units 1000000]

The units and their vectors are synthetic: see `recall_volume`. The queries are the file's questions, embedded by
the real model. Loading takes a quarter of an hour and 7 GB of disk; a run in the same folder skips it.
"""

import argparse
import random
from functools import partial
from pathlib import Path
from statistics import fmean, quantiles
from typing import Any

import numpy as np
from django.db import connection, transaction

from benchmarks import harness, recall_sets
from benchmarks.recall_volume import Loader, indexes_built_afterwards
from memory.api import recall, retain
from memory.inputs.scope import Scope
from memory.models import Bank
from memory.providers.spaces import embed_query
from memory.recall import vectors
from memory.recall.closest import vectors_of
from memory.recall.corpus import Corpus, rows
from memory.recall.search import BUDGETS

SMALL_BANKS = [1000, 10_000]
QUERIES = 200
COMPARED_QUERIES = 100
RETAINED = 300
SCOPES = {
    "whole bank": Scope(),
    "20% tag": Scope(["fifth"], "any_strict"),
    "1% tag": Scope(["rare"], "any_strict"),
}


def load(labelled: recall_sets.Labelled, sizes: list[int]) -> None:
    """Each bank is named for its size."""
    loader = Loader(labelled)
    with indexes_built_afterwards():
        for size in sizes:
            loader.load(str(size), size)
    harness.analyze()


def latencies(sizes: list[int], queries: list[str]) -> list[dict[str, Any]]:
    """The scopes take turns, so that any other load falls on all alike."""
    cases = {f"{size:,} units": partial(recall, str(size)) for size in sizes}
    for name, scope in SCOPES.items():
        if scope.tags:
            cases[f"{name} of {sizes[-1]:,}"] = partial(recall, str(sizes[-1]), tags=scope.tags)
    times = [[1000 * harness.timed(partial(case, query)) for case in cases.values()] for query in queries]
    cuts = [quantiles(column, n=20) for column in zip(*times, strict=True)]
    return [
        {"scope": name, "median ms": cut[9], "p95 ms": cut[18], "against the first": cut[9] / cuts[0][9]}
        for name, cut in zip(cases, cuts, strict=True)
    ]


def brute_force(corpus: Corpus, asked: np.ndarray) -> list[set[str]]:
    """The ten closest units to each query, from one pass over the scope's vectors."""
    sql = f"""
        SELECT halfvec_send(vector), id::text FROM hindsight_unit JOIN hindsight_embedding ON unit_id = id
        WHERE {corpus.visible}
    """
    ids, cosines = [], []
    with transaction.atomic(), connection.chunked_cursor() as cursor:
        cursor.execute(sql)
        while found := cursor.fetchmany(20_000):
            ids += [pk for _, pk in found]
            cosines.append(asked @ vectors_of(corpus, found).T)
    return [{ids[n] for n in np.argpartition(-row, 10)[:10]} for row in np.hstack(cosines)]


def agreement(bank: str, scope: Scope, queries: list[str]) -> dict[str, Any]:
    """At the depth that recall asks for."""
    corpus = Corpus({bank: scope})
    asked = np.array([embed_query(corpus.space, query).vector for query in queries])
    shares = [
        len(best & set(map(str, vectors.nearest(corpus, vector, BUDGETS["mid"])[:10]))) / 10
        for vector, best in zip(asked, brute_force(corpus, asked), strict=True)
    ]
    method = "HNSW" if vectors.worth_the_index(corpus) else "scan"
    return {"units": corpus.size, "method": method, "top 10 shared with brute force": fmean(shares)}


def retain_rate(bank: str, labelled: recall_sets.Labelled) -> float:
    """Real turns, in one call that is rolled back."""
    turns = [item["content"] for _, items in labelled.documents for item in items][:RETAINED]
    with transaction.atomic():
        seconds = harness.timed(lambda: retain(bank, turns))
        transaction.set_rollback(True)
    return len(turns) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, required=True, metavar="FILE")
    parser.add_argument("--units", type=int, default=1_000_000)
    options = parser.parse_args()
    labelled = recall_sets.locomo(options.locomo)
    queries = [question.text for question in random.Random(0).sample(labelled.questions, QUERIES)]
    sizes, large = [*SMALL_BANKS, options.units], str(options.units)
    with harness.scratch_database():
        if not Bank.objects.filter(pk=large).exists():
            load(labelled, sizes)
        compared = queries[:COMPARED_QUERIES]
        searches = [{"scope": name, **agreement(large, scope, compared)} for name, scope in SCOPES.items()]
        harness.report("Vector search", searches)
        harness.report("Recall", latencies(sizes, queries))
        harness.report(
            "Retain", [{"units": n, "items a second": retain_rate(str(n), labelled)} for n in sizes]
        )
        [(size,)] = rows("SELECT pg_database_size(current_database())")
        harness.report("Storage", [{"bytes a unit": size // sum(sizes)}])


if __name__ == "__main__":
    main()
