"""Extracting a stored document again, under the bank's present settings and model."""

import uuid
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any, TypedDict

from django.db.models import Prefetch, QuerySet

from memory import signals
from memory.banks.configuration import get_bank, holding_bank
from memory.database import telling_triggers
from memory.editing.edits import get_document
from memory.errors import BadReply
from memory.events.recording import record
from memory.models import AsyncOperation, Document, MemoryUnit, Mention, Passage
from memory.models.deleting import delete_rows
from memory.models.supersession import ruled_on
from memory.operations import queue
from memory.operations.leases import Lease
from memory.operations.runner import settle
from memory.retain.extraction import GROUP, Extraction
from memory.retain.facts import Fact
from memory.retain.job import SLICE_SECONDS
from memory.retain.rows import store_facts, unit_for
from memory.text.names import name_key

REPROCESS = "reprocess"


class ReprocessPayload(TypedDict):
    items: int
    waiting: list[str]  # Passages, in the document's order.
    failed: list[str]


@holding_bank
def reprocess_document(
    bank_id: str, document_id: str, *, skip_if_in_flight: bool = False
) -> queue.Submission:
    """Queue it. The old facts stay until the new ones are stored.

    A passage with a fact that a person corrected, hid, deleted or ruled on is left as it is: extracting it
    would bring the mistake back, in words that could not be told from a new fact. With `skip_if_in_flight`, it
    yields to an operation that has all of these passages still to do.
    """
    passages = get_document(bank_id, document_id).passages.order_by("position")
    ids = [str(pk) for pk in passages.values_list("pk", flat=True)]
    if skip_if_in_flight and ids:
        in_flight = AsyncOperation.objects.in_flight().filter(bank_id=bank_id, operation_type=REPROCESS)
        if same := in_flight.filter(task_payload__contains={"waiting": ids}).only("pk").first():
            return queue.Submission(same.pk, deduplicated=True)
    payload = ReprocessPayload(items=passages.filter(starts_item=True).count(), waiting=ids, failed=[])
    return queue.submit(bank_id, REPROCESS, payload, lock_key=REPROCESS, progress_total=len(ids))


def run_reprocess(lease: Lease) -> None:
    bank = get_bank(lease.operation.bank_id)
    payload: ReprocessPayload = lease.operation.task_payload
    batch = [uuid.UUID(pk) for pk in payload["waiting"][:GROUP]]
    read = {p.pk: p for p in _uncorrected(batch).select_related("document").order_by("position")}
    extraction = Extraction(bank, SLICE_SECONDS)
    extraction.run(list(read.values()))
    errors = {pk: outcome for pk, outcome in extraction.outcomes.items() if isinstance(outcome, BadReply)}
    done = {str(pk) for pk in batch if pk not in read or pk in extraction.outcomes}

    def commit(operation: AsyncOperation) -> None:
        # Read again under the lock: a correction or a `forget` may have come meanwhile.
        current = (
            _uncorrected(extraction.outcomes.keys() - errors.keys())
            .select_related("document")
            .select_for_update(of=["self"])
        )
        counts = Counter(operation.result)
        counts.update(_swap(extraction, [p for p in current if p.text == read[p.pk].text]))
        waiting = [pk for pk in payload["waiting"] if pk not in done]
        failed = [*payload["failed"], *map(str, errors)]
        rest = {**payload, "waiting": waiting, "failed": failed}
        if done:  # Otherwise an outage would never count as a failure.
            total = operation.progress_total or 0
            queue.advance(operation, total - len(waiting), total, task_payload=rest, result=counts)
        if extraction.interruption:
            settle(operation, extraction.interruption)
        elif waiting:
            queue.requeue(operation)
        elif failed:
            queue.fail(
                operation, f"{len(failed)} passages keep their old facts: the model's replies were unusable."
            )
        else:
            queue.complete(operation)

    lease.write(commit)


def try_failed_again(operation: AsyncOperation) -> None:
    payload = operation.task_payload
    waiting = payload["failed"] + payload["waiting"]
    queue.update(operation, task_payload={**payload, "waiting": waiting, "failed": []})


def _uncorrected(ids: Iterable[Any]) -> QuerySet[Passage]:
    ids = list(ids)
    touched = ruled_on(MemoryUnit.objects.filter(passage__in=ids))
    return Passage.objects.filter(pk__in=ids, corrected=False).exclude(pk__in=touched.values("passage"))


def _swap(extraction: Extraction, passages: list[Passage]) -> dict[str, int]:
    """A passage whose facts come out the same keeps them, with their ids and observations."""
    stored: dict[object, Counter[Hashable]] = {passage.pk: Counter() for passage in passages}
    mentions = Prefetch("mentions", Mention.objects.filter(opening=False).select_related("entity"))
    old = list(MemoryUnit.objects.filter(passage__in=passages).prefetch_related(mentions))
    merged = {key: m.entity.key for unit in old for m in unit.mentions.all() for key in m.entity.aliases}
    for unit in old:
        names = {mention.entity.key for mention in unit.mentions.all()}
        stored[unit.passage_id][_signature(unit, names)] += 1
    changed = []
    for passage in passages:
        extraction.mark(passage)
        facts = extraction.facts_of(passage)
        if Counter(_new_signature(fact, passage, merged) for fact in facts) != stored[passage.pk]:
            changed.append(passage)
    Passage.objects.bulk_update(passages, ["extracted", "extraction_error"])
    added = store_facts(changed, extraction).total()
    # After the new facts, so that an entity which both name keeps its id, and a merge holds.
    replaced = {passage.pk for passage in changed}
    removed = [unit.pk for unit in old if unit.passage_id in replaced]
    with telling_triggers("both_wordings"):
        delete_rows(MemoryUnit.objects.filter(pk__in=removed))
    counts = {"facts_added": added, "facts_removed": len(removed)}
    if changed:
        bank_id, name = extraction.bank.pk, changed[0].document.external_id
        record(bank_id, "retain", document_id=name, change="reprocess", **counts)
        signals.facts_changed.send(None, bank_id=bank_id)
        signals.announce(signals.retained, Document, bank_id=bank_id, document_ids=[name])
    return {**counts, "passages_replaced": len(changed)}


def _signature(unit: MemoryUnit, names: set[str]) -> Hashable:
    times = unit.occurred_start, unit.occurred_end
    return unit.text, unit.search_only, unit.fact_type, times, frozenset(unit.label_tags), frozenset(names)


def _new_signature(fact: Fact, passage: Passage, merged: dict[str, str]) -> Hashable:
    names = {name_key(name) for name, _ in (*fact.entities, *passage.entities)}
    return _signature(unit_for(fact, passage), {merged.get(name, name) for name in names if name})
