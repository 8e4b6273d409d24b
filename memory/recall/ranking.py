"""Scoring a pool. A score is a weighted sum of signals, each of which is kept to explain it."""

import math
import re

import numpy as np

from memory.recall.candidates import Candidate, Pool
from memory.recall.query import Query
from memory.text.change_words import RELATIVES
from memory.text.filler import is_junk
from memory.text.words import fold, keywords, speaker_term, stem

WEIGHTS = {
    "meaning": 4.0,  # Cosine of the two vectors.
    "wording": 10.0,  # How well each word of the query is matched by some word, synonyms included.
    "keywords": 1.5,  # BM25.
    "neighbours": 1.0,  # What the passages around it add.
    "time": 4.5,  # In or near the query's dates.
    "dated": 1.8,  # It gives a date, and the query asks when.
    "speaker": 2.3,  # Said by, or about, someone the query names.
    "entities": 0.5,  # It mentions what the query names.
    "graph": 1.0,  # A rare entity or a cause links it to a good match.
    "relative": 2.0,  # Against what is said of a relative, when the query asks about nobody else.
    "substance": 1.0,  # Against filler, and turns that are very short or only ask.
    "proof": 0.2,  # An observation's sources.
}
# How much of a match passes to the passage this many places on. A reply follows what it is about.
CARRY = {1: 0.9, 2: 0.8, -1: 0.8, -2: 0.7}
# Paragraphs lean on each other less than the turns of a conversation do.
PROSE = 0.4
# What a neighbour's words alone can never give: a passage that says it itself comes first.
SECOND_HAND = 0.85
# What an exact match counts extra where a near one is worth nothing.
LITERAL = 3
IDENTIFIER = re.compile(r"(?!(?:19|20)\d\d$)[\d.]{3,}|[a-z]+\d.*")
ASKS_WHO = re.compile(r"\b(?:who|whose|anyone|family|relatives?|children)\b", re.IGNORECASE)
# One short sentence that opens with "My sister" or "Ann's sister".
OWNED_SUBJECT = re.compile(r"(?:[\w ]{1,30}: )?(?:My|Our|\w+'s) (\w+) [^.]{1,80}\.?")
DAY = 86_400
# Keyword scores are divided by at least this share of a rare word's, so a match on common words stays weak.
WEAK_KEYWORDS = 0.5
# How much of its trust the model loses when it can read none of the query.
UNREAD_DISCOUNT = 0.75
# What a unit gets from a matching question just before it, a match two places back, and its document's best.
AFTER_QUESTION = 0.6
TWO_PLACES_BACK = 0.4
SAME_DOCUMENT = 0.8
# A turn of fewer words than this loses, and so does one that ends in a question.
FULL_TURN_WORDS = 20
SHORT_PENALTY = 0.6
QUESTION_PENALTY = 0.8
JUNK_PENALTY = 6
MAX_PROOF = 20
# Without token vectors, the agreement that a cosine usually comes with stands in.
AGREEMENT_BASE = 0.15
AGREEMENT_PER_COSINE = 0.4
MAX_QUERY_TOKENS = 24
# A span this much longer than the query's window still counts in full.
PRECISE_ENOUGH = 31 * DAY
FADE = 7 * DAY


class Match:
    """How well each candidate's own text matches the query. The other signals build on it."""

    def __init__(self, units: list[Candidate], query: Query, dimensions: int) -> None:
        similarity = np.array([unit.similarity for unit in units])
        words, self.word_weights = word_matches(units, query, similarity, dimensions)
        # To a model, all text that it cannot read looks alike.
        trust = 1 - UNREAD_DISCOUNT * query.encoded.unread
        self.meaning, self.words = trust * similarity, trust * words
        self.terms = term_matches(units, query)
        self.wording = self.words @ self.word_weights
        self.keywords = self.terms.sum(axis=1)
        own = (
            WEIGHTS["meaning"] * self.meaning
            + WEIGHTS["wording"] * self.wording
            + WEIGHTS["keywords"] * self.keywords
        )
        # From 0 for the median candidate to 1 for the best.
        self.standing = np.clip((own - np.median(own)) / max(own.max() - np.median(own), 1), 0, 1)


def score(pool: Pool, query: Query, dimensions: int) -> dict[str, np.ndarray]:
    """Each signal's weighted part of every candidate's score."""
    units = pool.candidates
    match = Match(units, query, dimensions)
    signals = {
        "meaning": match.meaning,
        "wording": match.wording,
        "keywords": match.keywords,
        "neighbours": neighbours(units, match),
        "time": closeness(units, query),
        "dated": dated(units, query),
        "speaker": spoken(units, query),
        "entities": named_entities(units, query),
        "graph": linked(pool, match),
        "relative": about_relative(units, query),
        "substance": substance(units),
        "proof": proof(units),
    }
    return {name: WEIGHTS[name] * values for name, values in signals.items()}


def term_matches(units: list[Candidate], query: Query) -> np.ndarray:
    """For each unit and query term, its BM25 score as a share of the best unit's."""
    terms = np.array([unit.term_scores for unit in units]).reshape(len(units), len(query.terms))
    terms /= max(terms.sum(axis=1).max(), WEAK_KEYWORDS * query.rare_weight)
    terms *= [1 + LITERAL * literalness(term.word, query) for term in query.terms]
    return terms


def neighbours(units: list[Candidate], match: Match) -> np.ndarray:
    """A reply rarely repeats what it is about, so the passages around it count too."""
    layout = Layout(units)
    completed = WEIGHTS["wording"] * (layout.spread(match.words) @ match.word_weights - match.wording)
    completed += WEIGHTS["keywords"] * (layout.spread(match.terms).sum(axis=1) - match.keywords)
    asked = layout.beside(match.standing * np.array(["?" in unit.text for unit in units]), 1)
    context = (
        SECOND_HAND * completed + AFTER_QUESTION * asked + TWO_PLACES_BACK * layout.beside(match.standing, 2)
    )
    return np.where(turns(units), 1, PROSE) * context + SAME_DOCUMENT * layout.document_best(match.standing)


def turns(units: list[Candidate]) -> np.ndarray:
    return np.array([bool(unit.speaker) for unit in units])


def dated(units: list[Candidate], query: Query) -> np.ndarray:
    """The query asks when, and the unit gives a date."""
    return np.array([query.asks_when and unit.start is not None for unit in units])


def named_entities(units: list[Candidate], query: Query) -> np.ndarray:
    """The share of the query's entities that the unit mentions."""
    return np.array([unit.entities for unit in units]) / max(len(query.entities), 1)


def linked(pool: Pool, match: Match) -> np.ndarray:
    """A weak match gains from the best match that leads to it."""
    standing = dict(zip((unit.id for unit in pool.candidates), match.standing, strict=True))
    best_link = {
        pk: max(standing.get(seed, 0) * link for seed, link in links) for pk, links in pool.links.items()
    }
    return np.array([best_link.get(unit.id, 0) for unit in pool.candidates]) * (1 - match.standing)


def about_relative(units: list[Candidate], query: Query) -> np.ndarray:
    """ "My sister lives in Lisbon" does not say where the speaker lives."""
    if ASKS_WHO.search(query.text) or not RELATIVES.isdisjoint(keywords(query.text)):
        return np.zeros(len(units))
    owned = (OWNED_SUBJECT.fullmatch(unit.text) for unit in units)
    return -np.array([bool(found and stem(found[1]) in RELATIVES) for found in owned], float)


def substance(units: list[Candidate]) -> np.ndarray:
    """Turns that are very short, or only ask, seldom hold an answer, and junk never does."""
    lengths = np.array([unit.length for unit in units])
    questions = np.array([unit.text.endswith("?") for unit in units])
    shortness = np.minimum(np.log((1 + lengths) / FULL_TURN_WORDS), 0)
    junk = np.array([is_junk(unit.text, unit.speaker) for unit in units])
    return turns(units) * (SHORT_PENALTY * shortness - QUESTION_PENALTY * questions) - JUNK_PENALTY * junk


def proof(units: list[Candidate]) -> np.ndarray:
    """An observation with more sources is more likely to hold."""
    return np.log([min(max(unit.proof_count, 1), MAX_PROOF) for unit in units])


def literalness(word: str, query: Query) -> float:
    """A model cannot tell INV-20931 from INV-20913, nor one word from another in a script that it does not know."""
    return bool(IDENTIFIER.fullmatch(word)) if word.isascii() else query.encoded.unread


def word_matches(
    units: list[Candidate], query: Query, similarity: np.ndarray, dimensions: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each unit and query token, the best agreement of sign bits with a token of the unit; and the weights."""
    weights = np.array(query.token_weights)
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


class Layout:
    """Where the candidates stand in their documents. Several facts may share a passage."""

    def __init__(self, units: list[Candidate]) -> None:
        places = [(unit.document or unit.id, unit.position) for unit in units]
        slots = {place: number for number, place in enumerate(dict.fromkeys(places))}
        documents = {name: number for number, name in enumerate(dict.fromkeys(name for name, _ in places))}
        self.slot = np.array([slots[place] for place in places])
        self.document = np.array([documents[name] for name, _ in places])
        # -1 is the last row of `pooled`, which stays zero.
        self.earlier = {
            step: np.array([slots.get((name, at - step), -1) for name, at in places]) for step in CARRY
        }

    @staticmethod
    def pooled(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
        best = np.zeros((groups.max() + 2, *values.shape[1:]))
        np.maximum.at(best, groups, values)
        return best

    def beside(self, values: np.ndarray, step: int) -> np.ndarray:
        """For each unit, the value of the passage `step` places before it."""
        return self.pooled(values, self.slot)[self.earlier[step]]

    def spread(self, values: np.ndarray) -> np.ndarray:
        """For each unit and column, its own value or what a neighbour carries over, whichever is more."""
        best = self.pooled(values, self.slot)
        return np.maximum.reduce(
            [values, *(share * best[self.earlier[step]] for step, share in CARRY.items())]
        )

    def document_best(self, values: np.ndarray) -> np.ndarray:
        return self.pooled(values, self.document)[self.document]


def closeness(units: list[Candidate], query: Query) -> np.ndarray:
    """1 inside the window, and fading over about a week outside it."""
    if not query.window:
        return np.zeros(len(units))
    start, end = (moment.timestamp() for moment in query.window)

    def near(first: float, last: float) -> float:
        # "Last year" says little of one day.
        vagueness = min(1, (end - start + PRECISE_ENOUGH) / max(last - first, 1))
        return vagueness * math.exp(-max(start - last, first - end, 0) / FADE)

    return np.array(
        [max(near(u.mentioned, u.mentioned), near(u.start, u.end) if u.start and u.end else 0) for u in units]
    )


def spoken(units: list[Candidate], query: Query) -> np.ndarray:
    """A name counts where it is talked about, but not where it is only called: "Thanks, Ann!"."""
    if not query.speakers:
        return np.zeros(len(units))
    named = {speaker_term(name) for name in query.speakers}
    theirs = {speaker: speaker_term(speaker) in named for speaker in {unit.speaker for unit in units}}
    name = rf"\b(?:{'|'.join(map(re.escape, query.speakers))})\b"
    anywhere, as_subject = (
        re.compile(name),
        re.compile(rf"{name}(?:'s| \w)|\b(?:with|to|for|from|by|about) {name}"),
    )
    return np.array(
        [
            theirs[u.speaker] or bool((as_subject if u.speaker else anywhere).search(fold(u.text)))
            for u in units
        ]
    )
