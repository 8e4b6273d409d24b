"""The routes of Hindsight's protocol that answer 501. A leading slash marks a path outside a bank."""

from functools import partial
from typing import NoReturn

from django.http import HttpRequest
from django.urls import URLPattern, path
from ninja.errors import HttpError

BANK = "v1/default/banks/<bank_id>"
FEATURES = {
    "knowledge pages": ["knowledge-base/<path:rest>"],
    "webhooks": ["webhooks", "webhooks/<path:rest>"],
    "aliases": ["aliases", "aliases/<path:rest>"],
    "audit logs": ["audit-logs", "audit-logs/<path:rest>", "documents/<path:document_id>/history"],
    "LLM traces": ["llm-requests", "llm-requests/stats", "health/llm"],
    "attachments": ["attachments/<path:rest>", "/v1/default/files/download/<path:rest>"],
    "transfer": ["transfer/<path:rest>", "document-transfer", "document-transfer/export", "clone"],
    "templates": ["import", "export", "/v1/bank-template-schema"],
    "previews": ["memories/dry-run-extract", "prompts/preview", "consolidation-strategies/preview"],
    "graphs and charts": ["graph", "entities/graph", "stats/memories-timeseries"],
    "reprocessing": ["documents/<path:document_id>/reprocess"],
    "routes that Hindsight has retired": ["profile", "background", "entities/<rest>/regenerate"],
}


def refuse(feature: str, request: HttpRequest, **arguments: str) -> NoReturn:
    raise HttpError(501, f"This server does not support {feature}.")


def patterns() -> list[URLPattern]:
    return [
        path(route[1:] if route[0] == "/" else f"{BANK}/{route}", partial(refuse, feature))
        for feature, routes in FEATURES.items()
        for route in routes
    ]
