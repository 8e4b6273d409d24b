"""Recall and retain as one bank grows to a million units, and what that does to the small banks beside it.

BENCHMARK_DIR=FOLDER python -m benchmarks.recall_scale --locomo FILE [--units 1000000] [--plot FILE.svg]

The units and their vectors are synthetic: see `recall_volume`. The queries are the file's questions, embedded by
the real model. Loading takes a quarter of an hour and 7 GB of disk; a run in the same folder skips it.
"""

import argparse
import random
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from statistics import fmean, quantiles
from typing import Any

import numpy as np
from django.db import connection, connections, transaction

from benchmarks import harness, recall_sets
from benchmarks.recall_volume import Loader, indexes_built_afterwards
from memory.api import recall, retain
from memory.inputs.scope import Scope
from memory.models import Bank
from memory.providers.spaces import embed_query
from memory.recall import vectors
from memory.recall.corpus import Corpus, rows
from memory.recall.related import vectors_of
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


def load(labelled: recall_sets.Labelled, units: int) -> None:
    """Each bank is named for its size. The database `alone` has only the small ones."""
    loader = Loader(labelled)
    with indexes_built_afterwards():
        for size in SMALL_BANKS:
            loader.load(str(size), size)
    harness.analyze()
    with connection.cursor() as cursor:
        cursor.execute("CREATE DATABASE alone TEMPLATE hindsight")
    with indexes_built_afterwards():
        loader.load(str(units), units)
    harness.analyze()


@contextmanager
def using(database: Any) -> Iterator[None]:
    usual, connections["default"] = connections["default"], database
    try:
        yield
    finally:
        connections["default"] = usual


def latencies(sizes: list[int], queries: list[str], **options: Any) -> list[dict[str, Any]]:
    """The banks take turns, so that any other load falls on all alike."""
    alone = connection.copy()
    alone.settings_dict["NAME"] = "alone"

    def milliseconds(size: int, is_alone: bool, query: str) -> float:
        with using(alone) if is_alone else nullcontext():
            return 1000 * harness.timed(lambda: recall(str(size), query, **options))

    cases = [*((size, True) for size in SMALL_BANKS), *((size, False) for size in sizes)]
    times = [[milliseconds(*case, query) for case in cases] for query in queries]
    alone.close()
    cuts = {
        case: quantiles(column, n=20) for case, column in zip(cases, zip(*times, strict=True), strict=True)
    }
    medians = {case: cut[9] for case, cut in cuts.items()}
    return [
        {
            "units": size,
            "median ms": medians[size, False],
            "p95 ms": cuts[size, False][18],
            f"against {sizes[0]:,} alone": medians[size, False] / medians[sizes[0], True],
            "against itself alone": medians[size, False] / medians[size, True] if size in SMALL_BANKS else "",
        }
        for size in sizes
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
    parser.add_argument("--units", type=int, default=1_000_000)
    parser.add_argument("--plot", type=Path, metavar="FILE", help="needs matplotlib")
    options = parser.parse_args()
    labelled = recall_sets.locomo(options.locomo)
    queries = [question.text for question in random.Random(0).sample(labelled.questions, QUERIES)]
    sizes, large = [*SMALL_BANKS, options.units], str(options.units)
    with harness.scratch_database():
        if not Bank.objects.filter(pk=large).exists():
            load(labelled, options.units)
        compared = queries[:COMPARED_QUERIES]
        searches = [{"scope": name, **agreement(large, scope, compared)} for name, scope in SCOPES.items()]
        harness.report("Vector search", searches)
        harness.report("Recall", table := latencies(sizes, queries))
        harness.report("Recall, 1% tag", latencies(sizes, compared, tags=["rare"], tags_match="any_strict"))
        harness.report(
            "Retain", [{"units": n, "items a second": retain_rate(str(n), labelled)} for n in sizes]
        )
        [(size,)] = rows("SELECT pg_database_size(current_database())")
        harness.report("Storage", [{"bytes a unit": size // sum(sizes)}])
    if options.plot:
        plot(table, options.plot)


if __name__ == "__main__":
    main()
