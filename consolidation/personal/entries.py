"""A memory as its owner reads it."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date

from django.db.models import Exists, OuterRef, QuerySet

from consolidation.personal.owners import Owner
from memory.models import MemoryUnit, Supersession
from memory.models.documents import local_day

# The start of the document id of what was saved on purpose, and not picked up from a chat.
NOTE = "note:"


@dataclass(frozen=True)
class Remembered:
    id: uuid.UUID
    text: str  # Without the speaker's name.
    said_on: date
    speaker: str
    by_assistant: bool
    source: str  # The id of its chat or document. Empty for a note.
    current: bool  # Nothing has replaced it, and it is not marked as invalid.
    kind: str = ""  # In a profile: instruction, constraint, fact or event.
    repeats: list[uuid.UUID] = field(
        default_factory=list
    )  # In a profile: earlier memories that say the same.


def with_details(facts: QuerySet[MemoryUnit]) -> QuerySet[MemoryUnit]:
    """With what `remembered` reads."""
    replaced = Supersession.objects.whole().filter(old=OuterRef("pk"))
    return facts.select_related("document", "passage").annotate(replaced=Exists(replaced))


def remembered(owner: Owner, fact: MemoryUnit) -> Remembered:
    name = fact.document.external_id if fact.document else ""
    return Remembered(
        id=fact.pk,
        text=fact.text.removeprefix(f"{fact.speaker}:").strip() if fact.speaker else fact.text,
        said_on=local_day(fact.mentioned_at, fact.passage.utc_offset if fact.passage else 0),
        speaker=fact.speaker,
        by_assistant=fact.by_assistant,
        source="" if name.startswith(NOTE) else name.removesuffix(owner.suffix),
        current=not (fact.replaced or fact.invalidated_at),  # type: ignore[attr-defined]
    )


def by_ids(owner: Owner, ids: Iterable[uuid.UUID]) -> list[Remembered]:
    """In that order. Those that are gone, or someone else's, are passed over."""
    ids = list(dict.fromkeys(ids))
    facts = with_details(owner.facts()).in_bulk(ids)
    return [remembered(owner, facts[pk]) for pk in ids if pk in facts]
