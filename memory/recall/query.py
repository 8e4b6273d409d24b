"""Understanding a request against its banks: its rare words, speakers, entities, dates, vector and intent."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from itertools import chain

import numpy as np

from memory.index.indexing import vector_literal
from memory.kinds import Intent, intents
from memory.providers.embeddings import Encoded
from memory.providers.spaces import embed_query
from memory.recall.corpus import Corpus
from memory.recall.request import Request
from memory.text.dates import MONTHS, WEEKDAYS, Window, find_window
from memory.text.names import name_key
from memory.text.words import CLITIC, STOP_WORDS, WORD, digest, fold, keywords, speaker_term

MAX_TERMS, RAREST_TERMS = 16, 4  # The rarest are kept wherever they stand.
MAX_NAME_WORDS = 3
MAX_WORDS_SEARCHED_FOR_NAMES = 100
# A name that opens this share of a bank's units says who spoke, and nothing of what about.
FREQUENT_SPEAKER = 0.05
TIME_WORDS = frozenset(keywords(" ".join([*MONTHS, *WEEKDAYS, "last yesterday week month year ago"])))
# The setting counts as much as this many words of the request would, so it decides where the request says little.
SETTING_WORDS = 6
# And only this share of that, when the request asks for something remembered.
SETTING_IN_RECALL = 0.35
LIKELY = 0.5


@dataclass(frozen=True)
class Term:
    word: str
    keys: list[int]  # One for each bank that holds it.
    units: int
    weight: float


@dataclass(frozen=True)
class Query:
    text: str
    topic: str  # What is asked, as a frequent speaker would put it of themselves.
    encoded: Encoded
    vector: str  # For pgvector.
    terms: list[Term]  # Rarest first.
    token_weights: np.ndarray  # For each row of `encoded.signs`.
    has_setting: bool  # It is part of a long message or of a chat.
    speakers: list[str]  # Folded.
    entities: list[str]
    window: Window | None
    intent: np.ndarray  # The chance of each `Intent`.
    total_weight: float  # Of all its words, those that no unit holds included, but for its dates.
    average_length: float
    rare_weight: float  # Of a word that no unit holds.

    @property
    def asks_past(self) -> bool:
        return bool(self.intent[Intent.EARLIER] > LIKELY)

    @property
    def asks_about_person(self) -> bool:
        return bool(self.intent[Intent.ABOUT_ME] > LIKELY)


def understand(corpus: Corpus, request: Request, now: datetime, window: Window | None) -> Query:
    phrases = name_phrases(request.text)
    keys = term_keys(corpus, request.text, phrases, {})
    counts, entities = corpus.look_up(chain(*keys.values()), [name_key(p) for p in phrases])
    if aliases := merged_names(phrases, entities):
        keys = term_keys(corpus, request.text, phrases, aliases)
        counts, _ = corpus.look_up(chain(*keys.values()), [])
    held = {word: sum(counts.get(key, 0) for key in own) for word, own in keys.items()}

    def weight(word: str) -> float:
        units = held.get(word, 0)
        return math.log(1 + (max(corpus.bank_units - units, 0) + 0.5) / (units + 0.5))

    speakers = [phrase for phrase in phrases if held[speaker_term(phrase)]]
    frequent = [name for name in speakers if held[speaker_term(name)] >= FREQUENT_SPEAKER * corpus.bank_units]
    ask, setting, everything = (
        with_all_names(in_first_person(text, frequent), aliases)
        for text in (request.ask, request.setting, request.text)
    )
    intent, *whole = intents([request.ask, request.text] if setting else [request.ask])
    for other in whole:  # "We talked about wine. Which one was it?"
        intent[Intent.ASSISTANT_SAID] = max(intent[Intent.ASSISTANT_SAID], other[Intent.ASSISTANT_SAID])
    encoded = embed_query(corpus.space, ask)
    token_weights = weigh_tokens(encoded, weight)
    shares = dict.fromkeys(keywords(ask), 1.0)
    others = {*keywords(everything)} - {*shares}
    if others and setting:
        worth = min(len(others), SETTING_WORDS) * (1 - (1 - SETTING_IN_RECALL) * intent[Intent.RECALL])
        share = float(worth / (worth + len(shares)))
        around = embed_query(corpus.space, setting)
        encoded = blend(encoded, around, share)
        token_weights = np.append(
            scaled(token_weights, 1 - share), scaled(weigh_tokens(around, weight), share)
        )
        shares |= dict.fromkeys(others, math.sqrt(worth / len(others)))
    terms = [
        Term(word, [key for key in keys[word] if key in counts], held[word], share * weight(word))
        for word, share in shares.items()
        if held.get(word)
    ]
    terms.sort(key=lambda term: (term.units, term.word))
    terms[RAREST_TERMS:] = sorted(terms[RAREST_TERMS:], key=lambda term: -term.weight)
    dates = find_window(request.ask, now, open_ended=True)
    return Query(
        text=request.text,
        topic=ask,
        encoded=encoded,
        vector=vector_literal(encoded.vector),
        terms=sorted(terms[:MAX_TERMS], key=lambda term: term.units),
        token_weights=token_weights,
        has_setting=bool(others and setting),
        speakers=[name for speaker in speakers for name in aliases.get(speaker, [speaker])],
        entities=[pk for pk, names in entities.items() if names.keys().isdisjoint(map(name_key, speakers))],
        window=window or dates,
        intent=intent,
        total_weight=sum(share * weight(w) for w, share in shares.items() if not (dates and is_time(w))),
        average_length=corpus.bank_terms / max(corpus.bank_units, 1) or 1,
        rare_weight=weight(""),
    )


def term_keys(
    corpus: Corpus, text: str, phrases: list[str], aliases: dict[str, list[str]]
) -> dict[str, list[int]]:
    """The keys of each keyword, and of each phrase as a speaker, under any of that speaker's names."""
    terms = {word: [word] for word in keywords(" ".join([text, *chain(*aliases.values())]))}
    terms |= {speaker_term(p): [speaker_term(name) for name in aliases.get(p, [p])] for p in phrases}
    return {
        term: [digest(bank_id, word) for word in words for bank_id in corpus.scopes]
        for term, words in terms.items()
    }


def merged_names(phrases: list[str], entities: dict[str, dict[str, str]]) -> dict[str, list[str]]:
    """For each phrase that names a merged entity, all the names of that entity, folded."""
    return {
        phrase: list(dict.fromkeys([phrase, *map(fold, names.values())]))
        for names in entities.values()
        if len(names) > 1
        for phrase in phrases
        if name_key(phrase) in names
    }


def with_all_names(text: str, aliases: dict[str, list[str]]) -> str:
    """A merged name gives way to all the names, so that no spelling matches better than another."""
    if not aliases:
        return text
    name = rf"\b(?:{'|'.join(map(re.escape, sorted(aliases, key=len, reverse=True)))})\b"
    return re.sub(name, lambda found: " ".join(sorted(aliases[found[0]])), fold(text))


def weigh_tokens(encoded: Encoded, weight: Callable[[str], float]) -> np.ndarray:
    """A rare word counts more, and its tokens share its weight."""
    words = encoded.words
    return np.array([math.sqrt(max(map(weight, keywords(w)), default=0)) / words.count(w) for w in words])


def scaled(weights: np.ndarray, total: float) -> np.ndarray:
    return weights * total / (weights.sum() or 1)


def blend(ask: Encoded, setting: Encoded, share: float) -> Encoded:
    """As one text, in which the setting has this `share`."""
    vector = (1 - share) * ask.vector + share * setting.vector
    return Encoded(
        vector / max(float(np.linalg.norm(vector)), 1e-12),
        np.concatenate([ask.signs, setting.signs]),
        [*ask.words, *setting.words],
        (1 - share) * ask.unread + share * setting.unread,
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
