"""What a call of `forget` asks for, and which rows and queued text that is. Nothing here writes."""

import hashlib
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from memory.errors import InvalidInput
from memory.inputs.scope import tag_filter
from memory.inputs.values import parse_choice, parse_list, parse_tags, parse_text, parse_uuid
from memory.models import Bank, Document, MemoryUnit, ObservationSource, Passage
from memory.retain.cutting import cut
from memory.retain.items import Item, Submitted
from memory.retain.parts import PART, whole_of


def ids(rows: QuerySet[Any], column: str = "pk") -> list[Any]:
    return [value for value in rows.values_list(column, flat=True).distinct() if value is not None]


def parse_document_ids(value: Any) -> set[str]:
    return {parse_text(name, "A document id") for name in parse_list(value, "document_ids")}


@dataclass(frozen=True)
class Chosen:
    """The keys of the stored rows that a selection matches."""

    facts: list[uuid.UUID]  # Oldest first.
    observations: list[uuid.UUID]
    passages: list[uuid.UUID]
    documents: list[int]

    def __bool__(self) -> bool:
        return bool(self.facts or self.observations or self.passages or self.documents)

    def fingerprint(self, queued_items: int) -> str:
        """Observations are left out: the workers may draw more between a preview and its confirmation."""
        keys = sorted(map(str, [*self.facts, *self.passages, *self.documents]))
        return hashlib.sha256(f"{queued_items} {keys}".encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Selection:
    """Exactly one of `document_ids`, `tags` and `memory_ids` is set."""

    document_ids: set[str]
    tags: list[str]
    tags_match: str
    memory_ids: list[uuid.UUID]

    @classmethod
    def parse(
        cls, *, document_id: Any, document_ids: Any, tags: Any, tags_match: Any, memory_ids: Any
    ) -> "Selection":
        if sum(choice is not None for choice in (document_id, document_ids, tags, memory_ids)) != 1:
            raise InvalidInput("Give exactly one of document_id, document_ids, tags and memory_ids.")
        selection = cls(
            parse_document_ids(document_ids if document_id is None else [document_id]),
            parse_tags(tags),
            parse_choice(tags_match, "tags_match", ("any", "all")),
            [parse_uuid(pk, "A memory id") for pk in parse_list(memory_ids, "memory_ids")],
        )
        if not (selection.document_ids or selection.tags or selection.memory_ids):
            raise InvalidInput("The list of what to forget is empty.")
        return selection

    def names(self, document_id: str) -> bool:
        return not self.document_ids.isdisjoint((document_id, whole_of(document_id)))

    def tagged(self) -> Q:
        return tag_filter(self.tags, f"{self.tags_match}_strict") if self.tags else Q(pk__in=[])

    def choose(self, bank_id: str) -> Chosen:
        documents = []
        if self.document_ids:
            named = Q(external_id__in=self.document_ids) | Q(external_id__regex=PART)
            candidates = Document.objects.filter(named, bank_id=bank_id).values_list("pk", "external_id")
            documents = [pk for pk, name in candidates if self.names(name)]
        passages = Passage.objects.filter(self.tagged() | Q(document__in=documents), bank_id=bank_id)
        # A fact goes by its own tags, which differ from its passage's once it has been retagged.
        units = MemoryUnit.objects.filter(bank_id=bank_id)
        matching = Q(pk__in=self.memory_ids) | Q(document__in=documents) | self.tagged()
        observations = ids(units.observations().filter(matching))
        sources = ids(ObservationSource.objects.filter(observation__in=observations), "fact")
        facts = units.facts().filter(matching | Q(pk__in=sources)).order_by("created_at", "pk")
        return Chosen(list(facts.values_list("pk", flat=True)), observations, ids(passages), documents)

    def remainder(self, bank: Bank, document_id: str, item: Item, edits: Mapping[str, str]) -> str:
        """What may stay of an item that waits to be retained.

        `edits` has what became of the stored passages of its document, by their `spoken_text`.
        """
        matches = any if self.tags_match == "any" else all
        if self.names(document_id) or (self.tags and matches(tag in item["tags"] for tag in self.tags)):
            return ""
        if not edits:
            return item["content"]
        passages = cut(bank, Submitted(document_id=document_id, append=True, items=[item]), timezone.now())
        if not any(passage.spoken_text in edits for passage in passages):
            return item["content"]
        kept, after_gap = [], False
        for passage in passages:
            # After a gap, the rest of a turn names its speaker, or it would pass for the previous one's.
            own = passage.spoken_text if after_gap else passage.text.strip()
            text = edits.get(passage.spoken_text, own)
            kept.append(text and passage.text.replace(passage.text.strip(), text))
            after_gap = not text
        return "".join(kept)
