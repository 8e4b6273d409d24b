"""Scoring the candidates. A score is a sum of signals, each of which is kept to explain it."""

import re

import numpy as np

from memory.recall.candidates import Candidate
from memory.recall.layout import Layout
from memory.recall.matching import Match
from memory.recall.query import Query
from memory.text.change_words import RELATIVES
from memory.text.filler import is_junk
from memory.text.words import fold, keywords, speaker_term, stem

Features = dict[str, np.ndarray]

# Each signal is a weighted sum of features. `python -m benchmarks.recall_weights` fits the weights.
WEIGHTS = {
    "meaning": {"cosine": 4.0},
    "wording": {"words": 9.05},
    "keywords": {"bm25": 1.2},
    "neighbours": {
        "words nearby": 11.65,
        "keywords nearby": 0.46,
        "after a question": 0.96,
        "two after a match": 0.41,
        "document's best": 1.5,
    },
    "time": {"in window": 4.77},
    "dated": {"gives a date": 1.82},
    "speaker": {"named speaker": 2.51},
    "entities": {"named entities": 0.5},
    "graph": {"cause or effect": 1.0},
    "relative": {"about a relative": -2.0},
    "substance": {"short": -0.24, "ends in a question": -0.4, "asks": -0.38, "names": 0.44, "junk": -6.0},
    "proof": {"sources": 0.2},
}
# How much of a match passes to the passage this many places on. A reply follows what it is about.
CARRY = {1: 0.9, 2: 0.8, -1: 0.8, -2: 0.7}
# Paragraphs lean on each other less than the turns of a conversation do.
PROSE = 0.4
# A word counts as tanh(this * its match): to match every word fairly is worth more than to match one exactly.
SATURATION = 2
ASKS_WHO = re.compile(r"\b(?:who|whose|anyone|family|relatives?|children)\b", re.IGNORECASE)
# A short turn that opens, after any greeting, with "My sister" or "Ann's sister", and turns to nobody else.
OWNED_SUBJECT = re.compile(
    r"(?:[\w ]{1,30}: )?(?:\w+(?: \w+)?[!,.] )?(?:[Mm]y|[Oo]ur|\w+'s) (\w+) (?!.*\b(?:I|[Ww]e|[Mm]y)\b).{1,120}"
)
NAME_OR_TITLE = re.compile(r' [A-Z"](?<=[a-z] .)\w')  # In the middle of a sentence.
DAY = 86_400
FULL_TURN_WORDS = 20
MAX_NAMES = 3
MAX_PROOF = 20
# A span this much longer than the query's window still counts in full.
PRECISE_ENOUGH = 31 * DAY
FADE = 7 * DAY


def score(units: list[Candidate], query: Query, match: Match) -> dict[str, np.ndarray]:
    """Each signal's part of every candidate's score."""
    found = features(units, query, match)
    return {
        signal: np.array(list(weights.values())) @ np.array([found[name] for name in weights])
        for signal, weights in WEIGHTS.items()
    }


def features(units: list[Candidate], query: Query, match: Match) -> Features:
    turns = np.array([bool(unit.speaker) for unit in units])
    asks = np.array(["?" in unit.text for unit in units])
    return {
        "cosine": match.meaning,
        "words": np.tanh(SATURATION * match.words) @ match.word_weights,
        "bm25": match.keywords,
        **neighbours(Layout(units), match, turns, asks),
        "in window": closeness(units, query),
        "gives a date": dated(units, query),
        "named speaker": spoken(units, query),
        "named entities": named_entities(units, query),
        "cause or effect": caused(units, match),
        "about a relative": about_relative(units, query),
        **substance(units, turns, asks),
        "sources": proof(units),
    }


def neighbours(layout: Layout, match: Match, turns: np.ndarray, asks: np.ndarray) -> Features:
    """A reply rarely repeats what it is about, so the passages around it count too."""
    own = np.hstack([match.words, match.terms])
    carried = np.maximum.reduce([share * layout.beside(own, step) for step, share in CARRY.items()])
    words, terms = np.hsplit(np.maximum(carried - own, 0), [len(match.word_weights)])
    leaning = np.where(turns, 1, PROSE)
    return {
        "words nearby": leaning * (words @ match.word_weights),
        "keywords nearby": leaning * terms.sum(axis=1),
        "after a question": leaning * layout.beside(match.standing * asks, 1),
        "two after a match": leaning * layout.beside(match.standing, 2),
        "document's best": layout.document_best(match.standing),
    }


def dated(units: list[Candidate], query: Query) -> np.ndarray:
    """The query asks when, and the unit gives a date."""
    return np.array([query.asks_when and unit.start is not None for unit in units])


def named_entities(units: list[Candidate], query: Query) -> np.ndarray:
    """The share of the query's entities that the unit mentions."""
    return np.array([unit.entities for unit in units]) / max(len(query.entities), 1)


def caused(units: list[Candidate], match: Match) -> np.ndarray:
    """A weak match gains from a good one that is its cause or its effect."""
    numbers = {unit.id: number for number, unit in enumerate(units)}
    links = np.zeros(len(units))
    for effect, unit in enumerate(units):
        for cause in unit.causes:
            if cause in numbers:
                pair = [numbers[cause], effect]
                links[pair] = np.maximum(links[pair], match.standing[pair[::-1]])
    return links * (1 - match.standing)


def about_relative(units: list[Candidate], query: Query) -> np.ndarray:
    """ "My sister lives in Lisbon" does not say where the speaker lives."""
    if ASKS_WHO.search(query.text) or not RELATIVES.isdisjoint(keywords(query.text)):
        return np.zeros(len(units))
    owned = (OWNED_SUBJECT.fullmatch(unit.text) for unit in units)
    return np.array([bool(found and stem(found[1]) in RELATIVES) for found in owned], float)


def substance(units: list[Candidate], turns: np.ndarray, asks: np.ndarray) -> Features:
    """Turns that are very short, or ask, seldom hold an answer, and junk never does. Those with names often do."""
    lengths = np.array([unit.length for unit in units])
    return {
        "short": turns * np.maximum(np.log(FULL_TURN_WORDS / (1 + lengths)), 0),
        "ends in a question": turns * np.array([unit.text.endswith("?") for unit in units]),
        "asks": turns * asks,
        "names": turns * np.minimum([len(NAME_OR_TITLE.findall(unit.text)) for unit in units], MAX_NAMES),
        "junk": np.array([is_junk(unit.text, unit.speaker) for unit in units]),
    }


def proof(units: list[Candidate]) -> np.ndarray:
    """An observation with more sources is more likely to hold."""
    return np.log(np.clip([unit.proof_count for unit in units], 1, MAX_PROOF))


def closeness(units: list[Candidate], query: Query) -> np.ndarray:
    """1 inside the window, and fading over about a week outside it."""
    if not query.window:
        return np.zeros(len(units))
    start, end = (moment.timestamp() for moment in query.window)

    def near(first: np.ndarray, last: np.ndarray) -> np.ndarray:
        # "Last year" says little of one day.
        vagueness = np.minimum(1, (end - start + PRECISE_ENOUGH) / np.maximum(last - first, 1))
        return vagueness * np.exp(-np.maximum(np.maximum(start - last, first - end), 0) / FADE)

    said, first, last = np.array([(unit.mentioned, unit.start, unit.end) for unit in units], float).T
    return np.fmax(near(said, said), near(first, last))  # It passes over the NaN of a unit with no date.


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

    def is_about(unit: Candidate) -> bool:
        text = fold(unit.text)
        spelled = any(name in text for name in query.speakers)  # Far quicker than the patterns.
        return spelled and bool((as_subject if unit.speaker else anywhere).search(text))

    return np.array([theirs[unit.speaker] or is_about(unit) for unit in units])
