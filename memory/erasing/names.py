"""Choosing what mentions a person's name, and taking the name out of what stays."""

import re
from copy import copy
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.db.models.lookups import Regex

from memory.erasing.copies import ERASED
from memory.erasing.origins import LOST_A_SOURCE
from memory.erasing.selection import NOTHING, Matches, Selection, ids, parse_memory_ids, with_their_facts
from memory.errors import InvalidInput
from memory.index.entities import merged_entities
from memory.inputs.values import parse_text
from memory.models import Bank, MemoryUnit, Mention, Passage, UnitTerms
from memory.models.batches import in_batches
from memory.retain.items import Item
from memory.text.names import name_key

MAX_NAME = 200
# Scripts from Thai onwards put no space between words.
FIRST_UNSPACED = "\u0e00"
BATCH = 500


class ByEntity(Selection):
    """What is linked to the entity, and whatever else spells its name, which extraction can miss."""

    kind = "entity"
    takes_sources = False  # An observation on two people also rests on facts about the other.
    outlasts_document = reads_queued_passages = True

    def __init__(self, bank: Bank, name: Any, include_ids: Any = None, exclude_ids: Any = None) -> None:
        super().__init__(bank)
        name = " ".join(parse_text(name, "entity", limit=MAX_NAME).split())
        key, self.named = name_key(name), [name]
        if not re.search(r"\w", key):
            raise InvalidInput("entity must be a name.")
        self.included = parse_memory_ids(include_ids, "include_ids")
        self.excluded = parse_memory_ids(exclude_ids, "exclude_ids")
        found = bank.entities.filter(key=key) | merged_entities(bank.pk, [key])
        self.entities = dict(found.values_list("pk", "name"))
        names = {name for entity in found for name in (entity.name, *entity.aliases.values())}
        self.spellings = sorted({*names, name, name[0].upper() + name[1:], name.upper()})
        self.keys = set(map(name_key, self.spellings))
        self.pattern = "|".join(map(name_pattern, self.spellings))

    def units(self) -> Q:
        linked = Mention.objects.filter(entity__in=self.entities).values("unit")
        named = Q(text__regex=self.pattern) | Q(speaker__regex=self.pattern) | Q(pk__in=linked)
        spared = Q(
            search_only=True, passage__in=ids(MemoryUnit.objects.filter(pk__in=self.excluded), "passage")
        )
        return ((named & ~spared) | with_their_facts(self.included)) & ~with_their_facts(self.excluded)

    def passages(self) -> Q:
        columns = ("text", "words", "speaker", "heading")
        spelled = [(f"{column}__regex", self.pattern) for column in columns]
        named = Q(*spelled, *(("entities__contains", [[name]]) for name in self.spellings), _connector="OR")
        return named & self.spared_passages()

    def spared_passages(self) -> Q:
        return Q(~Exists(MemoryUnit.objects.filter(passage=OuterRef("pk"), pk__in=self.excluded)))

    def versions(self) -> Q:
        """Where someone else has the name too, a version whose sources all stay is theirs."""
        inside = self.within.versions() | Q(sources=None) if self.within else Q()
        return Q(content__regex=self.pattern) & inside & (LOST_A_SOURCE if self.excluded else Q())

    def previewed(self, matches: Matches) -> Matches:
        plain = copy(self)
        plain.included = plain.excluded = []
        return plain.match() if self.included or self.excluded else matches

    def doubtful(self) -> QuerySet[MemoryUnit]:
        """Those that use one word of the name, such as the first, or have the name only beside their text."""
        words = {word for name in self.spellings for word in name.title().split() if len(word) > 1}
        partial = "|".join(map(name_pattern, sorted(words)))
        in_part = Q(text__regex=partial) | Q(speaker__regex=partial) if words else NOTHING
        facts = MemoryUnit.objects.facts().filter(self.inside(), bank=self.bank)
        return facts.filter(in_part | self.beside_text("context")).exclude(self.units())

    def takes_item(self, document_id: str, item: Item) -> bool:
        linked = any(name_key(name) in self.keys for name, _ in item["entities"])
        return linked or bool(re.search(self.pattern, item["title"]))

    def takes_passage(self, passage: Passage) -> bool:
        return bool(re.search(self.pattern, f"{passage.spoken_text} {passage.text}"))

    def cleaned(self, item: Item) -> Item:
        return item | {
            "context": self.unnamed(item["context"]),
            "metadata": self.unnamed_data(item["metadata"]),
        }

    def beside_text(self, *columns: str) -> Q:
        spelled = [(f"{column}__regex", self.pattern) for column in columns]
        return Q(Regex(Cast("metadata", TextField()), self.pattern), *spelled, _connector="OR")

    def unnamed(self, text: str) -> str:
        return re.sub(self.pattern, ERASED, text)

    def unnamed_data(self, value: Any) -> Any:
        """A value goes whole, since a sender's name stands beside their address."""
        if isinstance(value, dict):
            return {self.unnamed(name): self.unnamed_data(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [self.unnamed_data(inner) for inner in value]
        return ERASED if isinstance(value, str) and re.search(self.pattern, value) else value

    def unname_the_rest(self) -> int:
        """A fact that has the name only beside its text stays, and loses the name. Returns how many did."""
        units = MemoryUnit.objects.filter(self.inside(), bank=self.bank).exclude(pk__in=self.excluded)
        # A worker gives them new keywords.
        UnitTerms.objects.filter(unit__in=units.filter(context__regex=self.pattern)).delete()
        self.unname(self.bank.passages.filter(self.inside(), self.spared_passages()), "context")
        return self.unname(units, "context", "invalidation_reason")

    def unname(self, rows: QuerySet[Any], *columns: str) -> int:
        count = 0
        for keys in in_batches(rows.filter(self.beside_text(*columns)), BATCH):
            batch = list(rows.filter(pk__in=keys).only("metadata", *columns))
            for row in batch:
                row.metadata = self.unnamed_data(row.metadata)
                for column in columns:
                    setattr(row, column, self.unnamed(getattr(row, column)))
            count += rows.model.objects.bulk_update(batch, ["metadata", *columns])
        return count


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
