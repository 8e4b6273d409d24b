"""A Claude Code session, as JSON Lines. Most of its lines are the harness's, whatever role they carry."""

import re
from collections.abc import Iterator
from typing import Any

from memory.conversations.injected import without_injected
from memory.conversations.messages import read_time, split_blocks
from memory.files.readers.json_stream import each_line
from memory.files.records import Record, Row, said
from memory.files.source import Source
from memory.text.roles import ASSISTANT, USER

NOT_SPOKEN_FLAGS = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
INTERRUPTION = re.compile(r"\[Request interrupted[^\]]*\]")


def recognises(keys: set[str]) -> bool:
    marks = ({"parentUuid", "type"}, {"leafUuid", "type"}, {"snapshot.trackedFileBackups"})
    return any(mark <= keys for mark in marks) or {"sessionId", "type", "message.role"} <= keys


def read(source: Source) -> Iterator[Row]:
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
