"""Erasing the documents of followed rows that were deleted, blanked or moved to another bank."""

from contextlib import suppress
from typing import TypedDict

from memory.erasing.delete import delete_documents
from memory.erasing.forget import forget
from memory.errors import HindsightError
from memory.models import AsyncOperation, Bank, FollowedRow
from memory.operations import queue
from memory.operations.leases import Lease

ERASE = "erase_rows"


class ErasePayload(TypedDict):
    document_ids: list[str]


def remove_now(bank_id: str, document_ids: list[str]) -> None:
    """Out of recall with the host's own write. If the bank is busy or gone, the operation sees to it."""
    with suppress(HindsightError):
        delete_documents(bank_id, document_ids)


def erase_later(bank_id: str, document_ids: list[str]) -> None:
    if Bank.objects.filter(pk=bank_id).exists():
        queue.submit(bank_id, ERASE, ErasePayload(document_ids=document_ids))


def run_erase(lease: Lease) -> None:
    def erase(operation: AsyncOperation) -> None:
        payload: ErasePayload = operation.task_payload
        back_again = FollowedRow.objects.of_documents(operation.bank_id, payload["document_ids"])
        if names := set(payload["document_ids"]) - {state.document_id for state in back_again}:
            forget(operation.bank_id, document_ids=sorted(names))
        queue.update(operation, task_payload=ErasePayload(document_ids=[]))  # A key may be a person's name.
        queue.complete(operation, documents=len(names))

    lease.write(erase)
