"""Deleting the rows that a selection matches, a batch at a time. The caller holds the bank's lock.

Triggers take care of keyword statistics, vectors and the facts to consolidate again.
"""

import uuid
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import BooleanField, Exists, Func, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Now

from memory.database import telling_triggers
from memory.erasing.copies import Quotations
from memory.erasing.selection import NOTHING, Matches, Selection, ids
from memory.index.entities import drop_aliases
from memory.models import (
    Bank,
    Document,
    Entity,
    MemoryUnit,
    Mention,
    ObservationHistory,
    ObservationSource,
    Passage,
    Supersession,
)
from memory.models.batches import in_batches
from memory.models.deleting import delete_rows
from memory.models.units import with_units
from memory.retain.erased import note_erased
from memory.text.names import name_key

BATCH = 2000


@dataclass(frozen=True)
class Erased:
    # The ids of the documents that lost text, and of those among them that are gone.
    touched: set[str]
    gone: set[str]
    more: bool


def first(rows: QuerySet[Any]) -> list[Any]:
    return list(rows.values_list("pk", flat=True)[:BATCH])


def among(column: str, keys: Collection[uuid.UUID]) -> Q:
    """As `__in`, with one parameter. Django would take longer over each key than PostgreSQL does."""
    array = Value(f"{{{','.join(key.hex for key in keys)}}}")
    test = Func(
        column, array, arg_joiner=" = ANY(", template="%(expressions)s::uuid[])", output_field=BooleanField()
    )
    return Q(test) if keys else NOTHING


def count(bank: Bank, matches: Matches) -> Counter[str]:
    """What would go, for a preview that is too large to do and take back. It leaves out what only that shows."""
    this, passages = OuterRef("pk"), matches.whole_passages(bank)
    staying = Passage.objects.filter(~Exists(passages.filter(pk=this)), document=this)
    documents = bank.documents.filter(Exists(passages.filter(document=this)), ~Exists(staying))
    resting = ObservationSource.objects.filter(fact__in=matches.facts).values("observation")
    return Counter(
        documents=documents.count(),
        passages=passages.count(),
        facts=matches.facts.count(),
        observations=resting.union(matches.observations.values("pk")).count(),
    )


class Eraser:
    def __init__(self, selection: Selection, matches: Matches, quotations: Quotations, dry_run: bool) -> None:
        self.selection, self.matches, self.quotations, self.dry_run = selection, matches, quotations, dry_run
        # Whether a document now has passages to keep out.
        self.noted = False
        self.units = MemoryUnit.objects.filter(bank=selection.bank)
        self.passages = Passage.objects.filter(bank=selection.bank)
        self.documents = Document.objects.filter(bank=selection.bank)
        self.counts: Counter[str] = Counter()

    def erase_batch(self) -> Erased:
        """A passage's matching facts go together, so that it is rewritten once at most."""
        matches = self.matches
        facts, observations = first(matches.facts), first(matches.observations)
        homes = list(self.units.filter(among("pk", facts)).values_list("passage", "document"))
        passages = {passage for passage, _ in homes if passage}
        documents = {document for _, document in homes if document}
        self.erase_units([*facts, *ids(matches.facts.filter(among("passage", passages))), *observations])
        passages.update(bare := first(matches.passages.filter(units=None)))
        documents.update(self.erase_or_rewrite(passages))
        documents.update(empty := first(matches.documents.filter(passages=None, units=None)))
        more = BATCH in map(len, (facts, observations, bare, empty))
        if not more:  # What still matches has only facts that do not.
            for rest in in_batches(matches.passages, BATCH):
                documents.update(self.erase_or_rewrite(set(rest)))
        return self.finish(documents, more)

    def hide(self) -> Iterator[Erased]:
        """Mark the facts for an operation to erase. What would let their text come back is dealt with now."""
        matches = self.matches
        matches.facts.update(erasing=True, invalidated_at=Now())
        marked = Exists(MemoryUnit.objects.filter(passage=OuterRef("pk"), erasing=True))
        if not self.selection.outlasts_document:
            # Documents that go whole are left to the operation. Blank, they cannot be read or taken for unchanged.
            others = MemoryUnit.objects.filter(document=OuterRef("pk"), erasing=False)
            whole = self.passages.filter(marked, document__in=self.documents.filter(~Exists(others)))
            whole.update(text="", words="", heading="", context="", metadata={}, entities=[])
        for keys in in_batches(self.passages.filter(marked).exclude(text=""), BATCH):
            self.units.filter(among("passage", keys), erasing=True).update(passage=None, document=None)
            yield self.finish(set(self.erase_or_rewrite(set(keys))), more=True)
        self.matches = replace(matches, facts=matches.facts.none(), passages=matches.passages.exclude(marked))

    def finish(self, documents: set[int], more: bool) -> Erased:
        touched = self.documents.filter(pk__in=documents)
        return Erased(set(ids(touched, "external_id")), self.erase_empty(touched), more)

    def erase_units(self, chosen: list[uuid.UUID]) -> None:
        """Triggers would find the observations and entities too, but past a host's `on_delete`."""
        # The observation of a successor has the replaced fact in its history.
        sources = ObservationSource.objects.filter(
            among("fact", Supersession.objects.in_force().reached(chosen))
        )
        doomed = list({*chosen, *ids(sources, "observation")})
        units = self.units.filter(among("pk", doomed))
        types = Counter(units.values_list("fact_type", flat=True))
        self.counts["facts"] += types.total() - types["observation"]
        self.counts["observations"] += types["observation"]
        self.quotations.look_for(units.values_list("text", flat=True))
        if types["observation"]:
            self.delete(
                ObservationHistory.objects.filter(among("observation", doomed)), "observation_history"
            )
        others = Mention.objects.filter(entity=OuterRef("pk")).exclude(among("unit", doomed))
        named = Entity.objects.filter(pk__in=ids(Mention.objects.filter(among("unit", doomed)), "entity"))
        self.delete(named.exclude(Exists(others)), "entities")
        if self.selection.forgets:
            drop_aliases(Mention.objects.filter(among("unit", doomed)))
        with telling_triggers("both_wordings"):
            self.delete(units)

    def erase_or_rewrite(self, keys: set[uuid.UUID]) -> list[int]:
        """A passage that keeps other facts is rewritten from them; the rest go whole. Returns their documents."""
        passages = self.passages.filter(among("pk", keys))
        documents = ids(passages, "document")
        self.quotations.look_for(passages.values_list("text", flat=True))
        shared = list(with_units(passages).select_related("document"))
        for passage, digest in zip(shared, self.note(shared), strict=True):
            self.rewrite(passage, digest)
        self.erase_passages(keys - {passage.pk for passage in shared}, documents)
        return documents

    def rewrite(self, passage: Passage, digest: int) -> None:
        facts = list(passage.units.order_by("created_at"))
        text = " ".join(fact.text for fact in facts)
        self.counts["passages_rewritten"] += text != passage.text.strip()
        known = ids(Entity.objects.filter(mentions__unit__passage=passage), "key")
        passage.entities = [pair for pair in passage.entities if name_key(pair[0]) in known]
        passage.text = text + passage.text[len(passage.text.rstrip()) :]
        if self.selection.kind == "tags":
            passage.tags = sorted({tag for fact in facts for tag in fact.tags if tag not in fact.label_tags})
        passage.words = passage.heading = ""
        passage.original, passage.corrected = passage.original or digest, True
        passage.save(update_fields=["text", "words", "heading", "entities", "tags", "original", "corrected"])

    def note(self, passages: list[Passage]) -> list[int]:
        self.noted |= bool(passages)
        return note_erased(self.selection.bank.pk, passages) if passages else []

    def erase_passages(self, keys: set[uuid.UUID], documents: list[int]) -> None:
        passages = self.passages.filter(among("pk", keys))
        if self.selection.outlasts_document:
            self.note(list(passages.select_related("document")))
        elif not self.selection.takes_whole_documents:
            others = Passage.objects.filter(document=OuterRef("document")).exclude(among("pk", keys))
            self.note(list(passages.filter(Exists(others)).select_related("document")))
        # Or the rest of an item would be joined to the item before it.
        before = passages.filter(document=OuterRef("document"), position=OuterRef("position") - 1)
        neighbours = self.passages.filter(document__in=documents, starts_item=False)
        neighbours.filter(Exists(before)).update(starts_item=True)
        self.delete(passages, "passages")

    def erase_empty(self, documents: QuerySet[Document]) -> set[str]:
        empty = dict(documents.filter(passages=None, units=None).values_list("pk", "external_id"))
        if empty:
            self.delete(self.documents.filter(pk__in=empty), "documents")
        own = Passage.objects.filter(document=OuterRef("pk")).values(tag=Func("tags", function="unnest"))
        tags = Func(Subquery(own, template="ARRAY(%(subquery)s)"), function="hindsight_tag_set")
        documents.update(tags=tags, updated_at=Now())
        return set(empty.values())

    def delete(self, rows: QuerySet[Any], counted_as: str = "") -> None:
        # A host's delete signals may do things that no rollback undoes.
        deleted = rows._raw_delete(rows.db) if self.dry_run else delete_rows(rows)
        if counted_as:
            self.counts[counted_as] += deleted or 0
