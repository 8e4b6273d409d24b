"""What an extractor returns, and the fact that a passage is in its own words."""

from dataclasses import dataclass, field
from datetime import datetime

from memory.errors import BadReply
from memory.models import Passage
from memory.text.dates import find_window
from memory.text.names import find_names
from memory.text.roles import ASSISTANT


@dataclass(eq=False)
class Fact:
    text: str
    fact_type: str = "world"
    occurred_start: datetime | None = None
    occurred_end: datetime | None = None
    entities: list[tuple[str, str]] = field(default_factory=list)  # (name, kind); the kind may be empty
    caused_by: list["Fact"] = field(default_factory=list)
    label_tags: list[str] = field(default_factory=list)
    search_only: bool = False
    by_rule: bool = False  # No LLM has named what it is about.


# Passages that were read together, each with its facts or with the reason why it alone failed.
Outcomes = list[tuple[Passage, list[Fact] | BadReply]]


def verbatim(passage: Passage, search_only: bool = False) -> Fact:
    """The passage as one fact, with dates and names found by rule."""
    text = passage.spoken_text
    windows = (find_window(part, passage.local_time) for part in (passage.said, passage.heading))
    start, end = next(filter(None, windows), (None, None))
    fact_type = "experience" if passage.role == ASSISTANT else "world"
    names = [passage.speaker, *find_names(text)]
    entities = [(name, "") for name in names if name]
    return Fact(text, fact_type, start, end, entities, search_only=search_only, by_rule=not search_only)
