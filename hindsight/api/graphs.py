"""The graphs of memories and of entities, and memories over time."""

from typing import Any, get_args
from uuid import UUID

from django.utils.text import Truncator
from ninja import Query
from pydantic import Field

from hindsight.api.memories import MemoryFilter
from hindsight.api.routing import Router
from hindsight.api.wire import MAX_PAGE, Count, FactType, Tagged, TagsMatch, attributes
from memory.insight.graphs import Edge, entity_graph, memory_graph
from memory.insight.periods import Period, memories_by_step
from memory.models import Bank, MemoryUnit

router = Router(tags=["Graphs and charts"])

LABEL_LENGTH = 40
ROW_FIELDS = "id text context occurred_start occurred_end mentioned_at fact_type tags created_at proof_count"


class GraphQuery(MemoryFilter):
    limit: int = Field(default=1000, ge=0, le=MAX_PAGE)
    tags_match: TagsMatch = "all_strict"
    chunk_id: UUID | None = None


class PairQuery(Tagged):
    limit: int = Field(default=1000, ge=0, le=MAX_PAGE)
    min_count: Count = 1


def shown(edge: Edge, **more: Any) -> dict[str, Any]:
    key = f"{edge.source}-{edge.target}-{edge.kind}-{edge.entity}".rstrip("-")
    ends = {"source": edge.source, "target": edge.target}
    return {"data": {"id": key, **ends, "linkType": edge.kind, "weight": edge.weight, **more}}


def table_row(unit: MemoryUnit) -> dict[str, Any]:
    return {
        **attributes(unit, *ROW_FIELDS.split()),
        "date": unit.occurred_start or unit.mentioned_at,
        "entities": ", ".join(sorted(entity.name for entity in unit.entities.all())),
        "document_id": unit.document and unit.document.external_id,
        "chunk_id": unit.passage_id,
    }


def node(row: dict[str, Any]) -> dict[str, Any]:
    data = {name: row[name] for name in ("id", "text", "date", "context", "entities")}
    return {"data": {**data, "label": Truncator(row["text"]).chars(LABEL_LENGTH)}}


@router.get("graph")
def get_graph(bank: Bank, query: Query[GraphQuery]) -> Any:
    """The latest memories, joined by the entities that they name, by cause, and to their observations."""
    units = MemoryUnit.objects.visible(bank.pk, query.scope(query.type)).filter(query.matching(bank))
    if query.chunk_id:
        units = units.filter(passage=query.chunk_id)
    nodes, edges = memory_graph(units, query.limit)
    rows = [table_row(unit) for unit in nodes]
    return {
        "nodes": [node(row) for row in rows],
        "edges": [shown(edge, entityName=edge.entity) for edge in edges],
        "table_rows": rows,
        "total_units": units.count(),
        "limit": query.limit,
    }


@router.get("entities/graph")
def get_entity_graph(bank: Bank, query: Query[PairQuery]) -> Any:
    """The `limit` pairs of entities that the most facts name together."""
    facts = MemoryUnit.objects.visible(bank.pk, query.scope()).facts()
    nodes, edges = entity_graph(facts, query.limit, min_count=query.min_count)
    return {
        "nodes": [{"data": {"id": e.pk, "label": e.name, "mentionCount": e.mention_count}} for e in nodes],
        "edges": [shown(edge, lastCooccurred=edge.last_seen) for edge in edges],
        "total_entities": len(nodes),
        "total_edges": len(edges),
        "limit": query.limit,
    }


@router.get("stats/memories-timeseries")
def get_timeseries(bank: Bank, period: str = "7d", time_field: str = "created_at") -> Any:
    """`period` is 1h, 12h, 1d, 7d, 30d or 90d. `time_field` may also be `mentioned_at` or `occurred_start`."""
    steps = Period.parse(period)
    counts = memories_by_step(MemoryUnit.objects.visible(bank.pk), steps, time_field)
    buckets = [
        {"time": start, **{name: count[name] for name in get_args(FactType)}}
        for start, count in counts.items()
    ]
    return {
        "bank_id": bank.pk,
        "period": period,
        "trunc": steps.unit,
        "time_field": time_field,
        "buckets": buckets,
    }
