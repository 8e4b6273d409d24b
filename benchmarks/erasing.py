"""What forgetting costs as the rows grow, and what logging reads adds to recall.

python -m benchmarks.erasing [--facts 100000] [--locomo FILE]

Each fact is a document of its own, as a followed row is, with a vector of 16 hashed dimensions. Memory is the peak
of a `hindsight_forget --dry-run` process, which does all the work and takes it back.
"""

import argparse
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from benchmarks import harness, recall_sets
from memory import testing
from memory.api import configure_bank, forget, recall, retain

CALL = 1000
ROUNDS = 3


class SmallVectors(testing.HashEmbedder):
    dimensions = 16


def fill(bank: str, facts: int) -> None:
    configure_bank(bank, enable_observations=False)
    for start in range(0, facts, CALL):
        texts = [f"Parcel {n} for Depot{n % 997} weighs {n % 89} kg." for n in range(start, start + CALL)]
        retain(bank, texts, tags=["customer"])
    harness.analyze()


def forgetting(facts: int) -> dict[str, Any]:
    fill(bank := f"of-{facts}", facts)
    started = time.perf_counter()
    command = harness.manage(
        "hindsight_forget", bank, "--tag=customer", "--dry-run", stdout=subprocess.DEVNULL
    )
    peak = 0
    while members := harness.family(command):
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, members[0].memory_info().rss)
        time.sleep(0.02)
    seconds = time.perf_counter() - started
    if command.returncode:
        raise SystemExit("hindsight_forget failed.")
    hiding = harness.timed(lambda: forget(bank, tags=["customer"], background=True))
    workers = harness.timed(lambda: testing.drain(raise_errors=True))
    return {"facts": facts, "peak MB": peak / 1e6, "s": seconds, "s to hide": hiding, "s in workers": workers}


def logging_reads(locomo: Path) -> dict[str, Any]:
    """The two banks hold the same and take turns."""
    labelled = recall_sets.locomo(locomo)
    first = labelled.documents[0][0]
    for bank, logged in {"plain": False, "logged": True}.items():
        configure_bank(bank, log_reads=logged)
        for items in [items for name, items in labelled.documents if name == first]:
            retain(bank, items)
    harness.analyze()
    times: dict[str, list[float]] = {"plain": [], "logged": []}
    for number, question in enumerate([q for q in labelled.questions if q.bank == first] * ROUNDS):
        for bank in sorted(times, reverse=bool(number % 2)):
            times[bank].append(1000 * harness.timed(lambda b=bank, q=question: recall(b, q.text)))
    plain, logged = (median(column) for column in times.values())
    return {"recall ms": plain, "with the log ms": logged, "ratio": logged / plain}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=100_000)
    parser.add_argument("--locomo", type=Path, help="measure the log of reads instead")
    options = parser.parse_args()
    if options.locomo:
        with harness.scratch_database():
            return harness.report("Logging reads", [logging_reads(options.locomo)])
    with harness.scratch_database(EMBEDDING_MODEL="python:benchmarks.erasing.SmallVectors", NLI_MODEL="off"):
        rows = [forgetting(facts) for facts in (options.facts // 10, options.facts)]
    harness.report(
        "Forgetting", [row | {"memory ratio": row["peak MB"] / rows[0]["peak MB"]} for row in rows]
    )


if __name__ == "__main__":
    main()
