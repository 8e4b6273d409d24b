"""What an erasure asks for, and which rows and queued text that is. Nothing here writes."""

import hashlib
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import BigIntegerField, Count, Exists, Func, OuterRef, Q, QuerySet, Sum
from django.db.models.lookups import LessThan

from memory.erasing.origins import LOST_A_SOURCE, document_marks, tag_marks
from memory.errors import InvalidInput
from memory.inputs.scope import tag_filter
from memory.inputs.values import parse_choice, parse_list, parse_tags, parse_text, parse_timestamp, parse_uuid
from memory.models import Bank, DeletedDocument, Document, MemoryUnit, ObservationSource, Passage
from memory.models.documents import SAID_AT
from memory.retain.items import Item
from memory.retain.parts import PART, whole_of

NOTHING = Q(pk__in=[])
ROW_HASH = Func("pk", template="hashtextextended(%(expressions)s::text, 0)", output_field=BigIntegerField())


def ids(rows: QuerySet[Any], column: str = "pk") -> list[Any]:
    return [value for value in rows.values_list(column, flat=True).distinct() if value is not None]


def parse_memory_ids(value: Any, name: str = "memory_ids") -> list[uuid.UUID]:
    return [parse_uuid(pk, "A memory id") for pk in parse_list(value, name)]


def with_their_facts(memory_ids: list[uuid.UUID]) -> Q:
    """These units, and the facts that were drawn from those among them that are passages."""
    passages = ids(MemoryUnit.objects.filter(pk__in=memory_ids, search_only=True), "passage")
    return Q(pk__in=memory_ids) | Q(passage__in=passages)


@dataclass(frozen=True)
class Tags:
    """What carries `any` or `all` of them. An empty list matches nothing."""

    names: list[str]
    match: str = "all"

    @classmethod
    def parse(cls, names: Any, match: Any = "all") -> "Tags":
        return cls(parse_tags(names), parse_choice(match, "tags_match", ("any", "all")))

    def rows(self) -> Q:
        return tag_filter(self.names, f"{self.match}_strict")

    def versions(self) -> Q:
        marks = tag_marks(self.names)
        return Q(origins__contains=marks) if marks and self.match == "all" else Q(origins__overlap=marks)

    def are_on(self, item: Item) -> bool:
        carried = [tag in item["tags"] for tag in self.names]
        return any(carried) and (self.match == "any" or all(carried))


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

    def whole_passages(self, bank: Bank) -> QuerySet[Passage]:
        """Those that go with all of their facts."""
        this = OuterRef("pk")
        others = MemoryUnit.objects.filter(~Exists(self.facts.filter(pk=this)), passage=this)
        touched = Exists(self.passages.filter(pk=this)) | Exists(self.facts.filter(passage=this))
        return bank.passages.filter(touched, ~Exists(others))


class Selection:
    """One way to choose, inside one bank. A subclass fills in the parts that apply to it."""

    kind = ""
    # What the caller named, for the record.
    named: Sequence[str] = ()
    # If set, nothing outside these tags is chosen.
    within: Tags | None = None
    # A forget also takes ids and tags out of the records. A delete leaves them, and is recorded by `record`.
    forgets = True
    # Whether a chosen observation takes its source facts along, which would otherwise bring it back.
    takes_sources = True
    # Whether a document that loses its last passage still keeps its passages out when it is sent again.
    outlasts_document = False
    takes_whole_documents = False
    reads_queued_passages = False

    def __init__(self, bank: Bank) -> None:
        self.bank = bank

    def units(self) -> Q:
        return NOTHING

    def passages(self) -> Q:
        return NOTHING

    def documents(self) -> Q:
        return NOTHING

    def earlier_versions(self) -> Q:
        """Of the written versions that rest on a fact which is gone, those where that may be a chosen one."""
        return NOTHING

    def versions(self) -> Q:
        """The written versions that may hold chosen text, other than through a stored fact."""
        return LOST_A_SOURCE & self.earlier_versions() & (self.within.versions() if self.within else Q())

    def was_here(self) -> bool:
        """Whether something that was chosen has left a trace. Its wording may outlive it."""
        return False

    def doubtful(self) -> QuerySet[MemoryUnit]:
        """Facts that may be meant too. They stay, unless a person adds them."""
        return MemoryUnit.objects.none()

    def takes_item(self, document_id: str, item: Item) -> bool:
        """Whether an item that waits to be retained goes whole."""
        return False

    def takes_passage(self, passage: Passage) -> bool:
        """Of a waiting item that does not go whole. Asked only with `reads_queued_passages`."""
        return False

    def cleaned(self, item: Item) -> Item:
        """A waiting item that stays."""
        return item

    def record(self, matches: Matches, background: bool) -> None:
        """Write the events of a delete, before its rows go."""

    def inside(self) -> Q:
        return self.within.rows() if self.within else Q()

    def match(self) -> Matches:
        units, chosen = MemoryUnit.objects.filter(self.inside(), bank=self.bank), self.units()
        observations, facts = units.observations().filter(chosen), chosen
        if self.takes_sources:  # Noted now, since the links go with the first batch.
            links = ObservationSource.objects.filter(observation__in=observations)
            facts |= Q(pk__in=ids(units.filter(observation_links__in=links).exclude(chosen)))
        # A passage's own unit holds the words of each of its facts, so it goes with any of them.
        own = MemoryUnit.objects.filter(bank=self.bank, search_only=True)
        along = own.exists() and ids(own.filter(passage__in=units.filter(facts).values("passage")))
        wanted = facts & self.inside()
        return Matches(
            self.bank.units.facts().filter(wanted | Q(pk__in=along) if along and wanted else wanted),
            observations,
            self.bank.passages.filter(self.passages(), self.inside()),
            self.bank.documents.filter(self.documents(), self.inside()),
        )

    def previewed(self, matches: Matches) -> Matches:
        """What its preview showed, before a person added facts or left some out."""
        return matches


class ByDocuments(Selection):
    kind = "documents"
    takes_sources = False
    takes_whole_documents = True

    def __init__(self, bank: Bank, document_ids: Any) -> None:
        super().__init__(bank)
        self.names = {parse_text(name, "A document id") for name in parse_list(document_ids, "document_ids")}
        self.named = sorted(self.names)
        self.keys: list[int] = []

    def covers(self, document_id: str) -> bool:
        """A forget takes a long file's parts along."""
        return document_id in self.names or (self.forgets and whole_of(document_id) in self.names)

    def match(self) -> Matches:
        parts = Q(external_id__regex=PART) if self.forgets else NOTHING
        candidates = self.bank.documents.filter(Q(external_id__in=self.names) | parts)
        self.keys = [pk for pk, name in candidates.values_list("pk", "external_id") if self.covers(name)]
        return super().match()

    def units(self) -> Q:
        return Q(document__in=self.keys)

    passages = units

    def documents(self) -> Q:
        return Q(pk__in=self.keys)

    def earlier_versions(self) -> Q:
        return Q(origins__overlap=document_marks(self.names))

    def was_here(self) -> bool:
        return self.forgets and DeletedDocument.objects.named(self.bank.pk, self.names).exists()

    def takes_item(self, document_id: str, item: Item) -> bool:
        return self.covers(document_id)


class ByTags(Selection):
    kind = "tags"

    def __init__(self, bank: Bank, tags: Tags) -> None:
        super().__init__(bank)
        self.tags, self.named = tags, tags.names

    def units(self) -> Q:
        """A fact goes by its own tags, which differ from its passage's once it has been retagged."""
        return self.tags.rows()

    passages = units

    def earlier_versions(self) -> Q:
        return self.tags.versions()

    def was_here(self) -> bool:
        return self.bank.scopes.filter(self.units(), self.inside()).exists()

    def takes_item(self, document_id: str, item: Item) -> bool:
        return self.tags.are_on(item)


class ByIds(Selection):
    kind = "memories"
    outlasts_document = True

    def __init__(self, bank: Bank, memory_ids: Any) -> None:
        super().__init__(bank)
        self.memory_ids = parse_memory_ids(memory_ids)
        self.named = [str(pk) for pk in self.memory_ids]

    def units(self) -> Q:
        return with_their_facts(self.memory_ids)

    def earlier_versions(self) -> Q:
        """A document that was replaced may have said the same before, under another id."""
        names = ids(self.match().facts, "document__external_id")
        cited = Q(sources__overlap=self.memory_ids) | Q(sources=None, evidence__overlap=self.memory_ids)
        return cited | Q(origins__overlap=document_marks(names))


class Before(Selection):
    """By when it was said: the item's timestamp, or else the time of its retain."""

    kind = "before"
    takes_sources = False
    reads_queued_passages = True

    def __init__(self, bank: Bank, moment: Any) -> None:
        super().__init__(bank)
        if not (parsed := parse_timestamp(moment, "before")):
            raise InvalidInput("before must be a date or a time.")
        self.moment, self.named = parsed, [parsed.isoformat()]

    def units(self) -> Q:
        return Q(mentioned_at__lt=self.moment) & ~Q(fact_type="observation")

    def passages(self) -> Q:
        return Q(LessThan(SAID_AT, self.moment))

    def earlier_versions(self) -> Q:
        return Q(first_said_at__lt=self.moment)

    def takes_passage(self, passage: Passage) -> bool:
        return passage.local_time < self.moment


class Hidden(Selection):
    """The facts that wait for an operation to erase them."""

    takes_sources = False
    takes_whole_documents = True

    def __init__(self, bank: Bank, kind: str = "memories", forgets: bool = True) -> None:
        """Those of the selection that hid them."""
        super().__init__(bank)
        self.kind, self.forgets = kind, forgets

    def units(self) -> Q:
        return Q(erasing=True)
