"""JSON in and out."""

import json
import re
from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja.parser import Parser
from ninja.renderers import BaseRenderer

from memory.errors import InvalidInput
from memory.inputs.values import clean_text

MAX_NESTING = 64
MAX_VALUES = 1_000_000
MAX_ENTRIES = 50_000  # of one array or object
# The next bracket or comma that is outside a string, or the end.
NEXT_MARK = re.compile(rb'(?:[^"\[\]{},]++|"(?:[^"\\]++|\\.?)*+"?)*+(.?)', re.DOTALL)


def too_deep(name: str) -> InvalidInput:
    return InvalidInput(f"{name} is nested more than {MAX_NESTING} levels deep.")


def check_size(text: bytes, name: str) -> None:
    """Before it is parsed, which takes many times its size in memory."""
    if sum(map(text.count, b",[{")) < MAX_ENTRIES:
        return
    enclosing: list[int] = []
    entries = values = 0
    for match in NEXT_MARK.finditer(text):
        mark = match[1]
        if mark == b",":
            entries += 1
        elif mark in (b"[", b"{"):
            enclosing.append(entries)
            entries = 1
        elif enclosing:
            entries = enclosing.pop()
            continue
        else:
            return  # The end, or a stray bracket at which the parser will stop too.
        values += 1
        if entries > MAX_ENTRIES or values > MAX_VALUES:
            raise InvalidInput(
                f"{name} holds more than {MAX_ENTRIES:,} values in one array or object, "
                f"or more than {MAX_VALUES:,} values in all."
            )
        if len(enclosing) > MAX_NESTING:
            raise too_deep(name)


def parse_json(text: str | bytes, name: str = "The body") -> Any:
    """Parse within the limits, and make every string storable."""
    check_size(text if isinstance(text, bytes) else text.encode(errors="replace"), name)

    def walk(value: Any, depth: int) -> Any:
        """In place, since a copy would double the memory."""
        if not isinstance(value, dict | list):
            return clean_text(value) if isinstance(value, str) else value
        if depth > MAX_NESTING:
            raise too_deep(name)
        if isinstance(value, dict) and any(clean_text(key) != key for key in value):
            value = {clean_text(key): item for key, item in value.items()}
        for place, item in enumerate(value) if isinstance(value, list) else value.items():
            if isinstance(item, str | dict | list):
                value[place] = walk(item, depth + 1)
        return value

    try:
        data = json.loads(text)
    except RecursionError:
        raise too_deep(name) from None
    except ValueError as error:
        raise InvalidInput(f"{name} is not JSON: {error}.") from None
    return walk(data, 1)


class CleaningParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return parse_json(request.body)

    def parse_querydict(self, data: Any, list_fields: list[str], request: HttpRequest) -> dict[str, Any]:
        if data is request.GET and any("\0" in value for _, values in data.lists() for value in values):
            raise InvalidInput("The query string holds a NUL character.")
        return super().parse_querydict(data, list_fields, request)


class Renderer(BaseRenderer):
    media_type = "application/json"

    def render(self, request: HttpRequest, data: Any, *, response_status: int) -> str:
        # Django's encoder would cut times to milliseconds, and they come back as filters.
        return json.dumps(data, default=lambda o: o.isoformat() if isinstance(o, datetime) else str(o))
