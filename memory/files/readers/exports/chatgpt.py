"""ChatGPT's conversations.json. A conversation is a tree, of which the user sees one branch."""

import re
from collections.abc import Iterator
from typing import Any

from memory.conversations.messages import read_time
from memory.files.readers.json_stream import each, live_branch, top_level_values
from memory.files.records import Record, Row, said
from memory.files.source import Source
from memory.text.roles import ASSISTANT, USER

SPOKEN_TYPES = ("text", "multimodal_text")
# The page draws these as links. One for an entity holds its kind and then its name.
ENTITY = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue201]*\ue201')
CITATION = re.compile(" ?(?:\ue200[^\ue200\ue201]*\ue201|【[^【】]*†[^【】]*】)|[\ue203-\ue206]")


def recognises(keys: set[str]) -> bool:
    return "mapping" in keys and any(key.startswith("mapping.") and key.endswith(".parent") for key in keys)


def read(source: Source) -> Iterator[Row]:
    return each(top_level_values(source), "conversation", turns)


def turns(conversation: dict[str, Any]) -> Iterator[Record]:
    name = conversation.get("conversation_id") or conversation.get("id")
    title, time = conversation.get("title"), read_time(conversation.get("create_time"))
    tree = conversation["mapping"] or {}
    branch = live_branch(tree, conversation.get("current_node"), "parent", created_at)
    for message in filter(None, (node.get("message") for node in branch)):
        time = read_time(message.get("create_time")) or time
        role, content = message["author"]["role"], message.get("content") or {}
        hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        to_a_tool = message.get("recipient") not in (None, "all")
        if (
            role in (USER, ASSISTANT)
            and content.get("content_type") in SPOKEN_TYPES
            and not (hidden or to_a_tool)
        ):
            # A part that is not a string is an image, or speech with its transcript.
            parts = [
                part.get("text") if isinstance(part, dict) else part for part in content.get("parts") or ()
            ]
            text = CITATION.sub("", ENTITY.sub(r"\1", "\n\n".join(filter(None, parts))))
            yield said(
                text, "", role, time, conversation=name and f"chatgpt:{name}", metadata={"title": title}
            )


def created_at(node: dict[str, Any]) -> float:
    return (node.get("message") or {}).get("create_time") or 0
