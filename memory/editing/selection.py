"""What a call of `forget` asks for, and which rows and queued text that is. Nothing here writes."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import BigIntegerField, Count, Func, Q, QuerySet, Sum
from django.db.models.lookups import LessThan

from memory.editing.scrub import ERASED
from memory.errors import InvalidInput
from memory.inputs.scope import tag_filter
from memory.inputs.values import (
    parse_choice,
    parse_list,
    parse_tags,
    parse_text,
    parse_timestamp,
    parse_uuid,
)
from memory.models import Bank, Document, Entity, MemoryUnit, Mention, ObservationSource, Passage
from memory.models.documents import SAID_AT
from memory.retain.cutting import cut
from memory.retain.items import Item, Submitted
from memory.retain.parts import PART, whole_of
from memory.text.names import name_key

NOTHING = Q(pk__in=[])
MAX_NAME = 200
# Scripts from Thai onwards put no space between words.
FIRST_UNSPACED = "\u0e00"
ROW_HASH = Func("pk", template="hashtextextended(%(expressions)s::text, 0)", output_field=BigIntegerField())


def ids(rows: QuerySet[Any], column: str = "pk") -> list[Any]:
    return [value for value in rows.values_list(column, flat=True).distinct() if value is not None]


def parse_document_ids(value: Any) -> set[str]:
    return {parse_text(name, "A document id") for name in parse_list(value, "document_ids")}


@dataclass(frozen=True)
class Matches:
    """The stored rows that a selection matches. They are never loaded all at once."""

    facts: QuerySet[MemoryUnit]
    observations: QuerySet[MemoryUnit]
    passages: QuerySet[Passage]
    documents: QuerySet[Document]

    def measure(self) -> tuple[dict[str, int], str]:
        """Their counts, and a digest. That leaves out observations, of which the workers may draw more."""
        totals = {
            name: rows.aggregate(n=Count("pk"), hash=Sum(ROW_HASH)) for name, rows in vars(self).items()
        }
        lasting = [total for name, total in totals.items() if name != "observations"]
        digest = hashlib.sha256(str(lasting).encode()).hexdigest()[:24]
        return {name: total["n"] for name, total in totals.items()}, digest


class Selection:
    """One way to choose. A subclass fills in the parts that apply to it."""

    kind = ""
    # What the caller named, for the record.
    named: list[str] = []
    tags: list[str] = []
    # Whether a chosen observation takes its source facts along, which would otherwise bring it back.
    takes_sources = True

    def __init__(self, bank: Bank) -> None:
        self.bank = bank

    def units(self) -> Q:
        return NOTHING

    def passages(self) -> Q:
        return NOTHING

    def documents(self) -> Q:
        return NOTHING

    def takes_item(self, document_id: str, item: Item) -> bool:
        """Whether an item that waits to be retained goes whole."""
        return False

    def edits(self, document_id: str, item: Item, submitted_at: datetime) -> Mapping[str, str]:
        """For a waiting item that goes in part: what is to become of its passages, by their `spoken_text`."""
        return {}

    def match(self) -> Matches:
        units, chosen = MemoryUnit.objects.filter(bank=self.bank), self.units()
        observations, facts = units.observations().filter(chosen), chosen
        if self.takes_sources:  # Noted now, since the links go with the first batch.
            links = ObservationSource.objects.filter(observation__in=observations)
            facts |= Q(pk__in=ids(units.filter(observation_links__in=links).exclude(chosen)))
        passages, documents = self.bank.passages, self.bank.documents
        return Matches(
            units.facts().filter(facts),
            observations,
            passages.filter(self.passages()),
            documents.filter(self.documents()),
        )

    def cut(self, document_id: str, item: Item, submitted_at: datetime) -> list[Passage]:
        return cut(self.bank, Submitted(document_id=document_id, append=True, items=[item]), submitted_at)

    def matching_text(self, document_id: str, item: Item, submitted_at: datetime) -> str:
        """What would go of an item that waits to be retained."""
        if self.takes_item(document_id, item):
            return item["content"]
        return "\n".join(self.edits(document_id, item, submitted_at))

    def remainder(self, document_id: str, item: Item, submitted_at: datetime) -> Item:
        """What may stay of an item that waits to be retained."""
        return item | {"content": self.remaining_text(document_id, item, submitted_at)}

    def remaining_text(self, document_id: str, item: Item, submitted_at: datetime) -> str:
        if self.takes_item(document_id, item):
            return ""
        edits = self.edits(document_id, item, submitted_at)
        passages = self.cut(document_id, item, submitted_at) if edits else []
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


class ByDocuments(Selection):
    kind = "documents"

    def __init__(self, bank: Bank, document_ids: Any) -> None:
        super().__init__(bank)
        self.names = parse_document_ids(document_ids)
        self.named = sorted(self.names)

    def covers(self, document_id: str) -> bool:
        return not self.names.isdisjoint((document_id, whole_of(document_id)))

    @cached_property
    def keys(self) -> list[int]:
        candidates = self.bank.documents.filter(Q(external_id__in=self.names) | Q(external_id__regex=PART))
        return [pk for pk, name in candidates.values_list("pk", "external_id") if self.covers(name)]

    def units(self) -> Q:
        return Q(document__in=self.keys)

    passages = units

    def documents(self) -> Q:
        return Q(pk__in=self.keys)

    def takes_item(self, document_id: str, item: Item) -> bool:
        return self.covers(document_id)


class ByTags(Selection):
    kind = "tags"

    def __init__(self, bank: Bank, tags: Any, tags_match: Any = "any") -> None:
        super().__init__(bank)
        self.named = self.tags = parse_tags(tags)
        self.tags_match = parse_choice(tags_match, "tags_match", ("any", "all"))

    def units(self) -> Q:
        """A fact goes by its own tags, which differ from its passage's once it has been retagged."""
        return tag_filter(self.tags, f"{self.tags_match}_strict")

    passages = units

    def takes_item(self, document_id: str, item: Item) -> bool:
        return (any if self.tags_match == "any" else all)(tag in item["tags"] for tag in self.tags)


class ByIds(Selection):
    kind = "memories"

    def __init__(self, bank: Bank, memory_ids: Any) -> None:
        super().__init__(bank)
        self.memory_ids = [parse_uuid(pk, "A memory id") for pk in parse_list(memory_ids, "memory_ids")]
        self.named = [str(pk) for pk in self.memory_ids]
        # By document id, what became of the stored passages. The same is then done to queued copies.
        self.stored_edits: dict[str, dict[str, str]] = {}

    def units(self) -> Q:
        return Q(pk__in=self.memory_ids)

    def edits(self, document_id: str, item: Item, submitted_at: datetime) -> Mapping[str, str]:
        return self.stored_edits.get(document_id, {})


class Before(Selection):
    """By when it was said: the item's timestamp, or else the time of its retain."""

    kind = "before"

    def __init__(self, bank: Bank, moment: Any) -> None:
        super().__init__(bank)
        if not (parsed := parse_timestamp(moment, "before")):
            raise InvalidInput("before must be a date or a time.")
        self.moment, self.named = parsed, [parsed.isoformat()]

    def units(self) -> Q:
        return Q(mentioned_at__lt=self.moment) & ~Q(fact_type="observation")

    def passages(self) -> Q:
        return Q(LessThan(SAID_AT, self.moment))

    def edits(self, document_id: str, item: Item, submitted_at: datetime) -> Mapping[str, str]:
        passages = self.cut(document_id, item, submitted_at)
        return {passage.spoken_text: "" for passage in passages if passage.local_time < self.moment}


class ByEntity(Selection):
    """What is linked to the entity, and whatever else spells its name, which extraction can miss."""

    kind = "entity"
    takes_sources = False  # An observation on two people also rests on facts about the other.

    def __init__(self, bank: Bank, name: Any) -> None:
        super().__init__(bank)
        name = " ".join(parse_text(name, "entity", limit=MAX_NAME).split())
        key, self.named = name_key(name), [name]
        if not re.search(r"\w", key):
            raise InvalidInput("entity must be a name.")
        merged = Mention.objects.filter(entity__bank=bank, named_as=key).values("entity")
        found = Entity.objects.filter(Q(key=key) | Q(pk__in=merged), bank=bank)
        self.entities = dict(found.values_list("pk", "name"))
        # Of a name that was merged away, only the key is left, which is in lower case.
        aliases = ids(Mention.objects.filter(entity__in=self.entities).exclude(named_as=""), "named_as")
        names = {*self.entities.values(), *map(str.title, aliases)}
        self.spellings = sorted({*names, name, name[0].upper() + name[1:], name.upper()})
        self.keys = set(map(name_key, self.spellings))
        self.pattern = "|".join(map(name_pattern, self.spellings))

    def units(self) -> Q:
        linked = Mention.objects.filter(entity__in=self.entities).values("unit")
        return Q(text__regex=self.pattern) | Q(speaker__regex=self.pattern) | Q(pk__in=linked)

    def passages(self) -> Q:
        columns = ("text", "words", "speaker", "heading")
        spelled = [(f"{column}__regex", self.pattern) for column in columns]
        return Q(*spelled, *(("entities__contains", [[name]]) for name in self.spellings), _connector="OR")

    def takes_item(self, document_id: str, item: Item) -> bool:
        linked = any(name_key(name) in self.keys for name, _ in item["entities"])
        return linked or bool(re.search(self.pattern, item.get("title", "")))

    def edits(self, document_id: str, item: Item, submitted_at: datetime) -> Mapping[str, str]:
        passages = self.cut(document_id, item, submitted_at)
        return {p.spoken_text: "" for p in passages if re.search(self.pattern, f"{p.spoken_text} {p.text}")}

    def remainder(self, document_id: str, item: Item, submitted_at: datetime) -> Item:
        kept = super().remainder(document_id, item, submitted_at)
        return kept | {"context": re.sub(self.pattern, ERASED, item["context"])}


def name_pattern(name: str) -> str:
    """For Python and PostgreSQL alike. It matches whole words, and a name of several words in any case.

    A single word keeps its case, or forgetting "Will" would take every "will".
    """
    words = name.split()

    def letter(char: str) -> str:
        cases = {char, char.lower(), char.upper()} if len(words) > 1 else {char}
        return f"(?:{'|'.join(map(re.escape, sorted(cases)))})"

    pattern = r"\s+".join("".join(map(letter, word)) for word in words)
    return pattern if name[0] >= FIRST_UNSPACED else rf"(?<!\w){pattern}(?!\w)"


def select(
    bank: Bank,
    *,
    document_id: Any = None,
    document_ids: Any = None,
    tags: Any = None,
    tags_match: Any = "any",
    memory_ids: Any = None,
    before: Any = None,
    entity: Any = None,
) -> Selection:
    parse_choice(tags_match, "tags_match", ("any", "all"))
    if sum(given is not None for given in (document_id, document_ids, tags, memory_ids, before, entity)) != 1:
        raise InvalidInput(
            "Give exactly one of document_id, document_ids, tags, memory_ids, before and entity."
        )
    selection: Selection
    if tags is not None:
        selection = ByTags(bank, tags, tags_match)
    elif memory_ids is not None:
        selection = ByIds(bank, memory_ids)
    elif before is not None:
        selection = Before(bank, before)
    elif entity is not None:
        selection = ByEntity(bank, entity)
    else:
        selection = ByDocuments(bank, document_ids if document_id is None else [document_id])
    if not selection.named:
        raise InvalidInput(f"The list of {selection.kind} is empty.")
    return selection
