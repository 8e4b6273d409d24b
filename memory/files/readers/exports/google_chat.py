"""A space's messages.json in Google Takeout, whose dates are written out in the account's language."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from memory.errors import InvalidInput
from memory.files.dates import MAX_LENGTH, read_date
from memory.files.readers.json_stream import each, values_at
from memory.files.records import Record, Row, said
from memory.files.source import Source


def recognises(keys: set[str]) -> bool:
    return "messages.creator.name" in keys and not keys.isdisjoint(
        ["messages.created_date", "messages.topic_id"]
    )


def read(source: Source) -> Iterator[Row]:
    return each(values_at(source, "messages.item"), "message", turns)


def turns(message: dict[str, Any]) -> Iterator[Record]:
    if text := message.get("text"):
        creator, written = message["creator"], message.get("created_date") or message["updated_date"]
        yield said(text, creator.get("name") or creator.get("email"), time=sent_at(written))


def sent_at(written: str) -> datetime:
    try:
        return read_date(written)
    except InvalidInput:
        import dateparser  # It takes a second to load.

        if len(written) <= MAX_LENGTH and (
            time := dateparser.parse(written, settings={"STRICT_PARSING": True})
        ):
            return time
        raise
