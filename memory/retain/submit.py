"""Retain, at once or as an operation."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import IntegrityError

from memory.banks.configuration import bank_or_draft, creating
from memory.banks.locking import under_lock, with_bounded_wait
from memory.database import execute
from memory.errors import BadReply, Conflict, ProviderError
from memory.inputs.values import parse_uuid
from memory.models import AsyncOperation, Bank
from memory.operations import queue
from memory.operations.runner import settle
from memory.retain.extraction import Extraction
from memory.retain.items import Submitted, parse_documents
from memory.retain.payload import RetainPayload, lane_for
from memory.retain.pipeline import Store, write
from memory.retain.recipes import require_strategy


@dataclass(frozen=True)
class RetainResult:
    """For a background retain the counts are 0; the operation's `result` has them once it is done."""

    bank_id: str
    items: int
    document_ids: list[str]
    facts_added: int = 0
    passages_added: int = 0
    passages_kept: int = 0
    passages_removed: int = 0
    operation_id: uuid.UUID | None = None


def retain(
    bank_id: str,
    content: str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]],
    *,
    document_id: str | None = None,
    tags: Sequence[str] | None = None,
    metadata: Mapping[str, Any] | None = None,
    context: str | None = None,
    timestamp: datetime | str | None = None,
    update_mode: str | None = None,
    observation_scopes: str | Sequence[Sequence[str]] | None = None,
    key: str | None = None,
    strategy: str | None = None,
    background: bool = False,
    operation_id: uuid.UUID | str | None = None,
) -> RetainResult:
    """Store text, or a list of items, creating the bank if need be. The keywords are defaults for the items.

    An item with a `key` replaces the last one that has the same key and tags; both stay.
    Sending an `operation_id` again does nothing. If an LLM fails, the text is still stored, and the
    ProviderError that is raised names the operation that will extract the rest.
    """
    defaults = {
        "document_id": document_id,
        "tags": tags,
        "metadata": metadata,
        "context": context,
        "timestamp": timestamp,
        "update_mode": update_mode,
        "observation_scopes": observation_scopes,
        "key": key,
        "strategy": strategy,
    }
    documents = parse_documents(content, defaults)
    bank = bank_or_draft(bank_id)
    pk = None if operation_id is None else parse_uuid(operation_id, "operation_id")
    return retain_documents(bank, documents, pk, background)


def retain_documents(
    bank: Bank, documents: list[Submitted], pk: uuid.UUID | None, background: bool
) -> RetainResult:
    if pk and (earlier := already_submitted(bank, pk)):
        return earlier
    for name in {item["strategy"] for document in documents for item in document["items"]}:
        require_strategy(bank, name)
    try:
        if not background:
            return retain_now(bank, documents, pk)
        return retain_later(bank, documents, pk)
    except IntegrityError:
        if pk and (earlier := already_submitted(bank, pk)):
            return earlier
        raise


def payload_for(documents: list[Submitted]) -> RetainPayload:
    return {
        "items": sum(len(document["items"]) for document in documents),
        "document_ids": [document["document_id"] for document in documents],
    }


def result_of(bank: Bank, payload: RetainPayload, pk: uuid.UUID | None, **counts: int) -> RetainResult:
    return RetainResult(bank.pk, payload["items"], payload["document_ids"], operation_id=pk, **counts)


def already_submitted(bank: Bank, pk: uuid.UUID) -> RetainResult | None:
    if not (operation := AsyncOperation.objects.filter(pk=pk).first()):
        return None
    if (operation.bank_id, operation.operation_type) != (bank.pk, "retain"):
        raise Conflict(f"The operation_id {pk} is already in use.")
    return result_of(bank, operation.task_payload, pk)


def retain_later(
    bank: Bank, documents: list[Submitted], pk: uuid.UUID | None, also: Callable[[], None] = lambda: None
) -> RetainResult:
    """`also` runs first in the transaction that queues the documents."""
    payload = payload_for(documents)
    waiting = {**payload, "documents": documents}
    fields: dict[str, Any] = {"id": pk or uuid.uuid4(), "progress_total": len(documents)}

    def submit() -> queue.Submission:
        also()
        return queue.submit(bank.pk, "retain", waiting, lock_key=lane_for(bank.pk, documents), **fields)

    # It takes no bank lock, but its insert waits for a deletion of the bank.
    sent = creating(bank, lambda: with_bounded_wait(bank.pk, submit))
    return result_of(bank, payload, sent.operation_id)


def retain_now(
    bank: Bank, documents: list[Submitted], pk: uuid.UUID | None, also: Callable[[], None] = lambda: None
) -> RetainResult:
    """`also` runs first in the transaction that stores the documents."""
    payload = payload_for(documents)
    [[now]] = execute("SELECT clock_timestamp()")  # The clock that dates queued retains too.
    extraction = Extraction(bank)

    def commit(store: Store) -> tuple[RetainResult, ProviderError | None]:
        also()
        counts = store()
        bad = [outcome for outcome in extraction.outcomes.values() if isinstance(outcome, BadReply)]
        error = extraction.interruption or (bad[0] if bad else None)
        if not pk and not error:
            return result_of(bank, payload, None, **counts), None
        done: dict[str, Any] = {
            "progress_done": len(documents),
            "progress_total": len(documents),
            "attempts": 1,
            "created_at": now,
        }
        sent = queue.submit(bank.pk, "retain", payload, id=pk or uuid.uuid4(), result=counts, **done)
        operation = AsyncOperation.objects.get(pk=sent.operation_id)
        if error:
            settle(operation, error)
        else:
            queue.complete(operation)
        return result_of(bank, payload, operation.pk, **counts), error

    result, error = write(
        documents,
        now,
        extraction,
        lambda store: creating(bank, lambda: under_lock(bank.pk, lambda: commit(store))),
    )
    if error:
        error.args = (f"{error} The text is stored; operation {result.operation_id} holds its extraction.",)
        raise error
    return result
