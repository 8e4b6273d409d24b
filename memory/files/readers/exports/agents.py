"""The sessions of Claude Code and Codex, as JSON Lines. Most lines are the harness's, whatever role they carry."""

import re
from collections.abc import Iterator
from typing import Any

from memory.conversations.injected import without_injected
from memory.conversations.messages import read_time, split_blocks
from memory.errors import InvalidInput
from memory.files.readers.json_rows import decoded_lines
from memory.files.readers.json_stream import Turns, each, rows_of, top_level_values
from memory.files.records import Record, Row, said
from memory.files.source import Source
from memory.text.roles import ASSISTANT, USER

NOT_SPOKEN_FLAGS = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
INTERRUPTION = re.compile(r"\[Request interrupted[^\]]*\]")
# Codex sends its own notes as the user's: the project's instructions, or a block that is one element.
OWN_NOTE = re.compile(
    r"# AGENTS\.md instructions.*|<([a-z]+_[a-z_]+|skill)>.*</\1>|</?image\b[^>]*>", re.DOTALL
)
# The editor's extension puts the open files above this line.
REQUEST = re.compile("^## My request for Codex:", re.MULTILINE)


def claude_code(source: Source) -> Iterator[Row]:
    seen: set[str] = set()

    def turns(line: dict[str, Any]) -> Iterator[Record]:
        line = as_prompt(line) if line.get("type") == "attachment" else line
        role = line.get("type")
        if role not in (USER, ASSISTANT) or any(map(line.get, NOT_SPOKEN_FLAGS)) or line.get("uuid") in seen:
            return
        seen.update(filter(None, [line.get("uuid")]))  # A resumed session writes some lines again.
        if line["message"].get("model") != "<synthetic>":
            texts, _ = split_blocks(line["message"].get("content"))
            text = INTERRUPTION.sub("", without_injected("\n\n".join(texts)))
            yield said(text, "", role, read_time(line.get("timestamp")), metadata={"cwd": line.get("cwd")})

    return each_line(source, turns)


def as_prompt(line: dict[str, Any]) -> dict[str, Any]:
    """What the user types while the assistant works is queued. So are notices from tasks and other sessions."""
    queued = line.get("attachment") or {}
    if (
        queued.get("type") == "queued_command"
        and queued.get("commandMode", "prompt") == "prompt"
        and (queued.get("origin") or {}).get("kind", "human") == "human"
    ):
        return queued | line | {"type": USER, "message": {"content": queued.get("prompt")}}
    return line


def codex(source: Source) -> Iterator[Row]:
    """Its `event_msg` lines repeat the messages, and are passed over."""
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
                texts = [REQUEST.split(text)[-1] for text in texts if not OWN_NOTE.fullmatch(text)]
            yield said(without_injected("\n\n".join(texts)), "", role, time)

    return each_line(source, turns)


def is_subagent(session: dict[str, Any]) -> bool:
    started_by = session.get("source")
    return session.get("thread_source") == "subagent" or (
        isinstance(started_by, dict) and not started_by.keys().isdisjoint(["subagent", "internal"])
    )


def each_line(source: Source, turns: Turns) -> Iterator[Row]:
    if source.head.lstrip().startswith("["):  # The lines, saved again as one array.
        yield from each(top_level_values(source), "entry", turns)
        return
    for place, value in decoded_lines(source):
        yield from [(place, value)] if isinstance(value, InvalidInput) else rows_of(value, place, turns)
