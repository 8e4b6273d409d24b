"""Storing documents, passages and facts. The caller holds the bank's lock."""

import uuid
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Count, Func, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Now

from memory import signals
from memory.events.recording import event, record_all, record_links
from memory.index.entities import link_entities, link_opening_names
from memory.index.indexing import store_index
from memory.models import CausalLink, Document, MemoryUnit, Passage, Supersession
from memory.models.copying import copy_in
from memory.models.deleting import delete_rows
from memory.retain.comparing import INHERITED, Difference
from memory.retain.extraction import Extraction
from memory.retain.facts import Fact

OWNERLESS = "It lost its last tag. Give it one before you restore it."


def store(difference: Difference, extraction: Extraction) -> Counter[str]:
    bank_id, documents = extraction.bank.pk, [document for document, _ in difference.documents]
    touched = [*difference.added, *difference.removed, *(p for ps in difference.changed.values() for p in ps)]
    edited = {passage.document_id for passage in touched}
    # Building a query costs more than running it, so those with nothing to do are not built.
    if known := [document for document in documents if document.pk]:
        Document.objects.bulk_update(known, ["tags", "replaced_at"], batch_size=500)
        Document.objects.filter(pk__in=[d.pk for d in known if d.pk in edited]).update(updated_at=Now())
    Document.objects.bulk_create([document for document in documents if not document.pk])

    for passage in difference.added:
        passage.document = passage.document  # It has its id now.
        extraction.mark(passage)
    copy_in(difference.added)
    added = store_facts(difference.added, extraction)
    if ownerless := [document for document, entry in difference.documents if entry.get("ownerless")]:
        untagged = Passage.objects.filter(
            pk__in=[p.pk for p in difference.added], document__in=ownerless, tags=[]
        )
        hide_facts(MemoryUnit.objects.filter(passage__in=untagged))
        hide_passages(untagged)
    # After the new facts, so that an entity which both versions name keeps its id.
    removed = remove_passages(bank_id, difference) if difference.removed else {}
    for name, passages in difference.changed.items():
        update_passages(passages, name)

    record_all(
        [
            event(
                bank_id,
                "retain",
                document_id=document.external_id,
                change="append" if entry["append"] else "retain",
                facts_added=added[document.external_id],
                facts_removed=removed.get(document.pk, 0),
            )
            for document, entry in difference.documents
        ]
    )
    if touched:
        signals.facts_changed.send(None, bank_id=bank_id)
    return Counter(
        facts_added=added.total(),
        passages_added=len(difference.added),
        passages_kept=difference.kept,
        passages_removed=len(difference.removed),
    )


def remove_passages(bank_id: str, difference: Difference) -> dict[int, int]:
    """Returns how many facts each document lost."""
    facts = MemoryUnit.objects.filter(passage__in=difference.removed)
    if any(entry.get("revised") for _, entry in difference.documents):  # An edit is a correction.
        signals.correcting.send(None, bank_id=bank_id, facts=facts)
    counts = dict(facts.values_list("document").annotate(Count("pk")))
    Passage.objects.filter(pk__in=[passage.pk for passage in difference.removed]).delete()
    return counts


def update_passages(passages: list[Passage], name: str) -> None:
    Passage.objects.bulk_update(passages, [name], batch_size=500)
    if name in INHERITED:
        value: Any = Subquery(Passage.objects.filter(pk=OuterRef("passage_id")).values(name))
        if name == "tags":
            value = Func(
                value, "label_tags", template="hindsight_tag_set(%(expressions)s)", arg_joiner=" || "
            )
        MemoryUnit.objects.filter(passage__in=passages).update(**{name: value})


def store_late(passages: Sequence[Passage], extraction: Extraction) -> Counter[str]:
    """For passages that were stored before they were extracted. The id of a passage's own unit stays."""
    for passage in passages:
        extraction.mark(passage)
    Passage.objects.bulk_update(passages, ["extracted", "extraction_error"], batch_size=500)
    stored, own = MemoryUnit.objects.filter(passage__in=passages, search_only=True), extraction.own
    ids = dict(stored.values_list("passage", "pk"))
    as_facts = [p.pk for p in passages if p.extracted and own.get(p.pk) not in extraction.facts_of(p)]
    if replaced := ids.keys() & as_facts:
        delete_rows(stored.filter(passage__in=replaced))
    for pk in ids.keys() - replaced:
        own.pop(pk, None)
    return store_facts(passages, extraction, {pk: ids[pk] for pk in replaced})


def store_facts(
    passages: Sequence[Passage], extraction: Extraction, ids: Mapping[object, uuid.UUID] = {}
) -> Counter[str]:
    """Of saved passages. Returns how many each document gained."""
    bank_id, vectors = extraction.bank.pk, extraction.vectors
    units: dict[Fact, MemoryUnit] = {}
    named, added = {}, Counter[str]()
    for passage in passages:
        facts = extraction.facts_of(passage)
        added[passage.document.external_id] += len(facts) - (passage.pk in ids)
        for fact in facts:
            units[fact] = unit = unit_for(fact, passage)
            if fact is facts[0]:
                unit.pk = ids.get(passage.pk, unit.pk)
            unit.indexed = fact.text in vectors
            named[unit.pk] = [*fact.entities, *passage.entities]
    indexed = [unit for unit in units.values() if unit.indexed]
    vectors.mark(indexed)  # Before they are inserted, which saves updating them.
    copy_in(list(units.values()))
    link_entities(bank_id, named)
    link_opening_names(bank_id, [unit for fact, unit in units.items() if fact.by_rule])
    CausalLink.objects.bulk_create(
        CausalLink(cause=units[cause], effect=unit)
        for fact, unit in units.items()
        for cause in set(fact.caused_by)
        if cause in units and cause is not fact
    )
    if keyed := [unit.pk for unit in units.values() if unit.key]:  # A trigger has linked them.
        links = Supersession.objects.filter(Q(old__in=keyed) | Q(new__in=keyed))
        record_links(bank_id, list(links.values_list("old", "new")), Supersession.Decider.KEY)
    store_index(indexed, vectors)
    if bare := [p for p in passages if p.holds_facts and extraction.outcomes.get(p.pk) == []]:
        # With no fact to consolidate, their own units are left to the local judge, as overdue ones.
        MemoryUnit.objects.filter(passage__in=bare, search_only=True).update(consolidated_at=Now())
    return added


def unit_for(fact: Fact, passage: Passage) -> MemoryUnit:
    return MemoryUnit(
        bank_id=passage.bank_id,
        document_id=passage.document_id,
        passage_id=passage.pk,
        position=passage.position,
        fact_type=passage.fact_type or fact.fact_type,
        text=fact.text,
        search_only=fact.search_only,
        speaker=passage.speaker,
        role=passage.role,
        context=passage.context,
        tags=sorted({*passage.tags, *fact.label_tags}),
        label_tags=fact.label_tags,
        metadata=passage.metadata,
        key=passage.key,
        observation_scopes=passage.observation_scopes,
        mentioned_at=passage.timestamp or passage.created_at,
        occurred_start=fact.occurred_start,
        occurred_end=fact.occurred_end or fact.occurred_start,
    )


def hide_facts(facts: QuerySet[MemoryUnit]) -> None:
    """Those that retagging has left with no tag, which a read that includes untagged facts would give anyone."""
    facts.filter(invalidated_at=None).update(invalidated_at=Now(), invalidation_reason=OWNERLESS)


def hide_passages(passages: QuerySet[Passage]) -> None:
    """No more facts are drawn from them, since those would not be hidden."""
    passages.update(corrected=True, extracted=True, extraction_error="")
