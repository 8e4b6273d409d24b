"""Operations that erase in batches: the facts that a large erasure has hidden, and a bank's retention."""

import time
from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django.db.models import DateTimeField, Exists, ExpressionWrapper, OuterRef, Value
from django.db.models.functions import Greatest
from django.db.models.lookups import LessThan
from django.utils import timezone

from memory.banks.configuration import delete_bank, get_bank
from memory.banks.locking import under_lock
from memory.erasing.erasure import DELETE, FORGET, Erasure
from memory.erasing.selection import Before, Hidden, Selection
from memory.models import AsyncOperation, Bank, MemoryUnit, Passage
from memory.models.documents import SAID_AT
from memory.models.operations import HOLDS_TEXT
from memory.operations import queue
from memory.operations.leases import Lease
from memory.operations.tick import catch_up, for_each_bank, unattended

EXPIRE = "expire"
SLICE_SECONDS = 30


def in_steps(
    lease: Lease, choose: Callable[[Bank], Selection], then: Callable[[str], Any] | None = None
) -> None:
    """Each batch commits by itself, so other writes to the bank go between them."""

    def write(operation: AsyncOperation) -> bool:
        erasure = Erasure(choose(get_bank(operation.bank_id)))
        more = erasure.step()
        done = operation.progress_done + erasure.counts["facts"]
        total = max(done, operation.progress_total or 0)
        queue.advance(operation, done, total, result=Counter(operation.result) + erasure.counts)
        if not more:
            queue.complete(operation)
            if then:
                then(operation.bank_id)
        return more

    stop_at = time.monotonic() + SLICE_SECONDS
    while lease.write(write):
        if time.monotonic() > stop_at:
            lease.write(queue.requeue)
            return


def run_hidden(lease: Lease) -> None:
    kind, forgets = lease.operation.task_payload["kind"], lease.operation.operation_type == FORGET
    in_steps(lease, lambda bank: Hidden(bank, kind, forgets), delete_bank if kind == "bank" else None)


def erase_hidden(bank: Bank) -> None:
    """Now, without waiting for the operation, so that a copy of the bank holds none of it."""
    while bank.units.filter(erasing=True).exists():
        under_lock(bank.pk, lambda: Erasure(Hidden(bank)).step())


def sweep_hidden(**kwargs: Any) -> None:
    """Their operation may have been cancelled or deleted, but nothing brings these facts back."""
    deleting = AsyncOperation.objects.in_flight().filter(bank=OuterRef("bank"), operation_type=DELETE)
    catch_up(MemoryUnit.objects.filter(~Exists(deleting), erasing=True), FORGET, kind="memories")


def this_hour() -> datetime:
    """Each forget restarts the bank's running work, so text expires by the hour and not by the second."""
    return timezone.now().replace(minute=0, second=0, microsecond=0)


def expires_before(retention_days: int) -> datetime:
    return this_hour() - timedelta(days=retention_days)


def sweep_expired(**kwargs: Any) -> None:
    if not Bank.objects.exclude(retention_days=None).exists():
        return
    oldest = Value(this_hour()) - OuterRef("retention_days") * Value(timedelta(days=1))
    cutoff = ExpressionWrapper(oldest, DateTimeField())
    facts = MemoryUnit.objects.facts().filter(mentioned_at__lt=cutoff)
    passages = Passage.objects.filter(LessThan(SAID_AT, cutoff), units=None)
    # The times of queued text are known only once it is cut, so a retain that has stopped is looked at hourly.
    stopped = AsyncOperation.objects.filter(
        status__in=["failed", "cancelled"], operation_type="retain", bank__retention_days__isnull=False
    )
    since = Greatest(Value(this_hour()), OuterRef("updated_at"), OuterRef("bank__updated_at"))
    done = AsyncOperation.objects.filter(bank=OuterRef("bank"), operation_type=EXPIRE, finished_at__gte=since)
    queued = stopped.filter(HOLDS_TEXT, ~Exists(done))
    for_each_bank(
        [pk for rows in (facts, passages, queued) for pk in unattended(rows, EXPIRE)], submit_expiry
    )


def submit_expiry(bank_id: str) -> None:
    bank = get_bank(bank_id)
    if bank.retention_days:
        total = Before(bank, expires_before(bank.retention_days)).match().facts.count()
        queue.submit(bank_id, EXPIRE, {}, dedupe_key=EXPIRE, progress_total=total)


def run_expiry(lease: Lease) -> None:
    def expired(bank: Bank) -> Selection:
        """Nothing, if retention was turned off meanwhile."""
        return Before(bank, expires_before(bank.retention_days)) if bank.retention_days else Selection(bank)

    in_steps(lease, expired)
