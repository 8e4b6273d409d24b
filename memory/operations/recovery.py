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
        else:
            late = operation.deadline_at and operation.lease_expires_at == operation.deadline_at
            reason = f"Its worker ({operation.worker}) {LOST}"
            # One lost worker is bad luck. A second may be the job's doing, so other work goes first.
            delay = None if operation.failures and operation.error_message.endswith(LOST) else 0
            queue.retry_or_fail(operation, "It ran past its deadline." if late else reason, delay=delay)


def blame_work_of(pid: int) -> None:
    """For a worker of this machine that crashed. If it ran two jobs, nobody knows which did it."""
    held = AsyncOperation.objects.processing().filter(worker=f"{socket.gethostname()}:{pid}")
    suspects = held.exclude(operation_type__in=kinds_in_threads()).exclude(token=None)
    if suspects.count() == 1:
        suspects.update(waiting_reason=CRASHED, **queue.RELEASED)
