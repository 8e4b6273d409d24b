"""What the keys of a JSON object, or the columns of a table, mean."""

import json
import re
from collections.abc import Mapping
from typing import Any

from memory.errors import InvalidInput

Record = dict[str, Any]
# A place in a file, and the record that stands there or the reason why it cannot be read.
Row = tuple[str, Record | InvalidInput]

# Where a record has several names of one field, the first listed wins and the rest become metadata.
FIELDS = {
    "content": ("content", "text", "message", "body"),
    "speaker": ("speaker", "role"),
    "timestamp": ("timestamp", "datetime", "date", "created_at", "time"),
    "tags": ("tags", "tag"),
    "context": ("context",),
    "document_id": ("document_id",),
    "metadata": ("metadata",),
    "entities": ("entities",),
    "update_mode": ("update_mode",),
    "observation_scopes": ("observation_scopes",),
}


def key_of(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def names_of(field: str, renamed: Mapping[str, str]) -> tuple[str, ...]:
    if field in renamed:
        return (key_of(renamed[field]),)
    taken = set(map(key_of, renamed.values()))
    return tuple(name for name in FIELDS[field] if name not in taken)


def as_text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def split_fields(record: Record, renamed: Mapping[str, str]) -> tuple[Record, Record]:
    """The values of the fields that we know, and the rest."""
    rest = {key: value for key, value in record.items() if value is not None and value != ""}
    known = {}
    for field in FIELDS:
        for name in names_of(field, renamed):
            if name in rest:
                known[field] = rest.pop(name)
                break
    if "timestamp" in known and re.match(r"\d{1,2}:\d\d", str(rest.get("time"))):
        known["timestamp"] = f"{known['timestamp']} {rest.pop('time')}"
    return known, rest


def to_item(record: Record, renamed: Mapping[str, str]) -> Record | None:
    """A retain item, or None for a chat message with no words, such as a tool call."""
    item, rest = split_fields(record, renamed)
    content, speaker = item.get("content", ""), item.pop("speaker", None)
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        content = "\n".join(part for part in parts if isinstance(part, str))
    if not isinstance(content, str):
        raise InvalidInput("The content must be text.")
    if not content.strip():
        if speaker and (
            "tool_calls" in record or any(name in record for name in names_of("content", renamed))
        ):
            return None
        raise InvalidInput("There is no content. If it goes by another name, pass --field content=NAME.")
    item["content"] = content.strip()
    if speaker:
        if "speaker" not in record and "speaker" not in renamed:
            speaker = rest.pop("name", None) or as_text(speaker).capitalize()
        item["content"] = f"{as_text(speaker)}: {item['content']}"
    if isinstance(item.get("tags"), str):
        item["tags"] = read_tags(item["tags"])
    if "document_id" in item:
        item["document_id"] = as_text(item["document_id"])
    metadata = decoded(item.get("metadata", {}))
    if not isinstance(metadata, dict):
        metadata = {"metadata": metadata}
    item["metadata"] = {key: as_text(value) for key, value in rest.items()} | metadata
    return item


def read_tags(cell: str) -> list[Any]:
    tags = decoded(cell)
    return tags if isinstance(tags, list) else [tag.strip() for tag in re.split("[,;|]", cell) if tag.strip()]


def decoded(value: Any) -> Any:
    """A table's cell may hold JSON."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value
