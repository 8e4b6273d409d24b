"""Every change of an operation's state, short of the claim.

Apart from `wake`, these run inside `under_lock`, on rows that the caller has locked.
"""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models.functions import Now
from django.utils.module_loading import import_string
from django_q.brokers import get_broker
from django_q.conf import Conf
from django_q.tasks import async_task

from memory import signals
from memory.banks.patience import current_request
from memory.conf import conf
from memory.database import alias, on_commit
from memory.errors import TryLater
from memory.events.actors import current_actor
from memory.events.recording import record
from memory.inputs.values import clean_text
from memory.models import AsyncOperation
from memory.operations.kinds import ATTEMPTS, KINDS, LONGEST_DEADLINE, kinds_in_threads

Status = AsyncOperation.Status
RELEASED = {"token": None, "lease_expires_at": None, "deadline_at": None}
MAX_BACKOFF_SECONDS = 900
FULL_RETRY_SECONDS = 30


@dataclass(frozen=True)
class Submission:
    operation_id: uuid.UUID
    deduplicated: bool = False


def wake() -> None:
    """Ask a worker to look for due work. A wake-up names no operation, so losing or doubling one is safe."""

    def enqueue() -> None:
        # Outside a transaction the ORM broker may close the caller's connection.
        with transaction.atomic():
            async_task("memory.operations.runner.work", timeout=LONGEST_DEADLINE + 30, save=False, sync=False)

    if conf.WAKE:
        on_commit(wake_hosts_queue, robust=True)
    elif alias() == Conf.ORM:
        enqueue()
    else:
        on_commit(enqueue, robust=True)


def wake_hosts_queue() -> None:
    import_string(conf.WAKE)()


def waiting_tasks() -> int:
    """In django-q2's queue. A host's own cannot be counted."""
    if conf.WAKE:
        return 0
    with transaction.atomic():  # As in `wake`.
        return get_broker().queue_size() or 0


def update(operation: AsyncOperation, **fields: Any) -> None:
    AsyncOperation.objects.filter(pk=operation.pk).update(updated_at=Now(), **fields)
    for name, value in fields.items():
        if hasattr(value, "resolve_expression"):
            vars(operation).pop(name, None)  # Loaded again if it is read.
        else:
            setattr(operation, name, value)


def submit(
    bank_id: str, operation_type: str, payload: Mapping[str, Any], *, lock_key: str = "", **fields: Any
) -> Submission:
    """Queue an operation. Only one with a `dedupe_key` needs the bank's lock."""
    operation = AsyncOperation(
        bank_id=bank_id,
        operation_type=operation_type,
        task_payload=payload,
        lock_key=lock_key or operation_type,
        **fields,
    )
    if twin := merge_into_twin(operation):
        return Submission(twin.pk, deduplicated=True)
    if not operation.dedupe_key:
        check_room(bank_id)
        operation.actor, operation.transport = current_actor.get()  # One that can merge is nobody's.
    operation.save(force_insert=True)
    wake()
    return Submission(operation.pk)


def check_room(bank_id: str) -> None:
    """Only a client is refused, and only before its request has queued anything."""
    request, cap = current_request.get(), conf.MAX_PENDING_OPERATIONS
    if not request or request.queue_checked or not cap:
        return
    waiting = AsyncOperation.objects.pending().filter(bank_id=bank_id)
    if waiting.exclude(operation_type__in=kinds_in_threads())[:cap].count() >= cap:
        message = (
            f"The bank has {cap:,} operations waiting, which is its limit. Try again when some are done."
        )
        raise TryLater(message, retry_after=FULL_RETRY_SECONDS)
    request.queue_checked = True


def merge_into_twin(operation: AsyncOperation) -> AsyncOperation | None:
    """Fold the remaining work of `operation` into the pending row with its dedupe key, if there is one."""
    if not operation.dedupe_key:
        return None
    twins = AsyncOperation.objects.pending().filter(
        bank_id=operation.bank_id, dedupe_key=operation.dedupe_key
    )
    if not (twin := twins.exclude(pk=operation.pk).select_for_update().first()):
        return None
    kind = KINDS.get(operation.operation_type)
    payload = kind.merge(twin.task_payload, operation.task_payload) if kind else twin.task_payload
    # The twin takes over the failures too, or steady submits would keep a deadly job alive for ever.
    if payload != twin.task_payload or operation.failures > twin.failures:
        update(twin, task_payload=payload, failures=max(twin.failures, operation.failures))
    return twin


def requeue(
    operation: AsyncOperation, *, reason: str = "", delay: float = 0, until: datetime | None = None
) -> Submission:
    """Make it pending again, which fences off the worker that held it."""
    waiting = {"available_at": until or Now() + timedelta(seconds=delay), "waiting_reason": reason}
    if twin := merge_into_twin(operation):
        update(twin, **waiting, error_message=operation.error_message)
        end(operation, Status.CANCELLED, result={"merged_into": str(twin.pk)})
    else:
        update(operation, status=Status.PENDING, worker="", finished_at=None, **waiting, **RELEASED)
    return Submission((twin or operation).pk, deduplicated=twin is not None)


def restart(operation: AsyncOperation) -> Submission:
    """Have a worker begin it afresh, now."""
    wake()
    return requeue(operation)


def advance(operation: AsyncOperation, done: int, total: int, **fields: Any) -> None:
    update(operation, progress_done=done, progress_total=total, failures=0, **fields)


def end(operation: AsyncOperation, status: str, **fields: Any) -> None:
    update(operation, status=status, finished_at=Now(), waiting_reason="", **RELEASED, **fields)


def complete(operation: AsyncOperation, **result: Any) -> None:
    end(operation, Status.COMPLETED, result={**operation.result, **result}, error_message="")


def fail(operation: AsyncOperation, message: str) -> None:
    end(operation, Status.FAILED, error_message=clean_text(message)[:2000])
    if (kind := KINDS.get(operation.operation_type)) and kind.on_failure:
        kind.on_failure(operation)
    record(operation.bank_id, "fail", operation_id=operation.pk, operation_type=operation.operation_type)
    signals.announce(signals.failed, AsyncOperation, bank_id=operation.bank_id, operation=operation)


def retry_or_fail(
    operation: AsyncOperation, message: str, *, delay: float | None = None, limit: int | None = None
) -> None:
    """Count a failed attempt. The wait doubles each time, unless `delay` gives it."""
    if limit is None:
        kind = KINDS.get(operation.operation_type)
        limit = kind.attempts if kind else ATTEMPTS
    update(operation, failures=operation.failures + 1, error_message=clean_text(message)[:2000])
    if operation.failures >= limit:
        fail(operation, f"Gave up after {operation.failures} failed attempts in a row. {message}")
    else:
        reason = f"Attempt {operation.attempts} failed. {operation.error_message}"
        requeue(operation, reason=reason, delay=backoff(operation) if delay is None else delay)


def backoff(operation: AsyncOperation, first: float = 1) -> float:
    return min(first * 2**operation.failures, MAX_BACKOFF_SECONDS)
