"""Peak memory and time of the commands that stream, on a small file and on a large one.

    python -m benchmarks.files_memory [--queued MB] [--stored MB]

Each size is set against a tenth of it. The hash embedder stands in for the model, whose cost is fixed.
"""

import argparse
import json
import random
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks import harness


def write_rows(path, megabytes):
    rng = random.Random(0)
    words = ["".join(rng.choices("abdegiklmnoprstu", k=6)) for _ in range(5000)]
    with path.open("w") as file:
        while file.tell() < megabytes * 10**6:
            row = {"content": " ".join(rng.choices(words, k=60)) + ".", "timestamp": "2025-03-14T09:00:00Z"}
            file.write(json.dumps(row | {"tags": [f"user:{rng.randrange(20)}"]}) + "\n")


def measure(*arguments):
    start, peak = time.perf_counter(), 0
    process = harness.manage(*map(str, arguments), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, psutil.Process(process.pid).memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        raise SystemExit(f"{arguments[0]} failed.")
    return {"seconds": time.perf_counter() - start, "peak MB": peak / 10**6}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queued", type=float, default=100, help="MB to read, check and queue")
    parser.add_argument("--stored", type=float, default=10, help="MB to store, export, import and forget")
    options = parser.parse_args()
    rows = []
    with (
        harness.scratch_database(EMBEDDING_MODEL=harness.HASH_EMBEDDER),
        tempfile.TemporaryDirectory() as folder,
    ):
        file, archive = Path(folder, "rows.jsonl"), Path(folder, "bank.jsonl.gz")
        for size in (options.stored / 10, options.stored):
            write_rows(file, size)
            bank, copy = f"stored-{size}", f"copy-{size}"
            for job, command in {
                "retain": ["hindsight_retain", bank, file, "--document-id", "rows"],
                "retain again": ["hindsight_retain", bank, file, "--document-id", "rows"],
                "export": ["hindsight_export", bank, archive],
                "import": ["hindsight_import", archive, "--bank", copy],
                "forget a twentieth": ["hindsight_forget", copy, "--tag", "user:0"],
                "forget the rest": ["hindsight_forget", copy, "--document-id", "rows"],
            }.items():
                rows.append({"job": job, "file MB": size, **measure(*command)})
        for size in (options.queued / 10, options.queued):
            write_rows(file, size)
            measured = measure("hindsight_retain", f"queued-{size}", file, "--background")
            rows.append({"job": "retain --background", "file MB": size, **measured})
    harness.report("Streaming", rows)


if __name__ == "__main__":
    main()
