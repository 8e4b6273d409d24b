"""A Codex session ("rollout"), as JSON Lines. Its `event_msg` lines repeat the messages, and are passed over."""

import re
from collections.abc import Iterator
from typing import Any

from memory.conversations.injected import without_injected
from memory.conversations.messages import read_time, split_blocks
from memory.files.readers.json_stream import each_line
from memory.files.records import Record, Row, said
from memory.files.source import Source
from memory.text.roles import ASSISTANT, USER

# Codex sends its own notes as the user's: the project's instructions, or a block that is one element.
OWN_NOTE = re.compile(
    r"# AGENTS\.md instructions.*|<([a-z]+_[a-z_]+|skill)>.*</\1>|</?image\b[^>]*>", re.DOTALL
)
# The editor's extension puts the open files above this line.
REQUEST = "## My request for Codex:"


def recognises(keys: set[str]) -> bool:
    wrapped = {"type", "payload"} <= keys and not keys.isdisjoint(
        ["payload.cli_version", "payload.originator", "payload.cwd", "payload.content.text"]
    )
    return wrapped or {"record_type", "instructions"} <= keys


def read(source: Source) -> Iterator[Row]:
    time, by_subagent = None, False

    def turns(line: dict[str, Any]) -> Iterator[Record]:
        nonlocal time, by_subagent
        by_subagent |= line.get("type") == "session_meta" and is_subagent(line["payload"])
        if by_subagent:
            source.note("A subagent's rollout is left out: its prompts are another agent's, not the user's.")
            return
        time = read_time(line.get("timestamp")) or time  # The first versions dated only the session.
        message = line["payload"] if line.get("type") == "response_item" else line
        if message.get("type") == "message" and (role := message["role"]) in (USER, ASSISTANT):
            texts, _ = split_blocks(message["content"])
            if role == USER:
                texts = [text.rpartition(REQUEST)[2] for text in texts if not OWN_NOTE.fullmatch(text)]
            yield said(without_injected("\n\n".join(texts)), "", role, time)

    return each_line(source, turns)


def is_subagent(session: dict[str, Any]) -> bool:
    started_by = session.get("source")
    return session.get("thread_source") == "subagent" or (
        isinstance(started_by, dict) and not started_by.keys().isdisjoint(["subagent", "internal"])
    )
