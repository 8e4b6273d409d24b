"""Cutting text into words, and turning those into keywords, the same way for what is stored and for a query.

Stored keywords depend on `WORD`, and stored fingerprints on `TOKEN`.
"""

import hashlib
import re
import threading
import unicodedata
from functools import lru_cache
from typing import Literal

import Stemmer

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: scripts whose words are not set off by spaces, or carry
# their particles attached.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
)
HAN = re.compile("[\u3400-\u9fff\U00020000-\U0003134f]")
# `\w` leaves out the vowel signs of Indic scripts.
LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
# A run of unspaced characters, or a word, of which an identifier or an address is one.
WORD = re.compile(rf"([{UNSPACED}]+)|({LETTER}+(?:[-_./@']{LETTER}+)*)")
# The finer cut, for reading grammar: an unspaced character, a number with its sign, letters, or a mark.
TOKEN = re.compile(rf"[{UNSPACED}]|[-+]?\.?\d+(?:[.,:/-]\d+)*|[^\W\d]+(?:'[a-z]+)?|\S")
JOINERS = re.compile(r"[-_./@']|(?<=[a-z]{2})(?=\d)")
HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})")
ASCII_NAME = re.compile(r"\b[A-Za-z0-9_]{3,80}\b")
CLITIC = re.compile(r"(?:'(?:s|re|ve|ll|d|m)|n't)$")
ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u065f]")
LETTER_RUN = re.compile(r"[^\W\d_]+")
# It ends before a character that combines with none before it, unless a run of those that do is too long.
NORMALIZED_AT_ONCE = re.compile(r".{1,200}[\W\u1160-\u11ff\uff9e\uff9f]{0,200}", re.DOTALL)
PLAIN = str.maketrans({"’": "'", "‐": "-", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by ca can could
    did do does doing during each few for from had has have having he her here hers herself him himself his how i if
    in into is it its itself just me more most my myself no nor not of on once only or other our ours own same shall
    she should so some such than that the their theirs them then there these they this those to too until us very
    was we were what when where which while who whom whose why will with wo would you your yours""".split()  # noqa: SIM905
)

_local = threading.local()


def normalized(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """In slices, since Python sorts a run of accents in quadratic time."""
    if text.isascii():
        return text
    return "".join(unicodedata.normalize(form, part) for part in NORMALIZED_AT_ONCE.findall(text))


def letter_runs(text: str) -> list[str]:
    """Words as they are written, parted at every digit and mark."""
    return LETTER_RUN.findall(text)


def fold(text: str) -> str:
    """Without case, accents or differences of width."""
    if text.isascii():
        return text.lower()
    bare = ACCENTS.sub("", normalized("NFKD", text).casefold())
    return normalized("NFC", bare).translate(PLAIN)


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    if not hasattr(_local, "stemmer"):  # A stemmer keeps state, and cannot be shared by threads.
        _local.stemmer = Stemmer.Stemmer("english", 0)
    return _local.stemmer.stemWord(word)


def keywords(text: str) -> list[str]:
    """Stems, pairs of unspaced characters, and identifiers both whole and in parts."""
    found: list[str] = []
    for unspaced, word in WORD.findall(fold(text)):
        if unspaced:
            found += [unspaced[n : n + 2] for n in range(len(unspaced) - 1)]
            found += HAN.findall(unspaced) if len(unspaced) > 1 else [unspaced]
            continue
        parts = [word] if word.isalpha() else JOINERS.split(CLITIC.sub("", word))
        found += [stem(part[:64]) for part in parts if part and part not in STOP_WORDS]
        if len(parts) > 1:
            found.append(stem(("" if parts[0].isalpha() else ".").join(parts)[:64]))
    return found + camel_case_words(text) if HUMP.search(text) else found


def camel_case_words(text: str) -> list[str]:
    """The stems of the words in names such as `QuotaExceededError` and `parseHTTPHeader`."""
    names = (HUMP.split(part) for name in ASCII_NAME.findall(text) for part in name.split("_"))
    words = (word.lower() for name in names if len(name) > 1 for word in name)
    return [stem(word) for word in words if len(word) > 1 and word not in STOP_WORDS]


def speaker_term(name: str) -> str:
    """The keyword that marks what `name` said. No query word can spell it."""
    return f"said by {' '.join(word for pair in WORD.findall(fold(name)) for word in pair if word)}"


def digest(bank_id: str, text: str) -> int:
    """A 64-bit stand-in for `text` that is the bank's own."""
    return int.from_bytes(hashlib.blake2b(f"{bank_id}/{text}".encode(), digest_size=8).digest(), signed=True)


def count_tokens(text: str) -> int:
    """An estimate that needs no model's tables: four bytes of ASCII, or about one wide character, a token."""
    return (len(text) + 3 * (len(text.encode()) - len(text)) // 2 + 3) // 4
