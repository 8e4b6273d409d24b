"""Every HTTP and MCP route, each behind the gate."""

import re
from functools import partial
from typing import Any, NoReturn

from django.http import HttpRequest
from django.urls import URLPattern, path, reverse
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.security import HttpBearer

from hindsight.api import docs, monitoring, parsing
from hindsight.api.gate import error_response, gated, key_of
from hindsight.api.tools import registry
from memory.errors import NotFound
from memory.models import Document

app_name = "hindsight"

# Paths are tried in this order, so `memories/recall` must come before `memories/{memory_id}`.
VIEWS = (
    *("retain", "files", "recall", "reflect", "previews", "memories", "audit", "webhooks", "documents"),
    *("graphs", "entities", "pages", "templates", "transfer", "ledger", "aliases", "config"),
    *("mental_models", "directives", "operations", "banks", "monitoring"),
)
UNSUPPORTED = {
    "attachments": ["attachments/<path:rest>"],
    "routes that Hindsight has retired": [
        "profile",
        "background",
        "entities/<rest>/regenerate",
        "document-transfer",
        "document-transfer/export",
    ],
}


class Bearer(HttpBearer):
    """Tells the schema how to authenticate. The gate has checked the key by now."""

    def authenticate(self, request: HttpRequest, token: str) -> Any:
        return key_of(request)


class API(NinjaAPI):
    def get_openapi_operation_id(self, operation: Any) -> str:
        return operation.view_func.__name__

    def get_root_path(self, path_params: Any) -> str:
        """django-ninja's own way needs a view at the root, which would hide the host project's."""
        return reverse(f"{app_name}:openapi-json").removesuffix("openapi.json")


api = API(
    title="django-hindsight",
    version=monitoring.PROTOCOL_VERSION,
    description="Long-term memory for AI agents, over Hindsight's HTTP protocol.",
    urls_namespace=app_name,
    docs_url=None,
    parser=parsing.CleaningParser(),
    renderer=parsing.Renderer(),
    auth=Bearer(),
)
for kind in (Exception, HttpError, ValidationError):
    api.add_exception_handler(kind, error_response)  # type: ignore[arg-type]
for module in VIEWS:
    api.add_router("", f"hindsight.api.{module}.router")


def unsupported(feature: str, request: HttpRequest, **arguments: str) -> NoReturn:
    raise HttpError(501, f"This server does not support {feature}.")


def no_such_route(request: HttpRequest, rest: str) -> NoReturn:
    raise NotFound("There is no such route. `/docs` lists them.")


def unless_a_document(route: Any) -> Any:
    """An id such as `chat/history` looks like a route under the document `chat`. If it exists, it wins."""
    if not (match := re.search(r"/documents/<.*>(/\w+)$", str(route.pattern))):
        return route.callback

    def view(request: HttpRequest, bank_id: str, document_id: str) -> Any:
        whole = {"bank_id": bank_id, "document_id": document_id + match[1]}
        if Document.objects.filter(bank=bank_id, external_id=whole["document_id"]).exists():
            return next(r for r in routes if r.name == "get_document").callback(request, **whole)
        return route.callback(request, bank_id=bank_id, document_id=document_id)

    return view


routes: list[Any] = [
    *(
        path(f"v1/default/banks/<bank_id>/{route}", partial(unsupported, feature))
        for feature, paths in UNSUPPORTED.items()
        for route in paths
    ),
    *(route for route in api.urls[0] if getattr(route, "name", "") != "api-root"),
    path("docs", docs.page, name="docs"),
    *(path(f"docs/{name}", partial(docs.file, name=name), name="docs_file") for name in docs.FILES),
    path("mcp", registry.view, name="mcp"),
    path("mcp/", registry.view, name="mcp"),
    path("mcp/<bank_id>", registry.view, name="mcp"),
    path("mcp/<bank_id>/", registry.view, name="mcp"),
    path("v1/default/<path:rest>", no_such_route),
]
urlpatterns = [URLPattern(r.pattern, gated(unless_a_document(r), r.name), name=r.name) for r in routes]
