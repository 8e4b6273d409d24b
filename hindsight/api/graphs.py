"""The graphs of memories and of entities, and memories over time."""

from typing import Any

from django.db.models import Q
from django.http import HttpRequest
from django.utils.text import Truncator
from ninja import Query

from hindsight.api.entities import scope_of
from hindsight.api.wire import MAX_PAGE, BankRouter, FactType, TagsMatch
from memory.banks.configuration import get_bank
from memory.inputs.scope import FACT_TYPES, Scope
from memory.inputs.values import parse_uuid
from memory.insight.graphs import Edge, entity_graph, memory_graph
from memory.insight.periods import Period, memories_by_step
from memory.models import MemoryUnit

router = BankRouter(tags=["Graphs and charts"])

LABEL_LENGTH = 40
ROW_FIELDS = "id text context occurred_start occurred_end mentioned_at fact_type tags created_at proof_count"


def shown(edge: Edge, **more: Any) -> dict[str, Any]:
    key = f"{edge.source}-{edge.target}-{edge.kind}-{edge.entity}".rstrip("-")
    ends = {"source": edge.source, "target": edge.target}
    return {"data": {"id": key, **ends, "linkType": edge.kind, "weight": edge.weight, **more}}


def table_row(unit: MemoryUnit) -> dict[str, Any]:
    return {
        **{name: getattr(unit, name) for name in ROW_FIELDS.split()},
        "date": unit.occurred_start or unit.mentioned_at,
        "entities": ", ".join(sorted(entity.name for entity in unit.entities.all())),
        "document_id": unit.document and unit.document.external_id,
        "chunk_id": unit.passage_id,
    }


def node(row: dict[str, Any]) -> dict[str, Any]:
    data = {name: row[name] for name in ("id", "text", "date", "context", "entities")}
    return {"data": {**data, "label": Truncator(row["text"]).chars(LABEL_LENGTH)}}


@router.get("/graph")
def get_graph(
    request: HttpRequest,
    bank_id: str,
    type: FactType | None = None,
    limit: int = Query(1000, ge=0, le=MAX_PAGE),
    q: str = "",
    tags: Query[list[str] | None] = None,
    tags_match: TagsMatch = "all_strict",
    document_id: str | None = None,
    chunk_id: str | None = None,
) -> Any:
    """The latest memories, joined by the entities that they name, by cause, and to their observations."""
    bank = get_bank(bank_id)
    units = MemoryUnit.objects.visible(
        bank.pk, Scope.parse(tags or None, tags_match, types=[type] if type else [])
    )
    if q:
        units = units.filter(Q(text__icontains=q) | Q(context__icontains=q))
    if document_id is not None:
        units = units.filter(document__bank=bank, document__external_id=document_id)
    if chunk_id is not None:
        units = units.filter(passage=parse_uuid(chunk_id, "chunk_id"))
    nodes, edges = memory_graph(units, limit)
    rows = [table_row(unit) for unit in nodes]
    return {
        "nodes": [node(row) for row in rows],
        "edges": [shown(edge, entityName=edge.entity) for edge in edges],
        "table_rows": rows,
        "total_units": units.count(),
        "limit": limit,
    }


@router.get("/entities/graph")
def get_entity_graph(
    request: HttpRequest,
    bank_id: str,
    limit: int = Query(1000, ge=0, le=MAX_PAGE),
    min_count: int = Query(1, ge=0, lt=2**31),
    tags: Query[list[str] | None] = None,
    tags_match: TagsMatch = "any",
    tag_groups: str = "",
) -> Any:
    """The `limit` pairs of entities that the most facts name together."""
    units = MemoryUnit.objects.visible(get_bank(bank_id).pk, scope_of(tags, tags_match, tag_groups))
    nodes, edges = entity_graph(units.facts(), limit, min_count=min_count)
    return {
        "nodes": [{"data": {"id": e.pk, "label": e.name, "mentionCount": e.mention_count}} for e in nodes],
        "edges": [shown(edge, lastCooccurred=edge.last_seen) for edge in edges],
        "total_entities": len(nodes),
        "total_edges": len(edges),
        "limit": limit,
    }


@router.get("/stats/memories-timeseries")
def get_timeseries(
    request: HttpRequest, bank_id: str, period: str = "7d", time_field: str = "created_at"
) -> Any:
    """`period` is 1h, 12h, 1d, 7d, 30d or 90d. `time_field` may also be `mentioned_at` or `occurred_start`."""
    steps = Period.parse(period)
    counts = memories_by_step(MemoryUnit.objects.visible(get_bank(bank_id).pk), steps, time_field)
    buckets = [
        {"time": start, **{name: count[name] for name in FACT_TYPES}} for start, count in counts.items()
    ]
    return {
        "bank_id": bank_id,
        "period": period,
        "trunc": steps.unit,
        "time_field": time_field,
        "buckets": buckets,
    }
