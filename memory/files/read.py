"""From a file of any format to checked retain items."""

import io
import json
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any

from memory.errors import InvalidInput
from memory.files import dates, records
from memory.files.readers import documents, json_rows, table_rows
from memory.files.records import Record, Row
from memory.files.source import Source
from memory.retain.items import parse_item

READERS: dict[str, Callable[[Source], Iterator[Row]]] = {
    "text": documents.plain,
    "json": json_rows.json_file,
    "jsonl": json_rows.json_lines,
    "csv": table_rows.table,
    **dict.fromkeys(documents.CONVERTERS, documents.converted),
}
SUFFIXES = {
    **dict.fromkeys([".txt", ".text", ".md", ".markdown", ".rst"], "text"),
    **{f".{name}": name for name in READERS},
    **{".ndjson": "jsonl", ".tsv": "csv", ".htm": "html"},
}
WITH_ROWS = ("json", "jsonl", "csv")


class EmptyFile(InvalidInput):
    pass


def read_items(source: Source, on_bad_row: Callable[[InvalidInput], None] | None = None) -> Iterator[Record]:
    """Stream a file's items. A bad row raises, unless `on_bad_row` takes it."""
    source.format = source.format or SUFFIXES.get(source.suffix) or guess_format(source)
    order = source.date_order or date_order_of(source)
    shared = shared_fields(source)
    empty = True
    for place, record in READERS[source.format](source):
        try:
            if isinstance(record, InvalidInput):
                raise record
            item = records.to_item(record, source.fields if source.format in WITH_ROWS else {})
            if item is None:
                continue
            if "timestamp" in item:
                item["timestamp"] = dates.read_date(item["timestamp"], order).isoformat()
            if isinstance(item.get("tags"), list):
                item["tags"] = [*item["tags"], *shared["tags"]]
            item = shared | item | {"metadata": shared["metadata"] | item["metadata"]}
            parse_item({"document_id": "any"} | item)
        except InvalidInput as error:
            if on_bad_row is None or not place:
                raise source.error(error, place) from None
            on_bad_row(source.error(error, place))
        else:
            empty = False
            yield item
    if empty:
        raise EmptyFile(f"{source.name}: The content is empty; there is nothing to retain.")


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
    }
    if source.timestamp is not None:
        shared["timestamp"] = dates.read_date(source.timestamp, source.date_order).isoformat()
    parse_item(
        shared
        | {"content": "any", "document_id": "any" if source.document_id is None else source.document_id}
    )
    return {name: value for name, value in shared.items() if value is not None}


def guess_format(source: Source) -> str:
    source.stream.seek(0)
    if source.stream.read(5) == b"%PDF-":
        return "pdf"
    lines = (line for line in source.lines() if line.strip())
    first, second = next(lines, ""), next(lines, "")
    if not re.match(r'\s*(\[\s*)?\{\s*("|$)', first + second):
        return "text"
    try:
        json.loads(first)
    except (ValueError, RecursionError):
        return "json"
    return "jsonl"


def date_order_of(source: Source) -> str | None:
    """One 31/01/2025 anywhere in a file settles how its 03/04/2025 is read."""
    if source.format in WITH_ROWS:
        for _, record in READERS[source.format](replace(source)):
            if isinstance(record, dict):
                timestamp = records.split_fields(record, source.fields)[0].get("timestamp")
                if order := dates.order_shown_by(timestamp):
                    return order
    return None
