"""From a file of any format to checked retain items."""

import io
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any

from memory.errors import InvalidInput
from memory.files import dates, records
from memory.files.formats import READERS, WITH_ROWS, format_of
from memory.files.records import Record
from memory.files.source import Source
from memory.retain.items import parse_item

# What a reader adds to an item to say which document it belongs in. The loader takes them out again.
PLACING = ("conversation", "part")


class EmptyFile(InvalidInput):
    pass


def read_items(source: Source, on_bad_row: Callable[[InvalidInput], None] | None = None) -> Iterator[Record]:
    """Stream a file's items. A bad row raises, unless `on_bad_row` takes it."""
    source.format = source.format or format_of(source)
    order = source.date_order or date_order_of(source)
    shared = shared_fields(source)
    empty = True
    for place, record in READERS[source.format](source):
        if isinstance(record, dict) and source.format in WITH_ROWS:
            question_unused_keys(record, source, place)
        try:
            items = [checked(item, shared, order) for item in items_of(record, source)]
        except InvalidInput as error:
            if on_bad_row is None or not place:
                raise source.error(error, place) from None
            on_bad_row(source.error(error, place))
        else:
            empty = empty and not items
            yield from items
    if empty:
        cause = source.notes[-1] if source.notes else f"{source.name}: The content is empty."
        raise EmptyFile(f"{cause} There is nothing to retain.")


def question_unused_keys(record: Record, source: Source, place: str) -> None:
    """A table has many columns that are neither, so it gets only a warning."""
    unused = records.unused_keys(
        record, dict(source.fields) | ({"timestamp": ""} if source.timestamp else {})
    )
    if unused and any(name in record for name in records.names_of("content", source.fields)):
        seems = " and ".join(f"{key!r} may be the {wanted}" for wanted, key in unused.items())
        use = " ".join(f"--field {wanted}={key}" for wanted, key in unused.items())
        keep = " ".join(f"--field {wanted}=" for wanted in unused)
        message = f"The field {seems}. Pass {use} if so, or {keep} if not."
        if source.format in ("json", "jsonl"):
            raise source.error(message, place)
        source.note(message)


def items_of(record: Record | InvalidInput, source: Source) -> list[Record]:
    if isinstance(record, InvalidInput):
        raise record
    if source.format in WITH_ROWS:
        return records.to_items(record, source.fields)
    return [record] if record else []


def checked(item: Record, shared: Record, order: str | None) -> Record:
    if "timestamp" in item:
        item["timestamp"] = dates.read_date(item["timestamp"], order).isoformat()
    if isinstance(item.get("tags"), list):
        item["tags"] = [*item["tags"], *shared["tags"]]
    item = shared | item | {"metadata": shared["metadata"] | item.get("metadata", {})}
    parse_item({"document_id": "any"} | {name: value for name, value in item.items() if name not in PLACING})
    return item


def check_options(source: Source) -> None:
    choices: list[tuple[str, list[Any], Collection[str]]] = [
        ("format", [source.format or "text"], list(READERS)),
        ("date order", [source.date_order or "dmy"], dates.ORDERS),
        ("field", list(source.fields), list(records.FIELDS)),
    ]
    for what, given, known in choices:
        for value in given:
            if value not in known:
                raise InvalidInput(f"There is no {what} {value!r}. Use one of {', '.join(known)}.")
    try:
        io.TextIOWrapper(io.BytesIO(), source.encoding or "utf-8")
    except LookupError:
        raise InvalidInput(f"There is no text encoding called {source.encoding!r}.") from None
    shared_fields(source)


def shared_fields(source: Source) -> Record:
    """What the caller gave for the whole file."""
    shared = {
        "tags": source.tags or [],
        "metadata": source.metadata or {},
        "context": source.context,
        "update_mode": source.update_mode,
        "observation_scopes": source.observation_scopes,
        "strategy": source.strategy,
        "key": source.key,
    }
    if source.timestamp is not None:
        shared["timestamp"] = dates.read_date(source.timestamp, source.date_order).isoformat()
    parse_item(
        shared
        | {"content": "any", "document_id": "any" if source.document_id is None else source.document_id}
    )
    return {name: value for name, value in shared.items() if value is not None}


def date_order_of(source: Source) -> str | None:
    """One 31/01/2025 anywhere in a file settles how its 03/04/2025 is read."""
    if source.format in WITH_ROWS:
        for _, record in READERS[source.format](replace(source)):
            if isinstance(record, dict):
                timestamp = records.split_fields(record, source.fields)[0].get("timestamp")
                if order := dates.order_shown_by(timestamp):
                    return order
    return None
