"""Records from JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from memory.conversations.messages import is_message
from memory.errors import InvalidInput
from memory.files.records import Record, Row, key_of
from memory.files.source import Source

LISTS = ("items", "messages")
# JSON that was saved under the name of JSON Lines: its first line leaves an array or an object open.
SPREAD_OVER_LINES = re.compile(r"\s*(?:\{|\[(?:.*[^\]\s])?)[ \t]*\n")
GAP = re.compile(r"\s*")
COMMA = re.compile(r"\s*,?\s*")


def json_lines(source: Source) -> Iterator[Row]:
    if SPREAD_OVER_LINES.match(source.head):
        yield from json_file(source)
        return
    for place, value in decoded_lines(source):
        try:
            yield from [(place, value)] if isinstance(value, InvalidInput) else unpack(value, place, {})
        except RecursionError as error:
            yield place, invalid(error)


def decoded_lines(source: Source) -> Iterator[tuple[str, Any]]:
    """Each line's value, or the reason why it has none."""
    for number, line in enumerate(source.lines(), 1):
        if line.strip():
            try:
                yield f"line {number}", json.loads(line)
            except (ValueError, RecursionError) as error:
                yield f"line {number}", invalid(error)


def json_file(source: Source) -> Iterator[Row]:
    """An array, or objects one after another. Values are decoded one at a time to know their lines."""
    source.require_small("Save it as JSON Lines, which may have any size.")
    text = "".join(source.lines())
    decoder, line, counted = json.JSONDecoder(), 1, 0
    try:
        at = skip(GAP, text, 0)
        if in_array := text.startswith("[", at):
            json.loads(text)  # the walk below takes the brackets and commas on trust
            at = skip(GAP, text, at + 1)
        while at < len(text) and not (in_array and text[at] == "]"):
            line, counted = line + text.count("\n", counted, at), at
            value, end = decoder.raw_decode(text, at)
            yield from unpack(value, f"line {line}", {})
            at = skip(COMMA, text, end)
    except (ValueError, RecursionError) as error:
        raise source.error(invalid(error), f"line {getattr(error, 'lineno', line)}") from None


def skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    return match.end() if (match := pattern.match(text, at)) else at


def invalid(error: Exception) -> InvalidInput:
    cause = f"{error.msg}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
    return InvalidInput(f"This is not valid JSON ({cause}).")


def unpack(value: Any, place: str, outer: Record) -> Iterator[Row]:
    """The records in a value. Those under `items` or `messages` inherit the keys beside that list."""
    if isinstance(value, list):
        for number, inner in enumerate(value, 1):
            yield from unpack(inner, f"{place}, item {number}", outer)
    elif isinstance(value, str):
        yield place, outer | {"content": value}
    elif isinstance(value, dict):
        record = {key_of(key): inner for key, inner in value.items()}
        name = next((name for name in LISTS if isinstance(record.get(name), list)), None)
        if isinstance(content := record.get("content"), list) and content and all(map(is_message, content)):
            name = "content"
        if name and (name == "content" or "content" not in record):
            inner = record.pop(name)
            record.pop("name", None)  # a conversation's title, which would be taken for a speaker
            filled = {key: kept for key, kept in record.items() if kept not in (None, "")}
            yield from unpack(inner, place, outer | filled)
        else:
            yield place, outer | record
    else:
        yield place, InvalidInput("Expected an object with a content.")
