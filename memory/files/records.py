"""What the keys of a JSON object, or the columns of a table, mean."""

import json
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from memory.conversations.messages import CALLS, turns_of
from memory.conversations.turns import speaker_name
from memory.errors import InvalidInput
from memory.files.dates import order_shown_by, read_date
from memory.files.source import COLOUR_CODE
from memory.retain.items import FACT_TYPES
from memory.text.roles import role_named
from memory.text.words import normalized

Record = dict[str, Any]
# A place in a file, and the record that stands there or the reason why it cannot be read.
Row = tuple[str, Record | InvalidInput]

# Where a record has several names of one field, the first listed wins and the rest become metadata.
FIELDS = {
    "content": ("content", "text", "message", "body", "contents"),
    "speaker": ("speaker", "sender", "sender_name", "from", "author", "role"),
    "timestamp": ("timestamp", "datetime", "date", "created_at", "time", "ts", "timestamp_ms"),
    "tags": ("tags", "tag"),
    "context": ("context",),
    "document_id": ("document_id",),
    "metadata": ("metadata",),
    "entities": ("entities",),
    "update_mode": ("update_mode",),
    "observation_scopes": ("observation_scopes",),
}
# Keys that may well be a row's speaker or time, but not so surely that they are taken for it.
LIKELY = {
    "speaker": re.compile(
        r"(?:user|author|sender|from|creator|speaker|poster|person|participant|actor|nick|display|screen)_?(?:name)?"
        r"|(?:author|sender|from|creator|speaker)_?(?:id|email|display_?name)|who|(?:(?:created|sent|posted)_?)?by"
    ),
    "timestamp": re.compile(r".*(?:time|date|created|sent|posted|published|updated|_at$|^at$|when|^day$).*"),
}
NAME_KEYS = (
    "nickname",
    "display_name",
    "displayName",
    "real_name",
    "name",
    "username",
    "role",
    "email",
    "id",
)


def key_of(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def names_of(wanted: str, renamed: Mapping[str, str]) -> tuple[str, ...]:
    if wanted in renamed:
        return (key_of(renamed[wanted]),)
    taken = set(map(key_of, renamed.values()))
    return tuple(name for name in FIELDS[wanted] if name not in taken)


def as_text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def nested(record: Record) -> Record:
    """The values of its objects, under keys such as "meta.author"."""
    objects = ((key, value) for key, value in record.items() if isinstance(value, dict))
    return {
        f"{key}.{key_of(str(name))}": each for key, value in objects for name, each in value.items() if each
    }


def split_fields(record: Record, renamed: Mapping[str, str]) -> tuple[Record, Record]:
    """The values of the fields that we know, and the rest."""
    rest = {key: value for key, value in record.items() if value is not None and value != ""}
    if any("." in name for name in renamed.values()):
        rest |= {key: value for key, value in nested(rest).items() if key in map(key_of, renamed.values())}
    known = {}
    for wanted in FIELDS:
        for name in names_of(wanted, renamed):
            if name in rest:
                known[wanted] = rest.pop(name)
                break
    if "timestamp" in known and re.match(r"\d{1,2}:\d\d", str(rest.get("time"))):
        known["timestamp"] = f"{known['timestamp']} {rest.pop('time')}"
    return known, rest


def unused_keys(record: Record, renamed: Mapping[str, str]) -> dict[str, str]:
    """For the speaker and the timestamp, where a row has none, the key that seems to hold it."""
    known, rest = split_fields(record, renamed)
    return {
        wanted: key
        for wanted, likely in LIKELY.items()
        if wanted not in known and wanted not in renamed
        for key, value in reversed((rest | nested(rest)).items())
        if likely.fullmatch(key.rpartition(".")[2])
        and (isinstance(value, str | dict) if wanted == "speaker" else is_date(value))
    }


def is_date(value: Any) -> bool:
    try:
        return bool(read_date(value, order_shown_by(value) or "dmy"))
    except InvalidInput:
        return False


def to_items(record: Record, renamed: Mapping[str, str]) -> list[Record]:
    """Retain items. A chat message gives none if it is empty, and a second for its tool calls."""
    item, rest = split_fields(record, renamed)
    content, speaker = item.pop("content", ""), item.pop("speaker", None)
    if not isinstance(content, str | list):
        raise InvalidInput("The content must be text.")
    if isinstance(content, list):  # Text in any markup, such as {"type": "bold", "text": "not"}.
        content = [as_block(part) for part in content]
    message = {"content": content} | {key: rest.pop(key) for key in CALLS if key in rest}
    if speaker:
        message |= sender_of(speaker, record, rest, renamed)
    turns = turns_of(message)
    if not turns and not (speaker and any(name in record for name in names_of("content", renamed))):
        raise InvalidInput(no_content(record, renamed))
    if rest.get("fact_type") in FACT_TYPES:
        item["fact_type"] = rest.pop("fact_type")
    if isinstance(item.get("tags"), str):
        item["tags"] = read_tags(item["tags"])
    if "document_id" in item:
        item["document_id"] = as_text(item["document_id"])
    metadata = decoded(item.get("metadata", {}))
    if not isinstance(metadata, dict):
        metadata = {"metadata": metadata}
    item["metadata"] = {key: as_text(value) for key, value in rest.items()} | metadata
    return [item | words for turn in turns if (words := said(turn.text, turn.speaker, turn.role))]


def as_block(part: Any) -> Any:
    is_text = (
        isinstance(part, dict) and isinstance(part.get("text"), str) and "think" not in str(part.get("type"))
    )
    return part["text"] if is_text else part


def sender_of(speaker: Any, record: Record, rest: Record, renamed: Mapping[str, str]) -> Record:
    """The `role` and `name` of a row's message."""
    if "speaker" not in renamed and speaker is record.get("role"):
        return {"role": as_text(speaker).capitalize(), "name": as_text(rest.pop("name", None) or "")}
    if isinstance(speaker, dict):
        speaker = next((speaker[key] for key in NAME_KEYS if speaker.get(key)), "")
    # Beside a name, a role counts only if it is a chat's: "manager" is somebody's job.
    role = role_named(as_text(rest.get("role", "")))
    return {"role": role, "name": as_text(speaker)}


def no_content(record: Record, renamed: Mapping[str, str]) -> str:
    if any(name in record for name in names_of("content", renamed)):
        return "There is no content: it is empty."
    keys = f"There is no content among the keys {', '.join(list(record)[:12]) or '(none)'}."
    if any(isinstance(v, list | dict) and v and key not in ("tags", "metadata") for key, v in record.items()):
        return f"{keys} Nested data of this shape cannot be read: save it as rows with a `content` each."
    return f"{keys} If it goes by another name, pass --field content=NAME."


def said(text: str, speaker: Any = "", role: str = "", time: datetime | None = None, **fields: Any) -> Record:
    """The item of a turn; empty if it has no words. With only a role, that is its speaker.

    It goes into its file's document, unless `fields` has one of these:
    `conversation`, the document id of one that every export holds whole and under the same id, or
    `part`, which sets one of several chats apart from the rest of its file.
    """
    if not (text := normalized("NFC", COLOUR_CODE.sub("", text).strip())):
        return {}
    metadata = fields.get("metadata", {}).items()
    fields["metadata"] = {key: as_text(value) for key, value in metadata if value not in (None, "", [])}
    item = {name: value for name, value in (fields | {"timestamp": time}).items() if value}
    if speaker := speaker_name(COLOUR_CODE.sub("", str(speaker or role.capitalize()))):
        return item | {"content": f"{speaker}: {text}", "speaker": speaker, "role": role}
    return item | {"content": text}


def read_tags(cell: str) -> list[Any]:
    tags = decoded(cell)
    return tags if isinstance(tags, list) else [tag.strip() for tag in re.split("[,;|]", cell) if tag.strip()]


def decoded(value: Any) -> Any:
    """A table's cell may hold JSON."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value
