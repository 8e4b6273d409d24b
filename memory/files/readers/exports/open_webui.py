"""Open WebUI's export of chats. A chat is a tree, of which the user sees one branch."""

import re
from collections.abc import Iterator
from typing import Any

from memory.conversations.messages import read_time, split_blocks
from memory.conversations.turns import Turn
from memory.files.readers.json_stream import branch_to, each, top_level_values
from memory.files.records import Row, Said
from memory.files.source import Source
from memory.text.roles import ASSISTANT, USER, role_named

# Reasoning and tool calls are written into the reply. One that was interrupted has no end.
NOT_SPOKEN = re.compile(r'<details\s+type=".*?(?:</details>|\Z)|\A\s*<think>.*?(?:</think>|\Z)', re.DOTALL)


def recognises(keys: set[str]) -> bool:
    marks = ({"chat.history.messages"}, {"chat.messages", "chat.models"}, {"history.messages", "models"})
    return any(mark <= keys for mark in marks)


def read(source: Source) -> Iterator[Row]:
    return each(top_level_values(source), "chat", turns)


def turns(saved: dict[str, Any]) -> Iterator[Said]:
    chat, name = saved.get("chat", saved), saved.get("id")
    history = chat.get("history") or {}
    nodes, at = history.get("messages") or {}, history.get("currentId")
    branch = branch_to(at if at in nodes else next(reversed(nodes), None), nodes, "parentId")
    time = read_time(saved.get("created_at") or chat.get("timestamp"))
    for message in branch or chat.get("messages") or ():
        time = read_time(message.get("timestamp")) or time
        if (role := role_named(message["role"])) in (USER, ASSISTANT):
            replies = [part["content"] for part in message.get("output") or () if part["type"] == "message"]
            texts, _ = split_blocks(message.get("content") or [block for reply in replies for block in reply])
            text = "\n\n".join(texts)
            turn = Turn(text if role == USER else NOT_SPOKEN.sub("", text), role.capitalize(), role, time)
            yield Said(turn, document_id=name and f"open-webui:{name}", metadata={"title": chat.get("title")})
