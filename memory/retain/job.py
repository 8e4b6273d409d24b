"""The retain operation: store the queued documents slice by slice, then extract what still has no facts."""

import time
from collections import Counter
from functools import partial

from django.db.models import QuerySet

from memory import signals
from memory.banks.configuration import get_bank
from memory.events.recording import event, record_all
from memory.models import AsyncOperation, Bank, Document, Passage
from memory.models.operations import LARGE_RETAINS
from memory.operations import queue
from memory.operations.leases import Lease
from memory.operations.runner import settle
from memory.retain.extraction import Extraction
from memory.retain.payload import payload_of, small_retain_waits
from memory.retain.pipeline import Store, write
from memory.retain.rows import store_late

SLICE_SECONDS = 60
SLICE_CHARACTERS = 50_000


def unextracted(bank_id: str, document_ids: list[str]) -> QuerySet[Passage]:
    return Passage.objects.filter(bank_id=bank_id, extracted=False, document__external_id__in=document_ids)


def run_retain(lease: Lease) -> None:
    bank = get_bank(lease.operation.bank_id)
    stop_at = time.monotonic() + SLICE_SECONDS
    while "documents" in payload_of(lease.operation):
        if time.monotonic() > stop_at:
            lease.write(queue.requeue)
            return
        store_slice(lease, bank)
        if lease.operation.lock_key == LARGE_RETAINS and small_retain_waits(bank.pk):
            stop_at = 0
    extract_rest(lease, bank)


def store_slice(lease: Lease, bank: Bank) -> None:
    documents = payload_of(lease.operation)["documents"]
    start = stop = lease.operation.progress_done
    characters = 0
    while stop < len(documents) and characters < SLICE_CHARACTERS:
        characters += sum(len(item["content"]) for item in documents[stop]["items"])
        stop += 1
    extraction = Extraction(bank, SLICE_SECONDS)
    live = [document for document in documents[start:stop] if document["items"]]  # Deleting empties one.

    def commit(operation: AsyncOperation, store: Store) -> None:
        if payload_of(operation)["documents"][start:stop] != documents[start:stop]:
            return  # It was erased or retagged meanwhile, so the caller prepares the slice again.
        counts = Counter(operation.result)
        counts.update(store())
        queue.advance(operation, stop, len(documents), result=counts)
        if stop == len(documents):
            payload = {name: value for name, value in operation.task_payload.items() if name != "documents"}
            queue.update(operation, task_payload=payload)

    write(
        live, lease.operation.created_at, extraction, lambda store: lease.write(partial(commit, store=store))
    )
    if extraction.interruption:
        raise extraction.interruption


def extract_rest(lease: Lease, bank: Bank) -> None:
    """A passage whose reply was bad waits, with its error, until the operation has failed and is retried."""
    waiting = unextracted(bank.pk, payload_of(lease.operation)["document_ids"])
    # An earlier retain's bad passage is its failure, and not that of every later append.
    own = waiting.filter(created_at__gte=lease.operation.created_at)
    batch = waiting.filter(extraction_error="").select_related("document").order_by("document_id", "position")
    passages = list(batch[:2000])
    extraction = Extraction(bank, SLICE_SECONDS)
    extraction.run(passages)

    def commit(operation: AsyncOperation) -> None:
        before = {passage.pk: passage.text for passage in passages if passage.pk in extraction.outcomes}
        locked = waiting.filter(pk__in=before).select_related("document").select_for_update(of=["self"])
        current = [p for p in locked if p.text == before[p.pk]]
        if current:
            added = store_late(current, extraction)
            facts = operation.result.get("facts_added", 0) + added.total()
            queue.update(operation, failures=0, result={**operation.result, "facts_added": facts})
            signals.facts_changed.send(None, bank_id=bank.pk)
            record_all(
                [
                    event(bank.pk, "retain", document_id=name, change="extract", facts_added=count)
                    for name, count in added.items()
                ]
            )
            names = sorted({passage.document.external_id for passage in passages})
            signals.announce(signals.retained, Document, bank_id=bank.pk, document_ids=names)
        if extraction.interruption:
            settle(operation, extraction.interruption)
        elif batch.exists():
            queue.requeue(operation)
        elif first := own.first():
            queue.fail(
                operation,
                f"{own.count()} passages are searchable, but not extracted. {first.extraction_error}",
            )
        else:
            queue.complete(operation)

    lease.write(commit)


def clear_extraction_errors(operation: AsyncOperation) -> None:
    unextracted(operation.bank_id, payload_of(operation)["document_ids"]).update(extraction_error="")
