"""Running a job that may have ended a worker in a child process, so that it cannot end another."""

import logging
import os
import signal
from collections.abc import Callable

from django.db import connections

logger = logging.getLogger(__name__)


def fork(job: Callable[[], object], seconds: int) -> int:
    """Returns the child's id. It exits with 0 unless it dies, and after `seconds` it does, even as an orphan."""
    connections.close_all()  # A connection shared across a fork is corrupted for both sides.
    if child := os.fork():
        return child
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(seconds)
        for connection in connections.all():
            connection.settings_dict["OPTIONS"].pop("pool", None)  # Its sockets are the parent's.
        job()
        connections.close_all()
    except Exception:
        logger.exception("A job's outcome could not be stored.")
    finally:
        os._exit(0)
