"""Browsing, correcting and clearing memory units, and the work that turns facts into observations."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Prefetch, Q, QuerySet
from ninja import Query
from pydantic import BeforeValidator, Field

from consolidation import api as learning
from hindsight.api.recall import Fact, as_fact
from hindsight.api.routing import Router
from hindsight.api.wire import DatedPaging, Done, FactType, In, Page, Paging, Tagged, find
from memory import api
from memory.models import Bank, Entity, MemoryUnit, Supersession
from memory.models.units import BACKLOG, SET_ASIDE

router = Router(tags=["Memories"])

TimeField = Literal["created_at", "updated_at", "mentioned_at", "occurred_start", "occurred_end"]
CONSOLIDATION_STATES = {
    "pending": BACKLOG,
    "failed": SET_ASIDE,
    "done": Q(consolidated_at__isnull=False) & ~Q(fact_type="observation"),
}


class MemoryFilter(Tagged):
    type: FactType | None = None
    q: str = Field(default="", description="Part of the text or context, in any case.")
    document_id: str | None = None

    def matching(self, bank: Bank) -> Q:
        text = Q(text__icontains=self.q) | Q(context__icontains=self.q) if self.q else Q()
        document = Q(document__bank=bank, document__external_id=self.document_id)
        return text if self.document_id is None else text & document


class MemoryQuery(MemoryFilter, DatedPaging):
    state: Literal["valid", "invalidated"] = "valid"
    consolidation_state: Literal["pending", "failed", "done"] | None = None
    entity_id: UUID | None = None
    time_field: TimeField | None = Field(
        default=None,
        description="To sort and filter by. Default: `mentioned_at`, or `created_at` once a date is given.",
    )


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
    entities: Annotated[str, BeforeValidator(", ".join)]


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
    state: Literal["valid", "invalidated"] | None = Field(default=None, description="`invalidated` hides it.")
    reason: str | None = None


class Successor(In):
    id: str = Field(description="A later fact with the same tags.")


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


def get_unit(bank: Bank, memory_id: str) -> MemoryUnit:
    return find(with_relations(bank.units.all()), "memory", memory_id)


@router.get("memories/list", response=Page[MemoryListItem])
def list_memories(bank: Bank, query: Query[MemoryQuery]) -> Any:
    """Page through memories, the latest first. To search by meaning, use recall."""
    scope = query.scope(query.type)
    units = MemoryUnit.objects.visible(bank.pk, scope)
    if query.state == "invalidated":
        units = bank.units.filter(scope.units(), invalidated_at__isnull=False)
    if not query.q:  # The facts that an LLM drew from a passage are listed in its place.
        drawn = MemoryUnit.objects.filter(passage=OuterRef("passage"), search_only=False)
        units = units.exclude(Q(Exists(drawn), search_only=True))
    if query.consolidation_state:
        units = units.filter(CONSOLIDATION_STATES[query.consolidation_state])
    if query.entity_id:
        units = units.filter(mentions__entity=query.entity_id)
    field = query.time_field or ("created_at" if query.start_date or query.end_date else "mentioned_at")
    units = units.filter(query.matching(bank), query.within(field))
    return query.of(with_relations(units.order_by(f"-{field}", "-created_at", "-position", "pk")), shown)


@router.get("memories/{memory_id}", response=MemoryDetail)
def get_memory(bank: Bank, memory_id: str) -> Any:
    """Read one memory, with its entities and sources."""
    unit = get_unit(bank, memory_id)
    return {**shown(unit), "source_memories": sources_of(unit)}


@router.patch("memories/{memory_id}", response=MemoryDetail)
def update_memory(bank: Bank, memory_id: str, body: MemoryUpdate) -> Any:
    """Correct a fact, overwriting what it said. Times are in ISO 8601."""
    changes = body.given("resolve_entities", "state", "reason")
    changes |= {name: None for name in ("occurred_start", "occurred_end") if changes.get(name) == ""}
    if body.state:
        changes["invalidated"] = body.state == "invalidated"
    if body.reason is not None:
        changes["invalidation_reason"] = body.reason
    api.update_memory(bank.pk, get_unit(bank, memory_id).pk, **changes)
    return get_memory(bank, memory_id)


@router.put("memories/{memory_id}/successor", response=MemoryDetail)
def supersede_memory(bank: Bank, memory_id: str, body: Successor) -> Any:
    """Say which fact replaces this one. It overrules what a key or a model decided."""
    api.supersede(bank.pk, get_unit(bank, memory_id).pk, by=body.id)
    return get_memory(bank, memory_id)


@router.delete("memories/{memory_id}/successor", response=MemoryDetail)
def undo_supersession(bank: Bank, memory_id: str) -> Any:
    """Make a replaced fact current again, for good."""
    api.undo_supersession(bank.pk, get_unit(bank, memory_id).pk)
    return get_memory(bank, memory_id)


@router.get("memories/{memory_id}/history")
def get_memory_history(bank: Bank, memory_id: str) -> Any:
    """What an observation said before each change, the latest first."""
    unit = get_unit(bank, memory_id)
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


@router.delete("observations", response=Done)
def clear_observations(bank_id: str) -> Done:
    """They are then derived again."""
    return Done(deleted_count=api.delete_memories(bank_id, types=["observation"]))


@router.delete("memories/{memory_id}/observations", response=Done)
def clear_memory_observations(bank: Bank, memory_id: str) -> Done:
    """Delete the observations that rest on a fact. They are then derived again."""
    ids = list(get_unit(bank, memory_id).observations.values_list("pk", flat=True))
    return Done(deleted_count=api.delete_memories(bank.pk, memory_ids=ids))


@router.get("observations/scopes")
def list_observation_scopes(bank: Bank, paging: Query[Paging]) -> Any:
    scopes = bank.scopes.filter(fact_type="observation", units__gt=0)
    return paging.of(scopes.order_by("-units", "tags").values("tags", count=F("units")), key="scopes")


@router.post("consolidate")
def consolidate(bank_id: str, body: ConsolidationRequest | None = None) -> Any:
    return vars(learning.consolidate(bank_id, **(body.given() if body else {})))


@router.post("consolidation/recover")
def recover_consolidation(bank_id: str) -> Any:
    """Put the facts that consolidation gave up on back in the backlog."""
    return {"retried_count": learning.retry_set_aside(bank_id)}
