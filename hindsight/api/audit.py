"""The audit log and a document's history, which both read the record of events."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import Any, Literal
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django.db.models.functions import Trunc
from django.http import HttpRequest
from django.utils import timezone
from ninja import Query
from pydantic import Field

from hindsight.api.wire import MAX_PAGE, BankRouter, Out, Page, Paging, find
from memory.banks.locking import no_such_bank
from memory.editing.edits import get_document
from memory.inputs.values import parse_timestamp
from memory.models import Bank, Event
from memory.models.events import count_events

router = BankRouter(tags=["Audit"])

PERIOD_DAYS = {"1d": 1, "7d": 7, "30d": 30, "90d": 90}
# The protocol's name for each change to a document that it knows.
HISTORY_KINDS = {
    **{name: name for name in ("retain", "append", "reprocess", "retag")},
    **{f"fact_{verb}": f"fact_{verb}" for verb in ("edited", "invalidated", "restored", "deleted")},
    "extract": "retain",
    "batch": "consolidation",
}


class AuditQuery(Paging):
    limit: int = Field(default=50, ge=0, le=MAX_PAGE)
    action: str | None = None
    transport: str | None = None
    start_date: str | None = None
    end_date: str | None = Field(default=None, description="Exclusive.")


class AuditEntry(Out):
    id: UUID
    action: str
    transport: str
    bank_id: str
    started_at: datetime
    ended_at: datetime
    duration_ms: int | None = None
    metadata: dict[str, Any] = Field(description="The actor, and the ids and counts of what was touched.")


class AuditDetail(AuditEntry):
    request: dict[str, Any] | None = Field(
        default=None, description="Always null: it would hold stored text."
    )
    response: dict[str, Any] | None = None


class AuditPage(Page[AuditEntry]):
    bank_id: str


class Bucket(Out):
    time: datetime
    actions: dict[str, int]
    total: int


class AuditStats(Out):
    bank_id: str
    period: str
    trunc: str
    start: datetime
    buckets: list[Bucket]


class Sample(Out):
    count: int
    ids: list[str] = []


class DocumentEvent(Out):
    document_id: str
    kind: str
    actor: str
    created_at: datetime
    operation_id: UUID | None
    fact_id: str | None
    facts_added: int
    facts_removed: int
    observations_created: Sample
    observations_updated: Sample
    observations_removed: Sample


class DocumentHistory(Page[DocumentEvent]):
    document_id: str


def events_of(bank_id: str) -> QuerySet[Event]:
    """Newest first. They can still be read once the bank is deleted."""
    events = Event.objects.filter(bank_id=bank_id).order_by("-created_at", "-pk")
    if not (events.exists() or Bank.objects.filter(pk=bank_id).exists()):
        raise no_such_bank(bank_id)
    return events


def entry(event: Event) -> dict[str, Any]:
    named = {"actor": event.actor, "document_id": event.document_id, "operation_id": event.operation_id}
    metadata = {name: value for name, value in named.items() if value} | event.details
    return vars(event) | {"started_at": event.created_at, "ended_at": event.created_at, "metadata": metadata}


@router.get("/audit-logs", response=AuditPage)
def list_audit_logs(request: HttpRequest, bank_id: str, query: Query[AuditQuery]) -> Any:
    start, end = parse_timestamp(query.start_date, "start_date"), parse_timestamp(query.end_date, "end_date")
    alike = {name: value for name in ("action", "transport") if (value := getattr(query, name))}
    dates = {name: value for name, value in [("created_at__gte", start), ("created_at__lt", end)] if value}
    events = events_of(bank_id).filter(**alike, **dates)
    total = count_events(start, end, bank_id=bank_id, **alike)
    page = query.of(events if total else [], total=total)
    return page | {"bank_id": bank_id, "items": [entry(event) for event in page["items"]]}


@router.get("/audit-logs/stats", response=AuditStats)
def audit_log_stats(
    request: HttpRequest,
    bank_id: str,
    action: str | None = None,
    period: Literal["1d", "7d", "30d", "90d"] = "7d",
) -> Any:
    start, unit = timezone.now() - timedelta(days=PERIOD_DAYS[period]), "hour" if period == "1d" else "day"
    events = events_of(bank_id).filter(Q(action=action) if action else Q(), created_at__gte=start)
    counts = (
        events.values_list(Trunc("created_at", unit, tzinfo=UTC), "action").annotate(Count("pk")).order_by()
    )
    by_time: dict[datetime, dict[str, int]] = defaultdict(dict)
    for time, name, count in counts:
        by_time[time][name] = count
    buckets = [Bucket(time=t, actions=by_time[t], total=sum(by_time[t].values())) for t in sorted(by_time)]
    return AuditStats(bank_id=bank_id, period=period, trunc=unit, start=start, buckets=buckets)


@router.get("/audit-logs/{log_id}", response=AuditDetail)
def get_audit_log(request: HttpRequest, bank_id: str, log_id: str) -> Any:
    return entry(find(events_of(bank_id), "audit log entry", log_id))


@router.get("/documents/{path:document_id}/history", response=DocumentHistory)
def get_document_history(request: HttpRequest, bank_id: str, document_id: str, paging: Query[Paging]) -> Any:
    """Newest first. A consolidation's counts are those of the whole batch that held one of its facts."""
    document = get_document(bank_id, document_id)
    facts = [str(pk) for pk in document.units.values_list("pk", flat=True)]
    batches = Q(action="consolidate", created_at__gte=document.created_at, details__ids__has_any_keys=facts)
    own = Q(document_id=document.external_id)
    page = paging.of(
        events_of(bank_id).filter(own | batches if facts else own, details__change__in=HISTORY_KINDS)
    )
    items = [history_entry(event, document.external_id) for event in page["items"]]
    return page | {"document_id": document.external_id, "items": items}


def history_entry(event: Event, document_id: str) -> dict[str, Any]:
    details, kind = event.details, HISTORY_KINDS[event.details["change"]]
    counts = details.get("counts", {})
    return vars(event) | {
        "document_id": document_id,
        "kind": kind,
        "fact_id": details["ids"][0] if kind.startswith("fact_") else None,
        "facts_added": details.get("facts_added", 0),
        "facts_removed": details.get("facts_removed", int(kind == "fact_deleted")),
        "observations_created": {"count": counts.get("observations_created", 0)},
        "observations_updated": {"count": counts.get("observations_updated", 0)},
        "observations_removed": {"count": counts.get("observations_deleted", 0)},
    }
