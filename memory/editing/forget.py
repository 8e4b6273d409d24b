"""Forgetting: the text goes, and with it all that was derived from it, in one transaction.

Triggers take care of keyword statistics, vectors and the facts to consolidate again. `memory.editing.scrub` deals
with the copies that no foreign key leads to.
"""

import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Exists, Func, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Now

from memory import signals
from memory.banks.configuration import get_bank
from memory.banks.locking import under_lock
from memory.editing import scrub
from memory.errors import Conflict, InvalidInput
from memory.inputs.scope import tag_filter
from memory.inputs.values import parse_choice, parse_list, parse_tags, parse_text, parse_uuid
from memory.models import (
    Document,
    Entity,
    MemoryUnit,
    Mention,
    ObservationHistory,
    ObservationSource,
    Passage,
)
from memory.retain.items import Item
from memory.retain.parts import PART, whole_of
from memory.text.names import name_key


@dataclass(frozen=True)
class ForgetResult:
    bank_id: str
    dry_run: bool = False
    documents: int = 0
    passages: int = 0
    passages_rewritten: int = 0
    facts: int = 0
    entities: int = 0
    observations: int = 0
    observation_history: int = 0
    mental_models: int = 0
    mental_model_history: int = 0
    queued_items: int = 0


@dataclass
class Selection:
    """Exactly one of `document_id`, `tags` and `memory_ids` is set."""

    document_id: str
    tags: list[str]
    tags_match: str
    memory_ids: list[uuid.UUID]
    # By document id, the (old, new) texts of the passages that a choice by memory id removes or rewrites.
    edits: dict[str, list[tuple[str, str]]] = field(default_factory=dict)

    def names(self, document_id: str) -> bool:
        return bool(self.document_id) and self.document_id in (document_id, whole_of(document_id))

    def remainder(self, document_id: str, item: Item) -> str:
        """What may stay of the content of an item that waits to be retained."""
        matches = any if self.tags_match == "any" else all
        if self.names(document_id) or (self.tags and matches(tag in item["tags"] for tag in self.tags)):
            return ""
        content = item["content"]
        for old, new in self.edits.get(document_id, ()):
            content = content.replace(old, new)
        return content


def forget(
    bank_id: str,
    *,
    document_id: str | None = None,
    tags: Sequence[str] | None = None,
    tags_match: str = "any",
    memory_ids: Sequence[uuid.UUID | str] | None = None,
    dry_run: bool = False,
) -> ForgetResult:
    """Erase a document, all that carries `any` (or `all`) of the tags, or the given memories.

    An observation is forgotten with its source facts, which would otherwise bring it back. Matching
    nothing is no error, and still clears what earlier deletions and edits left in mental models.
    """
    if sum(choice is not None for choice in (document_id, tags, memory_ids)) != 1:
        raise InvalidInput("Give exactly one of document_id, tags and memory_ids.")
    selection = Selection(
        "" if document_id is None else parse_text(document_id, "document_id"),
        parse_tags(tags),
        parse_choice(tags_match, "tags_match", ("any", "all")),
        [parse_uuid(pk, "A memory id") for pk in parse_list(memory_ids, "memory_ids")],
    )
    if not (selection.document_id or selection.tags or selection.memory_ids):
        raise InvalidInput("The list of what to forget is empty.")
    bank = get_bank(bank_id)

    def change() -> ForgetResult:
        counts = Eraser(bank.pk, selection, dry_run).run()
        if dry_run:  # It does the work and takes it back, so its counts cannot drift from the real ones.
            transaction.set_rollback(True)
        return ForgetResult(bank.pk, dry_run, **counts)

    try:
        return under_lock(bank.pk, change)
    except IntegrityError as error:
        cause = str(error.args[0]).partition("\n")[0]
        raise Conflict(f"Nothing was forgotten, because another table still points at it: {cause}") from error


def ids(rows: QuerySet[Any], column: str = "pk") -> list[Any]:
    return [value for value in rows.values_list(column, flat=True).distinct() if value is not None]


class Eraser:
    """The caller holds the bank's lock."""

    def __init__(self, bank_id: str, selection: Selection, dry_run: bool) -> None:
        self.bank_id, self.selection, self.dry_run = bank_id, selection, dry_run
        self.units = MemoryUnit.objects.filter(bank_id=bank_id)
        self.passages = Passage.objects.filter(bank_id=bank_id)
        self.documents = Document.objects.filter(bank_id=bank_id)
        self.counts: Counter[str] = Counter()

    def run(self) -> Counter[str]:
        scrub.fence_operations(self.bank_id)
        units, passages, documents = self.choose()
        # A passage that keeps other facts is rewritten from them; the rest go whole.
        touched = self.passages.filter(pk__in=ids(self.units.filter(pk__in=units), "passage"))
        passages += ids(touched)
        self.erase_units(units)
        shared = list(touched.exclude(units=None).exclude(self.tagged()).select_related("document"))
        for passage in shared:
            self.rewrite(passage)
        documents += ids(self.passages.filter(pk__in=passages), "document")
        self.erase_passages(self.passages.filter(pk__in={*passages} - {passage.pk for passage in shared}))
        gone = self.erase_empty(self.documents.filter(pk__in=documents))

        self.counts["queued_items"] = scrub.retain_payloads(self.bank_id, self.selection.remainder, gone)
        signals.forgetting.send(None, bank_id=self.bank_id, counts=self.counts, tags=self.selection.tags)
        scrub.leftovers(self.bank_id)
        if not self.dry_run:  # The admin's log may live in a database that our rollback does not reach.
            scrub.admin_log()
        signals.facts_changed.send(None, bank_id=self.bank_id)
        return self.counts

    def tagged(self) -> Q:
        tags, match = self.selection.tags, self.selection.tags_match
        return tag_filter(tags, f"{match}_strict") if tags else Q(pk__in=[])

    def choose(self) -> tuple[list[uuid.UUID], list[uuid.UUID], list[int]]:
        documents = []
        if name := self.selection.document_id:
            alike = self.documents.filter(external_id__startswith=name)
            parts = alike.filter(Q(external_id=name) | Q(external_id__regex=PART))
            documents = [document.pk for document in parts if self.selection.names(document.external_id)]
        passages = ids(self.passages.filter(self.tagged() | Q(document__in=documents)))
        chosen = Q(pk__in=self.selection.memory_ids) | Q(passage__in=passages) | Q(document__in=documents)
        units = ids(self.units.filter(chosen | self.tagged()))
        sources = ids(ObservationSource.objects.filter(observation__in=units), "fact")
        return [*units, *sources], passages, documents

    def erase_units(self, chosen: list[uuid.UUID]) -> None:
        """Triggers would find the observations and entities too, but past a host's `on_delete`."""
        doomed = [*chosen, *ids(ObservationSource.objects.filter(fact__in=chosen), "observation")]
        units = self.units.filter(pk__in=doomed)
        self.counts["facts"] = units.facts().count()
        self.counts["observations"] = units.observations().count()
        self.delete(
            ObservationHistory.objects.filter(observation__in=units.observations()), "observation_history"
        )
        others = Mention.objects.filter(entity=OuterRef("pk")).exclude(unit__in=doomed)
        named = Entity.objects.filter(pk__in=ids(Mention.objects.filter(unit__in=doomed), "entity"))
        self.delete(named.exclude(Exists(others)), "entities")
        self.delete(units)

    def rewrite(self, passage: Passage) -> None:
        text = " ".join(passage.units.order_by("created_at").values_list("text", flat=True))
        self.note_edit(passage.document.external_id, passage.text, text)
        known = ids(Entity.objects.filter(mentions__unit__passage=passage), "key")
        passage.entities = [pair for pair in passage.entities if name_key(pair[0]) in known]
        passage.text = text + passage.text[len(passage.text.rstrip()) :]
        passage.save(update_fields=["text", "entities"])
        self.counts["passages_rewritten"] += 1

    def note_edit(self, document_id: str, old: str, new: str) -> None:
        if self.selection.memory_ids and old.strip():
            self.selection.edits.setdefault(document_id, []).append((old.strip(), new))

    def erase_passages(self, passages: QuerySet[Passage]) -> None:
        if self.selection.memory_ids:
            for document_id, text in passages.values_list("document__external_id", "text"):
                self.note_edit(document_id, text, "")
        # Or the rest of an item would be joined to the item before it.
        before = passages.filter(document=OuterRef("document"), position=OuterRef("position") - 1)
        neighbours = self.passages.filter(document__in=ids(passages, "document"), starts_item=False)
        neighbours.filter(Exists(before)).update(starts_item=True)
        self.delete(passages, "passages")

    def erase_empty(self, documents: QuerySet[Document]) -> set[str]:
        empty = documents.filter(pk__in=ids(documents.filter(passages=None, units=None)))
        names = set(ids(empty, "external_id"))
        self.delete(empty, "documents")
        own = Passage.objects.filter(document=OuterRef("pk")).values(tag=Func("tags", function="unnest"))
        tags = Func(Subquery(own, template="ARRAY(%(subquery)s)"), function="hindsight_tag_set")
        documents.update(tags=tags, updated_at=Now())
        return names

    def delete(self, rows: QuerySet[Any], counted_as: str = "") -> None:
        if counted_as:
            self.counts[counted_as] = rows.count()
        if self.dry_run:  # A host's delete signals may do things that no rollback undoes.
            rows._raw_delete(rows.db)
        else:
            rows.delete()
