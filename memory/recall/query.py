"""Understanding a query against one bank: its rare words, speakers, entities, dates and vector."""

import math
import re
from dataclasses import dataclass
from datetime import datetime

from memory.index.indexing import vector_literal
from memory.providers.embeddings import Encoded
from memory.providers.spaces import embed_query
from memory.recall.corpus import Corpus
from memory.text.dates import MONTHS, WEEKDAYS, Window, find_window
from memory.text.names import name_key
from memory.text.words import CLITIC, STOP_WORDS, WORD, digest, fold, keywords, speaker_term

MAX_TERMS = 16
MAX_NAME_WORDS = 3
MAX_WORDS_SEARCHED_FOR_NAMES = 100
# A name that opens this share of a bank's units says who spoke, and nothing of what about.
FREQUENT_SPEAKER = 0.05
ASKS_WHEN = re.compile(
    r"^\W*when\b|\bhow long\b|\b(?:what|which) (?:year|month|week|date|day)\b", re.IGNORECASE
)
# "Before" counts only where nothing follows it: "before meals" is no question about the past.
ASKS_PAST = re.compile(
    r"\b(?:previous(?:ly)?|former(?:ly)?|original(?:ly)?|initial(?:ly)?|earlier|used? to|at first|in the past|"
    r"back then|(?<!how )(?<![\d-])(?<!years )old)\b|\bbefore(?: that| this| then)?\W*$|"
    r"\b(?:did|was|were|had)\b.*\b(?:before|prior to)\b",
    re.IGNORECASE,
)
TIME_WORDS = frozenset(keywords(" ".join([*MONTHS, *WEEKDAYS, "last yesterday week month year ago"])))
PAST_TENSE = re.compile(r"\b(?:did|was|were)\b", re.IGNORECASE)
LATEST = re.compile(r"\b(?:latest|most recent(?:ly)?|current(?:ly)?|now)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Term:
    word: str
    key: int
    units: int
    weight: float


@dataclass(frozen=True)
class Query:
    text: str
    encoded: Encoded
    vector: str  # For pgvector.
    terms: list[Term]  # Rarest first.
    token_weights: list[float]  # For each row of `encoded.signs`.
    speakers: list[str]  # Folded.
    entities: list[str]
    window: Window | None
    asks_when: bool
    asks_past: bool
    asks_event: bool  # About something that happened, which nothing later outdates.
    total_weight: float  # Of all its words, those that no unit holds included, but for its dates.
    average_length: float
    rare_weight: float  # Of a word that no unit holds.


def understand(corpus: Corpus, text: str, now: datetime, window: Window | None) -> Query:
    bank_id, phrases = corpus.bank_id, name_phrases(text)
    words = {word: digest(bank_id, word) for word in keywords(text)}
    speaker_keys = {phrase: digest(bank_id, speaker_term(phrase)) for phrase in phrases}
    counts, entities = corpus.look_up(
        [*words.values(), *speaker_keys.values()], [name_key(p) for p in phrases]
    )

    def weight(word: str) -> float:
        units = counts.get(words.get(word, 0), 0)
        return math.log(1 + (max(corpus.bank_units - units, 0) + 0.5) / (units + 0.5))

    speakers = [phrase for phrase, key in speaker_keys.items() if key in counts]
    frequent = [
        name for name in speakers if counts[speaker_keys[name]] >= FREQUENT_SPEAKER * corpus.bank_units
    ]
    topic = in_first_person(text, frequent)
    terms = [
        Term(w, words[w], counts[words[w]], weight(w)) for w in {*keywords(topic)} if words.get(w) in counts
    ]
    encoded = embed_query(corpus.space, topic)
    token_weights = [
        math.sqrt(max(map(weight, keywords(word)), default=0)) / encoded.words.count(word)
        for word in encoded.words
    ]
    asked = find_window(text, now, open_ended=True)
    return Query(
        text=text,
        encoded=encoded,
        vector=vector_literal(encoded.vector),
        terms=sorted(terms, key=lambda term: (term.units, term.word))[:MAX_TERMS],
        token_weights=token_weights,
        speakers=speakers,
        entities=[pk for pk, key in entities if key not in map(name_key, speakers)],
        window=window or asked,
        asks_when=bool(ASKS_WHEN.search(text)),
        asks_past=bool(ASKS_PAST.search(text)),
        asks_event=bool(PAST_TENSE.search(text)) and not ASKS_PAST.search(text) and not LATEST.search(text),
        total_weight=sum(weight(word) for word in {*keywords(topic)} if not (asked and is_time(word))),
        average_length=corpus.bank_terms / max(corpus.bank_units, 1) or 1,
        rare_weight=weight(""),
    )


def is_time(word: str) -> bool:
    return word in TIME_WORDS or word.isdigit()


def name_phrases(text: str) -> list[str]:
    """Every short run of words that could be a name, whatever its case."""
    words = [CLITIC.sub("", "".join(pair)) for pair in WORD.findall(fold(text))][
        :MAX_WORDS_SEARCHED_FOR_NAMES
    ]
    runs = (
        words[start : start + size] for size in range(MAX_NAME_WORDS, 0, -1) for start in range(len(words))
    )
    return list(dict.fromkeys(" ".join(run) for run in runs if STOP_WORDS.isdisjoint((run[0], run[-1]))))


def in_first_person(text: str, names: list[str]) -> str:
    """As these speakers would put it: they say "my dog", never "Ann's dog". A name stays if it is all that is asked."""
    if not names:
        return text
    name = rf"\b(?:the )?(?:{'|'.join(map(re.escape, names))})('s)?\b"
    said = re.sub(name, lambda found: "my" if found[1] else "i", fold(text))
    return said if keywords(said) else text
