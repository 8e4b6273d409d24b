"""The contract of a judge: pairs of statements in, and for each a verdict with its confidence."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple, Protocol


class Verdict(StrEnum):
    """What the later statement does to the earlier."""

    SAME = "same"
    REPLACES = "replaces"  # It gives a new value.
    TAKES_BACK = "takes back"  # It ends the old value, and gives no other.
    BOTH_HOLD = "both hold"


class Judgement(NamedTuple):
    verdict: Verdict
    confidence: float  # From 0 to 1. For a change, that there is one of either kind.

    @property
    def change(self) -> float:
        """The probability that the earlier statement no longer holds."""
        if self.verdict == Verdict.SAME:
            return 0
        return 1 - self.confidence if self.verdict == Verdict.BOTH_HOLD else self.confidence


class Judge(Protocol):
    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        """Each pair is an earlier statement and a later one, by the same person or about the same things."""
