"""Retain's speed beside another checkout's, such as a release's. The two take turns, each on its own database.

python -m benchmarks.retain_speed CHECKOUT [--locomo FILE] [--turns N]

CPU time is that of the process and of its PostgreSQL backend.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

import psutil
from django.db import connection

from benchmarks import harness, recall_sets
from memory.api import retain

ROOT = Path(__file__).resolve().parent.parent


def serve() -> None:
    """Time each list of retain calls that arrives on standard input."""
    with harness.scratch_database():
        backend = psutil.Process(connection.cursor().connection.info.backend_pid)
        for line in sys.stdin:
            before = time.perf_counter(), time.process_time() + sum(backend.cpu_times()[:2])
            for bank, items in json.loads(line):
                retain(bank, items)
            after = time.perf_counter(), time.process_time() + sum(backend.cpu_times()[:2])
            print(json.dumps({"wall": after[0] - before[0], "cpu": after[1] - before[1]}), flush=True)


def start(checkout: Path) -> subprocess.Popen:
    env = {**os.environ, "PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-P", __file__, "--serve"]
    return subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def ask(process: subprocess.Popen, calls: list) -> dict[str, float]:
    print(json.dumps(calls, default=str), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--locomo", type=Path, help="take the text from it, not from the notes set")
    parser.add_argument("--turns", type=int, default=10, help="how often each side runs each workload")
    options = parser.parse_args()
    documents = (recall_sets.locomo(options.locomo) if options.locomo else recall_sets.notes()).documents
    items = cycle({**item, "document_id": None} for _, some in documents for item in some)
    sessions = cycle(some for _, some in documents)
    workloads = {
        "200 items a call": lambda turn: [("bulk", list(islice(items, 200)))],
        "a document a call": lambda turn: [(f"bank-{turn}", some) for some in islice(sessions, 5)],
        "two items a call": lambda turn: [("pairs", list(islice(items, 2))) for _ in range(20)],
    }
    rows = []
    with start(ROOT) as ours, start(options.checkout.resolve()) as theirs:
        for name, calls_for in workloads.items():
            count, spent = 0, {ours: Counter(), theirs: Counter()}
            for turn in range(options.turns + 1):
                calls = calls_for(turn)
                seconds = {process: ask(process, calls) for process in spent}
                if turn:  # The first loads the model.
                    count += sum(len(some) for _, some in calls)
                    for process in spent:
                        spent[process].update(seconds[process])
            rows.append(
                {
                    "workload": name,
                    "items/s": count / spent[ours]["wall"],
                    "other's items/s": count / spent[theirs]["wall"],
                    "times as fast": spent[theirs]["wall"] / spent[ours]["wall"],
                    "CPU ms an item": 1000 * spent[ours]["cpu"] / count,
                    "by CPU time": spent[theirs]["cpu"] / spent[ours]["cpu"],
                }
            )
    harness.report("Retain", rows)


if __name__ == "__main__":
    serve() if "--serve" in sys.argv else main()
