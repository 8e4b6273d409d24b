"""Write to many banks while workers, clusters and PostgreSQL are killed; then count what went wrong.

python -m benchmarks.chaos [--seed N] [--short]

The seed fixes each writer's choices and the order of the faults. Their interleaving is the machine's.
"""

import argparse
import os
import random
import signal
import subprocess
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import IO, Any

import psutil
from django.db import InterfaceError, OperationalError, connection
from django.db.models import Count
from django.db.models.functions import Now

from benchmarks import harness
from benchmarks.chaos_features import BANKS, Features
from consolidation.api import create_mental_model
from consolidation.health.invariants import audit
from consolidation.models import MentalModel
from hindsight.embedded.server import Server
from memory.api import delete_document, retain
from memory.errors import Misconfigured, NotFound
from memory.models import AsyncOperation, MemoryUnit
from memory.planning import Batch, Create, Plan, Planner, Update

WRITERS = 4
TAGS = ["north", "south", "east"]
SHARED = "shared log"
STALL_SECONDS = 30


@dataclass(frozen=True)
class Size:
    banks: int
    facts: int
    kills: int
    restarts: int


FULL, SHORT = Size(20, 5000, 200, 3), Size(3, 150, 4, 1)


class ChaosPlanner(Planner):
    """No wording repeats, so a batch that was applied twice shows as a fact with two observations."""

    def plan(self, batch: Batch) -> Plan:
        time.sleep(0.05)
        text, ids = f"Finding {uuid.uuid4()}.", [fact.pk for fact in batch.facts]
        if len(ids) < 4 and batch.observations and batch.observations[0].proof_count < 8:
            return Plan(updates=[Update(batch.observations[0].pk, text, ids)])
        return Plan([Create(text, ids)])


def persist(call: Callable[[], Any]) -> Any:
    """As a client would: send it again until it is acknowledged."""
    give_up = time.monotonic() + 120
    while True:
        try:
            return call()
        except (OperationalError, InterfaceError, Misconfigured):
            if time.monotonic() > give_up:
                raise
            connection.close()
            time.sleep(0.2)


class Writer:
    """Keeps a record of what was acknowledged. Its documents are its own, except each bank's shared log."""

    def __init__(self, seed: int, number: int, banks: list[str]) -> None:
        self.rng, self.number, self.banks = random.Random(f"{seed} {number}"), number, banks
        self.documents: dict[tuple[str, str], list[str]] = {}
        self.calls: Counter[str] = Counter()
        self.facts = self.serial = 0

    def write_up_to(self, facts: int) -> None:
        try:
            while self.facts < facts:
                self.step()
                self.facts = sum(map(len, self.documents.values()))
        finally:
            connection.close()

    def step(self) -> None:
        rng, bank = self.rng, self.rng.choice(self.banks)
        [action] = rng.choices(
            ["retain", "append", "share", "replace", "delete", "raw delete"], [5, 4, 2, 3, 1, 1]
        )
        own = [key for key in self.documents if key[0] == bank and key[1] != SHARED]
        if not own:
            action = "retain"
        self.calls[action] += 1
        new = [f"Crate {self.number}x{self.serial + n} arrived." for n in range(rng.randint(1, 12))]
        self.serial += len(new)
        key = (bank, f"{self.number}/{self.serial}") if action == "retain" else rng.choice(own)
        if action == "raw delete":
            observations = MemoryUnit.objects.observations().filter(bank=bank)
            persist(observations.filter(sources__text=self.documents[key][0]).delete)
        elif action == "delete":
            with suppress(NotFound):  # The first try went through, and its answer was lost.
                persist(partial(delete_document, *key))
            del self.documents[key]
        elif action in ("append", "share"):
            key = (bank, SHARED) if action == "share" else key
            self.send(key, new, "append")
            self.documents[key] = [*self.documents.get(key, ()), *new]
        else:
            lines = [line for line in self.documents.get(key, ()) if rng.random() < 0.6] + new
            self.send(key, lines, "replace")
            self.documents[key] = lines

    def send(self, key: tuple[str, str], lines: list[str], mode: str) -> None:
        options: dict[str, Any] = {
            "tags": [self.rng.choice(TAGS)],
            "background": self.rng.random() < 0.6,
            "operation_id": uuid.UUID(int=self.rng.getrandbits(128)),
        }
        persist(partial(retain, key[0], lines, document_id=key[1], update_mode=mode, **options))


class Fleet:
    """Two supervised clusters. Only their own processes are ever signalled."""

    def __init__(self, seed: int, log: IO[bytes]) -> None:
        self.rng, self.log = random.Random(seed), log
        self.faults: Counter[str] = Counter()
        self.supervisors = [self.start(), self.start()]

    def start(self) -> "subprocess.Popen[Any]":
        env = os.environ | {"DJANGO_SETTINGS_MODULE": "benchmarks.chaos_settings"}
        return harness.manage("hindsight_worker", "--workers=2", env=env, stdout=self.log, stderr=self.log)

    def victim(self) -> tuple[int, psutil.Process] | None:
        """A worker that holds an operation, and the number of its cluster."""
        names = persist(lambda: list(AsyncOperation.objects.processing().values_list("worker", flat=True)))
        busy = {int(name.rpartition(":")[2]) for name in names}
        members = [
            (n, process) for n, each in enumerate(self.supervisors) for process in harness.family(each)
        ]
        return next((member for member in members if member[1].pid in busy), None)

    def strike(self, fault: str) -> None:
        victim, give_up = None, time.monotonic() + 30
        while not (victim := self.victim()) and time.monotonic() < give_up and not settled():
            time.sleep(0.02)
        number, worker = victim or (self.rng.randrange(2), None)
        if fault == "restart":
            server = Server(harness.DATA_DIR)
            if (
                pid := server.pid()
            ):  # SIGQUIT is a crash, with recovery from the log. The next client starts it.
                os.kill(pid, signal.SIGINT if self.faults[fault] % 2 else signal.SIGQUIT)
                harness.wait_until(lambda: server.pid() != pid, 60)
        elif fault == "cluster":
            harness.kill(self.supervisors[number])
            self.supervisors[number] = self.start()
        else:
            members = harness.family(self.supervisors[number])
            if fault == "bystander" or not worker:
                worker = self.rng.choice(members[1:] or members)
            with suppress(psutil.NoSuchProcess):
                worker.kill()
            if worker.pid == self.supervisors[number].pid:
                self.supervisors[number].wait()
                self.supervisors[number] = self.start()
        self.faults[fault] += 1


def settled(*more: Any) -> bool:
    left = (AsyncOperation.objects.in_flight(), MemoryUnit.objects.backlog(), MentalModel.objects.stale())
    return not any(persist(rows.exists) for rows in (*left, *more))


def stalled() -> bool:
    recent = AsyncOperation.objects.filter(updated_at__gt=Now() - timedelta(seconds=STALL_SECONDS))
    return not persist(recent.exists)


def damage(writers: list[Writer]) -> dict[str, int]:
    stored: dict[tuple[str, str], list[str]] = {}
    facts = MemoryUnit.objects.facts().exclude(bank__in=BANKS)
    for bank, name, text in facts.order_by("position").values_list("bank", "document__external_id", "text"):
        stored.setdefault((bank, name), []).append(text)
    expected = Counter((key, line) for w in writers for key, lines in w.documents.items() for line in lines)
    found = Counter((key, line) for key, lines in stored.items() for line in lines)
    disordered = sum(
        [line for line in stored.get(key, ()) if line in lines] != lines
        for writer in writers
        for key, lines in writer.documents.items()
    )
    cited = facts.annotate(times=Count("observation_links"))
    return {
        "acknowledged facts lost": (expected - found).total(),
        "facts stored twice, or back after deletion": (found - expected).total(),
        "documents out of order": disordered,
        "facts counted twice": cited.filter(times__gt=1).count(),
        "facts never counted": cited.filter(times=0).count(),
        "operations stuck": AsyncOperation.objects.in_flight().count(),
        "operations failed": AsyncOperation.objects.failed().count(),
        "automatic models stale": MentalModel.objects.stale().count(),
        "breaches found by hindsight_check": sum(finding.count for finding in audit()),
    }


def run(size: Size, seed: int, log: IO[bytes]) -> bool:
    banks = [f"bank {n}" for n in range(size.banks)]
    for bank in banks:
        for tags in ([], TAGS[:1]):
            create_mental_model(
                bank, name="Crates", source_query="Crates?", tags=tags, refresh_after_consolidation=True
            )
    writers = [Writer(seed, number, banks) for number in range(WRITERS)]
    faults = [("worker", "cluster", "worker", "bystander")[n % 4] for n in range(size.kills)]
    faults += ["restart"] * size.restarts
    random.Random(seed).shuffle(faults)
    features = Features(seed, persist)
    start, fleet = time.monotonic(), Fleet(seed, log)
    try:
        with ThreadPoolExecutor(WRITERS) as pool:
            for number, fault in enumerate(
                faults, 1
            ):  # Each fault strikes during its own share of the writes.
                share = -(-size.facts * number // (len(faults) * WRITERS))
                writing = [pool.submit(writer.write_up_to, share) for writer in writers]
                features.write()
                time.sleep(fleet.rng.uniform(0, 0.3))
                fleet.strike(fault)
                for future in writing:
                    future.result()
        harness.wait_until(lambda: settled(*features.unsettled()) or stalled(), 1800, step=0.5)
    finally:
        for supervisor in fleet.supervisors:
            harness.kill(supervisor)
    done = {
        "banks": size.banks,
        "facts at the end": persist(MemoryUnit.objects.facts().count),
        **{
            f"calls: {name}": count
            for name, count in sorted(sum((w.calls for w in writers), Counter()).items())
        },
        **{f"faults: {name}": count for name, count in sorted(fleet.faults.items())},
        **features.done(),
        "operations": AsyncOperation.objects.count(),
        "operations claimed more than once": AsyncOperation.objects.filter(attempts__gt=1).count(),
        "seconds": round(time.monotonic() - start),
    }
    wrong = damage(writers) | features.damage()
    harness.report(f"Chaos, seed {seed}", [{"what": name, "count": n} for name, n in (done | wrong).items()])
    for operation in AsyncOperation.objects.exclude(status__in=["completed", "cancelled"])[:10]:
        print(operation, operation.status, operation.waiting_reason or operation.error_message)
    return not any(wrong.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--short", action="store_true", help="the size that the tests run")
    arguments = parser.parse_args()
    options = {"EMBEDDING_MODEL": harness.HASH_EMBEDDER, "PLANNER": "benchmarks.chaos.ChaosPlanner"}
    with tempfile.NamedTemporaryFile(prefix="hindsight-chaos-", suffix=".log", delete=False) as log:
        with harness.scratch_database(LEASE_SECONDS=3, LLM_MODEL="", LLM_PROVIDER="", **options):
            if not run(SHORT if arguments.short else FULL, arguments.seed, log):
                raise SystemExit(f"A guarantee was broken. The workers' output is in {log.name}.")
        os.unlink(log.name)


if __name__ == "__main__":
    main()
