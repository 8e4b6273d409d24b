"""Telling the admin and the health checks whether workers are alive."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error
from django.db.models.functions import Now

from memory.models import WorkerPulse
from memory.models.operations import MINUTELY_PULSE_SECONDS

# Four of a supervisor's ticks.
SUPERVISED_PULSE_SECONDS = 20

# Forked workers inherit it, so the tick that django-q2 schedules on them leaves no pulse of its own.
_supervisor: int | None = None


def beat() -> None:
    lasts = SUPERVISED_PULSE_SECONDS if _supervisor else MINUTELY_PULSE_SECONDS
    WorkerPulse.objects.bulk_create(
        [WorkerPulse(host=_name(), seen_at=Now(), lasts_seconds=lasts)],
        update_conflicts=True,
        unique_fields=["host"],
        update_fields=["seen_at", "lasts_seconds"],
    )


@contextmanager
def supervising() -> Iterator[None]:
    """Inside, pulses are this process's own and short. On leaving, they end at once."""
    global _supervisor
    _supervisor = os.getpid()
    try:
        yield
    finally:
        with suppress(Error):  # With PostgreSQL gone, the pulse lapses by itself.
            WorkerPulse.objects.filter(host=_name()).update(lasts_seconds=0)
        _supervisor = None


def _name() -> str:
    return f"{socket.gethostname()}:{_supervisor}" if _supervisor else socket.gethostname()
