"""What Mem0's `get_all` returns. Its memories have no subject ("Is vegetarian"), so the owner's id is put first."""

import json
from collections.abc import Iterator
from typing import Any

from memory.conversations.messages import read_time
from memory.errors import InvalidInput
from memory.files.readers.json_stream import each, top_level_values
from memory.files.records import Record, Row, said
from memory.files.source import Source

LISTS = ("results", "memories")
OWNERS = ("user", "agent", "run")


def recognises(keys: set[str]) -> bool:
    return any(
        f"{prefix}memory" in keys
        and keys.isdisjoint(f"{prefix}{name}" for name in ("content", "text", "message", "body"))
        and not keys.isdisjoint(f"{prefix}{name}" for name in ("hash", "id", "user_id", "agent_id"))
        for prefix in ("", *(f"{name}." for name in LISTS))
    )


def read(source: Source) -> Iterator[Row]:
    return each(
        (memory for value in top_level_values(source) for memory in unwrapped(value)), "memory", turns
    )


def unwrapped(value: Any) -> list[Any]:
    lists = (value[name] for name in LISTS if isinstance(value, dict) and isinstance(value.get(name), list))
    return next(lists, [value])


def turns(memory: dict[str, Any]) -> Iterator[Record]:
    if not isinstance(memory["memory"], str):
        raise InvalidInput(f"Its `memory` is {json.dumps(memory['memory'])[:40]}, and must be text.")
    kind = next((kind for kind in OWNERS if memory.get(f"{kind}_id")), None)
    owner = str(memory[f"{kind}_id"]) if kind else ""
    time = read_time(memory.get("updated_at") or memory.get("created_at"))
    ids = {name: memory.get(name) for name in ("id", "user_id", "agent_id", "run_id", "role", "categories")}
    yield said(
        memory["memory"],
        "" if kind == "run" else owner,
        time=time,
        part=owner,
        tags=[f"{kind}:{owner}"] if kind else [],
        metadata=(memory.get("metadata") or {}) | {name: value for name, value in ids.items() if value},
    )
