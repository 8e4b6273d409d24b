"""A summary of what is stored and what is still to be done."""

from collections import Counter
from typing import Any

from django.db.models import Count, Sum

from consolidation.models import MentalModel
from memory.banks.configuration import get_bank
from memory.conf import conf
from memory.index.suggestion import suggestions_by_bank
from memory.models import AsyncOperation, Bank, FollowedRow, MemoryUnit, ScopeRevision, WorkerPulse

LISTED = 100
OPERATION_FIELDS = (
    *("id", "bank_id", "operation_type", "status", "attempts", "progress_done", "progress_total"),
    *("worker", "waiting_reason", "error_message", "created_at"),
)


def worker_hint() -> str:
    return "" if WorkerPulse.objects.alive().exists() else "\nNo worker is running. Start `hindsight_worker`."


def status(bank_id: str | None = None) -> dict[str, Any]:
    """Counts are complete; the lists of models and operations stop at `LISTED`."""
    within = {} if bank_id is None else {"bank": get_bank(bank_id).pk}
    counts: Counter[tuple[str, str]] = Counter()
    stored = (
        ScopeRevision.objects.filter(**within).values_list("bank", "fact_type").annotate(total=Sum("units"))
    )
    for bank, fact_type, total in stored:
        counts[bank, "observations" if fact_type == "observation" else "facts"] += int(total)
    units, operations = MemoryUnit.objects.filter(**within), AsyncOperation.objects.filter(**within)
    stale = MentalModel.objects.filter(**within).stale()
    counted: dict[str, Any] = {
        "backlog": units.backlog().filter(bank__enable_observations=True),
        "set_aside": units.set_aside(),
        "stale_models": stale,
        "in_flight": operations.in_flight(),
        "failed": operations.failed(),
    }
    for name, rows in counted.items():
        counts.update(
            {(bank, name): total for bank, total in rows.values_list("bank").annotate(total=Count("pk"))}
        )
    banks = list(within.values()) or Bank.objects.order_by("pk").values_list("pk", flat=True)
    failing = FollowedRow.objects.failing().filter(**({"bank_id": bank_id} if within else {}))
    return {
        "engine": (conf.LLM_MODEL or conf.LLM_PROVIDER) if conf.uses_llm else None,
        "workers": WorkerPulse.objects.alive().machines(),
        "banks": [
            {"bank_id": bank, **{name: counts[bank, name] for name in ("facts", "observations", *counted)}}
            for bank in banks
        ],
        "stale_models": [
            {"id": model.pk, "bank_id": model.bank_id, "name": model.name, "reasons": model.stale_reasons}
            for model in stale.with_staleness().defer("content").order_by("stale_since")[:LISTED]
        ],
        "suggestions": suggestions_by_bank(list(banks)[:LISTED]),
        "failing_rows": {row.document_id: row.error for row in failing[:LISTED]},
        "in_flight": list(operations.in_flight().order_by("created_at").values(*OPERATION_FIELDS)[:LISTED]),
        "failed": list(operations.failed().order_by("-finished_at").values(*OPERATION_FIELDS)[:LISTED]),
    }
