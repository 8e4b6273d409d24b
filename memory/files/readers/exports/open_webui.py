"""Open WebUI's export of chats. A chat is a tree, of which the user sees one branch."""

import re
from collections.abc import Iterator
from typing import Any

from memory.conversations.messages import read_time, split_blocks
from memory.files.readers.json_stream import each, live_branch, top_level_values
from memory.files.records import Record, Row, said
from memory.files.source import Source
from memory.text.roles import ASSISTANT, USER, role_named

# Reasoning and tool calls are written into the reply. One that was interrupted has no end.
NOT_SPOKEN = re.compile(r'<details\s+type=".*?(?:</details>|\Z)|\A\s*<think>.*?(?:</think>|\Z)', re.DOTALL)


def recognises(keys: set[str]) -> bool:
    marks = ({"chat.history.messages"}, {"chat.messages", "chat.models"}, {"history.messages", "models"})
    return any(mark <= keys for mark in marks)


def read(source: Source) -> Iterator[Row]:
    return each(top_level_values(source), "chat", turns)


def turns(saved: dict[str, Any]) -> Iterator[Record]:
    chat, name = saved.get("chat", saved), saved.get("id")
    history = chat.get("history") or {}
    branch = live_branch(history.get("messages") or {}, history.get("currentId"), "parentId", lambda node: 0)
    about = {"conversation": name and f"open-webui:{name}", "metadata": {"title": chat.get("title")}}
    time = read_time(saved.get("created_at") or chat.get("timestamp"))
    for message in branch or chat.get("messages") or ():
        time = read_time(message.get("timestamp")) or time
        if (role := role_named(message["role"])) in (USER, ASSISTANT):
            replies = [part["content"] for part in message.get("output") or () if part["type"] == "message"]
            texts, _ = split_blocks(message.get("content") or [block for reply in replies for block in reply])
            text = "\n\n".join(texts)
            yield said(text if role == USER else NOT_SPOKEN.sub("", text), "", role, time, **about)
