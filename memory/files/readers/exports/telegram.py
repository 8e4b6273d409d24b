"""Telegram Desktop's result.json, of one chat or of a whole account."""

from collections.abc import Iterator
from datetime import UTC, datetime, timezone
from typing import Any

from memory.conversations.messages import read_time
from memory.files.readers.json_stream import each, values_at
from memory.files.records import Record, Row, said
from memory.files.source import Source

ACCOUNT_KEYS = ("personal_information", "chats.list", "contacts.list")
CHAT_KEYS = ("messages.date_unixtime", "messages.from_id", "messages.actor_id", "messages.text_entities")


def recognises(keys: set[str]) -> bool:
    return (
        not keys.isdisjoint(CHAT_KEYS)
        or {"type", "id", "messages.type", "messages.date", "messages.from", "messages.text"} <= keys
        or "chats.list" in keys
        or ("about" in keys and not keys.isdisjoint(ACCOUNT_KEYS))
    )


def read(source: Source) -> Iterator[Row]:
    yield from each(values_at(source, "messages.item"), "message", turns)
    for section in ("chats", "left_chats"):
        yield from each(values_at(source, f"{section}.list.item"), "chat", chat_turns)


def chat_turns(chat: dict[str, Any]) -> Iterator[Record]:
    for message in chat["messages"]:
        yield from turns(message, part=str(chat.get("id")), metadata={"chat": chat.get("name")})


def turns(message: dict[str, Any], **about: Any) -> Iterator[Record]:
    if message.get("type") == "service":
        return
    text = message.get("text") or ""
    # A forwarded message is the words of whoever first wrote it, even if their name is hidden.
    speaker = message.get("forwarded_from", message.get("from"))
    text = "".join(map(spelled, text)) if isinstance(text, list) else text
    yield said(text, speaker, time=sent_at(message), **about)


def spelled(entity: str | dict[str, str]) -> str:
    if isinstance(entity, str):
        return entity
    return f"{entity['text']} ({entity['href']})" if "href" in entity else entity["text"]


def sent_at(message: dict[str, Any]) -> datetime | None:
    """`date` is on the exporting computer's clock, so the two together give its offset."""
    local = read_time(message.get("date"))
    if "date_unixtime" not in message:
        return local
    time = datetime.fromtimestamp(int(message["date_unixtime"]), UTC)
    offset = (local or time) - time
    is_zone = abs(offset.total_seconds()) <= 14 * 3600 and offset.total_seconds() % 900 == 0
    return time.astimezone(timezone(offset)) if is_zone else time
