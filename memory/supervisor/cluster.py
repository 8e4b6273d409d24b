"""One django-q2 cluster, with a watchdog that ends it once it can no longer be trusted.

The members of a cluster share locks. One that is killed while it holds a lock, as an idle worker always
may, blocks the others for ever, shutdown included. Nothing shows whether that has happened, so any
sudden death retires the cluster: running tasks finish, and the supervisor starts another meanwhile.
"""

import logging
import mmap
import os
import signal
import threading
import time
import uuid
from typing import Any

from django_q.cluster import Sentinel
from django_q.conf import Conf

from memory.database import connection
from memory.operations.recovery import blame_work_of
from memory.supervisor.group import Group

logger = logging.getLogger(__name__)

WATCH_SECONDS = 0.1
STOP_GRACE_SECONDS = 3
# Signals that a job can cause: the watchdog's, and those of a fault in native code.
CRASH_NAMES = ("SIGVTALRM", "SIGSEGV", "SIGABRT", "SIGBUS", "SIGFPE", "SIGILL")
CRASHES = {-number for number in signal.Signals if number.name in CRASH_NAMES}
NO_TIMEOUT = 365 * 24 * 3600


class Flag:
    """An event that works across forks without a lock, so that no death can jam it."""

    def __init__(self) -> None:
        self.byte = mmap.mmap(-1, 1)

    def set(self) -> None:
        self.byte[0] = 1

    def is_set(self) -> bool:
        return bool(self.byte[0])

    def wait(self, timeout: float) -> bool:
        deadline = time.monotonic() + timeout
        while not self.is_set() and (left := deadline - time.monotonic()) > 0:
            time.sleep(min(left, WATCH_SECONDS))
        return self.is_set()


def blame(pid: int) -> None:
    try:
        blame_work_of(pid)
    finally:
        connection.close()


class Cluster(Group):
    def __init__(self, workers: int) -> None:
        self.retiring = Flag()
        super().__init__(lambda: WatchedSentinel(self.retiring, workers).start())


class WatchedSentinel(Sentinel):
    def __init__(self, retiring: Flag, workers: int) -> None:
        # A worker's timer tells busy from idle only if its task has a timeout.
        super().__init__(retiring, Flag(), uuid.uuid4(), timeout=Conf.TIMEOUT or NO_TIMEOUT, start=False)
        self.pool_size = workers
        self.members: set[Any] = set()
        threading.Thread(target=self.watch, daemon=True).start()

    def spawn_process(self, target: Any, *args: Any) -> Any:
        process = super().spawn_process(target, *args)
        self.members.add(process)
        return process

    def watch(self) -> None:
        """Runs beside django-q2's own guard loop and takes none of its locks, so it cannot be blocked."""
        while not self.stop_event.wait(WATCH_SECONDS):
            for process in self.members.copy():
                if (code := process.exitcode) is not None:
                    self.members.remove(process)
                if code:
                    logger.warning(
                        "Process %s died (exit code %s). Replacing its cluster.", process.pid, code
                    )
                    self.stop_event.set()
                if code and (code > 0 or code in CRASHES):
                    threading.Thread(target=blame, args=[process.pid]).start()
        last_busy = time.monotonic()
        while time.monotonic() - last_busy < STOP_GRACE_SECONDS:
            time.sleep(WATCH_SECONDS)
            if any(worker.timer.get_obj().value > 0 and worker.is_alive() for worker in self.pool.copy()):
                last_busy = time.monotonic()
        os.killpg(os.getpid(), signal.SIGKILL)
