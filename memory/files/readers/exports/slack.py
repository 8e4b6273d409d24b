"""A day of a channel in Slack's export. The names of people and channels are in files one folder up."""

import html
import re
from collections.abc import Iterator
from typing import Any

from memory.conversations.messages import read_time
from memory.files.readers.json_stream import each, top_level_values
from memory.files.records import Record, Row, said
from memory.files.source import Source

# Every other subtype is a notice: someone joined, set the topic, pinned a message.
SPOKEN_SUBTYPES = (None, "bot_message", "thread_broadcast", "me_message", "file_share", "reply_broadcast")
DIRECTORIES = ("users.json", "org_users.json", "channels.json", "groups.json")
REFERENCE = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")


def read(source: Source) -> Iterator[Row]:
    names = known_names(source)
    channel = source.path.parent.name if names and source.path else ""
    messages = [message for value in top_level_values(source) for message in unwrapped(value)]
    senders = [message for message in messages if isinstance(message, dict)]
    if any("user_profile" in message for message in senders):
        names = {str(one.get("user")): name_of(one) for one in senders if name_of(one)} | names

    def turns(message: dict[str, Any]) -> Iterator[Record]:
        if message.get("subtype") not in SPOKEN_SUBTYPES:
            return
        user = message.get("user")
        if not (speaker := names.get(user) or name_of(message)) and user:
            source.note(
                "Some speakers have only an id. Retain the whole export, whose users.json names them."
            )
        shown = (part.get("text") or part.get("fallback") or "" for part in message.get("attachments") or ())
        text = message.get("text") or ("\n\n".join(shown) if message.get("bot_id") else "")
        text = html.unescape(REFERENCE.sub(lambda reference: spelled(reference, names), text))
        yield said(text, speaker or user, time=read_time(float(message["ts"])), metadata={"channel": channel})

    return each(messages, "message", turns)


def unwrapped(value: Any) -> list[Any]:
    """The web API lists a channel's messages under `messages`, newest first."""
    if isinstance(value, dict) and isinstance(value.get("messages"), list):
        return sorted(
            value["messages"], key=lambda message: str(isinstance(message, dict) and message.get("ts"))
        )
    return [value]


def known_names(source: Source) -> dict[Any, str]:
    if not (source.bundle and source.path):
        return {}
    root = source.path.parent.parent
    if root not in source.bundle.cache:
        files = (source.bundle.source(root / name) for name in DIRECTORIES)
        entries = [entry for opened in files for file in opened for entry in top_level_values(file)]
        source.bundle.cache[root] = {str(e.get("id")): name_of(e) for e in entries if isinstance(e, dict)}
    return source.bundle.cache[root]


def name_of(entry: dict[str, Any]) -> str:
    """Of a user or a channel in a directory, or of a message's sender."""
    profile = entry.get("profile") or entry.get("user_profile") or entry.get("bot_profile")
    known = {**(profile if isinstance(profile, dict) else {}), **{key: v for key, v in entry.items() if v}}
    return next(filter(None, map(known.get, ("real_name", "display_name", "username", "name"))), "")


def spelled(reference: re.Match[str], names: dict[Any, str]) -> str:
    sign, target, label = reference.groups()
    if sign == "@":
        return names.get(target) or label or f"@{target}"
    if sign == "#":
        return f"#{label or names.get(target) or target}"
    if sign == "!":
        return label or f"@{target}"
    return (label if label in target else f"{label} ({target})") if label else target
