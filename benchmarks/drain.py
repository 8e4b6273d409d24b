"""How consolidation scales with the backlog and with workers, on real `hindsight_worker` processes.

python -m benchmarks.drain [backlog|workers] [--facts 5000 50000]
"""

import argparse
import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil
from django.db import connection
from django.db.models import Max, Min

from benchmarks import harness
from consolidation.health.invariants import audit
from hindsight.embedded.server import Server
from memory.api import retain
from memory.models import AsyncOperation, MemoryUnit
from memory.planning import Batch, Create, Plan, Planner
from memory.providers.spaces import active_space

WORDS = [
    f"{a}{b}{c}" for a in "bdfgklmnprst" for b in ("al", "en", "or", "um") for c in ("ba", "do", "ki", "vo")
]


class InstantPlanner(Planner):
    """As an LLM planner is, it is given eight facts and their twelve nearest observations. It makes one more."""

    def plan(self, batch: Batch) -> Plan:
        return Plan([Create(f"Noted: {batch.facts[0].text}", [fact.pk for fact in batch.facts])])


class SlowPlanner(InstantPlanner):
    def plan(self, batch: Batch) -> Plan:
        time.sleep(0.2)
        return super().plan(batch)


PLANNERS = {"instant": "benchmarks.drain.InstantPlanner", "no LLM": ""}


def fill(bank: str, facts: int) -> None:
    """One scope, the worst case: every observation is a candidate for every batch. A fifth are repeats."""
    rng = random.Random(bank)
    texts: list[str] = []
    for n in range(facts):
        texts.append(
            rng.choice(texts) if n % 5 == 4 else f"Crate {n} holds {' '.join(rng.sample(WORDS, 5))}."
        )
    for start in range(0, facts, 2500):
        retain(bank, texts[start : start + 2500], document_id=f"part {start}", tags=["depot"])


@contextmanager
def index_built_afterwards() -> Iterator[None]:
    """It only shortens the set-up: the drain runs with the vector index in place."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT indexname, indexdef FROM pg_indexes WHERE indexname LIKE 'hindsight_hnsw%'")
        [(name, definition)] = cursor.fetchall()
        active_space()
        cursor.execute(f"DROP INDEX {name}")
        yield
        cursor.execute(definition)


def drain(workers: int) -> dict[str, float]:
    """From the first claim to the last commit. CPU time, PostgreSQL's included, depends less on other load."""
    harness.analyze()
    facts = MemoryUnit.objects.backlog().count()
    server = psutil.Process(Server(harness.DATA_DIR).pid())
    process = harness.manage("hindsight_worker", "--drain", f"--workers={workers}")
    used: dict[int, float] = {}
    peak = 0

    def sample() -> float:
        nonlocal peak
        members = harness.family(process)
        for member in (*members, *server.children()):
            with suppress(psutil.NoSuchProcess):
                used[member.pid] = sum(member.cpu_times()[:2])
                peak = max(peak, member.memory_info().rss if member in members[1:] else 0)
        return sum(used.values())

    try:
        harness.wait_until(AsyncOperation.objects.exclude(started_at=None).exists, 120)
        before = sample()
        while process.poll() is None:
            sample()
            time.sleep(0.5)
    finally:
        harness.kill(process)
    cpu = sample() - before
    if MemoryUnit.objects.backlog().exists() or any(finding.count for finding in audit()):
        raise SystemExit("The drain left a backlog or broke an invariant.")
    span = AsyncOperation.objects.aggregate(start=Min("started_at"), end=Max("finished_at"))
    seconds = (span["end"] - span["start"]).total_seconds()
    return {
        "facts": facts,
        "seconds": seconds,
        "ms a fact": 1000 * seconds / facts,
        "CPU ms a fact": 1000 * cpu / facts,
        "worker MB": peak / 2**20,
        "load": os.getloadavg()[0],
    }


def by_backlog(sizes: list[int], planner: str) -> None:
    rows: list[dict[str, Any]] = []
    for size in sizes:
        with harness.scratch_database(EMBEDDING_MODEL=harness.HASH_EMBEDDER, PLANNER=PLANNERS[planner]):
            with index_built_afterwards():
                fill("bank", size)
            rows.append(row := drain(1))
            row["observations"] = MemoryUnit.objects.observations().count()
            row["ratio"] = row["ms a fact"] / rows[0]["ms a fact"]
            row["CPU ratio"] = row["CPU ms a fact"] / rows[0]["CPU ms a fact"]
    harness.report(f"One worker, {planner} planner", rows)


def by_workers() -> None:
    rows: list[dict[str, Any]] = []
    for workers in (1, 4):
        with harness.scratch_database(
            EMBEDDING_MODEL=harness.HASH_EMBEDDER, PLANNER="benchmarks.drain.SlowPlanner"
        ):
            for bank in range(8):
                fill(f"bank {bank}", 200)
            rows.append(row := {"workers": workers, **drain(workers)})
            row["speed-up"] = rows[0]["seconds"] / row["seconds"]
    harness.report("Eight banks, a planner that waits 200 ms a call", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["backlog", "workers"], help="default: both")
    parser.add_argument("--facts", type=int, nargs="+", default=[5_000, 50_000])
    parser.add_argument("--planner", choices=PLANNERS, default="instant")
    arguments = parser.parse_args()
    if arguments.part != "workers":
        by_backlog(arguments.facts, arguments.planner)
    if arguments.part != "backlog":
        by_workers()


if __name__ == "__main__":
    main()
