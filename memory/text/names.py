"""Finding names by rule: runs of capitalised words, and identifiers such as ERR-4012."""

import gzip
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from memory.text.dates import MONTHS, WEEKDAYS
from memory.text.languages import is_foreign
from memory.text.words import STOP_WORDS, fold

TOKEN = re.compile(r"\w+(?:[-_./@&]\w+)*|['’]\w+|\S|\n")
IDENTIFIER = re.compile(r"[A-Za-z]+[-_]?\d[\w.-]*|[^@]+@\S+\.\w+")
NOT_NAMES = STOP_WORDS | {
    *MONTHS,
    *WEEKDAYS,
    *(f"{day}s" for day in WEEKDAYS),
    "ok",
    "pm",
    "hey",
    "hi",
    "thanks",
}
MAX_NAMES = 20
COMMON_WORDS = Path(__file__).with_name("common_words.txt.gz")  # training/common_words.py writes it.


def name_key(name: str) -> str:
    return " ".join(re.findall(r"[^\s.,_'\"()-]+", fold(name))).removeprefix("the ")[:200]


def find_names(text: str) -> list[str]:
    """A lone capitalised word that opens a sentence is left to `opening_words`."""
    return distinct(name for name, opens, _ in candidates(text) if not opens)


def opening_words(text: str) -> list[str]:
    """The lone capitalised words that open a sentence as its subject would, with another word after them."""
    return distinct(name for name, opens, after in candidates(text) if opens and after[0].isalnum())


def looks_like_a_name(word: str, text: str) -> bool:
    """English seldom writes it in lower case. Of other languages' words nothing is known."""
    return word.lower() not in common_words() and not is_foreign(text)


@cache
def common_words() -> frozenset[str]:
    return frozenset(gzip.decompress(COMMON_WORDS.read_bytes()).decode().split())


def distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for name in names if 1 < len(name) <= 200))[:MAX_NAMES]


def candidates(text: str) -> Iterator[tuple[str, bool, str]]:
    """Each with whether its only capital may be the sentence's, and the token after it."""
    run: list[str] = []
    opens_sentence, run_opened = True, False
    for token in [*TOKEN.findall(text), "."]:
        capitalised = token[0].isupper() and token.casefold() not in NOT_NAMES
        if IDENTIFIER.fullmatch(token):
            yield token, False, ""
            capitalised = False
        if capitalised or (run and token.isdigit()):
            run_opened = run_opened if run else opens_sentence
            run.append(token)
        elif run:
            opens = run_opened and len(run) == 1 and token not in ("'s", "’s") and run[0][1:].islower()
            yield " ".join(run), opens, token
            run = []
        opens_sentence = token in '.!?:\n#*-•["“' or (opens_sentence and not token[0].isalnum())
