"""ChatGPT's conversations.json. A conversation is a tree, of which the user sees one branch."""

import re
from collections.abc import Iterator
from typing import Any

from memory.conversations.messages import read_time
from memory.conversations.turns import Turn
from memory.files.readers.json_stream import branch_to, each, top_level_values
from memory.files.records import Row, Said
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


def turns(conversation: dict[str, Any]) -> Iterator[Said]:
    name = conversation.get("conversation_id") or conversation.get("id")
    title, time = conversation.get("title"), read_time(conversation.get("create_time"))
    for message in live_branch(conversation):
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
            turn = Turn(text, role.capitalize(), role, time)
            yield Said(turn, document_id=name and f"chatgpt:{name}", metadata={"title": title})


def live_branch(conversation: dict[str, Any]) -> list[dict[str, Any]]:
    nodes = conversation["mapping"] or {}
    at = conversation.get("current_node")
    if at not in nodes:  # Then the newest leaf is what was last on the screen.
        parents = {node.get("parent") for node in nodes.values()}
        leaves = [name for name in reversed(nodes) if name not in parents]
        at = max(
            leaves, key=lambda name: (nodes[name].get("message") or {}).get("create_time") or 0, default=None
        )
    return [node["message"] for node in branch_to(at, nodes, "parent") if node.get("message")]
