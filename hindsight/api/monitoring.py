"""Health, version and Prometheus metrics."""

import time
from collections.abc import Iterator
from importlib import metadata
from typing import Any

from django.db import DatabaseError, InterfaceError
from django.db.models import Count, Min, Sum
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from ninja.errors import HttpError
from prometheus_client import CollectorRegistry, Histogram
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import Collector

from consolidation.models import MentalModel
from hindsight.api.gate import key_of
from hindsight.api.routing import Router
from hindsight.models import APIKey
from memory.models import AsyncOperation, LLMCall, MemoryUnit, WorkerPulse

router = Router(tags=["Monitoring"])

PROTOCOL_VERSION = "1.1.0"
try:
    VERSION = metadata.version("django-hindsight")
except metadata.PackageNotFoundError:
    VERSION = "checkout"
STARTED = time.monotonic()
FEATURES = ["observations", "mcp", "worker", "bank_config_api", "file_upload_api", "store_document_text"]
FEATURES += ["bank_llm_health", "document_export_api", "document_import_api", "llm_trace", "audit_log"]


@router.get("/health", auth=None)
def health() -> Any:
    """200 if the database answers and has our tables, otherwise 503."""
    try:
        APIKey.objects.exists()
    except (DatabaseError, InterfaceError):
        detail = "The database is unreachable or not migrated."
        return JsonResponse({"status": "unhealthy", "database": "error", "detail": detail}, status=503)
    return {"status": "healthy", "database": "connected"}


@router.get("/health/ready", auth=None)
def ready() -> Any:
    """The same as `/health`."""
    return health()


@router.get("/health/live", auth=None)
def live() -> Any:
    """200 while the process runs. It does not touch the database."""
    return {"status": "alive", "version": VERSION, "uptime_seconds": round(time.monotonic() - STARTED, 1)}


@router.get("/version", auth=None)
def version() -> Any:
    """`api_version` is the version of Hindsight's protocol, by which clients choose what to send."""
    features = dict.fromkeys(FEATURES, True)
    return {"api_version": PROTOCOL_VERSION, "server": f"django-hindsight {VERSION}", "features": features}


class DatabaseCollector(Collector):
    """No bank labels: there may be a bank for every customer."""

    def collect(self) -> Iterator[Gauge]:
        units, operations, now = MemoryUnit.objects, AsyncOperation.objects, timezone.now()
        backlog = units.backlog().filter(bank__enable_observations=True)
        oldest = operations.pending().aggregate(at=Min("created_at"))["at"] or now
        for name, text, value in [
            ("consolidation_backlog", "Facts that wait for consolidation.", backlog.count()),
            ("consolidation_set_aside", "Facts that consolidation gave up on.", units.set_aside().count()),
            ("oldest_pending_operation_seconds", "0 if none is pending.", (now - oldest).total_seconds()),
            ("stale_mental_models", "Mental models that are stale.", MentalModel.objects.stale().count()),
            (
                "worker_hosts",
                "Machines whose workers are alive.",
                len(WorkerPulse.objects.alive().machines()),
            ),
        ]:
            yield Gauge(f"hindsight_{name}", text, max(value, 0))
        by_status = Gauge("hindsight_operations", "Operations by status.", labels=["status"])
        statuses = ["pending", "processing", "failed"]
        counts = dict(operations.filter(status__in=statuses).values_list("status").annotate(Count("pk")))
        for status in statuses:
            by_status.add_metric([status], counts.get(status, 0))
        yield by_status
        tokens = Gauge("hindsight_llm_tokens_today", "LLM tokens since midnight UTC.", labels=["kind"])
        sums = {kind: Sum(f"{kind}_tokens", default=0) for kind in ("input", "output")}
        for kind, total in LLMCall.objects.today().aggregate(**sums).items():
            tokens.add_metric([kind], total)
        yield tokens


# Not the default registry, which belongs to the host project.
REGISTRY = CollectorRegistry()
REGISTRY.register(DatabaseCollector())
RECALL_SECONDS = Histogram("hindsight_recall_seconds", "Recalls that this process served.", registry=REGISTRY)


@router.get("/metrics")
def metrics(request: HttpRequest) -> HttpResponse:
    """Prometheus metrics of the whole server."""
    if key_of(request).banks:
        raise HttpError(403, "Metrics cover every bank, so they need a key for all banks.")
    encode, content_type = choose_encoder(request.headers.get("Accept", ""))
    return HttpResponse(encode(REGISTRY), content_type=content_type)
