"""Retain, at once or as an operation.

An operation's payload has `document_ids`, and `documents` until their text is stored. `progress_done`
counts the documents that are. After that it extracts whichever of their passages still have no facts.
"""

import time
import uuid
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import IntegrityError, connection, transaction
from django.db.models import QuerySet

from memory import signals
from memory.banks import bank_or_draft, ensure_saved, get_bank, under_lock
from memory.errors import BadReply, Conflict, ProviderError
from memory.inputs import parse_uuid
from memory.models import AsyncOperation, Bank, Document, Passage
from memory.operations import queue
from memory.operations.leases import Lease
from memory.operations.runner import settle
from memory.retain.documents import DocumentWriter, Outdated
from memory.retain.indexing import ModelChanged, Vectors
from memory.retain.items import Submitted, parse_documents
from memory.retain.passages import Extraction

SLICE_SECONDS = 60
SLICE_CHARACTERS = 50_000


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
    background: bool = False,
    operation_id: uuid.UUID | str | None = None,
) -> RetainResult:
    """Store text, or a list of items, creating the bank if need be. The keywords are defaults for the items.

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
    }
    documents = parse_documents(content, defaults)
    bank = bank_or_draft(bank_id)
    key = None if operation_id is None else parse_uuid(operation_id, "operation_id")
    payload = {
        "items": sum(len(document["items"]) for document in documents),
        "document_ids": [document["document_id"] for document in documents],
    }
    if key and (earlier := already_submitted(bank, key)):
        return earlier
    try:
        if not background:
            return retain_now(bank, documents, payload, key)
        with transaction.atomic():
            ensure_saved(bank)
            waiting = {**payload, "documents": documents}
            sent = queue.submit(
                bank.pk, "retain", waiting, id=key or uuid.uuid4(), progress_total=len(documents)
            )
        return result_of(bank, payload, sent.operation_id)
    except IntegrityError:
        if key and (earlier := already_submitted(bank, key)):
            return earlier
        raise


def result_of(bank: Bank, payload: dict[str, Any], key: uuid.UUID | None, **counts: int) -> RetainResult:
    return RetainResult(bank.pk, payload["items"], payload["document_ids"], operation_id=key, **counts)


def already_submitted(bank: Bank, key: uuid.UUID) -> RetainResult | None:
    if not (operation := AsyncOperation.objects.filter(pk=key).first()):
        return None
    if (operation.bank_id, operation.operation_type) != (bank.pk, "retain"):
        raise Conflict(f"The operation_id {key} is already in use.")
    return result_of(bank, operation.task_payload, key)


def unextracted(bank_id: str, document_ids: list[str]) -> QuerySet[Passage]:
    return Passage.objects.filter(bank_id=bank_id, extracted=False, document__external_id__in=document_ids)


def write(writer: DocumentWriter, commit: Callable[[], Any]) -> Any:
    writer.prepare()
    try:
        return commit()
    except Outdated:
        writer.prepare()
        return commit()
    except ModelChanged:
        writer.extraction.vectors = Vectors(writer.extraction.vectors.by_text)
        return commit()


def retain_now(
    bank: Bank, documents: list[Submitted], payload: dict[str, Any], key: uuid.UUID | None
) -> RetainResult:
    with connection.cursor() as cursor:
        cursor.execute("SELECT clock_timestamp()")  # The clock that dates queued retains too.
        [now] = cursor.fetchone()
    extraction = Extraction(bank)
    writer = DocumentWriter(bank, documents, now, extraction)

    def commit() -> tuple[RetainResult, ProviderError | None]:
        counts = writer.commit()
        bad = [outcome for outcome in extraction.outcomes.values() if isinstance(outcome, BadReply)]
        error = extraction.interruption or (bad[0] if bad else None)
        if not key and not error:
            return result_of(bank, payload, None, **counts), None
        done: dict[str, Any] = {
            "progress_done": len(documents),
            "progress_total": len(documents),
            "attempts": 1,
            "created_at": now,
        }
        sent = queue.submit(bank.pk, "retain", payload, id=key or uuid.uuid4(), result=counts, **done)
        operation = AsyncOperation.objects.get(pk=sent.operation_id)
        if error:
            settle(operation, error)
        else:
            queue.complete(operation)
        return result_of(bank, payload, operation.pk, **counts), error

    def create_and_commit() -> tuple[RetainResult, ProviderError | None]:
        ensure_saved(bank)
        return under_lock(bank.pk, commit)

    result, error = write(writer, create_and_commit)
    if error:
        error.args = (f"{error} The text is stored; operation {result.operation_id} holds its extraction.",)
        raise error
    return result


def run_retain(lease: Lease) -> None:
    bank = get_bank(lease.operation.bank_id)
    stop_at = time.monotonic() + SLICE_SECONDS
    while "documents" in lease.operation.task_payload:
        if time.monotonic() > stop_at:
            lease.write(queue.requeue)
            return
        store_slice(lease, bank)
    extract_rest(lease, bank)


def store_slice(lease: Lease, bank: Bank) -> None:
    documents: list[Submitted] = lease.operation.task_payload["documents"]
    start = stop = lease.operation.progress_done
    characters = 0
    while stop < len(documents) and characters < SLICE_CHARACTERS:
        characters += sum(len(item["content"]) for item in documents[stop]["items"])
        stop += 1
    extraction = Extraction(bank, SLICE_SECONDS)
    live = [document for document in documents[start:stop] if document["items"]]  # Deleting empties one.
    writer = DocumentWriter(bank, live, lease.operation.created_at, extraction)

    def commit(operation: AsyncOperation) -> None:
        counts = Counter(operation.result)
        counts.update(writer.commit())
        queue.advance(operation, stop, len(documents), result=counts)
        if stop == len(documents):
            payload = {name: value for name, value in operation.task_payload.items() if name != "documents"}
            queue.update(operation, task_payload=payload)

    write(writer, lambda: lease.write(commit))
    if extraction.interruption:
        raise extraction.interruption


def extract_rest(lease: Lease, bank: Bank) -> None:
    """A passage whose reply was bad waits, with its error, until the operation has failed and is retried."""
    waiting = unextracted(bank.pk, lease.operation.task_payload["document_ids"])
    # An earlier retain's bad passage is its failure, and not that of every later append.
    own = waiting.filter(created_at__gte=lease.operation.created_at)
    batch = waiting.filter(extraction_error="").select_related("document").order_by("document_id", "position")
    passages = list(batch[:2000])
    extraction = Extraction(bank, SLICE_SECONDS)
    extraction.run(passages)

    def commit(operation: AsyncOperation) -> None:
        before = {passage.pk: passage.text for passage in passages if passage.pk in extraction.outcomes}
        current = [
            p for p in waiting.filter(pk__in=before).select_for_update(of=["self"]) if p.text == before[p.pk]
        ]
        if current:
            for passage in current:
                extraction.mark(passage)
            Passage.objects.bulk_update(current, ["extracted", "extraction_error"], batch_size=500)
            facts = operation.result.get("facts_added", 0) + extraction.store(current)
            queue.update(operation, failures=0, result={**operation.result, "facts_added": facts})
            signals.facts_changed.send(None, bank_id=bank.pk)
            names = sorted({passage.document.external_id for passage in passages})
            signals.announce(signals.retained, Document, bank_id=bank.pk, document_ids=names)
        if extraction.interruption:
            settle(operation, extraction.interruption)
        elif batch.exists():
            queue.requeue(operation)
        elif first := own.first():
            queue.fail(
                operation, f"{own.count()} passages are stored without facts. {first.extraction_error}"
            )
        else:
            queue.complete(operation)

    lease.write(commit)


def drop_queued(bank_id: str, document_id: str | None = None) -> int:
    """A deletion overrules the writes submitted before it, which would bring the text back. Needs the bank's lock."""
    queued = AsyncOperation.objects.filter(
        bank_id=bank_id, operation_type="retain", task_payload__has_key="documents"
    ).filter(status__in=["pending", "processing", "failed", "cancelled"])
    if document_id is not None:
        queued = queued.filter(task_payload__document_ids__has_key=document_id)
    count = 0
    for operation in queued.select_for_update().iterator(10):
        for document in operation.task_payload["documents"]:
            if document_id in (None, document["document_id"]):
                count += len(document["items"])
                document["items"] = []
        queue.update(operation, task_payload=operation.task_payload)
        if operation.status == "processing":  # Its worker holds a copy.
            queue.requeue(operation)
            queue.wake()
    return count


def forgive_passages(operation: AsyncOperation) -> None:
    unextracted(operation.bank_id, operation.task_payload["document_ids"]).update(extraction_error="")
