"""Reading an English sentence as a claim, by rule: whom it is about, what it says of them, and with what values."""

import re
from dataclasses import dataclass
from functools import lru_cache

from memory.text.filler import is_filler
from memory.text.sameness import NUMBERS
from memory.text.words import STOP_WORDS, fold, stem


def words_of(text: str) -> frozenset[str]:
    return frozenset(text.split())


def stems_of(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


SELF = "@self"  # Stands for I, we, my and our.
FIRST_PERSON = words_of("i we my our me us mine ours myself")
OTHER_PRONOUNS = words_of("he she it they you this that there these those his her their its your")
COPULAS = words_of("am is are was were be been")
AUXILIARIES = COPULAS | words_of("has have had do does did will would can could should must might may shall")
DETERMINERS = words_of("the a an my our his her their its your this that 's of on in for at")
ADVERBS = words_of(
    """now just recently also still never always usually often actually currently finally already no not only longer
    really mostly officially anymore nowadays lately again then since really definitely generally normally"""
)
IRREGULAR_PAST = words_of(
    """was were had did went got took gave made left quit bought sold paid ran met saw won lost found became began came
    broke put cut sent spent told said wrote ate drank drove flew grew fell rose felt thought brought built kept
    chose heard taught slept swam threw wore"""
)
# Plural subjects leave a verb without an ending to know it by.
PLAIN_VERBS = words_of("live work run use cost start end go take need open close expire meet pay happen last")
TENS = "thirty forty fifty sixty seventy eighty ninety"
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
NUMBER_WORDS = {
    **{word: str(number) for number, word in enumerate(NUMBERS.split())},
    **{word: str(10 * number) for number, word in enumerate(TENS.split(), 3)},
    **{word: str(number) for number, word in enumerate(ORDINALS.split(), 1)},
    **{"once": "1", "twice": "2", "noon": "12", "midnight": "24"},
}
TOKEN = re.compile(
    r"[\w.+-]{1,64}@[\w.-]+\w|\d+(?:[.,:/-]\d+)*(?:st|nd|rd|th)?\b|\w+(?:[-.]?\d\w*)*|'s|[,;:()]"
)
CONTRACTIONS = [
    (re.compile(pattern, re.IGNORECASE), full)
    for pattern, full in {
        "’": "'",
        r"\bcan't\b|\bcannot\b": "can not",
        r"\bwon't\b": "will not",
        r"n't\b": " not",
        r"'m\b": " am",
        r"'re\b": " are",
        r"'ve\b": " have",
        r"'ll\b": " will",
        r"'d\b": " would",
        r"\b(it|that|there|he|she)'s\b": r"\1 is",
        r"\b(Mr|Mrs|Ms|Dr|St|Prof)\.": r"\1",
        r"\bany more\b": "anymore",
    }.items()
]
SENTENCE_GAP = re.compile(r"(?<=[.!?])(?<!\b[DM]r\.)(?<!\b[MS][st]\.)(?<!Mrs\.)\s+|\n+")
# "I live in Leeds and I work at home" makes two claims.
SECOND_CLAUSE = re.compile(r"(?<=\w),? (?:and|but) (?=(?:I|we|my|our)\b)")
OWN_START = re.compile(r"(?:I|[Ww]e)\b")
OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f]")
# The commonest words of other European languages. In a name they have a capital.
OTHER_LANGUAGES = words_of(
    """el los las una es está que por uma não le les des une est je il che è das und ist nicht ich ein eine
    het een niet och är jest nie"""
)
ASIDE = re.compile(r"\[[^][]* [^][]*\]")
# What responds to the other speaker: praise, encouragement and general wisdom.
REACTION = re.compile(
    r"^\W*(?:wow|thanks?|congrats|congratulations|glad|sounds|looks|keep|let's|what an?)\b(?!.*\b(?:I|my)\b)|"
    r"^(?:\w+, )?you're\b|"
    r"(?:\b(?:is|are|was|be|been|sounds?|looks?)|'s|'re)(?: \w+ly| so| such an?| super| an?)* (?:great|awesome|"
    r"amazing|cool|nice|wonderful|incredible|fun|key|important|essential|special|the best)\b(?! \w+\W*$)",
    re.IGNORECASE,
)
OPENER = re.compile(
    r"^(?:(?:oh|so|well|and|but|ok|okay|yes|yeah|actually|please|now|nowadays|these days|today|yesterday|recently|btw|"
    r"by the way|fyi|update|correction|note|reminder|good news|just so you know|from now on|as of \w+|since \w+|"
    r"(?:last|this) (?:week|month|year))\b[,:!\s-]+)+|^[^,]{1,40}, (?=(?:I|we|my|our)\b)",
    re.IGNORECASE,
)
# When it was so, which is no part of what is so.
WHEN = re.compile(
    r"\b(?:(?:last|this) (?:week(?:end)?|month|year|quarter|night|spring|summer|autumn|fall|winter)|yesterday|today|"
    r"\w+ (?:days?|weeks?|months?|years?) ago|these days|from now on|going forward|at the moment|right now)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Claim:
    """Its sets hold stems, and numbers in digits."""

    text: str
    plain: str  # In lower case, with contractions spelled out.
    subject: frozenset[str]  # Empty if it is a pronoun for someone else.
    about_person: bool  # The subject is only "I", "we" or a name, and not something of theirs.
    verb: str  # The stem of the main verb, or "be".
    past: bool
    said: frozenset[str]  # The words after the subject.
    numbers: frozenset[str]
    names: frozenset[str]  # Days and months too.

    @property
    def words(self) -> frozenset[str]:
        return self.subject | self.said

    @property
    def values(self) -> frozenset[str]:
        return (self.numbers | self.names) - self.subject


def is_english(text: str) -> bool:
    """Neither the rules nor the entailment model read anything else."""
    return len(OTHER_SCRIPT.findall(text)) <= len(text) // 10 and OTHER_LANGUAGES.isdisjoint(text.split())


@lru_cache(maxsize=4096)
def statements(text: str, speaker: str = "") -> list[str]:
    """The English sentences that assert something: no question, courtesy, reaction or bracketed aside."""
    if not is_english(text):
        return []
    sentences = SENTENCE_GAP.split(
        ASIDE.sub("", text.removeprefix(f"{speaker}:") if speaker else text).strip()
    )
    asserted = [s for s in sentences if s and not (s.endswith("?") or is_filler(s) or REACTION.search(s))]
    return [clause for s in asserted for clause in (SECOND_CLAUSE.split(s) if OWN_START.match(s) else [s])]


@lru_cache(maxsize=4096)
def read_claim(sentence: str) -> Claim:
    spelled = sentence
    for pattern, full in CONTRACTIONS:
        spelled = pattern.sub(full, spelled)
    tokens = TOKEN.findall(WHEN.sub("", OPENER.sub("", spelled)))
    lower = [fold(token) for token in tokens]
    start = verb_place(tokens, lower)
    subject = lower[:start]
    verbs = [word for word in lower[start:] if word not in ADVERBS]
    main = next((word for word in verbs if word not in AUXILIARIES), "")
    leading = verbs[: verbs.index(main)] if main else verbs
    if leading and leading[-1] in COPULAS and not main.endswith("ing"):
        verb = "be"
    elif leading and leading[-1] in ("has", "have", "had") and not is_past(main):
        verb = "have"
    else:
        verb = stem(main)
    named = all(token[0].isupper() or token == ":" for token in tokens[:start]) and DETERMINERS.isdisjoint(
        subject
    )
    return Claim(
        text=sentence,
        plain=fold(spelled),
        subject=frozenset() if subject[:1] and subject[0] in OTHER_PRONOUNS else terms(subject),
        about_person=named
        or subject in (["i"], ["we"], ["the", "user"], ["the", "customer"], ["the", "client"]),
        verb=verb,
        past=bool(verbs) and is_past(verbs[0]),
        said=terms(lower[start:]),
        numbers=terms([word for word in lower if word in NUMBER_WORDS or re.search(r"[\d@]", word)]),
        names=terms([fold(token) for token in tokens[0 if named else 1 :] if token[0].isupper()]) - {SELF},
    )


def verb_place(tokens: list[str], lower: list[str]) -> int:
    """Where the subject ends; 0 if the sentence has none, as in "Call me Bob"."""
    if lower[:1] and lower[0] in ("i", "we", "he", "she", "it", "they", "you") and lower[1:2] != ["and"]:
        return 1
    for place in range(1, min(len(tokens), 9)):
        word, following = lower[place], lower[place + 1 : place + 2]
        under_heading = lower[place - 1] == ":" and following  # "Ada Quill: Lives in Leeds."
        if (tokens[place][0].isupper() and not under_heading) or lower[place - 1] in DETERMINERS:
            continue
        inflected = is_past(word) or word in PLAIN_VERBS or re.fullmatch(r"[a-z]+[^sui']s", word)
        if word in AUXILIARIES or word in ADVERBS or (inflected and AUXILIARIES.isdisjoint(following)):
            return place
    return 0


def is_past(word: str) -> bool:
    return word in IRREGULAR_PAST or (word.endswith("ed") and not word.endswith("eed") and len(word) > 3)


def terms(words: list[str]) -> frozenset[str]:
    found = set()
    for word in words:
        if word in FIRST_PERSON:
            found.add(SELF)
        elif word in NUMBER_WORDS or word[0].isdigit():
            found.add(NUMBER_WORDS.get(word) or re.sub(r",|(?:st|nd|rd|th)$", "", word))
        elif word[0].isalnum() and word not in STOP_WORDS and word not in ADVERBS:
            found.add(stem(word))
    return frozenset(found)
