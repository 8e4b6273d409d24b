"""A view is a plain function, which a route and an MCP tool can share."""

import inspect
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import ninja
from django.http import HttpRequest
from ninja.constants import NOT_SET
from pydantic import BaseModel

from hindsight.api.gate import OPEN
from hindsight.api.wire import In
from memory.api import get_bank
from memory.errors import InvalidInput

View = Callable[..., Any]

BANK = "/v1/default/banks/{bank_id}"
REPLIES: dict[View, Any] = {}  # The shape that a view's result is read into, if it has one.

signature_of = cache(inspect.signature)


def call(view: View, request: HttpRequest, arguments: dict[str, Any]) -> Any:
    """A view may ask for the `request`, and for the `bank` in place of its id."""
    wanted = signature_of(view).parameters
    if "request" in wanted:
        arguments["request"] = request
    if "bank" in wanted:
        arguments["bank"] = get_bank(arguments.pop("bank_id"))
    return view(**arguments)


class Router(ninja.Router):
    """A path without a leading slash is under the bank."""

    def add_api_operation(self, path: str, methods: list[str], view_func: View, **options: Any) -> None:
        @wraps(view_func)
        def route(request: HttpRequest, **arguments: Any) -> Any:
            if view_func.__name__ not in OPEN:  # Probes add cache busters.
                refuse_unknown(request, arguments)
            return call(view_func, request, arguments)

        route.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [
                parameter.replace(name="bank_id", annotation=str) if name == "bank" else parameter
                for name, parameter in signature_of(view_func).parameters.items()
            ]
        )
        if options["response"] is not NOT_SET:
            REPLIES[view_func] = options["response"]
        path = path if path.startswith("/") else f"{BANK}/{path}".rstrip("/")
        super().add_api_operation(path, methods, route, **options)


def refuse_unknown(request: Any, arguments: dict[str, Any]) -> None:
    """Were it ignored, the filter in `DELETE memories?tags=old` would empty the bank."""
    if request.method == "DELETE" and request.body.strip() not in (b"", b"{}", b"null"):
        raise InvalidInput("This route takes no body.")
    queries = [
        value for value in arguments.values() if isinstance(value, BaseModel) and not isinstance(value, In)
    ]
    known = set(arguments).union(*map(vars, queries)) - set(request.resolver_match.kwargs)
    if unknown := set(request.GET) - known:
        raise InvalidInput(f"This route does not support the parameter {min(unknown)[:80]!r}.")
