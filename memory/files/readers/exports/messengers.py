"""The exports of Telegram Desktop, Discord, Messenger and Instagram, and Google Chat."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timezone
from itertools import chain
from typing import Any

from memory.conversations.messages import read_time
from memory.errors import InvalidInput
from memory.files.dates import MAX_LENGTH, read_date
from memory.files.readers.json_stream import each, values_at
from memory.files.records import Record, Row, said
from memory.files.source import Source
from memory.text.words import normalized

# A message, a reply, and a bot's answer to a command. The rest are notices.
DISCORD_TYPES = ("Default", "Reply", "ChatInputCommand", "0", "19", "20", "23")
MENTION = re.compile(r"<@!?(\d+)>")
CUSTOM_EMOJI = re.compile(r"<a?(:\w+:)\d+>")
MESSENGER_EVENTS = ("Call", "Subscribe", "Unsubscribe", "placeholder")
MESSENGER_FLAGS = ("is_unsent", "isUnsent", "missed")
# Messenger writes these under a person's name, and nothing else marks them.
MESSENGER_NOTICE = re.compile(
    r" ?(?:reacted \S+ to your message|liked a message|sent (?:an attachment|a link|a photo)\.)\s*"
    r"| are now connected on Messenger\.?",
    re.IGNORECASE,
)


def read_telegram(source: Source) -> Iterator[Row]:
    """Of one chat, or of a whole account."""
    yield from each(values_at(source, "messages.item"), "message", telegram)
    for section in ("chats", "left_chats"):
        yield from each(values_at(source, f"{section}.list.item"), "chat", telegram_chat)


def telegram_chat(chat: dict[str, Any]) -> Iterator[Record]:
    for message in chat["messages"]:
        yield from telegram(message, part=str(chat.get("id")), metadata={"chat": chat.get("name")})


def telegram(message: dict[str, Any], **about: Any) -> Iterator[Record]:
    if message.get("type") == "service":
        return
    text = message.get("text") or ""
    # A forwarded message is the words of whoever first wrote it, even if their name is hidden.
    speaker = message.get("forwarded_from", message.get("from"))
    text = "".join(map(telegram_text, text)) if isinstance(text, list) else text
    yield said(text, speaker, time=telegram_time(message), **about)


def telegram_text(entity: str | dict[str, str]) -> str:
    if isinstance(entity, str):
        return entity
    return f"{entity['text']} ({entity['href']})" if "href" in entity else entity["text"]


def telegram_time(message: dict[str, Any]) -> datetime | None:
    """`date` is on the exporting computer's clock, so the two together give its offset."""
    local = read_time(message.get("date"))
    if "date_unixtime" not in message:
        return local
    time = datetime.fromtimestamp(int(message["date_unixtime"]), UTC)
    offset = (local or time) - time
    is_zone = abs(offset.total_seconds()) <= 14 * 3600 and offset.total_seconds() % 900 == 0
    return time.astimezone(timezone(offset)) if is_zone else time


def discord(message: dict[str, Any]) -> Iterator[Record]:
    """As DiscordChatExporter or Discord's own API writes it."""
    if str(message.get("type", 0)) not in DISCORD_TYPES:
        return
    author, text = message["author"], message.get("content") or ""
    if not text and (author.get("isBot") or author.get("bot")):
        parts = ((embed.get("title"), embed.get("description")) for embed in message.get("embeds") or ())
        text = "\n".join(filter(None, chain(*parts)))
    yield said(discord_text(text, message), discord_name(author), time=read_time(message["timestamp"]))
    # Discord does not say who first wrote a forwarded message, and it is not the forwarder's.
    snapshots = [snapshot["message"] for snapshot in message.get("message_snapshots") or ()]
    for first in filter(None, [message.get("forwardedMessage"), *snapshots]):
        text, time = first.get("content") or "", read_time(first.get("timestamp") or message["timestamp"])
        yield said(discord_text(text, first), time=time, context=f"Forwarded by {discord_name(author)}")


def discord_text(text: str, message: dict[str, Any]) -> str:
    names = {str(person["id"]): discord_name(person) for person in message.get("mentions") or ()}
    return CUSTOM_EMOJI.sub(r"\1", MENTION.sub(lambda mention: names.get(mention[1], mention[0]), text))


def discord_name(person: dict[str, Any]) -> str:
    return next(filter(None, map(person.get, ("nickname", "global_name", "name", "username"))), "")


def read_messenger(source: Source) -> Iterator[Row]:
    """A file holds at most 10,000 messages, most often with the newest first."""
    rows = each(values_at(source, "messages.item"), "message", messenger)
    yield from sorted(rows, key=lambda row: str(row[1].get("timestamp")) if isinstance(row[1], dict) else "")


def messenger(message: dict[str, Any]) -> Iterator[Record]:
    text = repaired(message.get("content") or message.get("text") or "")
    speaker = repaired(message.get("sender_name") or message.get("senderName") or "")
    flagged = any(map(message.get, MESSENGER_FLAGS)) or "call_duration" in message
    is_notice = any(
        MESSENGER_NOTICE.fullmatch(text.removeprefix(name)) for name in ("You", speaker, *speaker.split()[:1])
    )
    if not (flagged or is_notice or message.get("type") in MESSENGER_EVENTS):
        yield said(text, speaker, time=read_time(message.get("timestamp_ms") or message["timestamp"]))


def repaired(text: str) -> str:
    """Meta escapes each byte of UTF-8 as if it were a character, except in encrypted chats."""
    try:
        return normalized("NFC", text).encode("latin-1").decode()
    except UnicodeError:
        return text


def google_chat(message: dict[str, Any]) -> Iterator[Record]:
    if text := message.get("text"):
        creator, written = message["creator"], message.get("created_date") or message["updated_date"]
        yield said(text, creator.get("name") or creator.get("email"), time=google_time(written))


def google_time(written: str) -> datetime:
    """It is written out in the account's language."""
    try:
        return read_date(written)
    except InvalidInput:
        import dateparser  # It takes a second to load.

        strict = {"STRICT_PARSING": True}
        if len(written) <= MAX_LENGTH and (time := dateparser.parse(written, settings=strict)):
            return time
        raise
