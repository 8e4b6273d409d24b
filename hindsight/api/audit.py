"""The audit log and a document's history, which both read the record of events."""

from typing import Any

from django.db.models import Q, QuerySet
from ninja import Query
from pydantic import Field

from hindsight.api.documents import document_of
from hindsight.api.routing import Router
from hindsight.api.wire import MAX_PAGE, DatedPaging, Paging, attributes, find
from memory.api import get_bank
from memory.insight.periods import Period
from memory.models import Bank, Event
from memory.models.events import count_events

router = Router(tags=["Audit"])

# The protocol's name for each change to a document that it knows.
HISTORY_KINDS = {
    **{name: name for name in ("retain", "append", "reprocess", "retag")},
    **{f"fact_{verb}": f"fact_{verb}" for verb in ("edited", "invalidated", "restored", "deleted")},
    "extract": "retain",
    "batch": "consolidation",
}


class AuditQuery(DatedPaging):
    limit: int = Field(default=50, ge=0, le=MAX_PAGE)
    action: str | None = None
    transport: str | None = None


def events_of(bank_id: str) -> QuerySet[Event]:
    """Newest first. They can still be read once the bank is deleted."""
    events = Event.objects.filter(bank_id=bank_id).order_by("-created_at", "-pk")
    if not events.exists():
        get_bank(bank_id)
    return events


def entry(event: Event) -> dict[str, Any]:
    named = {"actor": event.actor, "document_id": event.document_id, "operation_id": event.operation_id}
    return {
        **attributes(event, "id", "action", "transport", "bank_id"),
        "started_at": event.created_at,
        "ended_at": event.created_at,
        "duration_ms": None,
        "metadata": {name: value for name, value in named.items() if value} | event.details,
    }


@router.get("audit-logs")
def list_audit_logs(bank_id: str, query: Query[AuditQuery]) -> Any:
    """An entry's `metadata` has the actor, and the ids and counts of what was touched."""
    given = {name: value for name, value in attributes(query, "action", "transport").items() if value}
    events = events_of(bank_id).filter(query.within("created_at"), **given)
    total = count_events(*query.dates(), bank_id=bank_id, **given)
    return {"bank_id": bank_id, **query.of(events if total else [], entry, total=total)}


@router.get("audit-logs/stats")
def audit_log_stats(bank_id: str, action: str | None = None, period: str = "7d") -> Any:
    steps, events = Period.parse(period), events_of(bank_id).filter(Q(action=action) if action else Q())
    buckets = [
        {"time": start, "actions": counts, "total": counts.total()}
        for start, counts in steps.totals(events, "created_at", "action").items()
        if counts
    ]
    return {
        "bank_id": bank_id,
        "period": period,
        "trunc": steps.unit,
        "start": steps.starts[0],
        "buckets": buckets,
    }


@router.get("audit-logs/{log_id}")
def get_audit_log(bank_id: str, log_id: str) -> Any:
    """`request` and `response` are always null: they would hold stored text."""
    return entry(find(events_of(bank_id), "audit log entry", log_id)) | {"request": None, "response": None}


@router.get("documents/{path:document_id}/history")
def get_document_history(bank: Bank, document_id: str, paging: Query[Paging]) -> Any:
    """Newest first. A consolidation's counts are those of the whole batch that held one of its facts."""
    document = document_of(bank, document_id)
    facts = [str(pk) for pk in document.units.values_list("pk", flat=True)]
    batches = Q(action="consolidate", created_at__gte=document.created_at, details__ids__has_any_keys=facts)
    own = Q(document_id=document_id)
    events = events_of(bank.pk).filter(own | batches if facts else own, details__change__in=HISTORY_KINDS)
    return {"document_id": document_id, **paging.of(events, lambda event: history_entry(event, document_id))}


def history_entry(event: Event, document_id: str) -> dict[str, Any]:
    details, kind = event.details, HISTORY_KINDS[event.details["change"]]
    counts = details.get("counts", {})
    return {
        **attributes(event, "actor", "created_at", "operation_id"),
        "document_id": document_id,
        "kind": kind,
        "fact_id": details["ids"][0] if kind.startswith("fact_") else None,
        "facts_added": details.get("facts_added", 0),
        "facts_removed": details.get("facts_removed", int(kind == "fact_deleted")),
        "observations_created": {"count": counts.get("observations_created", 0), "ids": []},
        "observations_updated": {"count": counts.get("observations_updated", 0), "ids": []},
        "observations_removed": {"count": counts.get("observations_deleted", 0), "ids": []},
    }
