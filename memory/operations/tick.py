"""The periodic sweep that picks up whatever a crash or a lost wake-up left behind.

It loads no model, waits for no bank's lock, and is safe in any number of processes.
"""

from datetime import timedelta
from typing import Any

from django.apps import apps as installed
from django.db import DEFAULT_DB_ALIAS
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now
from django_q.models import Schedule

from memory import signals
from memory.banks.locking import short_transaction
from memory.conf import conf
from memory.events.recording import prune_events
from memory.models import AsyncOperation, Bank, FormSubmission, MemoryUnit, UnitTerms, WorkerPulse
from memory.models.operations import CANCELLED_WITH_TEXT
from memory.operations import pulse, queue
from memory.operations.recovery import for_each_bank, recover_abandoned
from memory.operations.runner import wake_if_due

# Schedule rows store this path, so it stays whatever this module is called.
TICK_PATH = "memory.operations.tick.tick"
KEEP_FINISHED = timedelta(days=14)
# Work that failed or was cancelled is not started again by the tick for this long.
COOL_OFF = timedelta(minutes=15)


def tick() -> None:
    """Recover the work of dead workers, queue what is overdue, and send a wake-up if anything is due."""
    pulse.beat()
    recover_abandoned()
    catch_up(MemoryUnit.objects.filter(indexed=False), "reindex")
    catch_up(UnitTerms.objects.filter(sentences=None), "reindex")
    wake_if_due()  # What the sweeps below submit brings its own wake-up.
    prune()
    prune_events()
    signals.ticked.send(None)


def cooling_off(*conditions: Q, **alike: Any) -> Exists:
    """For a subquery: whether the last such operation to end failed or was cancelled, a short while ago."""
    ended = AsyncOperation.objects.filter(finished_at__gt=Now() - COOL_OFF)
    later = ended.filter(
        status="completed",
        bank=OuterRef("bank"),
        lock_key=OuterRef("lock_key"),
        finished_at__gt=OuterRef("finished_at"),
    )
    stopped = ended.filter(*conditions, status__in=["failed", "cancelled"], **alike)
    stopped = stopped.exclude(result__has_key="merged_into")  # It lives on in its twin.
    return Exists(stopped.exclude(Exists(later)))


def unattended(units: QuerySet[Any], operation_type: str, *cools_off_if: Q) -> list[str]:
    """The banks of `units` where no operation of the type is in flight or cooling off."""
    banks = Bank.objects.filter(Exists(units.filter(bank=OuterRef("pk"))))
    if not banks.exists():  # As on most ticks, and the query below takes longer to build than this to run.
        return []
    alike = {"bank": OuterRef("pk"), "operation_type": operation_type}
    banks = banks.filter(
        ~Exists(AsyncOperation.objects.in_flight().filter(**alike)),
        ~cooling_off(*cools_off_if, **alike),
    )
    return list(banks.values_list("pk", flat=True))


def catch_up(rows: QuerySet[Any], operation_type: str, **payload: Any) -> None:
    """Queue the operation that deals with `rows`, in each of their banks where none is under way."""
    for_each_bank(
        unattended(rows, operation_type),
        lambda bank_id: queue.submit(bank_id, operation_type, payload, dedupe_key=operation_type),
    )


def prune() -> None:
    """A retain that failed or was cancelled is kept: its payload may be the only copy of the text."""
    cutoff = Now() - KEEP_FINISHED
    old = AsyncOperation.objects.filter(
        status__in=["completed", "cancelled", "failed"], finished_at__lt=cutoff
    )
    batch = old.exclude(status="failed", operation_type="retain").exclude(CANCELLED_WITH_TEXT)
    batch = batch.select_for_update(skip_locked=True)
    with short_transaction():
        old.filter(pk__in=list(batch.values_list("pk", flat=True)[:5000])).only("pk").delete()
    WorkerPulse.objects.filter(seen_at__lt=cutoff).delete()
    FormSubmission.objects.filter(created_at__lt=cutoff).delete()


def install_schedule(using: str = DEFAULT_DB_ALIAS, apps: Any = installed, **kwargs: Any) -> None:
    """After `migrate`, so that a plain `qcluster` ticks too. A host with another queue ticks by itself."""
    try:
        ready = apps.get_model("django_q", "Schedule")._meta.fields
        apps.get_model("hindsight_memory", "WorkerPulse")
    except LookupError:
        return
    if using == DEFAULT_DB_ALIAS and len(ready) == len(Schedule._meta.fields):
        schedules = Schedule.objects.filter(func=TICK_PATH)
        if conf.WAKE:
            schedules.delete()
        elif not schedules.exists():
            schedules.create(func=TICK_PATH, name="Hindsight tick", schedule_type=Schedule.MINUTES, minutes=1)
