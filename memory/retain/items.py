"""Checking what a caller hands to retain, and grouping it into documents."""

import uuid
from collections.abc import Iterator, Mapping
from typing import Any, NotRequired, TypedDict

from memory.conversations.messages import MESSAGE_KEYS, TIME_KEYS, is_message, split_blocks, time_of, turns_of
from memory.errors import InvalidInput
from memory.inputs.scope import parse_observation_scopes
from memory.inputs.strategies import MAX_NAME_LENGTH
from memory.inputs.values import (
    clean_text,
    parse_choice,
    parse_list,
    parse_metadata,
    parse_tags,
    parse_text,
    parse_timestamp,
    quoted,
)
from memory.text.chunking import MAX_HEADING

FACT_TYPES = ("world", "experience")
MAX_ITEMS = 10_000
MAX_CHARACTERS = 10_000_000
MAX_CONTEXT = 2_000
MAX_ENTITIES = 100
MAX_KEY = 256


class Item(TypedDict):
    """Plain JSON, so that it can wait in an operation's payload."""

    content: str
    document_id: str | None
    update_mode: str | None
    tags: list[str]
    metadata: dict[str, Any]
    context: str
    timestamp: str | None
    observation_scopes: str | list[list[str]] | None
    entities: list[list[str]]
    speaker: str  # Then `content` starts with "Speaker: ".
    role: str
    fact_type: str
    title: str
    key: str
    strategy: str


FIELDS = tuple(Item.__annotations__)


class Submitted(TypedDict):
    document_id: str
    append: bool
    items: list[Item]
    cut: list[int]  # The digests of the erased passages that were cut out while it waited.
    revised: NotRequired[list[str]]  # For an append: the ids of stored messages whose new words it brings.
    ownerless: NotRequired[bool]  # An item lost its last tag while it waited.
    incomplete: NotRequired[bool]  # For a replace: some rows could not be read, so what it lacks stays.


def parse_item(raw: Any) -> Item:
    if isinstance(raw, str):
        raw = {"content": raw}
    if not isinstance(raw, Mapping):
        raise InvalidInput(f"An item is text or a dict with `content`; got {quoted(raw)}.")
    for name in raw:
        parse_choice(name, "An item's field", FIELDS)
    document_id, mode = raw.get("document_id"), raw.get("update_mode")
    if (
        mode is not None
        and parse_choice(mode, "update_mode", ("replace", "append")) == "append"
        and not document_id
    ):
        raise InvalidInput("update_mode 'append' needs a document_id.")
    tags, timestamp = parse_tags(raw.get("tags")), parse_timestamp(raw.get("timestamp"))
    return Item(
        content=parse_text(raw.get("content"), "content", limit=MAX_CHARACTERS),
        document_id=None if document_id is None else parse_text(document_id, "document_id", limit=512),
        update_mode=mode,
        tags=tags,
        metadata=parse_metadata(raw.get("metadata")),
        context=parse_text(raw.get("context"), "context", limit=MAX_CONTEXT, required=False),
        timestamp=timestamp.isoformat() if timestamp else None,
        observation_scopes=parse_observation_scopes(raw.get("observation_scopes"), tags),
        entities=parse_entities(raw.get("entities")),
        speaker=clean_text(raw.get("speaker") or ""),
        role=raw.get("role") or "",
        fact_type=""
        if raw.get("fact_type") is None
        else parse_choice(raw["fact_type"], "fact_type", FACT_TYPES),
        title=parse_text(raw.get("title"), "title", limit=MAX_HEADING, required=False),
        key="" if raw.get("key") is None else parse_text(raw["key"], "key", limit=MAX_KEY).strip(),
        strategy=parse_text(raw.get("strategy"), "strategy", limit=MAX_NAME_LENGTH, required=False),
    )


def parse_entities(value: Any) -> list[list[str]]:
    """Each is a name, a [name, kind] pair or {"text": name, "type": kind}."""
    pairs = []
    for entity in parse_list(value, "entities"):
        if isinstance(entity, Mapping):
            entity = (entity.get("text"), entity.get("type"))
        name, kind = entity if isinstance(entity, list | tuple) and len(entity) == 2 else (entity, "")
        kind = parse_text(kind, "An entity's type", limit=40, required=False)
        pairs.append([parse_text(name, "An entity's name", limit=200), kind])
    if len(pairs) > MAX_ENTITIES:
        raise InvalidInput(f"entities has {len(pairs):,} entries; the limit is {MAX_ENTITIES}.")
    return pairs


def parse_documents(content: Any, defaults: dict[str, Any]) -> list[Submitted]:
    """An item's own fields win over `defaults`, except that tags are joined."""
    raws = content if isinstance(content, list | tuple) else [content]
    if not 1 <= len(raws) <= MAX_ITEMS:
        raise InvalidInput(f"One call takes from 1 to {MAX_ITEMS:,} items; got {len(raws):,}.")
    documents: dict[str, Submitted] = {}
    characters = 0
    conversation = str(uuid.uuid4())  # Messages with no document id are one conversation.
    for number, raw in enumerate(raws, 1):
        try:
            own_id = str(uuid.uuid4())
            for plain in as_items(raw):
                item = parse_item(with_defaults(plain, defaults))
                document_id = item["document_id"] or (conversation if is_message(raw) else own_id)
                append = item["update_mode"] == "append"
                document = documents.setdefault(
                    document_id, Submitted(document_id=document_id, append=append, items=[], cut=[])
                )
                if document["append"] and item["update_mode"] == "replace":
                    raise InvalidInput(
                        f"It replaces {quoted(document_id)}, to which an earlier item appends."
                    )
                document["items"].append(item)
                characters += len(item["content"])
        except InvalidInput as error:
            raise InvalidInput(f"Item {number}: {error}" if len(raws) > 1 else str(error)) from None
        if characters > MAX_CHARACTERS:
            raise InvalidInput(f"One call takes at most {MAX_CHARACTERS:,} characters.")
    if not documents:
        raise InvalidInput("content is empty in every message.")
    return list(documents.values())


def as_items(raw: Any) -> Iterator[Any]:
    """The plain items that `raw` stands for. A message's keys that are not an item's fields become metadata."""
    if not isinstance(raw, Mapping):
        yield raw
    elif is_message(raw):
        yield from message_items(raw)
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
            for item in message_items(message):
                yield {**outer, **item, "tags": tags, "metadata": merged(outer, item)}
    else:
        yield raw


def message_items(message: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    rest = {name: value for name, value in message.items() if name not in MESSAGE_KEYS and value is not None}
    item = {name: value for name, value in rest.items() if name in FIELDS}
    if time := time_of(message):
        item["timestamp"] = time
    if others := {name: value for name, value in rest.items() if name not in (*FIELDS, *TIME_KEYS) and value}:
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


def with_defaults(raw: Any, defaults: dict[str, Any]) -> Any:
    if isinstance(raw, str) or raw is None:
        return {**defaults, "content": raw}
    if not isinstance(raw, Mapping):
        return raw
    tags = [*parse_list(defaults["tags"], "tags"), *parse_list(raw.get("tags"), "tags")]
    return {**defaults, **{name: value for name, value in raw.items() if value is not None}, "tags": tags}
