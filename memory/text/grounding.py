"""Whether what a model wrote is borne out by what it was shown, as far as words alone can tell."""

import re
from collections.abc import Iterable
from datetime import date

from memory.text.dates import MONTHS, WEEKDAYS
from memory.text.languages import without_grouping_commas
from memory.text.names import find_names
from memory.text.sameness import SAME_AS
from memory.text.words import fold, keywords, letter_runs

# What a writer may add to name a speaker or a day.
FREE = frozenset(keywords(" ".join(["user assistant agent speaker author", *MONTHS, *WEEKDAYS])))
ISO_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?")
NUMBER_WORDS = {word: number for word, number in SAME_AS.items() if number.isdigit()}


def numbers(text: str) -> set[str]:
    runs = re.findall(r"\d+", re.sub(r"(?<=\d)\.(?=\d{3}\b)", "", fold(without_grouping_commas(text))))
    return {run.lstrip("0") for run in runs} - {""}


def words(text: str) -> set[str]:
    # Folded first, or "iPhone" would need "phone" in a source that says "iphone".
    return {word for word in keywords(fold(text)) if not word[0].isdigit()} - FREE


def marks(text: str) -> set[str]:
    """The names and numbers of a text: what a rewording must neither invent nor lose."""
    return numbers(text) | words(" ".join(find_names(text)))


def omits(text: str, fact: str, others: Iterable[str]) -> bool:
    """Whether `text` has none of the names and numbers that set `fact` apart from `others`. Dates aside."""
    distinct = marks(ISO_DATE.sub(" ", fact)) - vocabulary(ISO_DATE.sub(" ", other) for other in others)
    return bool(distinct) and distinct.isdisjoint(vocabulary([ISO_DATE.sub(" ", text)]))


def vocabulary(texts: Iterable[str], days: Iterable[date | None] = ()) -> set[str]:
    """Every word and number that a text resting on these may use."""
    texts = map(without_grouping_commas, texts)  # Each in its own language.
    text = " ".join([*texts, *(f"{day.year} {day.month} {day.day}" for day in days if day)])
    spelled = {NUMBER_WORDS[word] for word in letter_runs(fold(text)) if word in NUMBER_WORDS}
    return words(text) | numbers(text) | spelled


def grounded(text: str, known: set[str], share: float) -> bool:
    """All its names and numbers are known, and `share` of its words, which a translation's are not."""
    own = words(text)
    return marks(text) <= known and len(own & known) >= share * len(own)
