"""What stands before every view: the key, the size limit, and the mapping of errors to statuses."""

import logging
import math
import re
from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import BadRequest, SuspiciousOperation
from django.db import InterfaceError, OperationalError, connections
from django.http import HttpRequest, HttpResponse, JsonResponse, UnreadablePostError
from django.http.multipartparser import MultiPartParserError
from django.views.decorators.csrf import csrf_exempt
from ninja.errors import HttpError, ValidationError

from hindsight.models import APIKey
from memory import errors
from memory.banks.aliases import resolve_alias
from memory.banks.patience import serving_request
from memory.events.actors import NOBODY, Actor, acting
from memory.events.reads import record_read
from memory.inputs.values import clean_text, quoted

logger = logging.getLogger(__name__)

MAX_BODY_BYTES = 16_000_000
MAX_UPLOAD_BYTES = 50_000_000
MAX_DISCARDED_BYTES = 500_000_000

# By URL name. A route that is not named here needs a key, and a read-write one unless the method is GET.
OPEN = {"health", "ready", "live", "version"}
OPEN_TO_STAFF = {"docs", "docs_file", "openapi-json"}
READING_POSTS = {"recall", "reflect", "dry_run_refresh", "mcp"}  # MCP checks each tool.
READING_POSTS |= {"dry_run_extract", "preview_prompt", "preview_strategies", "check_llm"}
UPLOADS = {"retain_files", "import_transfer"}
UUID = re.compile(r"[0-9a-f-]{36}")

STATUSES: dict[type[Exception], int] = {  # The first match counts.
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.BankBusy: 503,
    errors.TryLater: 429,
    errors.SpendingCapReached: 429,
    errors.ProviderUnavailable: 503,
    errors.ProviderError: 502,
    errors.Misconfigured: 503,
}
UNREADABLE = (BadRequest, MultiPartParserError, SuspiciousOperation, UnreadablePostError)


def gated(view: Callable[..., Any], name: str) -> Callable[..., HttpResponse]:
    @csrf_exempt
    @login_not_required
    def gate(request: HttpRequest, **arguments: str) -> HttpResponse:
        if request.method == "HEAD":  # Load balancers probe with it. The WSGI server drops the body.
            request.method = "GET"
        try:
            if name not in OPEN and not (name in OPEN_TO_STAFF and is_staff(request)):
                admit(request, name)
                if "bank_id" in arguments:
                    arguments["bank_id"] = open_bank(request, arguments["bank_id"])
                read_body(request, MAX_UPLOAD_BYTES if name in UPLOADS else MAX_BODY_BYTES)
            if any(clean_text(value) != value for value in arguments.values()):
                raise errors.InvalidInput("The path holds a NUL character.")
            with serving_request(), acting(actor_of(request, name)):
                response = view(request, **arguments)
                if request.method == "GET" and response.status_code == 200 and "bank_id" in arguments:
                    record_get(name, **arguments)
        except Exception as error:
            return error_response(request, error)
        if response.status_code == 405:
            detail = f"This path takes {response['Allow']}, not {request.method}."
            return JsonResponse({"detail": detail}, status=405, headers={"Allow": response["Allow"]})
        return response

    # A request-wide transaction would hold the bank's lock across model calls. Django's decorator for
    # this takes one alias at a time.
    gate._non_atomic_requests = set(connections)  # type: ignore[attr-defined]
    return gate


def actor_of(request: HttpRequest, name: str) -> Actor:
    key = getattr(request, "hindsight_key", None)
    return Actor(f"key:{key.prefix}", "mcp" if name == "mcp" else "http") if key else NOBODY


def record_get(route: str, bank_id: str, document_id: str = "", **arguments: str) -> None:
    """Of the path's other parts it keeps only UUIDs: a slug may be a person's name."""
    record_read(
        bank_id, "read", filter(UUID.fullmatch, arguments.values()), document_id=document_id, route=route
    )


def is_staff(request: HttpRequest) -> bool:
    user = getattr(request, "user", None)
    return getattr(user, "is_active", False) and getattr(user, "is_staff", False)


def admit(request: HttpRequest, name: str) -> None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        other_way = ", or sign in to the admin" if name in OPEN_TO_STAFF else ""
        raise HttpError(
            401, f"Send `Authorization: Bearer KEY`{other_way}. `hindsight_key create` makes a key."
        )
    if not (key := APIKey.objects.authenticate(secret.strip())):
        raise HttpError(401, "The API key is unknown or revoked.")
    key.count_request()
    if key.read_only and request.method != "GET" and name not in READING_POSTS:
        raise HttpError(403, "The API key is read-only.")
    request.hindsight_key = key  # type: ignore[attr-defined]


def open_bank(request: HttpRequest, name: str) -> str:
    """The id of the bank that an id or alias leads to. A refusal does not show whether either exists."""
    if clean_text(name) != name:
        raise errors.InvalidInput("The bank's id holds a NUL character.")
    if not key_of(request).opens(bank_id := resolve_alias(name)):
        raise HttpError(403, "The API key is not for this bank.")
    return bank_id


def key_of(request: HttpRequest) -> APIKey:
    return request.hindsight_key  # type: ignore[attr-defined]


def read_body(request: HttpRequest, limit: int) -> None:
    """Fill `request.body` under our limit, whatever the project's DATA_UPLOAD_MAX_MEMORY_SIZE."""
    too_large = HttpError(413, f"The body is larger than {limit // 10**6} MB. Send it in parts.")
    length = str(request.META.get("CONTENT_LENGTH") or "")
    if length.isdecimal() and float(length) > limit:
        raise too_large
    if hasattr(request, "_body"):  # A middleware has read it.
        return
    stream: Any = request
    if not length and "Transfer-Encoding" in request.headers and "wsgi.input" in request.META:
        # Django would take a chunked body for an empty one, and its options would be ignored.
        if not request.META.get("wsgi.input_terminated"):
            raise HttpError(411, "This server needs a Content-Length header.")
        stream = request.META["wsgi.input"]
    try:
        body = stream.read(limit + 1)
    except OSError:
        raise HttpError(400, "The body broke off.") from None
    if len(body) > limit:
        raise too_large
    request._body, request.META["CONTENT_LENGTH"] = body, str(len(body))


def error_response(request: HttpRequest, error: Exception) -> HttpResponse:
    if isinstance(error, HttpError) and isinstance(error.__cause__, errors.InvalidInput):
        error = error.__cause__  # django-ninja wraps what the body parser raises.
    status, detail = describe(error)
    if status == 500:
        logger.error("%s %r failed.", request.method, request.path, exc_info=error)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if isinstance(error, errors.ProviderUnavailable | errors.TryLater) and error.retry_after:
        headers["Retry-After"] = str(math.ceil(error.retry_after))
    response = JsonResponse({"detail": detail}, status=status, headers=headers)
    if status == 413 and request.META.get("wsgi.input_terminated"):
        response._resource_closers.append(lambda: discard(request.META["wsgi.input"]))  # type: ignore[attr-defined]
    return response


def discard(body: Any) -> None:
    """Once the refusal is sent. A client that sends all before it reads would otherwise see a broken pipe."""
    for _ in range(MAX_DISCARDED_BYTES // 100_000):
        if not body.read(100_000):
            return


def describe(error: Exception) -> tuple[int, Any]:
    """A 422 lists its problems, which is the shape that generated clients parse."""
    if isinstance(error, ValidationError):
        return 422, [problem(one) for one in error.errors[:10]]
    if isinstance(error, (errors.InvalidInput, *UNREADABLE)):
        return 422, [{"loc": [], "msg": str(error), "type": "value_error"}]
    if isinstance(error, HttpError):
        return error.status_code, str(error)
    if isinstance(error, OperationalError | InterfaceError):
        logger.warning("PostgreSQL failed: %s", error)
        return 503, "The database is unavailable or busy. Try again."
    for kind, status in STATUSES.items():
        if isinstance(error, kind):
            return status, str(error)
    return 500, "The server failed. Its log has the cause."


def problem(error: dict[str, Any]) -> dict[str, Any]:
    place = list(error["loc"])
    if place[:2] == ["body", "body"]:  # The second is the name of the view's argument.
        del place[1]
    unknown = error["type"] == "extra_forbidden"
    message = f"This server does not support the option {quoted(place[-1])}." if unknown else error["msg"]
    return {"loc": place, "msg": message.removeprefix("Value error, "), "type": error["type"]}
