"""Entities and tags, with how often each is used."""

from collections import Counter
from datetime import datetime
from fnmatch import fnmatchcase
from typing import Any, Literal
from uuid import UUID

from django.db.models import Count, Max, Min, QuerySet
from django.http import HttpRequest
from ninja import Query
from pydantic import Field

from hindsight.api.wire import (
    BankRouter,
    Out,
    Page,
    Paging,
    TaggedPaging,
    TagsMatch,
    find,
    parse_json,
    plain_group,
)
from memory.banks.configuration import get_bank
from memory.inputs.scope import Scope
from memory.models import MemoryUnit

router = BankRouter(tags=["Entities and tags"])


class EntityItem(Out):
    id: UUID
    canonical_name: str = Field(validation_alias="name")
    mention_count: int
    first_seen: datetime
    last_seen: datetime


class EntityDetail(EntityItem):
    observations: list[Any] = Field(default=[], description="Always empty: see `memories/list?entity_id=`.")


class TagItem(Out):
    tag: str
    count: int


def scope_of(tags: list[str] | None, match: str, groups: str) -> Scope:
    """From a query string, where `tag_groups` is JSON."""
    return Scope.parse(tags or None, match, plain_group(parse_json(groups or "[]", "tag_groups")))


def entities_in(bank_id: str, tags: list[str] | None, match: str, groups: str) -> QuerySet[Any]:
    """Only mentions inside the scope count, and an entity with none is not shown."""
    scope = scope_of(tags, match, groups)
    entities = get_bank(bank_id).entities.filter(units__in=MemoryUnit.objects.visible(bank_id, scope))
    return entities.annotate(
        mention_count=Count("units"),
        first_seen=Min("units__mentioned_at"),
        last_seen=Max("units__mentioned_at"),
    )


@router.get("/entities", response=Page[EntityItem])
def list_entities(
    request: HttpRequest, bank_id: str, query: Query[TaggedPaging], tag_groups: str = ""
) -> Any:
    """The most mentioned first. `tag_groups` is JSON."""
    entities = entities_in(bank_id, query.tags, query.tags_match, tag_groups)
    return query.of(entities.order_by("-mention_count", "name", "pk"))


@router.get("/entities/{entity_id}", response=EntityDetail)
def get_entity(
    request: HttpRequest,
    bank_id: str,
    entity_id: str,
    tags: Query[list[str] | None] = None,
    tags_match: TagsMatch = "any",
    tag_groups: str = "",
) -> Any:
    return find(entities_in(bank_id, tags, tags_match, tag_groups).order_by("pk"), "entity", entity_id)


@router.get("/tags", response=Page[TagItem])
def list_tags(
    request: HttpRequest,
    bank_id: str,
    paging: Query[Paging],
    q: str = "",
    source: Literal["memories", "mental_models"] = "memories",
) -> Any:
    """The most used first. In `q`, `*` stands for any text, and case is ignored."""
    bank = get_bank(bank_id)
    sets: Any = bank.scopes.filter(units__gt=0).values_list("tags", "units")
    if source == "mental_models":
        sets = bank.mental_models.values_list("tags").annotate(Count("pk"))
    pattern = (q or "*").casefold().replace("[", "[[]").replace("?", "[?]")
    counts: Counter[str] = Counter()
    for tags, count in sets:
        counts.update({tag: count for tag in tags if fnmatchcase(tag.casefold(), pattern)})
    ranked = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    return paging.of([{"tag": tag, "count": count} for tag, count in ranked])
