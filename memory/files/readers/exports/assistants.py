"""The exports of ChatGPT, Claude.ai and Open WebUI. Editing a message starts a branch, and the user sees one."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from memory.conversations.messages import read_time, speaker_and_role, split_blocks
from memory.files.records import Record, said
from memory.text.roles import ASSISTANT, USER, role_named

SPOKEN_TYPES = ("text", "multimodal_text")
# ChatGPT's page draws these as links. One for an entity holds its kind and then its name.
ENTITY = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue201]*\ue201')
CITATION = re.compile(" ?(?:\ue200[^\ue200\ue201]*\ue201|【[^【】]*†[^【】]*】)|[\ue203-\ue206]")
# What Claude's `text` has in the place of a tool call, and the reasoning that older exports left in it.
CLAUDE_ASIDES = re.compile(
    r"```\nThis block is not supported on your current device yet\.\n```|<antThinking>[^<]*</antThinking>"
)
# Open WebUI writes reasoning and tool calls into the reply. One that was interrupted has no end.
WEBUI_ASIDES = re.compile(r'<details\s+type=".*?(?:</details>|\Z)|\A\s*<think>.*?(?:</think>|\Z)', re.DOTALL)


def chatgpt(conversation: dict[str, Any]) -> Iterator[Record]:
    name = conversation.get("conversation_id") or conversation.get("id")
    about = {"conversation": name and f"chatgpt:{name}", "metadata": {"title": conversation.get("title")}}
    tree, time = conversation["mapping"] or {}, read_time(conversation.get("create_time"))
    branch = live_branch(tree, conversation.get("current_node"), "parent", created_at)
    for message in filter(None, (node.get("message") for node in branch)):
        time = read_time(message.get("create_time")) or time
        role, content = message["author"]["role"], message.get("content") or {}
        hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        to_a_tool = message.get("recipient") not in (None, "all")
        spoken = role in (USER, ASSISTANT) and content.get("content_type") in SPOKEN_TYPES
        if spoken and not (hidden or to_a_tool):
            # A part that is not a string is an image, or speech with its transcript.
            parts = (one.get("text") if isinstance(one, dict) else one for one in content.get("parts") or ())
            text = CITATION.sub("", ENTITY.sub(r"\1", "\n\n".join(filter(None, parts))))
            yield said(text, "", role, time, **about)


def created_at(node: dict[str, Any]) -> float:
    return (node.get("message") or {}).get("create_time") or 0


def claude(conversation: dict[str, Any]) -> Iterator[Record]:
    name, title = conversation.get("uuid"), conversation.get("name")
    about: Record = {"conversation": name and f"claude:{name}", "metadata": {"title": title}}
    for message in claude_messages(conversation):
        time = read_time(message.get("created_at") or conversation.get("created_at"))
        texts, _ = split_blocks(message.get("content") or message.get("text"))
        text = CLAUDE_ASIDES.sub("", "\n\n".join(texts))
        yield said(text, *speaker_and_role({"role": message["sender"]}), time, **about)
        for file in message.get("attachments") or ():  # Handed in by the user, but not the user's words.
            context = f"Attachment {file.get('file_name') or ''}".strip()
            yield said(file.get("extracted_content") or "", time=time, context=context, **about)


def claude_messages(conversation: dict[str, Any]) -> list[dict[str, Any]]:
    messages = conversation["chat_messages"] or []
    by_id = {message.get("uuid"): message for message in messages}
    if not any(message.get("parent_message_uuid") in by_id.keys() - {None} for message in messages[:50]):
        return messages  # Older exports have no tree.
    leaf = conversation.get("current_leaf_message_uuid")
    return live_branch(by_id, leaf, "parent_message_uuid", lambda message: message.get("created_at") or "")


def open_webui(saved: dict[str, Any]) -> Iterator[Record]:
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
            yield said(text if role == USER else WEBUI_ASIDES.sub("", text), "", role, time, **about)


def live_branch(
    nodes: dict[Any, Any], leaf: Any, parent_key: str, time_of: Callable[[Any], Any]
) -> list[Any]:
    """The nodes from the root of a chat's tree to `leaf`, or else to the newest leaf, as it was last on screen."""
    if not leaf or leaf not in nodes:
        parents = {node.get(parent_key) for node in nodes.values()}
        leaves = [name for name in reversed(nodes) if name not in parents]
        leaf = max(leaves, key=lambda name: time_of(nodes[name]), default=None)
    branch = []
    while node := nodes.pop(leaf, None):  # Popping ends a cycle too.
        branch.append(node)
        leaf = node.get(parent_key)
    return branch[::-1]
