"""Chat messages, in the shapes of the OpenAI, Anthropic and Gemini APIs, as turns."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from memory.conversations.turns import Turn, speaker_name
from memory.errors import InvalidInput
from memory.inputs.values import parse_timestamp, quoted
from memory.text.roles import MACHINE_ROLES, TOOL, role_named, role_of_speaker

TEXT_BLOCKS = ("text", "input_text", "output_text")
MEDIA_BLOCKS = ("image", "audio", "video", "file", "document", "inline")
CALLS = ("tool_calls", "function_call")
# The keys that `turns_of` reads.
MESSAGE_KEYS = ("role", "speaker", "name", "content", "parts", *CALLS)
TIME_KEYS = ("timestamp", "created_at", "createdAt", "create_time", "time", "ts")
# As seconds this is the year 5138, and as milliseconds 1973.
FIRST_MILLISECONDS = 1e11


def is_message(value: Any) -> bool:
    return isinstance(value, Mapping) and any(value.get(key) is not None for key in ("role", "speaker"))


def turns_of(message: Mapping[str, Any]) -> list[Turn]:
    """Its words as one turn, and then whatever else it holds, such as tool calls, as a turn of the role `tool`."""
    speaker, role = speaker_and_role(message)
    content = message.get("content", message.get("parts"))
    if role == TOOL and content is not None and not isinstance(content, str):
        content = _as_json(content)
    texts, others = split_blocks(content)
    others += [_as_json(message[key]) for key in CALLS if message.get(key)]
    turns = [Turn("\n\n".join(texts), speaker, role), Turn("\n".join(others), "Tool", TOOL)]
    return [turn for turn in turns if turn.text.strip()]


def speaker_and_role(message: Mapping[str, Any]) -> tuple[str, str]:
    for key in ("role", "speaker", "name"):
        if not isinstance(message.get(key), str | None):
            raise InvalidInput(f"{key} must be text; got {quoted(message[key])}.")
    given, name = message.get("role") or "", speaker_name(message.get("speaker") or message.get("name"))
    if role := role_named(given):
        return role.capitalize() if role in MACHINE_ROLES or not name else name, role
    return name or speaker_name(given[:1].upper() + given[1:]), "" if given else role_of_speaker(name)


def split_blocks(content: Any) -> tuple[list[str], list[str]]:
    """The text of a message's content, and its other blocks written out. Of an image only the kind is kept."""
    texts, others = [], []
    for block in content if isinstance(content, list | tuple) else [content]:
        if isinstance(block, Mapping):
            kind, text = str(block.get("type", "text")), block.get("text")
            if kind in TEXT_BLOCKS and isinstance(text, str) and not block.get("thought"):
                texts.append(text)
            elif any(
                medium in (kind if "type" in block else " ".join(map(str, block))) for medium in MEDIA_BLOCKS
            ):
                others.append(f"[{block.get('type', 'file')}]")
            elif "type" in block or isinstance(content, list | tuple):
                others.append(_as_json(block))
            else:
                raise InvalidInput(f"content must be text or a list of blocks; got {quoted(block)}.")
        elif isinstance(block, str):
            texts.append(block)
        elif block is not None:
            raise InvalidInput(f"content must be text or a list of blocks; got {quoted(block)}.")
    return [text.strip() for text in texts if text.strip()], others


def time_of(message: Mapping[str, Any]) -> datetime | None:
    return read_time(next((message[key] for key in TIME_KEYS if message.get(key)), None))


def read_time(value: Any) -> datetime | None:
    """ISO 8601, or Unix seconds or milliseconds."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return parse_timestamp(value)
    try:
        return datetime.fromtimestamp(value / 1000 if value >= FIRST_MILLISECONDS else value, UTC)
    except (ValueError, OverflowError, OSError):
        raise InvalidInput(f"timestamp {quoted(value)} is not a Unix time.") from None


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
