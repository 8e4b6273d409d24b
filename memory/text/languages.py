"""Telling English from other languages, by script and by function words.

Statistical detectors take 75 MB or more, and are no surer of a short note.
"""

import re
from functools import cache

from stop_words import get_stop_words

from memory.text.words import HAN, STOP_WORDS, UNSPACED, letter_runs

LATIN_LANGUAGES = ("de", "es", "fr", "it", "pt", "nl")
CYRILLIC = re.compile("[а-яё]{3}")
NOT_LATIN = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u024f\u1e00-\u1eff]")
# Enough to tell, however long the text.
SAMPLE_CHARACTERS = 2000
# What a script, which is proof by itself, counts in function words.
CERTAIN = 100
CLEAR_LEAD = 2
# No language has two decimal commas in a number, and dollars and pounds are written the English way.
GROUPED = re.compile(r"(?<!\d)\d+(?:(?:,\d{3})+\.\d+|(?:,\d{3}){2,}\b)|[$£]\d+,\d{3}\b")
GROUPING_COMMA = re.compile(r"(?<=\d),(?=\d{3}\b)")
IS_UNSPACED = re.compile(f"[{UNSPACED}]").search


@cache
def function_words(language: str) -> frozenset[str]:
    return frozenset(word.casefold() for word in get_stop_words(language))


def leads(text: str) -> dict[str, int]:
    """For each language, by how many words `text` looks more like it than like English."""
    text = text[:SAMPLE_CHARACTERS]
    words = set(letter_runs(text.casefold()))
    english, others = words & STOP_WORDS, words - STOP_WORDS
    # A capital may be a name's, as in "Zürich".
    accented = 0 if text.isascii() else sum(w.islower() and not w.isascii() for w in set(letter_runs(text)))
    found = {
        language: len(others & known) + accented - len(english - known)
        for language in LATIN_LANGUAGES
        if (known := function_words(language))
    }
    if not text.isascii():
        found |= {name: CERTAIN for name, script in (("zh", HAN), ("ru", CYRILLIC)) if script.search(text)}
    return found


def is_foreign(text: str) -> bool:
    """Whether `text` is clearly in another language than English. One foreign word does not make it so."""
    letters = "".join(letter_runs(text[:SAMPLE_CHARACTERS]))
    if len(NOT_LATIN.findall(letters)) > len(letters) / 3:
        return True
    found = leads(text)
    return max(found[language] for language in LATIN_LANGUAGES) >= CLEAR_LEAD


def without_grouping_commas(text: str) -> str:
    """ "1,250" becomes 1250 only where it surely is that. In German or Russian it is one and a quarter."""
    if not GROUPING_COMMA.search(text):
        return text
    found = leads(text)
    looks_english = not STOP_WORDS.isdisjoint(letter_runs(text.lower())) and max(found.values()) <= 0
    # Of words that both have, such as "in" and "was", none shows that a text is English.
    if (looks_english and found["de"] < 0) or IS_UNSPACED(text):
        return GROUPING_COMMA.sub("", text)
    return GROUPED.sub(lambda number: number[0].replace(",", ""), text)
