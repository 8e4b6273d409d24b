"""Making searchable the passages that an LLM read before release 1.2, or that came in an older archive."""

from typing import Any

from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Q, QuerySet

from memory.banks.configuration import get_bank
from memory.conf import conf
from memory.database import current
from memory.models import AsyncOperation, Bank, LLMCall, MemoryUnit, Passage
from memory.models.supersession import ruled_on
from memory.models.units import with_units
from memory.operations import queue
from memory.operations.leases import Lease
from memory.operations.tick import catch_up
from memory.retain.extraction import Extraction
from memory.retain.facts import verbatim
from memory.retain.rows import store_facts

INDEX_PASSAGES = "index_passages"
SLICE = 500
# From this migration on, deleting a fact marks its passage as corrected.
NOTES_DELETIONS = {"app": "hindsight_memory", "name": "0017_passage_strategy"}


def sweep(**kwargs: Any) -> None:
    catch_up(Passage.objects.filter(searchable=False), INDEX_PASSAGES)


def run_index_passages(lease: Lease) -> None:
    bank = get_bank(lease.operation.bank_id)
    waiting = bank.passages.filter(searchable=False)
    batch = waiting.filter(pk__in=list(waiting.values_list("pk", flat=True)[:SLICE]))
    read, extraction = unsearchable(bank, batch), Extraction(bank)
    extraction.own = {passage.pk: verbatim(passage, search_only=True) for passage in read}
    extraction.embed(read)

    def commit(operation: AsyncOperation) -> None:
        still_there = batch.filter(pk__in=[passage.pk for passage in read])  # A forget may have come.
        store_facts(unsearchable(bank, still_there), extraction)
        batch.update(searchable=True)
        if waiting.exists():
            queue.requeue(operation)
        else:
            queue.complete(operation)

    lease.write(commit)


def unsearchable(bank: Bank, passages: QuerySet[Passage]) -> list[Passage]:
    """Those whose words no unit has. What a person may have corrected or deleted must not come back."""
    touched = ruled_on(MemoryUnit.objects.filter(passage__in=passages)).values("passage")
    passages = passages.exclude(Q(corrected=True) | Q(pk__in=touched) | Q(text=""))
    if bank.scopes.filter(removed_revision__gt=0).exclude(fact_type="observation").exists():
        since = MigrationRecorder(current()).migration_qs.filter(**NOTES_DELETIONS).values("applied")
        passages = passages.filter(created_at__gt=since[:1])
    if not (conf.uses_llm or LLMCall.objects.filter(bank_id=bank.pk, purpose="extract").exists()):
        passages = with_units(passages)  # No model passed over the others, so their unit was deleted.
    return [
        passage
        for passage in passages.select_related("document").prefetch_related("units")
        if passage.holds_facts and not any(passage.said in unit.text for unit in passage.units.all())
    ]
