"""What a retain operation carries, and how a deletion reaches the text that waits in it."""

from typing import NotRequired, TypedDict

from memory.models import AsyncOperation
from memory.operations import queue
from memory.retain.items import Submitted


class RetainPayload(TypedDict):
    items: int
    document_ids: list[str]
    # Present until their text is stored. The operation's `progress_done` counts those that are.
    documents: NotRequired[list[Submitted]]


def payload_of(operation: AsyncOperation) -> RetainPayload:
    return operation.task_payload


def drop_queued(bank_id: str, document_id: str | None = None) -> int:
    """A deletion overrules the writes submitted before it, which would bring the text back. Needs the bank's lock."""
    queued = AsyncOperation.objects.filter(
        bank_id=bank_id, operation_type="retain", task_payload__has_key="documents"
    ).filter(status__in=["pending", "processing", "failed", "cancelled"])
    if document_id is not None:
        queued = queued.filter(task_payload__document_ids__has_key=document_id)
    count = 0
    for operation in queued.select_for_update().iterator(10):
        for document in payload_of(operation)["documents"]:
            if document_id in (None, document["document_id"]):
                count += len(document["items"])
                document["items"] = []
        queue.update(operation, task_payload=operation.task_payload)
        if operation.status == "processing":  # Its worker holds a copy.
            queue.requeue(operation)
            queue.wake()
    return count
