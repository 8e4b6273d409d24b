"""A Discord channel, as DiscordChatExporter or Discord's own API writes it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from memory.conversations.messages import read_time
from memory.conversations.turns import Turn
from memory.files.readers.json_stream import each, top_level_values, values_at
from memory.files.records import Row, Said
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


def turns(message: dict[str, Any]) -> Iterator[Said]:
    if str(message.get("type", 0)) not in SPOKEN_TYPES:
        return
    author, text = message["author"], message.get("content") or ""
    if not text and (author.get("isBot") or author.get("bot")):
        parts = ((embed.get("title"), embed.get("description")) for embed in message.get("embeds") or ())
        text = "\n".join(filter(None, chain(*parts)))
    yield said(message, text, name_of(author), message["timestamp"])
    # Discord does not say who first wrote a forwarded message, and it is not the forwarder's.
    snapshots = [snapshot["message"] for snapshot in message.get("message_snapshots") or ()]
    for first in filter(None, [message.get("forwardedMessage"), *snapshots]):
        forwarded = said(
            first, first.get("content") or "", "", first.get("timestamp") or message["timestamp"]
        )
        yield replace(forwarded, context=f"Forwarded by {name_of(author)}")


def said(message: dict[str, Any], text: str, speaker: str, time: Any) -> Said:
    names = {str(person["id"]): name_of(person) for person in message.get("mentions") or ()}
    text = CUSTOM_EMOJI.sub(r"\1", MENTION.sub(lambda mention: names.get(mention[1], mention[0]), text))
    return Said(Turn(text, speaker, time=read_time(time)))


def name_of(person: dict[str, Any]) -> str:
    return next(
        (person[key] for key in ("nickname", "global_name", "name", "username") if person.get(key)), ""
    )
