"""Recall's speed against another checkout's, in process and for 16 HTTP clients. The two take turns.

python -m benchmarks.recall_speed --locomo FILE --against FOLDER [--rounds 5]

Each runs as a new installation with its default settings, on its own embedded PostgreSQL, with no workers.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from benchmarks import harness, recall_sets
from benchmarks.recall_sets import Labelled, Question
from hindsight.embedded.server import Server

CLIENTS = 16
QUESTIONS_A_ROUND = 160
# Runs in either checkout. It prints an API key, and then the seconds that each recall takes.
TIMER = """
import json, sys, time
from hindsight.models import APIKey
from memory.api import recall

print(APIKey.objects.issue()[1], flush=True)
for line in sys.stdin:
    start = time.perf_counter()
    recall(*json.loads(line))
    print(time.perf_counter() - start, flush=True)
"""


class Installation:
    def __init__(self, checkout: Path, data_dir: Path, stack: ExitStack) -> None:
        self.checkout, self.database = checkout, Server(data_dir)
        stack.callback(self.database.stop)
        self.server = stack.enter_context(self.manage("hindsight_serve", "--port=0", "--workers=0"))
        self.port = next(int(m[1]) for line in self.server.stdout if (m := re.search(r":(\d+)/ ", line)))
        self.timer = stack.enter_context(self.manage("shell", "--verbosity=0", "--command", TIMER))
        self.headers = {"Authorization": f"Bearer {self.timer.stdout.readline().strip()}"}

    @contextmanager
    def manage(self, *arguments: str) -> Iterator[Any]:
        own = {"HINDSIGHT_DATA_DIR": str(self.database.data_dir), "PYTHONPATH": str(self.checkout)}
        command = [sys.executable, "-B", self.checkout / "manage.py", *arguments]
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, env=os.environ | own, bufsize=1, **pipes) as process:
            try:
                yield process
            finally:
                process.terminate()

    def post(self, requests: list[tuple[str, dict[str, Any]]]) -> None:
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            for path, body in requests:
                connection.request(
                    "POST", f"/v1/default/banks/{path}", json.dumps(body, default=str), self.headers
                )
                response = connection.getresponse()
                if not (reply := response.read()) or response.status != 200:
                    sys.exit(f"{path}: {response.status} {reply[:200]!r}")

    def load(self, labelled: Labelled) -> None:
        self.post([(f"{bank}/memories", {"items": items}) for bank, items in labelled.documents])

    def recall(self, question: Question) -> float:
        print(json.dumps([question.bank, question.text]), file=self.timer.stdin)
        return float(self.timer.stdout.readline())

    def rate(self, questions: list[Question]) -> float:
        requests = [(f"{question.bank}/memories/recall", {"query": question.text}) for question in questions]
        start = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(self.post, (requests[client::CLIENTS] for client in range(CLIENTS))))
        return len(requests) / (time.perf_counter() - start)

    def cpu_seconds(self) -> float:
        """Of its Python processes and its PostgreSQL together."""
        postgres, seconds = psutil.Process(self.database.pid()), 0.0
        for process in (
            *harness.family(self.server),
            *harness.family(self.timer),
            postgres,
            *postgres.children(),
        ):
            with suppress(psutil.NoSuchProcess):
                seconds += sum(process.cpu_times()[:4])  # With those of its children that have ended.
        return seconds


def one_round(sides: list[Installation], questions: list[Question]) -> dict[str, list[float]]:
    """Each measure, for each side."""

    def cpu_ms_since(starts: list[float]) -> list[float]:
        return [
            1000 * (s.cpu_seconds() - start) / len(questions) for s, start in zip(sides, starts, strict=True)
        ]

    starts = [side.cpu_seconds() for side in sides]
    times = [[side.recall(question) for side in sides] for question in questions]
    found = {"median recall, ms": [1000 * median(column) for column in zip(*times, strict=True)]}
    found["CPU a recall, ms"] = cpu_ms_since(starts)
    starts = [side.cpu_seconds() for side in sides]
    found[f"{CLIENTS} clients, recalls a second"] = [side.rate(questions) for side in sides]
    return found | {"CPU a request, ms": cpu_ms_since(starts)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, required=True, metavar="FILE")
    parser.add_argument("--against", type=Path, required=True, metavar="FOLDER", help="another checkout")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    labelled, dice = recall_sets.locomo(options.locomo), random.Random(0)
    with ExitStack() as stack:
        if not harness.KEPT_DIR:
            stack.callback(shutil.rmtree, harness.DATA_DIR, ignore_errors=True)
        checkouts = {"other": options.against.resolve(), "this": harness.ROOT}
        sides = [Installation(path, harness.DATA_DIR / name, stack) for name, path in checkouts.items()]
        for side in sides:
            side.load(labelled)
        _warming_up, *rounds = (
            one_round(sides, dice.sample(labelled.questions, QUESTIONS_A_ROUND))
            for _ in range(options.rounds + 1)
        )
    table = []
    for name in rounds[0]:
        other, this = map(median, zip(*(found[name] for found in rounds), strict=True))
        table.append(
            {"": name, "other": other, "this": this, "gain": other / this if "ms" in name else this / other}
        )
    harness.report(f"Recall against {options.against}", table)


if __name__ == "__main__":
    main()
