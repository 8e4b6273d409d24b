"""Deciding which facts a passage holds. Nothing here writes."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from memory.conf import conf
from memory.models import Bank, Passage
from memory.retain.facts import Outcomes, verbatim


class Extractor(Protocol):
    def extract(self, bank: Bank, passages: Sequence[Passage]) -> Iterator[Outcomes]:
        """Yield together what one model call paid for, so that stopping between yields wastes nothing.

        The passages may be unsaved and of several documents; `passage.document.external_id` tells them apart.
        Raising a ProviderError keeps what was yielded and leaves the rest for later.
        """

    def tokens_used(self) -> tuple[int, int]:
        """Read and written by a model so far."""


class VerbatimExtractor:
    def extract(self, bank: Bank, passages: Sequence[Passage]) -> Iterator[Outcomes]:
        yield [(passage, [verbatim(passage)]) for passage in passages]

    def tokens_used(self) -> tuple[int, int]:
        return 0, 0


def get_extractor(bank: Bank) -> Extractor:
    if not conf.uses_llm or (bank.extraction_mode == Bank.Extraction.VERBATIM and not bank.retain_strategies):
        return VerbatimExtractor()
    from memory.retain.llm_extraction import LLMExtractor  # A process with no LLM need not load pydantic.

    return LLMExtractor()
