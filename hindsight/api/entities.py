"""Entities and tags, with how often each is used."""

from collections import Counter
from datetime import datetime
from fnmatch import fnmatchcase
from typing import Any, Literal
from uuid import UUID

from django.db.models import Count, Max, Min, QuerySet
from ninja import Query
from pydantic import Field

from hindsight.api.routing import Router
from hindsight.api.wire import Out, Page, Paging, Tagged, TaggedPaging, find
from memory.models import Bank, MemoryUnit

router = Router(tags=["Entities and tags"])


class EntityItem(Out):
    id: UUID
    canonical_name: str = Field(validation_alias="name")
    mention_count: int
    first_seen: datetime
    last_seen: datetime


class EntityDetail(EntityItem):
    observations: list[Any] = Field(default=[], description="Always empty: see `memories/list?entity_id=`.")


def entities_in(bank: Bank, query: Tagged) -> QuerySet[Any]:
    """Only mentions inside the scope count, and an entity with none is not shown."""
    entities = bank.entities.filter(units__in=MemoryUnit.objects.visible(bank.pk, query.scope()))
    return entities.annotate(
        mention_count=Count("units"),
        first_seen=Min("units__mentioned_at"),
        last_seen=Max("units__mentioned_at"),
    )


@router.get("entities", response=Page[EntityItem])
def list_entities(bank: Bank, query: Query[TaggedPaging]) -> Any:
    """The most mentioned first."""
    return query.of(entities_in(bank, query).order_by("-mention_count", "name", "pk"))


@router.get("entities/{entity_id}", response=EntityDetail)
def get_entity(bank: Bank, entity_id: str, query: Query[Tagged]) -> Any:
    return find(entities_in(bank, query).order_by("pk"), "entity", entity_id)


@router.get("tags")
def list_tags(
    bank: Bank, paging: Query[Paging], q: str = "", source: Literal["memories", "mental_models"] = "memories"
) -> Any:
    """List tags, the most used first. In `q`, `*` stands for any text, and case is ignored."""
    sets: Any = bank.scopes.filter(units__gt=0).values_list("tags", "units")
    if source == "mental_models":
        sets = bank.mental_models.values_list("tags").annotate(Count("pk"))
    pattern = (q or "*").casefold().replace("[", "[[]").replace("?", "[?]")
    counts: Counter[str] = Counter()
    for tags, count in sets:
        counts.update({tag: count for tag in tags if fnmatchcase(tag.casefold(), pattern)})
    ranked = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    return paging.of([{"tag": tag, "count": count} for tag, count in ranked])
