"""Chat messages among what is handed to retain, as items."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from memory.conversations.messages import (
    MESSAGE_KEYS,
    TIME_KEYS,
    is_message,
    split_blocks,
    time_of,
    turns_of,
)
from memory.errors import InvalidInput
from memory.inputs.values import parse_list


def as_items(raw: Any, fields: Collection[str]) -> Iterator[Any]:
    """The plain items that `raw` stands for. A message's keys that are not among `fields` become metadata."""
    if not isinstance(raw, Mapping):
        yield raw
    elif is_message(raw):
        yield from message_items(raw, fields)
    elif isinstance(inner := raw.get("content", raw.get("messages")), list | tuple):
        outer = {name: value for name, value in raw.items() if name not in ("content", "messages")}
        if not any(map(is_message, inner)):
            texts, others = split_blocks(inner)
            if others:
                raise InvalidInput(
                    "content takes only text blocks, unless the item has a `role`. Retain files as files."
                )
            yield {**outer, "content": "\n\n".join(texts)}
            return
        for message in inner:
            if not is_message(message):
                raise InvalidInput("Every message of a conversation needs a `role`.")
            tags = [*parse_list(outer.get("tags"), "tags"), *parse_list(message.get("tags"), "tags")]
            for item in message_items(message, fields):
                yield {**outer, **item, "tags": tags, "metadata": merged(outer, item)}
    else:
        yield raw


def message_items(message: Mapping[str, Any], fields: Collection[str]) -> Iterator[dict[str, Any]]:
    rest = {name: value for name, value in message.items() if name not in MESSAGE_KEYS and value is not None}
    item = {name: value for name, value in rest.items() if name in fields}
    if time := time_of(message):
        item["timestamp"] = time
    if others := {name: value for name, value in rest.items() if name not in (*fields, *TIME_KEYS) and value}:
        item["metadata"] = merged({"metadata": others}, item)
    for turn in turns_of(message):
        # The name is part of the text, so that the document reads as a transcript.
        named = not turn.speaker or turn.text.startswith(f"{turn.speaker}:")
        content = turn.text if named else f"{turn.speaker}: {turn.text}"
        yield {**item, "content": content, "speaker": turn.speaker, "role": turn.role}


def merged(outer: Mapping[str, Any], inner: Mapping[str, Any]) -> Any:
    """The metadata of both. What is no dict is passed on, to be refused with the item."""
    first, second = outer.get("metadata"), inner.get("metadata")
    return (
        {**first, **second} if isinstance(first, Mapping) and isinstance(second, Mapping) else second or first
    )
