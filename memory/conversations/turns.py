"""A turn: what one speaker said at one time."""

from dataclasses import dataclass
from datetime import datetime

MAX_SPEAKER = 64


@dataclass(frozen=True)
class Turn:
    """`role` is one of `memory.text.roles.ROLES`, or empty for a person who is known by name alone."""

    text: str
    speaker: str = ""
    role: str = ""
    time: datetime | None = None


def speaker_name(name: object) -> str:
    """A name as it can be stored: on one line, and no longer than its column."""
    return " ".join(str(name or "").split())[:MAX_SPEAKER].strip()
