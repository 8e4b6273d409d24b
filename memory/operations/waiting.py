"""Threads for the operations that only wait for another server, so that they hold up no worker."""

import threading
from collections.abc import Callable

from django.db import connections

from memory.operations.kinds import KINDS
from memory.operations.leases import Lease, claim

MAX_THREADS = 16
NAME = "hindsight-waiting"


def running() -> int:
    return sum(thread.name == NAME for thread in threading.enumerate())


def claimable() -> list[str]:
    """The types of operation that this process has room for."""
    has_room = running() < MAX_THREADS
    return [name for name, kind in KINDS.items() if has_room or not kind.in_thread]


def start(first: Lease, run: Callable[[Lease], None]) -> threading.Thread:
    """The thread goes on to others of its kind. If the process ends first, the lease lapses as after a crash."""

    def run_all() -> None:
        lease: Lease | None = first
        try:
            while lease:
                run(lease)
                lease = claim([first.operation.operation_type])
        finally:
            connections.close_all()

    thread = threading.Thread(target=run_all, name=NAME, daemon=True)
    thread.start()
    return thread
