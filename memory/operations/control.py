"""What an operator can do to an operation."""

import uuid
from collections.abc import Callable
from typing import TypeVar

from memory.banks.locking import under_lock
from memory.errors import Conflict, NotFound
from memory.events.recording import record
from memory.inputs.values import parse_uuid
from memory.models import AsyncOperation
from memory.operations import queue
from memory.operations.kinds import KINDS
from memory.operations.queue import Status, Submission

T = TypeVar("T")


def cancel_operation(operation_id: uuid.UUID | str) -> None:
    """Stop a pending or processing operation. What it has committed stays; its next write is refused."""
    _change(
        operation_id,
        "cancelled",
        [Status.PENDING, Status.PROCESSING],
        lambda op: queue.end(op, Status.CANCELLED),
    )


def retry_operation(operation_id: uuid.UUID | str) -> Submission:
    """Queue a failed or cancelled operation again, or end the wait of a pending one."""

    def retry(operation: AsyncOperation) -> Submission:
        queue.update(operation, failures=0, error_message="")
        if (kind := KINDS.get(operation.operation_type)) and kind.on_retry:
            kind.on_retry(operation)
        return queue.restart(operation)

    return _change(operation_id, "retried", [Status.FAILED, Status.CANCELLED, Status.PENDING], retry)


def delete_operation(operation_id: uuid.UUID | str) -> None:
    """Remove the record of an operation that has ended."""
    _change(
        operation_id, "deleted", [Status.COMPLETED, Status.FAILED, Status.CANCELLED], AsyncOperation.delete
    )


def _change(
    operation_id: uuid.UUID | str, verb: str, allowed: list[Status], change: Callable[[AsyncOperation], T]
) -> T:
    row = AsyncOperation.objects.filter(pk=parse_uuid(operation_id, "The operation id"))
    missing = NotFound(f"There is no operation {operation_id}.")

    def locked() -> T:
        if not (operation := row.select_for_update().first()):
            raise missing
        if operation.status not in allowed:
            raise Conflict(f"Operation {operation_id} is {operation.status}, and cannot be {verb}.")
        action = "delete" if verb == "deleted" else "edit"
        record(operation.bank_id, action, operation_id=operation.pk, change=f"operation_{verb}")
        return change(operation)

    if (bank_id := row.values_list("bank_id", flat=True).first()) is None:
        raise missing
    return under_lock(bank_id, locked)
