"""From passages to facts and their vectors. Nothing here writes."""

import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from memory.conf import conf
from memory.errors import BadReply, ProviderError
from memory.index.indexing import Vectors
from memory.models import Bank, Passage
from memory.retain.facts import Fact, Outcomes, verbatim

if TYPE_CHECKING:
    from memory.retain.llm_extraction import LLMExtractor

GROUP = 256


class VerbatimExtractor:
    def extract(self, bank: Bank, passages: Sequence[Passage]) -> Iterator[Outcomes]:
        yield [(passage, [verbatim(passage)]) for passage in passages]

    def tokens_used(self) -> tuple[int, int]:
        return 0, 0


def get_extractor(bank: Bank) -> "VerbatimExtractor | LLMExtractor":
    """Its `extract` yields together what one model call paid for, so that stopping between yields wastes nothing.

    The passages may be unsaved and of several documents. A ProviderError leaves the rest for later.
    """
    if not conf.uses_llm or (bank.extraction_mode == Bank.Extraction.VERBATIM and not bank.retain_strategies):
        return VerbatimExtractor()
    from memory.retain.llm_extraction import LLMExtractor  # A process with no LLM need not load pydantic.

    return LLMExtractor()


class Extraction:
    """The slow work on passages, begun outside any transaction and kept until it is stored."""

    def __init__(self, bank: Bank, seconds: float = float("inf")) -> None:
        self.bank = bank
        self.vectors = Vectors()
        self.stop_at = time.monotonic() + seconds
        self.outcomes: dict[object, list[Fact] | BadReply] = {}
        self.own: dict[object, Fact] = {}  # With an LLM, each passage in its own words.
        self.attempted: set[object] = set()
        self.interruption: ProviderError | None = None

    def run(self, passages: Sequence[Passage]) -> None:
        """Passages that time or the provider leave undone are stored as they are, and extracted later."""
        passages = [passage for passage in passages if passage.pk not in self.attempted]
        self.attempted.update(passage.pk for passage in passages)
        self.outcomes.update((passage.pk, []) for passage in passages if not passage.holds_facts)
        passages = [passage for passage in passages if passage.holds_facts]
        if conf.uses_llm:
            self.own.update((passage.pk, verbatim(passage, search_only=True)) for passage in passages)
        extractor = get_extractor(self.bank)
        for start in range(0, len(passages), GROUP):
            if self.interruption or (start and time.monotonic() > self.stop_at):
                return
            group = passages[start : start + GROUP]
            try:
                for outcomes in extractor.extract(self.bank, group):
                    self.outcomes.update((passage.pk, outcome) for passage, outcome in outcomes)
                    if time.monotonic() > self.stop_at:
                        break
            except ProviderError as error:
                self.interruption = error
            try:
                self.embed(group)
            except ProviderError as error:
                if not conf.uses_llm:
                    raise
                self.interruption = error  # The facts are paid for. They are stored, and indexed later.

    def embed(self, passages: Sequence[Passage]) -> None:
        said = [(fact.text, passage.speaker) for passage in passages for fact in self.facts_of(passage)]
        self.vectors.add([text for text, _ in said], [speaker for _, speaker in said])

    def facts_of(self, passage: Passage) -> list[Fact]:
        """What was extracted, and beside it the passage itself, unless that is all that was extracted."""
        outcome, own = self.outcomes.get(passage.pk), self.own.get(passage.pk)
        facts = outcome if isinstance(outcome, list) else []
        return [*facts, own] if own and [fact.text for fact in facts] != [own.text] else facts

    def mark(self, passage: Passage) -> None:
        outcome = self.outcomes.get(passage.pk)
        passage.extracted, passage.searchable = isinstance(outcome, list), True
        passage.extraction_error = str(outcome)[:500] if isinstance(outcome, BadReply) else ""
