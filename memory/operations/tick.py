"""The periodic sweep that picks up whatever a crash or a lost wake-up left behind.

It loads no model, waits for no bank's lock, and is safe in any number of processes.
"""

import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from django.apps import apps as installed
from django.db import DEFAULT_DB_ALIAS
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now
from django_q.models import Schedule

from memory import signals
from memory.banks import under_lock
from memory.errors import NotFound
from memory.models import AsyncOperation, MemoryUnit, WorkerPulse
from memory.models.operations import IN_FLIGHT
from memory.operations import queue
from memory.operations.leases import due

KEEP_FINISHED = timedelta(days=14)
# Work that failed or was cancelled is not started again by the tick for this long.
COOL_OFF = timedelta(minutes=15)


def tick() -> None:
    WorkerPulse.objects.bulk_create(
        [WorkerPulse(host=socket.gethostname(), seen_at=Now())],
        update_conflicts=True,
        unique_fields=["host"],
        update_fields=["seen_at"],
    )
    for_each_bank(AsyncOperation.objects.abandoned().values_list("bank_id", flat=True), recover)
    for_each_bank(unattended(MemoryUnit.objects.filter(indexed=False), "reindex"), submit_reindex)
    prune()
    signals.ticked.send(None)
    if due():
        queue.wake()


def is_idle() -> bool:
    return not AsyncOperation.objects.processing().exists() and not due()


def for_each_bank(bank_ids: Iterable[str], change: Callable[[str], Any]) -> None:
    for bank_id in set(bank_ids):
        with suppress(NotFound):  # Busy or gone. The next tick looks again.
            under_lock(bank_id, partial(change, bank_id), wait=False)


def unattended(units: QuerySet[MemoryUnit], operation_type: str) -> list[str]:
    """The banks of `units` where no operation of the type is in flight or cooling off."""
    cooling = Q(status__in=["failed", "cancelled"], finished_at__gt=Now() - COOL_OFF)
    operations = AsyncOperation.objects.filter(bank=OuterRef("bank"), operation_type=operation_type)
    return list(
        units.exclude(Exists(operations.filter(IN_FLIGHT)))
        .exclude(Exists(operations.filter(cooling).exclude(result__has_key="merged_into")))
        .values_list("bank_id", flat=True)
        .distinct()
    )


def recover(bank_id: str) -> None:
    for operation in AsyncOperation.objects.abandoned().filter(bank_id=bank_id).select_for_update():
        if operation.deadline_at and operation.lease_expires_at == operation.deadline_at:
            reason = "It ran past its deadline."
        else:
            reason = f"Its worker ({operation.worker}) died or stopped answering."
        queue.retry_or_fail(operation, reason, delay=0)


def submit_reindex(bank_id: str) -> None:
    queue.submit(bank_id, "reindex", {}, dedupe_key="reindex")


def prune() -> None:
    """A failed retain is kept: its payload may be the only copy of the text."""
    cutoff = Now() - KEEP_FINISHED
    old = AsyncOperation.objects.filter(
        status__in=["completed", "cancelled", "failed"], finished_at__lt=cutoff
    )
    batch = old.exclude(status="failed", operation_type="retain").values("pk")[:5000]
    old.filter(pk__in=batch).delete()
    WorkerPulse.objects.filter(seen_at__lt=cutoff).delete()


def install_schedule(using: str = DEFAULT_DB_ALIAS, apps: Any = installed, **kwargs: Any) -> None:
    """After `migrate`, so that a plain `qcluster` ticks too."""
    try:
        ready = apps.get_model("django_q", "Schedule")._meta.fields
        apps.get_model("hindsight_memory", "WorkerPulse")
    except LookupError:
        return
    if using == DEFAULT_DB_ALIAS and len(ready) == len(Schedule._meta.fields):
        schedules = Schedule.objects.filter(func=f"{__name__}.tick")
        if not schedules.exists():
            schedules.create(
                func=f"{__name__}.tick", name="Hindsight tick", schedule_type=Schedule.MINUTES, minutes=1
            )
