"""Claude.ai's conversations.json. Editing a message starts a branch, and the export lists them all."""

import re
from collections.abc import Iterator
from typing import Any

from memory.conversations.messages import read_time, speaker_and_role, split_blocks
from memory.files.readers.json_stream import each, live_branch, top_level_values
from memory.files.records import Record, Row, said
from memory.files.source import Source

# What `text` has in the place of a tool call, and the reasoning that older exports left in it.
NOT_SPOKEN = re.compile(
    r"```\nThis block is not supported on your current device yet\.\n```|<antThinking>[^<]*</antThinking>"
)


def recognises(keys: set[str]) -> bool:
    return "chat_messages" in keys


def read(source: Source) -> Iterator[Row]:
    return each(top_level_values(source), "conversation", turns)


def turns(conversation: dict[str, Any]) -> Iterator[Record]:
    name, title = conversation.get("uuid"), conversation.get("name")
    about = {"conversation": name and f"claude:{name}", "metadata": {"title": title}}
    for message in shown(conversation):
        time = read_time(message.get("created_at") or conversation.get("created_at"))
        texts, _ = split_blocks(message.get("content") or message.get("text"))
        text = NOT_SPOKEN.sub("", "\n\n".join(texts))
        yield said(text, *speaker_and_role({"role": message["sender"]}), time, **about)
        for file in message.get("attachments") or ():  # Handed in by the user, but not the user's words.
            context = f"Attachment {file.get('file_name') or ''}".strip()
            yield said(file.get("extracted_content") or "", time=time, context=context, **about)


def shown(conversation: dict[str, Any]) -> list[dict[str, Any]]:
    messages = conversation["chat_messages"] or []
    by_id = {message.get("uuid"): message for message in messages}
    if not any(message.get("parent_message_uuid") in by_id.keys() - {None} for message in messages[:50]):
        return messages  # Older exports have no tree.
    leaf = conversation.get("current_leaf_message_uuid")
    return live_branch(by_id, leaf, "parent_message_uuid", lambda message: message.get("created_at") or "")
