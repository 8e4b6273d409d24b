"""Operations that erase in batches: a large forget, a large delete, and a bank's retention."""

import time
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db.models import DateTimeField, ExpressionWrapper, OuterRef, Q, Value
from django.db.models.lookups import LessThan
from django.utils import timezone

from memory import signals
from memory.banks.configuration import delete_bank, get_bank
from memory.banks.locking import under_lock
from memory.editing.edits import record_deleted_documents
from memory.editing.eraser import Eraser
from memory.editing.forget import Forgetting
from memory.editing.hiding import DELETE, Hidden, hide
from memory.editing.selection import Before, Matches, Selection
from memory.events.recording import record
from memory.models import AsyncOperation, Bank, MemoryUnit, Passage
from memory.models.documents import SAID_AT
from memory.operations import queue
from memory.operations.leases import Lease
from memory.operations.tick import for_each_bank, unattended
from memory.retain.payload import drop_queued

EXPIRE = "expire"
SLICE_SECONDS = 30

# Erases one batch. Returns its counts, and whether there may be more.
Step = Callable[[Bank, AsyncOperation], tuple[Counter[str], bool]]


def in_steps(lease: Lease, step: Step, then: Callable[[str], Any] | None = None) -> None:
    """Each batch commits by itself, so other writes to the bank go between them."""

    def write(operation: AsyncOperation) -> bool:
        counts, more = step(get_bank(operation.bank_id), operation)
        done = operation.progress_done + counts["facts"]
        total = max(done, operation.progress_total or 0)
        queue.advance(operation, done, total, result=Counter(operation.result) + counts)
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


def forget_batch(selection: Selection) -> tuple[Counter[str], bool]:
    forgetting = Forgetting(selection)
    more = forgetting.step()
    return forgetting.counts, more


def run_forget(lease: Lease) -> None:
    in_steps(lease, lambda bank, operation: forget_batch(Hidden(bank, operation.pk, operation.task_payload)))


def delete_in_background(bank_id: str, document_ids: Sequence[str] | None = None) -> uuid.UUID:
    """Delete these documents, or with None the whole bank. Their facts leave recall now."""
    selection = Selection(bank := get_bank(bank_id))
    selection.kind = "bank" if document_ids is None else "documents"
    documents = (
        bank.documents.all() if document_ids is None else bank.documents.filter(external_id__in=document_ids)
    )
    inside = Q() if document_ids is None else Q(document__in=documents)

    def change() -> uuid.UUID:
        drop_queued(bank.pk, document_ids)
        if document_ids is None:
            record(bank.pk, "delete", change="bank_deletion_queued")
        else:
            record_deleted_documents(bank.pk, documents)
        units = MemoryUnit.objects.filter(inside, bank=bank)
        matches = Matches(units.facts(), units.observations(), bank.passages.filter(inside), documents)
        key, rest = hide(selection, matches, DELETE)
        eraser = Eraser(selection, rest)
        while eraser.erase_batch().more:
            pass
        signals.facts_changed.send(None, bank_id=bank.pk)
        return key

    return under_lock(bank.pk, change)


def run_delete(lease: Lease) -> None:
    def step(bank: Bank, operation: AsyncOperation) -> tuple[Counter[str], bool]:
        hidden = Hidden(bank, operation.pk, operation.task_payload)
        eraser = Eraser(hidden, hidden.match())
        return eraser.counts, eraser.erase_batch().more

    in_steps(lease, step, delete_bank if lease.operation.task_payload["kind"] == "bank" else None)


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
    for_each_bank([*unattended(facts, EXPIRE), *unattended(passages, EXPIRE)], submit_expiry)


def submit_expiry(bank_id: str) -> None:
    bank = get_bank(bank_id)
    if bank.retention_days:
        total = Before(bank, expires_before(bank.retention_days)).match().facts.count()
        queue.submit(bank_id, EXPIRE, {}, dedupe_key=EXPIRE, progress_total=total)


def run_expiry(lease: Lease) -> None:
    def step(bank: Bank, operation: AsyncOperation) -> tuple[Counter[str], bool]:
        if not bank.retention_days:  # It was turned off meanwhile.
            return Counter(), False
        return forget_batch(Before(bank, expires_before(bank.retention_days)))

    in_steps(lease, step)
