"""Finding the turns of a conversation that was handed in as one text.

Agent plugins send a whole session as a string: JSON, JSON Lines, `[role: user]` markers or `Name:` lines.
"""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from memory.conversations.dialogue import label_of, turn_labels
from memory.conversations.injected import blanked
from memory.conversations.messages import CALLS, is_message, read_time, speaker_and_role, time_of, turns_of
from memory.conversations.turns import Turn
from memory.errors import InvalidInput
from memory.inputs.values import clean_text
from memory.text.roles import ASSISTANT, SYSTEM, USER, role_of_speaker

# A turn, and the offset at which its slice of the text starts. The slice runs to the next turn's.
Placed = tuple[int, Turn]

BETWEEN_MESSAGES = re.compile(r"[\s\[\],]*")
MESSAGE_LIST = re.compile(r'\s*\{.{0,2000}?"(?:messages|conversation|turns)"\s*:\s*(?=\[)', re.DOTALL)
MARKER = re.compile(
    r"^[ \t]*\[role: ?(?P<role>[\w -]{1,30})\][ \t]*\r?\n?(?:\[timestamp: ?(?P<time>[^\]\n]{1,40})\]\r?\n?)?",
    re.MULTILINE,
)
BARE_MARKER = re.compile(r"^\[(?P<role>user|assistant|system)\]\r?\n", re.MULTILINE)


def find_turns(text: str, known: Collection[str] = ()) -> list[Placed]:
    """The first starts at 0. Text that is no conversation is one turn with no speaker."""
    visible = blanked(text)
    turns = list(json_turns(text, visible)) or list(marked_turns(text, visible))
    turns = [(start, with_sender(turn)) for start, turn in turns] or list(
        labelled_turns(text, visible, known)
    )
    if not turns or text[: turns[0][0]].strip():
        turns.insert(0, (0, Turn(text[: turns[0][0]] if turns else text)))
    return [(0, turns[0][1]), *turns[1:]]


def json_turns(text: str, visible: str) -> Iterator[Placed]:
    """Messages in arrays of any depth, or one after another. What follows the last is kept as plain text."""
    start = len(visible) - len(visible.lstrip())
    at, found = start, False
    if not visible.startswith(("[", "{"), start):
        return
    if wrapped := not decode_message(text, visible, at) and MESSAGE_LIST.match(visible):
        at = wrapped.end()
    while decoded := decode_message(text, visible, at):
        turn, opens, at = decoded
        yield opens if found else start, turn
        found = True
    if found and (rest := text[at:].lstrip("],} \t\r\n")):
        yield (
            len(text) - len(rest),
            Turn(rest, role=SYSTEM if wrapped and rest.rstrip().endswith("}") else ""),
        )


def decode_message(text: str, visible: str, at: int) -> tuple[Turn, int, int] | None:
    """The message that comes next, with its first offset and the one after its last."""
    start = gap.end() if (gap := BETWEEN_MESSAGES.match(visible, at)) else at
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text, start)
        message = unwrapped(value)
        if not is_message(message) or not {"content", "parts", *CALLS} & message.keys():
            return None
        turn = next(iter(turns_of(message)), Turn("", role=SYSTEM))
    except (InvalidInput, ValueError, RecursionError):
        return None
    turn = replace(turn, text=clean_text(turn.text), speaker=clean_text(turn.speaker))
    with suppress(InvalidInput):  # The item's own time stands in.
        turn = replace(turn, time=time_of(message))
    return turn, start, end


def unwrapped(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return value
    if is_message(value.get("message")):
        return {**value, **value["message"]}
    return {"content": value["text"], **value} if "text" in value else value


def bare_markers(visible: str) -> list[re.Match[str]]:
    """An INI file may have a [user] and a [system] section too, but it has no reply, and each section once."""
    markers = list(BARE_MARKER.finditer(visible)) if BARE_MARKER.match(visible) else []
    roles = [marker["role"] for marker in markers]
    return markers if roles.count(USER) + roles.count(ASSISTANT) > 1 else []


def marked_turns(text: str, visible: str) -> Iterator[Placed]:
    markers = list(MARKER.finditer(visible)) or bare_markers(visible)
    for marker, end in zip(markers, [*(m.start() for m in markers[1:]), len(text)], strict=False):
        speaker, role = speaker_and_role({"role": marker["role"]})
        start = marker.start() + len(marker[0]) - len(marker[0].lstrip())
        opened = marker.start() + len(marker[0].rstrip())
        words, closing, rest = text[opened:end].rpartition(f"[{marker['role']}:end]")
        time = None
        with suppress(InvalidInput):
            time = read_time(marker.groupdict().get("time"))
        yield start, Turn(words if closing else rest, speaker, role, time)
        if closing and rest.strip():
            yield end - len(rest), Turn(rest)


def labelled_turns(text: str, visible: str, known: Collection[str]) -> Iterator[Placed]:
    labels = turn_labels(visible, known)
    # A label's match takes in the blanks around it, which may stand for an injected block.
    starts = [label.end - len(visible[label.start : label.end].lstrip()) for label in labels]
    for label, start, end in zip(labels, starts, [*starts[1:], len(text)], strict=False):
        words = text[start + len(visible[start : label.end].rstrip()) : end]
        yield start, Turn(words, label.name, role_of_speaker(label.name), checked(label.time))


def checked(time: datetime | None) -> datetime | None:
    """A time with no offset stays without one, and is then read on the clock of its item."""
    try:
        return time if time and read_time(time if time.tzinfo else time.replace(tzinfo=UTC)) else None
    except InvalidInput:
        return None


def with_sender(turn: Turn) -> Turn:
    """In a group chat every member has the role `user`, and the gateway writes "Anouk(telegram:5501): ..."."""
    if turn.speaker.casefold() == USER and (label := label_of(words := turn.text.lstrip())) and label.marked:
        return replace(turn, text=words[label.end :], speaker=label.name)
    return turn
