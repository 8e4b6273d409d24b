"""Concurrent clients mix retain and recall against `hindsight_serve`. Any error or lost item fails the run."""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from typing import Any

from benchmarks import harness
from hindsight.models import APIKey
from memory.models import AsyncOperation, MemoryUnit

BANKS = ["north", "south"]
GOODS = ["flour", "olive oil", "tinned tomatoes", "coffee beans", "rye bread", "goat cheese", "honey", "rice"]
EVENTS = ["arrived late", "was damaged", "was returned", "was paid in full", "is waiting at the dock"]
MIX = {"recall": 5, "retain": 2, "append": 1, "background retain": 2}


@contextmanager
def server() -> Iterator[int]:
    process = harness.manage("hindsight_serve", "--port=0", stdout=subprocess.PIPE, text=True)
    try:
        yield next(int(found[1]) for line in process.stdout or () if (found := re.search(r":(\d+)/ ", line)))
    finally:
        process.terminate()
        process.wait()


class Load:
    def __init__(self, port: int) -> None:
        self.port, self.headers = port, {"Authorization": f"Bearer {APIKey.objects.issue()[1]}"}
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self.accepted: list[tuple[str, str]] = []

    def post(self, connection: HTTPConnection, bank: str, kind: str, text: str) -> None:
        body: dict[str, Any] = {"query": text}
        if kind != "recall":
            # Every client appends to the same document.
            log = {"document_id": "log", "update_mode": "append"} if kind == "append" else {}
            body = {"items": [{"content": text, **log}], "async": kind == "background retain"}
        path = f"/v1/default/banks/{bank}/memories{'/recall' if kind == 'recall' else ''}"
        start = time.perf_counter()
        try:
            connection.request("POST", path, json.dumps(body), self.headers)
            response = connection.getresponse()
            reply = response.read()
        except (OSError, HTTPException) as error:
            connection.close()
            return self.errors.append(f"{kind}: {error!r}")
        if response.status != 200 or (kind == "recall" and not json.loads(reply)["results"]):
            return self.errors.append(f"{kind}: {response.status} {reply[:200]!r}")
        self.seconds[kind].append(time.perf_counter() - start)
        if kind != "recall":
            self.accepted.append((bank, text))

    def connect(self) -> "closing[HTTPConnection]":
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=120))

    def client(self, number: int, until: float) -> None:
        dice, sent = random.Random(number), 0
        with self.connect() as connection:
            while time.monotonic() < until:
                sent += 1
                [kind], goods = dice.choices(list(MIX), list(MIX.values())), dice.choice(GOODS)
                fact = f"Order {number}-{sent} of {goods} {dice.choice(EVENTS)}."
                text = f"What happened to the {goods}?" if kind == "recall" else fact
                self.post(connection, dice.choice(BANKS), kind, text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=60)
    args = parser.parse_args()
    with harness.scratch_database(), server() as port:
        load = Load(port)
        with load.connect() as connection:
            for bank in BANKS:
                load.post(connection, bank, "retain", f"The depot stocks {', '.join(GOODS)}.")
        load.seconds.clear()
        until = time.monotonic() + args.seconds
        with ThreadPoolExecutor(args.clients) as pool:
            list(pool.map(lambda number: load.client(number, until), range(args.clients)))
        in_flight = AsyncOperation.objects.in_flight()
        drained = harness.timed(lambda: harness.wait_until(lambda: not in_flight.exists(), 300, step=0.5))
        stored = Counter(MemoryUnit.objects.facts().filter(indexed=True).values_list("bank_id", "text"))
        # One that gave way to a busy bank may have handed its work to a twin.
        unfinished = AsyncOperation.objects.exclude(status="completed").exclude(result__has_key="merged_into")
        remarks = [f"{each}: {each.status}. {each.error_message}" for each in unfinished]
        faults = {
            "errors": len(load.errors),
            "lost": (Counter(load.accepted) - stored).total(),
            "doubled": (stored - Counter(load.accepted)).total(),
            "unfinished operations": len(remarks),
        }
    rows = [
        {
            "request": kind,
            "count": len(times),
            "median ms": statistics.median(times) * 1000,
            "p95 ms": sorted(times)[int(len(times) * 0.95)] * 1000,
        }
        for kind, times in sorted(load.seconds.items())
    ]
    harness.report(f"{args.clients} clients for {args.seconds:g} s", rows)
    harness.report("Outcome", [{"items": len(load.accepted), **faults, "seconds to drain": drained}])
    if any(faults.values()):
        sys.exit("\n".join([*load.errors, *remarks][:10]) or "The outcome has faults.")


if __name__ == "__main__":
    main()
