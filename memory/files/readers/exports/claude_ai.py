"""Claude.ai's conversations.json. Editing a message starts a branch, and the export lists them all."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from memory.conversations.messages import read_time, speaker_and_role, split_blocks
from memory.conversations.turns import Turn
from memory.files.readers.json_stream import branch_to, each, top_level_values
from memory.files.records import Row, Said
from memory.files.source import Source

# What `text` has in the place of a tool call, and the reasoning that older exports left in it.
NOT_SPOKEN = re.compile(
    r"```\nThis block is not supported on your current device yet\.\n```|<antThinking>[^<]*</antThinking>"
)


def recognises(keys: set[str]) -> bool:
    return "chat_messages" in keys


def read(source: Source) -> Iterator[Row]:
    return each(top_level_values(source), "conversation", turns)


def turns(conversation: dict[str, Any]) -> Iterator[Said]:
    name = conversation.get("uuid")
    for message in live_branch(conversation):
        time = read_time(message.get("created_at") or conversation.get("created_at"))
        texts, _ = split_blocks(message.get("content") or message.get("text"))
        text = NOT_SPOKEN.sub("", "\n\n".join(texts))
        turn = Turn(text, *speaker_and_role({"role": message["sender"]}), time)
        said = Said(turn, document_id=name and f"claude:{name}", metadata={"title": conversation.get("name")})
        yield said
        for file in message.get("attachments") or ():  # Handed in by the user, but not the user's words.
            attached = Turn(file.get("extracted_content") or "", time=time)
            yield replace(said, turn=attached, context=f"Attachment {file.get('file_name') or ''}".strip())


def live_branch(conversation: dict[str, Any]) -> list[dict[str, Any]]:
    messages = conversation["chat_messages"] or []
    by_id = {message.get("uuid"): message for message in messages}
    if not any(message.get("parent_message_uuid") in by_id.keys() - {None} for message in messages[:50]):
        return messages  # Older exports have no tree.
    parents = {message.get("parent_message_uuid") for message in messages}
    leaves = [message for message in reversed(messages) if message["uuid"] not in parents]
    at = conversation.get("current_leaf_message_uuid")
    if not at or at not in by_id:
        at = max(leaves, key=lambda message: message.get("created_at") or "")["uuid"]
    return branch_to(at, by_id, "parent_message_uuid")
