"""The details in which two statements must agree to be the same. No model is trusted with them."""

import re
import unicodedata
from difflib import SequenceMatcher

from memory.text.dates import MONTHS
from memory.text.sameness import gist
from memory.text.words import STOP_WORDS

MONTH_NAMES = frozenset(MONTHS)
NUMBER = re.compile(r"\d+(?:[.,:/-]\d+)*")
TEN_NAMES = ["thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]  # `gist` reads up to twenty.
TENS = re.compile(rf"\b({'|'.join(TEN_NAMES)})\b(?: (\d)\b)?")
NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+")
CAPITALISED = re.compile(r"\b[A-Z]\w+")
# A sign before a number, a short unit after one, and a letter that stands for a name, as in "gate B".
SIGN = re.compile(
    r"(?<![\w.])[-–+<>≤≥~.(](?=\d)|[<>≤≥=≠!]=?(?= ?\d)|(?<=\w)[+#-]{1,3}(?![\w-])|(?<=\d)['\"%²³](?!\w)"
)
UNIT = re.compile(r"(?<=\d) ?([^\W\d]{1,3})\b")
LETTER = re.compile(r"(?<=\w )[A-HJ-Z]\b")
NO_UNITS = (STOP_WORDS | MONTH_NAMES | {"st", "nd", "rd", "th"}) - {"am"}
NEAR_SPELLING = 0.75
# Words of which one in the place of the other changes who is meant, when, or whether at all.
HE, SHE = {"he", "him", "his"}, {"she", "her", "hers"}
TENSES = {"am", "is", "are", "was", "were"}
NEGATIONS = {"not", "no", "never"}


def same_details(a: str, b: str) -> bool:
    ours, theirs = (re.findall(r"\w+", gist(text).replace("_", "")) for text in (a, b))
    only_ours, only_theirs = set(ours) - set(theirs), set(theirs) - set(ours)
    differing = only_ours | only_theirs
    names = {name.casefold() for name in NAME.findall(f"{a}\n{b}")}
    if marks(a) != marks(b) or differing & names:
        return False
    if (HE & differing and SHE & differing) or (differing and differing <= TENSES):
        return False
    if (
        len(only_ours) == len(only_theirs) == 1
    ):  # "ana" and "anna" may be two people, and so are "Ann" and "Bea".
        capitalised = {word.casefold() for word in CAPITALISED.findall(f"{a}\n{b}")}
        if differing <= capitalised or SequenceMatcher(None, *differing).quick_ratio() >= NEAR_SPELLING:
            return False
    if only_ours - NEGATIONS and only_theirs - NEGATIONS:
        return True
    # Much the same words, so their order counts: "Ann owes Bob" and "Bob owes Ann".
    values = [
        [word for word in words if word in names - MONTH_NAMES or word.isdigit()] for words in (ours, theirs)
    ]
    return values[0] == values[1] and NEGATIONS.isdisjoint(ours) == NEGATIONS.isdisjoint(theirs)


def in_digits(tens: re.Match[str]) -> str:
    return f"{TEN_NAMES.index(tens[1]) + 3}{tens[2] or 0}"


def marks(text: str) -> set[str]:
    """Numbers, signs, currencies, units and letters."""
    return {
        *NUMBER.findall(TENS.sub(in_digits, gist(text))),
        *SIGN.findall(text),
        *LETTER.findall(text),
        *(mark for mark in text if unicodedata.category(mark) == "Sc"),
        *(unit for unit in UNIT.findall(text) if unit.lower() not in NO_UNITS),
    }
