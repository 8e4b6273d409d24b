"""Finding names by rule: runs of capitalised words, and identifiers such as ERR-4012."""

import gzip
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from memory.text.dates import MONTHS, WEEKDAYS
from memory.text.languages import is_foreign
from memory.text.words import STOP_WORDS, WORD, fold

# After one of these, a word may have its capital whether or not it is a name.
BEFORE_A_CAPITAL = re.compile(r'[.!?:\n#*•["“-]| \'')
ENDING = re.compile(r"n't$|'[a-z].*")  # Of "Ann's" and "Don't", and not of "O'Brien".
IDENTIFIER = re.compile(r"[A-Za-z]+[-_]?\d[\w.-]*|[^@]+@\S+\.\w+")
DAYS = (*WEEKDAYS, *(f"{day}s" for day in WEEKDAYS))
NOT_NAMES = STOP_WORDS | {*MONTHS, *DAYS, "ok", "pm", "hey", "hi", "thanks"}
MAX_NAMES = 20
COMMON_WORDS = Path(__file__).with_name("common_words.txt.gz")  # training/common_words.py writes it.


def name_key(name: str) -> str:
    return " ".join(re.findall(r"[^\s.,_'\"()-]+", fold(name))).removeprefix("the ")[:200]


def find_names(text: str) -> list[str]:
    """A lone capitalised word that opens a sentence is left to `opening_words`."""
    return distinct(name for name, opens, _ in candidates(text) if not opens)


def opening_words(text: str) -> list[str]:
    """The lone capitalised words that open a sentence as its subject would, with another word after them."""
    return distinct(name for name, opens, goes_on in candidates(text) if opens and goes_on)


def looks_like_a_name(word: str, text: str) -> bool:
    """English seldom writes it in lower case. Of other languages' words nothing is known."""
    return word.lower() not in common_words() and not is_foreign(text)


@cache
def common_words() -> frozenset[str]:
    return frozenset(gzip.decompress(COMMON_WORDS.read_bytes()).decode().split())


def distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for name in names if 1 < len(name) <= 200))[:MAX_NAMES]


def candidates(text: str) -> Iterator[tuple[str, bool, bool]]:
    """Each with whether its only capital may be the sentence's, and whether a word follows it directly."""
    text, name, opens, end = (
        f"\n{text}\n.a".replace("’", "'"),
        "",
        False,
        0,
    )  # The last word ends the last name.
    for found in WORD.finditer(text.replace("&", "-")):  # "AT&T" is one.
        word = ENDING.sub("", text[found.start() : found.end()])
        gap, end = text[end : found.start()], found.start() + len(word)
        follows = gap.isspace() and "\n" not in gap
        is_identifier = IDENTIFIER.fullmatch(word)
        capitalised = word[:1].isupper() and word.casefold() not in NOT_NAMES and not is_identifier
        if is_identifier:
            yield word, False, False
        if name and follows and (capitalised or word.isdigit()):
            name += f" {word}"
            continue
        if name:
            yield name, opens and " " not in name and name[1:].islower() and not gap.startswith("'s"), follows
        name, opens = word if capitalised else "", bool(BEFORE_A_CAPITAL.search(gap))
