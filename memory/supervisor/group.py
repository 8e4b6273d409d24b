"""Child processes that never outlive their parent, however it dies."""

import contextlib
import functools
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from urllib.request import getproxies, getproxies_environment

from django.db import connections


class Group:
    """A forked process in a session of its own, together with all that it forks.

    Ctrl-C and signals to the parent's group do not reach it: the parent decides how it stops.
    """

    def __init__(self, target: Callable[[], object]) -> None:
        # A connection shared across a fork is corrupted for both sides.
        connections.close_all()
        settle_proxies()
        self.leader = multiprocessing.get_context("fork").Process(target=_lead, args=(target, *_lifeline()))
        self.leader.start()

    def is_alive(self) -> bool:
        return self.leader.is_alive()

    def kill(self) -> None:
        assert self.leader.pid
        self.leader.kill()
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.leader.pid, signal.SIGKILL)
        self.leader.join()


def settle_proxies() -> None:
    """Unless the environment names proxies, Python asks macOS for them, and that can crash a forked process."""
    if sys.platform == "darwin" and not getproxies_environment():
        proxies = {"no": "localhost,127.0.0.1,::1"} | getproxies()
        os.environ.update({f"{scheme}_proxy": address for scheme, address in proxies.items()})


@functools.cache
def _lifeline() -> tuple[int, int]:
    """A pipe that nobody writes to. Its readers see the end of file when this process is gone."""
    return os.pipe()


def _lead(target: Callable[[], object], read_end: int, write_end: int) -> None:
    os.setsid()
    os.close(write_end)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    group = os.getpid()

    def die_with_parent() -> None:
        os.read(read_end, 1)
        os.killpg(group, signal.SIGKILL)

    def watch() -> None:
        threading.Thread(target=die_with_parent, daemon=True).start()

    # Every member watches, since the leader may be killed together with the parent.
    watch()
    os.register_at_fork(after_in_child=watch)
    target()
