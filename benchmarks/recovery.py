"""How long after `kill -9` of a worker its operation is running again.

python -m benchmarks.recovery [--lease 60] [--kills 3] [--command qcluster]
"""

import argparse
import subprocess
import time

from benchmarks import harness
from memory.api import retain
from memory.models import AsyncOperation
from memory.planning import Batch, Plan, Planner


class EndlessPlanner(Planner):
    def plan(self, batch: Batch) -> Plan:
        time.sleep(3600)
        return Plan()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lease", type=int, default=60, help="seconds")
    parser.add_argument("--kills", type=int, default=3, choices=range(1, 5))
    parser.add_argument("--command", default="hindsight_worker", choices=["hindsight_worker", "qcluster"])
    arguments = parser.parse_args()
    options = {"EMBEDDING_MODEL": harness.HASH_EMBEDDER, "PLANNER": "benchmarks.recovery.EndlessPlanner"}
    rows = []
    with harness.scratch_database(LEASE_SECONDS=arguments.lease, LLM_MODEL="", LLM_PROVIDER="", **options):
        retain("bank", "The depot shuts at six.")
        cluster = harness.manage(arguments.command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

        def await_attempt(number: int) -> int:
            running = AsyncOperation.objects.processing().filter(attempts=number)
            if not harness.wait_until(running.exists, 2 * arguments.lease + 120, step=0.1):
                raise SystemExit(f"Attempt {number} never started.")
            return int(running.get().worker.rpartition(":")[2])

        try:
            pid = await_attempt(1)
            for kill in range(1, arguments.kills + 1):  # Just after the claim, with all of the lease to run.
                next(member for member in harness.family(cluster) if member.pid == pid).kill()
                start = time.monotonic()
                pid = await_attempt(kill + 1)
                rows.append({"kill": kill, "seconds until it runs again": time.monotonic() - start})
        finally:
            harness.kill(cluster)
    harness.report(f"{arguments.command}, lease of {arguments.lease} s", rows)


if __name__ == "__main__":
    main()
