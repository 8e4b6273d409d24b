"""A thread of Messenger or Instagram, from "Download your information" or from an encrypted chat's storage."""

import re
from collections.abc import Iterator
from typing import Any

from memory.conversations.messages import read_time
from memory.files.readers.json_stream import each, values_at
from memory.files.records import Record, Row, said
from memory.files.source import Source
from memory.text.words import normalized

NOT_SPOKEN_TYPES = ("Call", "Subscribe", "Unsubscribe", "placeholder")
NOT_SPOKEN_FLAGS = ("is_unsent", "isUnsent", "missed")
# The app writes these under a person's name, and nothing else marks them.
NOTICE = re.compile(
    r" ?(?:reacted \S+ to your message|liked a message|sent (?:an attachment|a link|a photo)\.)\s*"
    r"| are now connected on Messenger\.?",
    re.IGNORECASE,
)


def recognises(keys: set[str]) -> bool:
    marks = ({"messages.sender_name", "messages.timestamp_ms"}, {"messages.senderName", "messages.timestamp"})
    return "participants" in keys and any(mark <= keys for mark in marks)


def read(source: Source) -> Iterator[Row]:
    """A file holds at most 10,000 messages, most often with the newest first."""
    rows = each(values_at(source, "messages.item"), "message", turns)
    return iter(
        sorted(rows, key=lambda row: str(row[1].get("timestamp")) if isinstance(row[1], dict) else "")
    )


def turns(message: dict[str, Any]) -> Iterator[Record]:
    text = repaired(message.get("content") or message.get("text") or "")
    speaker = repaired(message.get("sender_name") or message.get("senderName") or "")
    flagged = any(map(message.get, NOT_SPOKEN_FLAGS)) or "call_duration" in message
    is_notice = any(
        NOTICE.fullmatch(text.removeprefix(name)) for name in ("You", speaker, *speaker.split()[:1])
    )
    if not (flagged or is_notice or message.get("type") in NOT_SPOKEN_TYPES):
        yield said(text, speaker, time=read_time(message.get("timestamp_ms") or message["timestamp"]))


def repaired(text: str) -> str:
    """Meta escapes each byte of UTF-8 as if it were a character, except in encrypted chats."""
    try:
        return normalized("NFC", text).encode("latin-1").decode()
    except UnicodeError:
        return text
