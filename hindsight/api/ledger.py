"""Requests to the LLM, from the ledger, which keeps no prompt or reply; and whether the LLM answers."""

import time
from collections import Counter
from datetime import UTC, timedelta
from typing import Any, Literal

from django.db.models import Case, Count, Max, QuerySet, Sum, TextField, Value, When
from django.db.models.functions import Cast, Coalesce
from django.http import HttpRequest
from ninja import Query
from pydantic import Field

from consolidation import api
from hindsight.api.memories import get_unit
from hindsight.api.wire import MAX_PAGE, BankRouter, DatedPaging, Paging
from memory.banks.configuration import get_bank
from memory.conf import conf
from memory.inputs.values import parse_uuid
from memory.insight.periods import Period
from memory.models import AsyncOperation, LLMCall

router = BankRouter(tags=["LLM"])

CallType = Literal["llm", "embedding", "rerank", "decision"]
# The protocol's names for our purposes.
OPERATIONS = {"extract": "retain", "consolidate": "consolidation", "refresh": "refresh_mental_model"}
STATUS = Case(
    When(outcome="ok", then=Value("success")),
    When(outcome="reserved", then=Value("pending")),
    default=Value("error"),
)


class CallQuery(Paging):
    limit: int = Field(default=50, ge=1, le=500)
    status: str | None = None
    operation: str | None = None
    scope: str | None = None
    call_type: CallType | None = None
    provider: str | None = None
    trace_id: str | None = Field(default=None, description="The id of an operation.")
    document_id: str | None = Field(default=None, description="While its retain's operation is kept.")
    memory_id: str | None = Field(default=None, description="The calls of its document.")
    group: bool = Field(default=False, description="Count and page by trace.")
    start_date: str | None = None
    end_date: str | None = None


def provider() -> str:
    return "custom" if conf.LLM_PROVIDER else "openai"


def calls_of(bank_id: str, operation: str | None, call_type: str | None) -> QuerySet[Any]:
    calls = LLMCall.objects.filter(bank_id=get_bank(bank_id).pk)
    if operation:
        calls = calls.filter(purpose={v: k for k, v in OPERATIONS.items()}.get(operation, operation))
    return (calls if call_type in (None, "llm") else calls.none()).annotate(status=STATUS)


def shown(call: Any) -> dict[str, Any]:
    took = call.latency_ms
    return {
        **dict.fromkeys(["parent_span_id", "cached_tokens", "thoughts_tokens", "input", "output"]),
        **dict.fromkeys(["id", "span_id"], str(call.pk)),
        "bank_id": call.bank_id,
        "operation": OPERATIONS.get(call.purpose, call.purpose),
        "scope": call.purpose,
        "trace_id": call.operation_id,
        "provider": provider(),
        "model": call.model,
        "status": call.status,
        "started_at": call.created_at,
        "ended_at": None if took is None else call.created_at + timedelta(milliseconds=took),
        "duration_ms": took,
        "input_tokens": call.input_tokens,
        "output_tokens": call.output_tokens,
        "total_tokens": call.input_tokens + call.output_tokens,
        "error": call.outcome if call.status == "error" else None,
        "llm_info": {"outcome": call.outcome, "tokens_charged": call.tokens},
        "metadata": {},
    }


@router.get("/llm-requests")
def list_llm_requests(request: HttpRequest, bank_id: str, query: Query[CallQuery]) -> Any:
    """The newest first. `input` and `output` are always null."""
    dates = DatedPaging(start_date=query.start_date, end_date=query.end_date)
    calls = calls_of(bank_id, query.operation, query.call_type).filter(dates.within("created_at"))
    trace_id = query.trace_id and parse_uuid(query.trace_id, "trace_id")
    wanted = {"status": query.status, "purpose": query.scope, "operation_id": trace_id}
    calls = calls.filter(**{name: value for name, value in wanted.items() if value}).order_by("-pk")
    documents = [query.document_id] if query.document_id else []
    if query.memory_id:
        unit = get_unit(bank_id, query.memory_id)
        documents.append(unit.document.external_id if unit.document else "")
    for name in documents:
        retains = AsyncOperation.objects.filter(bank=bank_id, task_payload__document_ids__has_key=name)
        calls = calls.filter(operation_id__in=retains.values("pk"))
    if query.provider not in (None, provider()):
        calls = calls.none()
    if query.group:
        calls = calls.annotate(trace=Coalesce(Cast("operation_id", TextField()), Cast("pk", TextField())))
        page = query.of(calls.values("trace").annotate(last=Max("pk")).order_by("-last"))
        page["items"] = calls.filter(trace__in=[row["trace"] for row in page["items"]])[:MAX_PAGE]
    else:
        page = query.of(calls)
    return {**page, "bank_id": bank_id, "items": [shown(call) for call in page["items"]]}


@router.get("/llm-requests/stats")
def get_llm_stats(
    request: HttpRequest,
    bank_id: str,
    operation: str | None = None,
    call_type: CallType | None = None,
    period: str = "7d",
) -> Any:
    steps = Period.parse(period)
    calls = calls_of(bank_id, operation, call_type).filter(created_at__gte=steps.starts[0])
    rows = calls.values_list(steps.start_of("created_at"), "status")
    statuses = {start: Counter[str]() for start in steps.starts}
    tokens = {start: Counter(input=0, output=0, cached=0, total=0) for start in steps.starts}
    for at, status, count, read, written in rows.annotate(
        Count("pk"), Sum("input_tokens"), Sum("output_tokens")
    ):
        if (start := at.astimezone(UTC)) in statuses:
            statuses[start][status] = count
            tokens[start].update(input=read, output=written, total=read + written)
    buckets = [
        {"time": start, "statuses": counts, "total": counts.total(), "tokens": tokens[start]}
        for start, counts in statuses.items()
    ]
    return {
        "bank_id": bank_id,
        "period": period,
        "trunc": steps.unit,
        "start": steps.starts[0],
        "buckets": buckets,
    }


@router.post("/health/llm")
def check_llm(request: HttpRequest, bank_id: str) -> Any:
    """One small call, within the bank's cap. All three operations use the same model."""
    started = time.monotonic()
    status = api.check_llm(bank_id)
    latency = round((time.monotonic() - started) * 1000) if conf.uses_llm else None
    health = {"ok": status == "connected", "status": status, "latency_ms": latency}
    operations = [{"operation": name, **health} for name in ("retain", "consolidation", "reflect")]
    return {"bank_id": bank_id, "operations": operations}
