"""Requests to the LLM, from the ledger, which keeps no prompt or reply; and whether the LLM answers."""

import time
from datetime import timedelta
from typing import Any, Literal
from uuid import UUID

from django.db.models import Case, Count, Max, QuerySet, Sum, TextField, Value, When
from django.db.models.functions import Cast, Coalesce
from ninja import Query
from pydantic import Field

from consolidation import api
from hindsight.api.memories import get_unit
from hindsight.api.routing import Router
from hindsight.api.wire import MAX_PAGE, DatedPaging, attributes
from memory.conf import conf
from memory.insight.periods import Period
from memory.models import AsyncOperation, Bank, LLMCall

router = Router(tags=["LLM"])

CallType = Literal["llm", "embedding", "rerank", "decision"]
# The protocol's names for our purposes.
OPERATIONS = {"extract": "retain", "consolidate": "consolidation", "refresh": "refresh_mental_model"}
STATUS = Case(
    When(outcome="ok", then=Value("success")),
    When(outcome="reserved", then=Value("pending")),
    default=Value("error"),
)


class CallQuery(DatedPaging):
    limit: int = Field(default=50, ge=1, le=500)
    status: str | None = None
    operation: str | None = None
    scope: str | None = None
    call_type: CallType | None = None
    provider: str | None = None
    trace_id: UUID | Literal[""] | None = Field(default=None, description="The id of an operation.")
    document_id: str | None = Field(default=None, description="While its retain's operation is kept.")
    memory_id: str | None = Field(default=None, description="The calls of its document.")
    group: bool = Field(default=False, description="Count and page by trace.")


def provider() -> str:
    return "custom" if conf.LLM_PROVIDER else "openai"


def calls_of(bank: Bank, operation: str | None, call_type: str | None) -> QuerySet[Any]:
    calls = LLMCall.objects.filter(bank_id=bank.pk)
    if operation:
        calls = calls.filter(purpose={v: k for k, v in OPERATIONS.items()}.get(operation, operation))
    return (calls if call_type in (None, "llm") else calls.none()).annotate(status=STATUS)


def shown(call: Any) -> dict[str, Any]:
    took = call.latency_ms
    return {
        **dict.fromkeys(["parent_span_id", "cached_tokens", "thoughts_tokens", "input", "output"]),
        **dict.fromkeys(["id", "span_id"], str(call.pk)),
        **attributes(call, "bank_id", "model", "status", "input_tokens", "output_tokens"),
        "operation": OPERATIONS.get(call.purpose, call.purpose),
        "scope": call.purpose,
        "trace_id": call.operation_id,
        "provider": provider(),
        "started_at": call.created_at,
        "ended_at": None if took is None else call.created_at + timedelta(milliseconds=took),
        "duration_ms": took,
        "total_tokens": call.input_tokens + call.output_tokens,
        "error": call.outcome if call.status == "error" else None,
        "llm_info": {"outcome": call.outcome, "tokens_charged": call.tokens},
        "metadata": {},
    }


@router.get("llm-requests")
def list_llm_requests(bank: Bank, query: Query[CallQuery]) -> Any:
    """The newest first. `input` and `output` are always null."""
    calls = calls_of(bank, query.operation, query.call_type).filter(query.within("created_at"))
    wanted = {"status": query.status, "purpose": query.scope, "operation_id": query.trace_id}
    calls = calls.filter(**{name: value for name, value in wanted.items() if value}).order_by("-pk")
    documents = [query.document_id] if query.document_id else []
    if query.memory_id:
        unit = get_unit(bank, query.memory_id)
        documents.append(unit.document.external_id if unit.document else "")
    for name in documents:
        retains = AsyncOperation.objects.filter(bank=bank, task_payload__document_ids__has_key=name)
        calls = calls.filter(operation_id__in=retains.values("pk"))
    if query.provider not in (None, provider()):
        calls = calls.none()
    if query.group:
        calls = calls.annotate(trace=Coalesce(Cast("operation_id", TextField()), Cast("pk", TextField())))
        page = query.of(calls.values("trace").annotate(last=Max("pk")).order_by("-last"))
        traced = calls.filter(trace__in=[row["trace"] for row in page["items"]])[:MAX_PAGE]
        return {"bank_id": bank.pk, **page, "items": [shown(call) for call in traced]}
    return {"bank_id": bank.pk, **query.of(calls, shown)}


@router.get("llm-requests/stats")
def get_llm_stats(
    bank: Bank, operation: str | None = None, call_type: CallType | None = None, period: str = "7d"
) -> Any:
    steps, calls = Period.parse(period), calls_of(bank, operation, call_type)
    statuses, sent, received = (
        steps.totals(calls, "created_at", "status", amount)
        for amount in (Count("pk"), Sum("input_tokens"), Sum("output_tokens"))
    )
    buckets = []
    for start, counts in statuses.items():
        read, written = sent[start].total(), received[start].total()
        tokens = {"input": read, "output": written, "cached": 0, "total": read + written}
        buckets.append({"time": start, "statuses": counts, "total": counts.total(), "tokens": tokens})
    return {
        "bank_id": bank.pk,
        "period": period,
        "trunc": steps.unit,
        "start": steps.starts[0],
        "buckets": buckets,
    }


@router.post("health/llm")
def check_llm(bank_id: str) -> Any:
    """One small call, within the bank's cap. All three operations use the same model."""
    started = time.monotonic()
    status = api.check_llm(bank_id)
    latency = round((time.monotonic() - started) * 1000) if conf.uses_llm else None
    health = {"ok": status == "connected", "status": status, "latency_ms": latency}
    operations = [{"operation": name, **health} for name in ("retain", "consolidation", "reflect")]
    return {"bank_id": bank_id, "operations": operations}
