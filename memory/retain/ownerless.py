"""Hiding the facts that retagging has left with no tag, which a read that includes untagged facts would give anyone."""

from django.db.models import QuerySet
from django.db.models.functions import Now

from memory.models import MemoryUnit, Passage

OWNERLESS = "It lost its last tag. Give it one before you restore it."


def hide_facts(facts: QuerySet[MemoryUnit]) -> None:
    facts.filter(invalidated_at=None).update(invalidated_at=Now(), invalidation_reason=OWNERLESS)


def hide_passages(passages: QuerySet[Passage]) -> None:
    """No more facts are drawn from them, since those would not be hidden."""
    passages.update(corrected=True, extracted=True, extraction_error="")
