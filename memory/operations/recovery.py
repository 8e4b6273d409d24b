"""Taking back the operations that no worker holds any more."""

import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from memory.banks.locking import under_lock
from memory.errors import NotFound
from memory.models import AsyncOperation
from memory.operations import queue
from memory.operations.kinds import kinds_in_threads
from memory.operations.leases import BANK_BUSY

LOST = "died or stopped answering."
CRASHED = "It crashed or hung its worker, so it is given to no other. The worker's log may say where."
LATE = "It ran past its deadline."
DIED_APART = "It was run in a process of its own, and that died too. It may need more memory than there is."


def for_each_bank(bank_ids: Iterable[str], change: Callable[[str], Any]) -> None:
    for bank_id in set(bank_ids):
        with suppress(NotFound):  # Busy or gone. The next tick looks again.
            under_lock(bank_id, partial(change, bank_id), wait=False)


def recover_abandoned() -> None:
    for_each_bank(AsyncOperation.objects.abandoned().values_list("bank_id", flat=True), recover)


def recover(bank_id: str) -> None:
    for operation in AsyncOperation.objects.abandoned().filter(bank_id=bank_id).select_for_update():
        if operation.waiting_reason == BANK_BUSY:
            queue.requeue(operation)
        elif operation.waiting_reason == CRASHED:
            queue.fail(operation, CRASHED)
        elif operation.deadline_at and operation.lease_expires_at == operation.deadline_at:
            retry_once(operation, LATE)
        else:
            # One lost worker is bad luck. A second may be the job's doing, so other work goes first.
            delay = None if operation.failures and is_suspect(operation) else 0
            queue.retry_or_fail(operation, f"Its worker ({operation.worker}) {LOST}", delay=delay)


def is_suspect(operation: AsyncOperation) -> bool:
    """Whether a process died under it. Nothing tells a job that ran out of memory from a `kill -9` from outside."""
    return operation.error_message.endswith((LOST, DIED_APART))


def retry_once(operation: AsyncOperation, message: str) -> None:
    """For what is most likely the job's own doing, and costs much. The second time in a row, it fails."""
    again = operation.failures and operation.error_message == message
    queue.retry_or_fail(operation, message, delay=0, limit=1 if again else None)


def blame_work_of(pid: int) -> None:
    """For a worker of this machine that crashed. If it ran two jobs, nobody knows which did it."""
    held = AsyncOperation.objects.processing().filter(worker=f"{socket.gethostname()}:{pid}")
    suspects = held.exclude(operation_type__in=kinds_in_threads()).exclude(token=None)
    if suspects.count() == 1:
        suspects.update(waiting_reason=CRASHED, **queue.RELEASED)
