"""Deciding which facts a passage holds. Nothing here writes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from memory.errors import BadReply
from memory.models import Bank, Passage
from memory.text.dates import find_window
from memory.text.names import find_names

AGENT_SPEAKERS = {"assistant", "agent", "ai", "bot"}


@dataclass(eq=False)
class Fact:
    text: str
    fact_type: str = "world"
    occurred_start: datetime | None = None
    occurred_end: datetime | None = None
    entities: list[tuple[str, str]] = field(default_factory=list)  # (name, kind); the kind may be empty
    caused_by: list["Fact"] = field(default_factory=list)


class Extractor(Protocol):
    def extract(
        self, bank: Bank, passages: Sequence[Passage]
    ) -> Iterator[tuple[Passage, list[Fact] | BadReply]]:
        """Yield each passage with its facts, or with the reason why it alone failed.

        The passages may be unsaved and of several documents; `passage.document.external_id` tells them apart.
        Raising a ProviderError keeps what was yielded and leaves the rest for later.
        """


class VerbatimExtractor:
    """Each passage is one fact, with dates and names found by rule."""

    def extract(
        self, bank: Bank, passages: Sequence[Passage]
    ) -> Iterator[tuple[Passage, list[Fact] | BadReply]]:
        for passage in passages:
            text = passage.spoken_text
            start, end = find_window(text, passage.local_time) or (None, None)
            fact_type = "experience" if passage.speaker.casefold() in AGENT_SPEAKERS else "world"
            names = [passage.speaker, *find_names(text)]
            yield passage, [Fact(text, fact_type, start, end, [(name, "") for name in names if name])]


def get_extractor(bank: Bank) -> Extractor:
    return VerbatimExtractor()
