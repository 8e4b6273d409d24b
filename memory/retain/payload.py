"""What a retain operation carries, where it queues, and how a deletion reaches the text that waits in it."""

import json
import uuid
from collections.abc import Callable, Collection
from datetime import datetime
from typing import NotRequired, TypedDict

from django.db.models import QuerySet
from django.db.models.functions import Now

from memory.database import execute
from memory.models import AsyncOperation
from memory.models.operations import LARGE_RETAINS, AsyncOperationQuerySet
from memory.retain.items import Submitted

# A bank's large retains queue apart from its small ones, so that a backfill holds up no live message.
SMALL_RETAINS = "retain"
SMALL_ITEMS, SMALL_CHARACTERS = 50, 20_000
# A payload may hold ten million characters.
PAYLOADS_AT_ONCE = 10
UNSAVED_CHARACTERS = 5_000_000
SAVE_PAYLOADS = """
UPDATE hindsight_operation SET task_payload = edited.payload::jsonb, updated_at = statement_timestamp()
FROM unnest(%s::uuid[], %s::text[]) AS edited (id, payload) WHERE hindsight_operation.id = edited.id
"""


class RetainPayload(TypedDict):
    items: int
    document_ids: list[str]
    # Present until their text is stored. The operation's `progress_done` counts those that are.
    documents: NotRequired[list[Submitted]]


def payload_of(operation: AsyncOperation) -> RetainPayload:
    return operation.task_payload


def retains(bank_id: str) -> AsyncOperationQuerySet:
    return AsyncOperation.objects.filter(bank_id=bank_id, operation_type="retain")


def lane_for(bank_id: str, documents: list[Submitted]) -> str:
    """The operation's lock key. A small write stays behind a large one to the same document."""
    items = [item for document in documents for item in document["items"]]
    if len(items) > SMALL_ITEMS or sum(len(item["content"]) for item in items) > SMALL_CHARACTERS:
        return LARGE_RETAINS
    names = [document["document_id"] for document in documents]
    large = retains(bank_id).in_flight().filter(lock_key=LARGE_RETAINS)
    shared = large.filter(task_payload__document_ids__has_any_keys=names).exists()
    return LARGE_RETAINS if shared else SMALL_RETAINS


def small_retain_waits(bank_id: str) -> bool:
    return retains(bank_id).pending().filter(lock_key=SMALL_RETAINS, available_at__lte=Now()).exists()


def edit_payloads(operations: QuerySet[AsyncOperation], edit: Callable[[AsyncOperation], bool]) -> int:
    """Save, in few statements, the payloads that `edit` says it changed. Returns their number."""
    unsaved: dict[uuid.UUID, str] = {}

    def save() -> None:
        execute(SAVE_PAYLOADS, [list(unsaved), list(unsaved.values())])
        unsaved.clear()

    count = characters = 0
    for operation in operations.select_for_update().iterator(PAYLOADS_AT_ONCE):
        if edit(operation):
            unsaved[operation.pk] = json.dumps(operation.task_payload)
            count, characters = count + 1, characters + len(unsaved[operation.pk])
        if characters > UNSAVED_CHARACTERS:
            save()
            characters = 0
    if unsaved:
        save()
    return count


def edit_waiting(
    bank_id: str, edit: Callable[[Submitted, datetime], None], document_ids: Collection[str] | None = None
) -> None:
    """Let `edit` change each document that waits in a retain, given when that was submitted. Needs the bank's lock.

    A running retain is not stopped: it checks its slice against the payload before it commits.
    """
    queued = retains(bank_id).filter(task_payload__has_key="documents")
    if document_ids is not None:
        queued = queued.filter(task_payload__document_ids__has_any_keys=list(document_ids))

    def edit_all(operation: AsyncOperation) -> bool:
        documents = payload_of(operation)["documents"]
        before = [document["items"] for document in documents]
        for number, document in enumerate(documents):
            # `progress_done` counts places in this list, so an entry is emptied and never taken out.
            if number < operation.progress_done:
                document["items"] = []
            elif document["items"]:
                edit(document, operation.created_at)
        return before != [document["items"] for document in documents]

    edit_payloads(queued, edit_all)
