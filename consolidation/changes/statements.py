"""The statements of a fact: its sentences that could be replaced, or replace another, and their clauses."""

import re
from dataclasses import dataclass, replace

from memory.kinds import Kind, classify
from memory.models import MemoryUnit
from memory.text.sentences import sentence_spans

LASTING = [Kind.CONSTRAINT, Kind.FACT, Kind.INSTRUCTION]
# The probability of claiming something, from which a sentence is a statement.
MIN_CLAIM = 0.25
# A longer sentence is judged clause by clause.
LONG_SENTENCE = 200
BEFORE_CLAUSE = re.compile(r", (?=(?:and|but|so) )|; | [-–—] ")
# Finer: also before the items of a list.
BEFORE_PART = re.compile(r",? (?:and|but|or) |; |, (?=[\w'-]{1,30}(?: [\w'-]{1,30}){0,2}(?:,| and | or ))")
MIN_FIRST_WORDS = 3


@dataclass(frozen=True)
class Statement:
    fact: MemoryUnit
    start: int
    end: int
    lasting: float = 0  # The probability that it is a lasting fact, constraint or instruction.

    @property
    def text(self) -> str:
        return self.fact.text[self.start : self.end]

    def cut(self, gap: re.Pattern[str]) -> list["Statement"]:
        """The first piece is kept long enough to say something: "Ann and Bob" is one subject."""
        pieces: list[Statement] = []
        start = self.start
        for found in gap.finditer(self.fact.text, self.start, self.end):
            if pieces or len(self.fact.text[start : found.start()].split()) >= MIN_FIRST_WORDS:
                pieces.append(replace(self, start=start, end=found.start()))
                start = found.end()
        return [*pieces, replace(self, start=start)]

    def parts(self) -> list["Statement"]:
        """What may be replaced apart from the rest, as "nuts" may in "I'm allergic to nuts and eggs"."""
        return self.cut(BEFORE_PART)


def heading_of(fact: MemoryUnit) -> str:
    heading = fact.passage.heading if fact.passage else ""
    return heading if fact.text.removeprefix(f"{fact.speaker}: ").startswith(f"{heading}: ") else ""


def statements(fact: MemoryUnit) -> list[Statement]:
    """An assistant's turns have none: its advice all holds, and it overrules nothing that it was told."""
    if fact.by_assistant:
        return []
    said = fact.text.removeprefix(f"{fact.speaker}: ").removeprefix(f"{heading_of(fact)}: ")
    skipped = len(fact.text) - len(said)
    found = []
    for start, end in sentence_spans(said):
        sentence = Statement(fact, skipped + start, skipped + end)
        found += sentence.cut(BEFORE_CLAUSE) if end - start > LONG_SENTENCE else [sentence]
    kinds = classify([each.text for each in found])
    # A request that is no question may well change something: "Take milk off the list."
    asks = kinds[:, Kind.REQUEST] * [each.text.endswith("?") for each in found]
    claims = 1 - asks - kinds[:, Kind.FILLER] - kinds[:, Kind.DENIAL]
    return [
        replace(each, lasting=lasting)
        for each, claim, lasting in zip(found, claims, kinds[:, LASTING].sum(axis=1).tolist(), strict=True)
        if claim >= MIN_CLAIM
    ]
