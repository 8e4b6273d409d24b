"""What is known of each candidate, as numbers that the ranking weighs."""

import re

import numpy as np

from memory.index.statements import CERTAIN, DISCLOSING, SENTENCE
from memory.kinds import Intent, Kind
from memory.recall.candidates import Candidate
from memory.recall.layout import Layout
from memory.recall.matching import Match
from memory.recall.query import Query
from memory.text.roles import ASSISTANT, MACHINE_ROLES
from memory.text.words import fold, speaker_term

Features = dict[str, np.ndarray]

EMPTY = [Kind.FILLER, Kind.DENIAL, Kind.REQUEST]
# How much of a match passes to the passage this many places on. A reply follows what it is about.
CARRY = {1: 0.9, 2: 0.8, -1: 0.8, -2: 0.7}
# A word counts as tanh(this * its match): to match every word fairly is worth more than to match one exactly.
SATURATION = 2
NAME_OR_TITLE = re.compile(r' [A-Z"](?<=[a-z] .)\w')  # In the middle of a sentence.
FIRST_PERSON = re.compile(r"\b(?:I|i|[Ww]e)\b")
OWNED = re.compile(r"\b(?:[Mm]y|[Oo]ur)\b")
OWNED_SUBJECT = re.compile(r"[:.!?] (?:[Mm]y|[Oo]ur) ")
ALIKE = 0.4  # A cosine. At twice this, two texts are the same question.
DIGIT = re.compile(r"\d")
DAY = 86_400
USUAL_LENGTH = 15
SHORT_ANSWER_WORDS = 6
MAX_NAMES = 3
MAX_PROOF = 20
# A span this much longer than the query's window still counts in full.
PRECISE_ENOUGH = 31 * DAY
FADE = 7 * DAY


class Said:
    """Who said each candidate, and what kinds of thing."""

    def __init__(self, units: list[Candidate], layout: Layout) -> None:
        sentences = np.frombuffer(b"".join(unit.sentences for unit in units), SENTENCE)["kinds"] / CERTAIN
        ends = np.cumsum([len(unit.sentences) // SENTENCE.itemsize for unit in units])
        starts = np.append(0, ends[:-1])
        self.kinds = np.maximum.reduceat(sentences, starts)
        self.disclosure = np.maximum.reduceat(sentences[:, DISCLOSING].sum(axis=1), starts)
        self.ends_asking = sentences[ends - 1, Kind.REQUEST]
        self.lengths = np.array([unit.length for unit in units])
        self.turn = np.array([bool(unit.speaker) for unit in units])
        self.assistant = np.array([unit.role == ASSISTANT for unit in units])
        self.person = self.turn & ~self.assistant
        courtesy = np.minimum.reduceat(sentences[:, Kind.FILLER], starts)
        # "Yes please." says something when it answers a question.
        brevity = np.clip(2 - self.lengths / SHORT_ANSWER_WORDS, 0, 1) * self.person * (1 - self.ends_asking)
        self.short_reply = brevity * layout.beside(self.assistant * (1 - courtesy), 1)
        self.short_answer = brevity * layout.beside(self.kinds[:, Kind.REQUEST], 1)
        self.courtesy = courtesy * (1 - self.short_answer)
        self.empty = np.minimum.reduceat(sentences[:, EMPTY].sum(axis=1), starts) * (1 - self.short_answer)


def features(units: list[Candidate], query: Query, match: Match, layout: Layout, said: Said) -> Features:
    recalling, many = query.intent[Intent.RECALL], query.intent[Intent.MANY]
    in_conversation = query.has_setting * 1.0
    own = ~said.assistant
    times = np.array([unit.mentioned for unit in units])
    words = np.tanh(SATURATION * match.words) @ match.word_weights
    # What answers the second part of a request holds the words that the answer to the first does not.
    beyond_best = np.maximum(match.words - match.words[match.own.argmax()], 0) @ match.word_weights
    return {
        "cosine": match.meaning,
        "words": words,
        "words, when recalling": recalling * words,
        "words that the best lacks": beyond_best,
        "bm25": match.keywords,
        **neighbours(layout, match, said),
        "in window": closeness(units, query),
        "recent, in a conversation": in_conversation * np.exp((times - times.max()) / FADE),
        "gives a date": query.intent[Intent.WHEN] * np.array([unit.start is not None for unit in units]),
        "named speaker": spoken(units, query),
        "named entities": named_entities(units, query),
        "cause or effect": caused(units, match),
        "assistant": said.assistant,
        "assistant, asked for": said.assistant * query.intent[Intent.ASSISTANT_SAID],
        "assistant, in a conversation": said.assistant * in_conversation,
        "machine": np.array([unit.role in MACHINE_ROLES for unit in units]),
        "disclosure": own * said.disclosure,
        "disclosure, for many": own * said.disclosure * many,
        "constraint, for help": own * said.kinds[:, Kind.CONSTRAINT] * (1 - recalling),
        "lasting fact": own * said.kinds[:, Kind.FACT],
        "someone else": recalling * about_another(units, query),
        "empty": said.empty,
        "courtesy": said.courtesy,
        "same question": same_question(units, said),
        "asks": said.turn * said.kinds[:, Kind.REQUEST],
        # The more tokens a text has, the better one of them matches each word by chance.
        "length": np.log1p(np.where([bool(unit.signs) for unit in units], said.lengths, USUAL_LENGTH)),
        "names": said.turn * np.minimum([len(NAME_OR_TITLE.findall(unit.text)) for unit in units], MAX_NAMES),
        "number": np.array([unit.role != ASSISTANT and bool(DIGIT.search(unit.text)) for unit in units]),
        "sources": np.log(np.clip([unit.proof_count for unit in units], 1, MAX_PROOF)),
    }


def neighbours(layout: Layout, match: Match, said: Said) -> Features:
    """A reply rarely repeats what it is about, so the passages around it count too."""
    own = np.hstack([match.words, match.terms])
    carried = np.maximum.reduce([share * layout.beside(own, step) for step, share in CARRY.items()])
    meaning = np.maximum(match.meaning, 0)
    words, terms = np.hsplit(np.maximum(carried - own, 0), [len(match.word_weights)])
    return {
        "words nearby": words @ match.word_weights,
        "words near a person's turn": said.person * (words @ match.word_weights),
        "keywords nearby": terms.sum(axis=1),
        "short reply to a match": said.short_reply * np.maximum(layout.beside(meaning, 1) - meaning, 0),
        "document's best": layout.document_best(match.standing),
    }


def about_another(units: list[Candidate], query: Query) -> np.ndarray:
    """The query's subject is "I", and the unit's is "my sister" or the like."""
    if not FIRST_PERSON.search(query.topic) or OWNED.search(query.topic):
        return np.zeros(len(units))
    return np.array(
        [
            bool(OWNED_SUBJECT.search(f". {unit.text}")) and not FIRST_PERSON.search(unit.text)
            for unit in units
        ]
    )


def same_question(units: list[Candidate], said: Said) -> np.ndarray:
    """A question that was asked before, and a reply that only repeats it, match better than any answer."""
    only_asks = [len(unit.sentences) == SENTENCE.itemsize and unit.text.endswith("?") for unit in units]
    return np.maximum(said.empty, only_asks) * np.clip([unit.similarity / ALIKE - 1 for unit in units], 0, 1)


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
