"""A Discord channel, as DiscordChatExporter or Discord's own API writes it."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from memory.conversations.messages import read_time
from memory.files.readers.json_stream import each, top_level_values, values_at
from memory.files.records import Record, Row, said
from memory.files.source import Source

# A message, a reply, and a bot's answer to a command. The rest are notices.
SPOKEN_TYPES = ("Default", "Reply", "ChatInputCommand", "0", "19", "20", "23")
MENTION = re.compile(r"<@!?(\d+)>")
CUSTOM_EMOJI = re.compile(r"<a?(:\w+:)\d+>")


def recognises(keys: set[str]) -> bool:
    marks = ({"guild", "channel", "messages"}, {"messages.author.isBot"}, {"channel_id", "author.username"})
    return any(mark <= keys for mark in marks)


def read(source: Source) -> Iterator[Row]:
    listed = source.head.lstrip().startswith("[")
    return each(top_level_values(source) if listed else values_at(source, "messages.item"), "message", turns)


def turns(message: dict[str, Any]) -> Iterator[Record]:
    if str(message.get("type", 0)) not in SPOKEN_TYPES:
        return
    author, text = message["author"], message.get("content") or ""
    if not text and (author.get("isBot") or author.get("bot")):
        parts = ((embed.get("title"), embed.get("description")) for embed in message.get("embeds") or ())
        text = "\n".join(filter(None, chain(*parts)))
    yield said(spelled(text, message), name_of(author), time=read_time(message["timestamp"]))
    # Discord does not say who first wrote a forwarded message, and it is not the forwarder's.
    snapshots = [snapshot["message"] for snapshot in message.get("message_snapshots") or ()]
    for first in filter(None, [message.get("forwardedMessage"), *snapshots]):
        text, time = first.get("content") or "", read_time(first.get("timestamp") or message["timestamp"])
        yield said(spelled(text, first), time=time, context=f"Forwarded by {name_of(author)}")


def spelled(text: str, message: dict[str, Any]) -> str:
    names = {str(person["id"]): name_of(person) for person in message.get("mentions") or ()}
    return CUSTOM_EMOJI.sub(r"\1", MENTION.sub(lambda mention: names.get(mention[1], mention[0]), text))


def name_of(person: dict[str, Any]) -> str:
    return next(filter(None, map(person.get, ("nickname", "global_name", "name", "username"))), "")
