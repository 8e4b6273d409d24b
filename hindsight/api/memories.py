"""Browsing, correcting and clearing memory units, and the work that turns facts into observations."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet
from django.http import HttpRequest
from ninja import Query
from pydantic import Field

from consolidation import api as learning
from hindsight.api.recall import Fact, as_fact
from hindsight.api.wire import BankRouter, DatedPaging, Done, FactType, In, Out, Page, Paged, Paging, find
from memory import api
from memory.banks.configuration import get_bank
from memory.inputs.scope import Scope
from memory.models import Entity, MemoryUnit, Supersession
from memory.models.units import BACKLOG, SET_ASIDE

router = BankRouter(tags=["Memories"])

CONSOLIDATION_STATES = {
    "pending": BACKLOG,
    "failed": SET_ASIDE,
    "done": Q(consolidated_at__isnull=False) & ~Q(fact_type="observation"),
}


class MemoryQuery(DatedPaging):
    type: FactType | None = None
    q: str = Field(default="", description="Part of the text or context, in any case.")
    state: Literal["valid", "invalidated"] = "valid"
    consolidation_state: Literal["pending", "failed", "done"] | None = None
    document_id: str | None = None
    entity_id: UUID | None = None
    time_field: (
        Literal["created_at", "updated_at", "mentioned_at", "occurred_start", "occurred_end"] | None
    ) = None


class Memory(Fact):
    fact_type: str
    date: datetime
    key: str
    state: str
    proof_count: int
    source_memory_ids: list[UUID]
    consolidated_at: datetime | None
    consolidation_failed_at: datetime | None
    invalidated_at: datetime | None
    invalidation_reason: str | None
    edited_at: datetime | None
    updated_at: datetime


class MemoryListItem(Memory):
    entities: str


class MemoryDetail(Memory):
    entities: list[str]
    observation_scopes: Any
    source_memories: list[Fact]


class MemoryUpdate(In):
    text: str | None = None
    context: str | None = None
    mentioned_at: str | None = None
    occurred_start: str | None = Field(default=None, description="An empty string clears it.")
    occurred_end: str | None = None
    fact_type: Literal["world", "experience"] | None = None
    entities: list[str] | None = None
    resolve_entities: bool = True
    state: Literal["valid", "invalidated"] | None = None
    reason: str | None = None


class Successor(In):
    id: str = Field(description="A later fact with the same tags.")


class ObservationScope(Out):
    tags: list[str]
    count: int = Field(validation_alias="units")


class ObservationScopeList(Paged):
    scopes: list[ObservationScope]


class ConsolidationRequest(In):
    observation_scopes: list[list[str]] | None = None


def with_relations(units: QuerySet[MemoryUnit]) -> QuerySet[MemoryUnit]:
    entities = Prefetch("entities", Entity.objects.order_by("name"))
    links = Prefetch("successor_links", Supersession.objects.whole().by_authority().select_related("new"))
    return units.select_related("document").prefetch_related(entities, links, "source_links")


def shown(unit: MemoryUnit) -> dict[str, Any]:
    link = next(iter(unit.successor_links.all()), None)
    return {
        **vars(unit),
        "superseded_at": link and link.new.mentioned_at,
        "superseded_by": link and link.new_id,
        "document_id": unit.document and unit.document.external_id,
        "date": unit.occurred_start or unit.mentioned_at,
        "state": "invalidated" if unit.invalidated_at else "valid",
        "invalidation_reason": unit.invalidation_reason or None,
        "entities": [entity.name for entity in unit.entities.all()],
        "source_memory_ids": [link.fact_id for link in unit.source_links.all()],
    }


def sources_of(unit: MemoryUnit) -> list[Fact]:
    return [as_fact(fact) for fact in unit.sources.select_related("document").order_by("mentioned_at", "pk")]


def get_unit(bank_id: str, memory_id: str) -> MemoryUnit:
    return find(with_relations(get_bank(bank_id).units.all()), "memory", memory_id)


@router.get("/memories/list", response=Page[MemoryListItem])
def list_memories(request: HttpRequest, bank_id: str, query: Query[MemoryQuery]) -> Any:
    """The last mentioned first, or by `time_field`, which defaults to `created_at` once a date is given."""
    scope = Scope.parse(query.tags or None, query.tags_match, types=[query.type] if query.type else [])
    bank = get_bank(bank_id)
    units = MemoryUnit.objects.visible(bank.pk, scope)
    if query.state == "invalidated":
        units = bank.units.filter(scope.units(), invalidated_at__isnull=False)
    if query.q:
        units = units.filter(Q(text__icontains=query.q) | Q(context__icontains=query.q))
    else:  # The facts that an LLM drew from a passage are listed in its place.
        drawn = MemoryUnit.objects.filter(passage=OuterRef("passage"), search_only=False)
        units = units.exclude(Q(Exists(drawn), search_only=True))
    if query.consolidation_state:
        units = units.filter(CONSOLIDATION_STATES[query.consolidation_state])
    if query.document_id is not None:
        units = units.filter(document__bank=bank, document__external_id=query.document_id)
    if query.entity_id:
        units = units.filter(mentions__entity=query.entity_id)
    field = query.time_field or ("created_at" if query.start_date or query.end_date else "mentioned_at")
    units = units.filter(query.within(field)).order_by(f"-{field}", "-created_at", "-position", "pk")
    page = query.of(with_relations(units))
    return {
        **page,
        "items": [{**row, "entities": ", ".join(row["entities"])} for row in map(shown, page["items"])],
    }


@router.get("/memories/{memory_id}", response=MemoryDetail)
def get_memory(request: HttpRequest, bank_id: str, memory_id: str) -> Any:
    unit = get_unit(bank_id, memory_id)
    return {**shown(unit), "source_memories": sources_of(unit)}


@router.patch("/memories/{memory_id}", response=MemoryDetail)
def update_memory(request: HttpRequest, bank_id: str, memory_id: str, body: MemoryUpdate) -> Any:
    """Correct a fact, or hide it with `state: invalidated`. Observations that rest on it are derived again."""
    changes = body.given("resolve_entities", "state", "reason")
    changes |= {name: None for name in ("occurred_start", "occurred_end") if changes.get(name) == ""}
    if body.state:
        changes["invalidated"] = body.state == "invalidated"
    if body.reason is not None:
        changes["invalidation_reason"] = body.reason
    api.update_memory(bank_id, get_unit(bank_id, memory_id).pk, **changes)
    return get_memory(request, bank_id, memory_id)


@router.put("/memories/{memory_id}/successor", response=MemoryDetail)
def supersede_memory(request: HttpRequest, bank_id: str, memory_id: str, body: Successor) -> Any:
    """Say which fact replaces this one. It overrules what a key or a model decided."""
    api.supersede(bank_id, get_unit(bank_id, memory_id).pk, by=body.id)
    return get_memory(request, bank_id, memory_id)


@router.delete("/memories/{memory_id}/successor", response=MemoryDetail)
def undo_supersession(request: HttpRequest, bank_id: str, memory_id: str) -> Any:
    """Make a replaced fact current again, for good."""
    api.undo_supersession(bank_id, get_unit(bank_id, memory_id).pk)
    return get_memory(request, bank_id, memory_id)


@router.get("/memories/{memory_id}/history")
def get_memory_history(request: HttpRequest, bank_id: str, memory_id: str) -> Any:
    """What an observation said before each change, the latest first."""
    unit = get_unit(bank_id, memory_id)
    facts = {fact.id: fact.model_dump() for fact in sources_of(unit)}
    return [
        {
            "previous_text": entry.text,
            "previous_tags": unit.tags,
            "previous_mentioned_at": entry.mentioned_at,
            "previous_occurred_start": entry.occurred_start,
            "previous_occurred_end": entry.occurred_end,
            "changed_at": entry.changed_at,
            "reason": entry.reason,
            "new_source_memory_ids": entry.added_sources,
            "source_facts": [facts[pk] for pk in entry.added_sources if pk in facts],
        }
        for entry in unit.history.order_by("-pk")
    ]


@router.delete("/observations", response=Done)
def clear_observations(request: HttpRequest, bank_id: str) -> Done:
    """They are then derived again."""
    return Done(deleted_count=api.delete_memories(bank_id, types=["observation"]))


@router.delete("/memories/{memory_id}/observations", response=Done)
def clear_memory_observations(request: HttpRequest, bank_id: str, memory_id: str) -> Done:
    """Delete the observations that rest on a fact. They are then derived again."""
    ids = list(get_unit(bank_id, memory_id).observations.values_list("pk", flat=True))
    return Done(deleted_count=api.delete_memories(bank_id, memory_ids=ids))


@router.get("/observations/scopes", response=ObservationScopeList)
def list_observation_scopes(request: HttpRequest, bank_id: str, paging: Query[Paging]) -> Any:
    scopes = get_bank(bank_id).scopes.filter(fact_type="observation", units__gt=0)
    return paging.of(scopes.order_by("-units", "tags"), "scopes")


@router.post("/consolidate")
def consolidate(request: HttpRequest, bank_id: str, body: ConsolidationRequest | None = None) -> Any:
    return vars(learning.consolidate(bank_id, **(body.given() if body else {})))


@router.post("/consolidation/recover")
def recover_consolidation(request: HttpRequest, bank_id: str) -> Any:
    """Put the facts that consolidation gave up on back in the backlog."""
    return {"retried_count": learning.retry_set_aside(bank_id)}
