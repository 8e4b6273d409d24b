"""The details in which two sentences must agree before a model is asked whether they say the same.

An entailment model is not trusted with numbers, units, names, negations, or who did what to whom.
"""

import re
import unicodedata
from difflib import SequenceMatcher

from memory.text.change_words import DENIED, NEGATED
from memory.text.claims import NUMBER_WORDS, TOKEN, Claim, stems_of
from memory.text.dates import MONTHS
from memory.text.words import STOP_WORDS, fold, stem

MONTH_NAMES = stems_of(" ".join(MONTHS))
# A sign before a number, a short unit after one, and a letter that stands for a name, as in "gate B".
SIGN = re.compile(
    r"(?<![\w.])[-–+<>≤≥~.(](?=\d)|[<>≤≥=≠!]=?(?= ?\d)|(?<=\w)[+#-]+(?![\w-])|(?<=\d)['\"%²³](?!\w)"
)
UNIT = re.compile(r"(?<=\d) ?([^\W\d]{1,3})\b")
LETTER = re.compile(r"(?<=\w )[A-HJ-Z]\b")
ORDINAL_ENDINGS = {"st", "nd", "rd", "th"}
NEAR_SPELLING = 0.75
PERFECT = re.compile(r"\b(?:has|have) \w+(?:ed|en)\b")
OTHER_PERSON = re.compile(r"\b(?:(he|him|his)|(she|her|hers))\b")


def same_details(a: Claim, b: Claim) -> bool:
    names_kept = a.names <= b.words and b.names <= a.words
    if not (names_kept and a.numbers == b.numbers and same_sign(a, b) and marks(a) == marks(b)):
        return False
    if nearly_spelled_alike(a, b):
        return False
    if a.verb == b.verb and a.past != b.past and not PERFECT.search(f"{a.plain} {b.plain}"):
        return False
    return not values_swapped(a, b) and (len({*genders(a), *genders(b)}) < 2 or genders(a) == genders(b))


def same_sign(a: Claim, b: Claim) -> bool:
    negations = [len(NEGATED.findall(claim.plain)) for claim in (a, b)]
    denials = [len(DENIED.findall(claim.plain)) for claim in (a, b)]
    return negations[0] == negations[1] or negations[0] + denials[0] == negations[1] + denials[1]


def marks(claim: Claim) -> set[str]:
    """Signs, currencies, units and letters."""
    text = claim.text
    units = {unit for unit in UNIT.findall(text) if unit.lower() not in STOP_WORDS - {"am"}} - ORDINAL_ENDINGS
    currencies = {mark for mark in text if unicodedata.category(mark) == "Sc"}
    return {
        *SIGN.findall(text),
        *LETTER.findall(text),
        *currencies,
        *({unit for unit in units if stem(unit.lower()) not in MONTH_NAMES}),
    }


def nearly_spelled_alike(a: Claim, b: Claim) -> bool:
    """They differ in one word, and by little: "ana" and "anna" may be two people."""
    ours, theirs = (set(TOKEN.findall(claim.plain)) for claim in (a, b))
    if len(ours - theirs) != 1 or len(theirs - ours) != 1:
        return False
    return SequenceMatcher(None, *(ours ^ theirs)).quick_ratio() >= NEAR_SPELLING


def values_swapped(a: Claim, b: Claim) -> bool:
    """ "Ann owes Bob" and "Bob owes Ann": much the same words, with the names or numbers in another order."""
    first, second = (
        values_in_order(claim, (a.names | b.names | a.numbers) - MONTH_NAMES) for claim in (a, b)
    )
    return first != second and a.verb == b.verb and (a.verb != "be" or a.words == b.words)


def values_in_order(claim: Claim, values: frozenset[str]) -> list[str]:
    words = (NUMBER_WORDS.get(word) or stem(word) for word in map(fold, TOKEN.findall(claim.text)))
    return [word for word in words if word in values]


def genders(claim: Claim) -> list[bool]:
    return [bool(male) for male, _ in OTHER_PERSON.findall(claim.plain)]


def is_fixed_date(*both: Claim) -> bool:
    """ "My birthday is on 4 March" is given the year in which it was said, and is the same in every year."""
    return all(claim.names & MONTH_NAMES and not claim.past for claim in both)
