"""How well each candidate's own text matches the query, word by word. The other signals build on it."""

import re

import numpy as np

from memory.recall.candidates import Candidate
from memory.recall.query import Query

# The parts of a text's own match.
MEANING, WORDING, KEYWORDS = 4, 10, 1.5
# What an exact match counts extra where a near one is worth nothing.
LITERAL = 4
IDENTIFIER = re.compile(r"(?!(?:19|20)\d\d$)[\d.]{3,}|[a-z]+\d.*")
# Keyword scores are divided by at least this share of a rare word's, so a match on common words stays weak.
WEAK_KEYWORDS = 0.5
# How much of its trust the model loses when it can read none of the query.
UNREAD_DISCOUNT = 0.75
# Without token vectors, the agreement that a cosine usually comes with stands in.
AGREEMENT_BASE = 0.15
AGREEMENT_PER_COSINE = 0.4
MAX_QUERY_TOKENS = 24


class Match:
    def __init__(self, units: list[Candidate], query: Query, dimensions: int) -> None:
        similarity = np.array([unit.similarity for unit in units])
        words, self.word_weights = word_matches(units, query, similarity, dimensions)
        # To a model, all text that it cannot read looks alike.
        trust = 1 - UNREAD_DISCOUNT * query.encoded.unread
        self.meaning, self.words = trust * similarity, trust * np.maximum(words, 0)
        self.terms = term_matches(units, query)
        self.wording = self.words @ self.word_weights
        self.keywords = self.terms.sum(axis=1)
        self.own = MEANING * self.meaning + WORDING * self.wording + KEYWORDS * self.keywords
        # From 0 for the median candidate to 1 for the best.
        above = self.own - np.sort(self.own)[(len(units) - 1) // 2]
        self.standing = np.maximum(above, 0) / max(above.max(), 1)


def term_matches(units: list[Candidate], query: Query) -> np.ndarray:
    """For each unit and query term, its BM25 score as a share of the best unit's."""
    terms = np.array([unit.term_scores for unit in units]).reshape(len(units), len(query.terms))
    terms /= max(terms.sum(axis=1).max(), WEAK_KEYWORDS * query.rare_weight)
    terms *= [1 + LITERAL * literalness(term.word, query) for term in query.terms]
    return terms


def literalness(word: str, query: Query) -> float:
    """A model cannot tell INV-20931 from INV-20913, nor one word from another in a script that it does not know."""
    return bool(IDENTIFIER.fullmatch(word)) if word.isascii() else query.encoded.unread


def word_matches(
    units: list[Candidate], query: Query, similarity: np.ndarray, dimensions: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each unit and query token, the best agreement of sign bits with a token of the unit; and the weights."""
    weights = query.token_weights
    estimate = AGREEMENT_BASE + AGREEMENT_PER_COSINE * similarity[:, None]
    signed = [number for number, unit in enumerate(units) if unit.signs]
    if not signed or not weights.any():
        return estimate, np.ones(1)
    heaviest = np.argsort(-weights)[:MAX_QUERY_TOKENS]
    width = query.encoded.signs.shape[1]
    chunk = np.uint64 if width % 8 == 0 else np.uint8
    tokens = (
        np.frombuffer(b"".join(unit.signs for unit in units), np.uint8)
        .reshape(-1, width)
        .view(chunk)
        .T.copy()
    )
    asked = query.encoded.signs[heaviest].view(chunk)
    differing = np.zeros((len(asked), tokens.shape[1]), np.uint16)
    for column, stored in zip(asked.T, tokens, strict=True):
        differing += np.bitwise_count(column[:, None] ^ stored)
    starts = np.cumsum([0, *(len(units[number].signs) // width for number in signed)])[:-1]
    matches = np.repeat(estimate, len(asked), axis=1)
    matches[signed] = 1 - 2 / dimensions * np.minimum.reduceat(differing, starts, axis=1).T
    return matches, weights[heaviest] / weights[heaviest].sum()
