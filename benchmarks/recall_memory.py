"""The resident memory of the web process of `hindsight_serve`, over 3,000 recalls and 1,000 refused retains.

python -m benchmarks.recall_memory [--locomo FILE]
"""

import argparse
import itertools
import json
import re
import subprocess
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import psutil

from benchmarks import harness, recall_sets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, metavar="FILE", help="default: the notes and tickets")
    path = parser.parse_args().locomo
    labelled = recall_sets.locomo(path) if path else recall_sets.notes()
    piped: dict[str, Any] = {"stdout": subprocess.PIPE, "text": True}
    with harness.scratch_database(LOG_LEVEL="ERROR"):
        key = harness.manage("hindsight_key", "create", **piped).communicate()[0].split()[-1]
        server = harness.manage("hindsight_serve", "--port", "0", "--workers", "0", **piped)
        try:
            port = next(
                int(found[1]) for line in server.stdout or () if (found := re.search(r":(\d+)/", line))
            )
            harness.report("Serving process", measure(labelled, port, key, psutil.Process(server.pid)))
        finally:
            server.terminate()
            server.wait()


def measure(
    labelled: recall_sets.Labelled, port: int, key: str, server: psutil.Process
) -> list[dict[str, Any]]:
    def post(path: str, body: dict[str, Any], status: int = 200) -> None:
        client = HTTPConnection("127.0.0.1", port, timeout=120)
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        client.request("POST", f"/v1/default/banks/{path}", json.dumps(body, default=str), headers)
        reply = client.getresponse()
        if (text := reply.read()) and reply.status != status:
            raise SystemExit(f"{path}: {reply.status} {text!r}")
        client.close()

    def sample(after: str) -> dict[str, Any]:
        largest = max(process.memory_info().rss for process in server.children(recursive=True))
        return {"after": after, "resident MB": largest / 2**20}

    for bank, items in labelled.documents:
        post(f"{bank}/memories", {"items": items})
    table, questions = [sample("retaining")], itertools.cycle(labelled.questions)
    for thousands in (1, 2, 3):
        for question in itertools.islice(questions, 1000):
            post(f"{question.bank}/memories/recall", {"query": question.text})
        table.append(sample(f"{thousands},000 recalls"))
    for _ in range(1000):
        post("notes/memories", {"items": [{"content": "Filler. " * 5000}, {"content": ""}]}, status=422)
    return [*table, sample("1,000 refused retains")]


if __name__ == "__main__":
    main()
