"""Which sentences of a long memory to quote. A short one is always quoted whole."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, compress

import numpy as np

from memory.api import Outdated
from memory.index.statements import CERTAIN, DISCLOSING, SENTENCE
from memory.kinds import Kind
from memory.recall.candidates import Candidate
from memory.recall.query import Query
from memory.text.roles import ASSISTANT
from memory.text.words import count_tokens, fold, keywords

Span = tuple[int, int]  # Characters of the memory's text.

SHORT_TOKENS = 30
SHORTEST_STEM = 4
# What a sentence is worth for saying anything, and for being about its speaker. Holding the query's words adds 1.
SAYS_SOMETHING, DISCLOSES = 0.3, 0.5
# A person's question says something of them, but less than a statement does.
QUESTION = 0.5
SHARE_OF_BEST = 0.65
LIKELY = 0.5
STANDING = [Kind.CONSTRAINT, Kind.INSTRUCTION]


class Excerpts:
    def __init__(self, unit: Candidate, query: Query) -> None:
        self.unit, self.query = unit, query
        self.sentences = np.frombuffer(unit.sentences, SENTENCE)
        self.spans: list[Span] = list(
            zip(self.sentences["start"].tolist(), self.sentences["end"].tolist(), strict=True)
        )
        self.is_short = len(self.spans) == 1 or unit.is_observation or count_tokens(unit.text) <= SHORT_TOKENS

    @cached_property
    def kinds(self) -> np.ndarray:
        return self.sentences["kinds"] / CERTAIN

    @cached_property
    def substance(self) -> np.ndarray:
        asking = self.kinds[:, Kind.REQUEST] * (1 if self.unit.role == ASSISTANT else QUESTION)
        return 1 - self.kinds[:, Kind.FILLER] - self.kinds[:, Kind.DENIAL] - asking

    def matching(self, tokens: int) -> list[Span]:
        """The sentences that bear most on the query, within about so many tokens."""
        if self.is_short:
            return self.spans
        # A stem starts the words that it stands for, but for its last letter: "allergi", "allergy".
        stems = [
            (term.word[: max(len(term.word) - 1, SHORTEST_STEM)], term.weight) for term in self.query.terms
        ]
        stems = list(compress(stems, self.unit.term_scores))
        texts = (fold(self.unit.text[start:end]) for start, end in self.spans)
        held = np.array([sum(weight for stem, weight in stems if stem in text) for text in texts])
        own = self.kinds[:, DISCLOSING].sum(axis=1) * (self.unit.role != ASSISTANT)
        worth = self.substance * (
            SAYS_SOMETHING + held / max(held.max(), self.query.rare_weight) + DISCLOSES * own
        )
        best, *rest = np.argsort(-worth, kind="stable").tolist()
        chosen, left = [self.spans[best]], tokens - self.tokens(best)
        for number in rest:
            if worth[number] >= SHARE_OF_BEST * worth[best] and self.tokens(number) <= left:
                chosen.append(self.spans[number])
                left -= self.tokens(number)
        return sorted(chosen)

    def full(self) -> list[Span]:
        """All but its courtesies and an assistant's questions."""
        return self.spans if self.is_short else self.where(self.substance > QUESTION / 2)

    def likely(self, kinds: Sequence[Kind]) -> list[Span]:
        """The likeliest sentence of these kinds, and the others that probably are."""
        if self.is_short:
            return self.spans
        chances = self.kinds[:, kinds].sum(axis=1)
        return self.where(chances >= min(chances.max(), LIKELY))

    def question(self) -> list[Span]:
        """What a short reply to it answers: its last questions, or else how it ends."""
        return self.where(self.kinds[:, Kind.REQUEST] > LIKELY)[-2:] or self.spans[-2:]

    def where(self, wanted: np.ndarray) -> list[Span]:
        return list(compress(self.spans, wanted.tolist()))

    def tokens(self, number: int) -> int:
        return count_tokens(self.unit.text[slice(*self.spans[number])])


def overlaps(span: Span, part: Outdated) -> bool:
    return span[0] < part.end and part.start < span[1]


def replaced_in(span: Span, unit: Candidate) -> list[Span]:
    return [
        (max(part.start, span[0]), min(part.end, span[1])) for part in unit.outdated if overlaps(span, part)
    ]


def holds(span: Span, unit: Candidate) -> bool:
    """Whether the sentence still says something, as it does when only one of its clauses was replaced."""
    if not (replaced := replaced_in(span, unit)):
        return True
    edges = [span[0], *chain(*replaced), span[1]]
    rest = (unit.text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True))
    return any(keywords(words) and not words.endswith(":") for words in rest)  # A heading says nothing.


def still_true(spans: Iterable[Span], unit: Candidate) -> list[Span]:
    return [span for span in spans if holds(span, unit)]
