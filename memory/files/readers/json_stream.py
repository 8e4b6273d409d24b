"""Reading JSON a value at a time, so that an export of any size fits in memory."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import ijson

from memory.errors import InvalidInput
from memory.files.records import Record, Row
from memory.files.source import Source

BLOCK = 1 << 16
MAX_KEY_PATH, MAX_PATH = 200, 5000

Turns = Callable[[Any], Iterator[Record]]


def keys_in(head: str) -> set[str]:
    """The dotted paths of the keys in the start of a JSON text, such as `messages.author.name`."""
    keys = set()
    with suppress(ijson.JSONError, UnicodeError):  # It is cut off.
        # Without `use_float`, an integer of thousands of digits crashes ijson's C parser, and the process.
        events = ijson.parse(
            head.encode(errors="replace"), use_float=True, multiple_values=True, buf_size=256
        )
        for path, event, key in events:
            if len(path) > MAX_KEY_PATH:
                break
            if event == "map_key":
                keys.add(".".join(part for part in (*path.split("."), key) if part not in ("", "item")))
    return keys


def top_level_values(source: Source) -> Iterator[Any]:
    """The values of an array, or those that stand one after another."""
    return values_at(source, "item" if source.head.lstrip().startswith("[") else "")


def values_at(source: Source, path: str) -> Iterator[Any]:
    with source.open() as text:
        blocks = (block.encode() for block in iter(lambda: text.read(BLOCK), ""))
        try:
            events = ijson.basic_parse(ijson.from_iter(blocks), use_float=True, multiple_values=True)
            yield from ijson.items(with_short_paths(ijson.parse(events), source), path)
        except ijson.JSONError as error:
            cause = str(error).strip().partition("\n")[0]
            raise source.error(
                f"This is not valid JSON ({cause}). Was it copied or downloaded whole?"
            ) from None


def with_short_paths(events: Iterable[Any], source: Source) -> Iterator[Any]:
    """ijson spells out the path of every value, which takes quadratic time and memory as it deepens."""
    for event in events:
        if len(event[0]) > MAX_PATH:
            raise source.error(
                f"The JSON is nested too deeply: a path of keys has over {MAX_PATH:,} characters."
            )
        yield event


def each(values: Iterable[Any], noun: str, turns: Turns) -> Iterator[Row]:
    for number, value in enumerate(values, 1):
        yield from rows_of(value, f"{noun} {number}", turns)


def reader(noun: str, turns: Turns, path: str = "") -> Callable[[Source], Iterator[Row]]:
    """For a file that is a list of values, or that may hold one at `path`."""

    def read(source: Source) -> Iterator[Row]:
        nested = path and not source.head.lstrip().startswith("[")
        return each(values_at(source, path) if nested else top_level_values(source), noun, turns)

    return read


def rows_of(value: Any, place: str, turns: Turns) -> list[Row]:
    """A reader takes its format's shape on trust, and a value of another shape is one bad row."""
    try:
        return [(place, item) for item in turns(value)]
    except InvalidInput as error:
        return [(place, error)]
    except KeyError as error:
        return [(place, InvalidInput(f"It has no {error}, which this format requires."))]
    except (AttributeError, TypeError, ValueError, IndexError, OverflowError, RecursionError) as error:
        return [(place, InvalidInput(f"A value is not of the kind that this format has there ({error})."))]
