"""Where the time of `context()` goes, its floor, and its rate with many clients.

python -m benchmarks.context_speed SET... [--against FOLDER]

It stores the first bank of each set, which is in the form of `benchmarks.chats`. With `--against`, another checkout
takes turns with this one, on a database of its own. It needs Linux, which counts PostgreSQL's CPU time finely.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean, median
from typing import Any

from django.db import connection

from benchmarks import chats, harness
from consolidation.api import context
from memory.providers.onnx import OnnxModel

QUESTIONS, ROUNDS, CLIENTS = 30, 3, 16


class Side:
    """One checkout, in a process of its own."""

    def __init__(self, sets: list[Path]) -> None:
        self.sets = [chats.prepare(chats.read_banks(path)[0])[-QUESTIONS:] for path in sets]
        self.clients = ThreadPoolExecutor(CLIENTS)
        self.embedding = 0.0
        run = OnnxModel.run

        def timed_run(*arguments: Any) -> Any:
            start = time.thread_time()
            try:
                return run(*arguments)
            finally:
                self.embedding += time.thread_time() - start

        OnnxModel.run = timed_run

    def cpu(self, call: Callable[[], Any]) -> dict[str, float]:
        """Milliseconds."""
        schedule = Path(f"/proc/{connection.cursor().connection.info.backend_pid}/schedstat")

        def clocks() -> tuple[float, float, float]:
            return self.embedding, time.thread_time(), int(schedule.read_text().split()[0]) / 1e9

        before = clocks()
        call()
        embedding, own, sql = (1000 * (end - start) for start, end in zip(before, clocks(), strict=True))
        return {"embedding": embedding, "SQL": sql, "Python": own - embedding}

    def split(self, number: int) -> dict[str, float]:
        calls = [self.cpu(lambda asked=asked: ask(asked)) for asked in self.sets[number]]
        means = {name: fmean(call[name] for call in calls) for name in calls[0]}
        trip = fmean(sum(self.cpu(lambda: connection.cursor().execute("SELECT 1")).values()) for _ in calls)
        return means | {"all": sum(means.values()), "floor": means["embedding"] + trip}

    def rate(self) -> float:
        questions = [asked for some in self.sets for asked in some]
        return len(questions) / harness.timed(lambda: list(self.clients.map(ask, questions)))


def ask(question: chats.Question) -> None:
    context(question.bank, question.text, **question.times)


def serve(sets: list[Path]) -> None:
    with harness.scratch_database():
        side = Side(sets)
        for method, *arguments in map(json.loads, sys.stdin):
            print(json.dumps(getattr(side, method)(*arguments)), flush=True)


def compare(sets: list[Path], checkouts: dict[str, Path], stack: ExitStack) -> None:
    command = [sys.executable, "-BP", __file__, "--serve", *sets]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    sides = {
        name: stack.enter_context(
            subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(path)}, **pipes)
        )
        for name, path in checkouts.items()
    }

    def in_turns(*request: Any) -> dict[str, list[Any]]:
        """The first round only warms up."""
        found: dict[str, list[Any]] = {name: [] for name in sides}
        for _ in range(ROUNDS + 1):
            for name, side in sides.items():
                print(json.dumps(request), file=side.stdin, flush=True)
                found[name].append(json.loads(side.stdout.readline()))
        return {name: rounds[1:] for name, rounds in found.items()}

    table = []
    for number, path in enumerate(sets):
        for name, rounds in in_turns("split", number).items():
            row = {part: median(found[part] for found in rounds) for part in rounds[0]}
            named = {"set": path.name.partition(".")[0], "checkout": name}
            table.append(named | row | {"against the floor": row["all"] / row["floor"]})
    harness.report("CPU milliseconds a call", table)
    rates = [{"checkout": name, "calls a second": median(found)} for name, found in in_turns("rate").items()]
    harness.report(f"{CLIENTS} threads of one process", rates)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, metavar="SET")
    parser.add_argument("--against", type=Path, metavar="FOLDER", help="another checkout")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        return serve(options.sets)
    other = {"other": options.against.resolve()} if options.against else {}
    with ExitStack() as stack:
        compare(options.sets, other | {"this": harness.ROOT}, stack)


if __name__ == "__main__":
    main()
