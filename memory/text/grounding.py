"""Whether what a model wrote is borne out by what it was shown, as far as words alone can tell."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

from memory.text.dates import MONTHS, WEEKDAYS
from memory.text.languages import function_words, leads, without_grouping_commas
from memory.text.names import find_names
from memory.text.sameness import SAME_AS
from memory.text.words import STOP_WORDS, fold, keywords, letter_runs

# What a writer may add to name a speaker or a day.
FREE = frozenset(keywords(" ".join(["user assistant agent speaker author", *MONTHS, *WEEKDAYS])))
ISO_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?")
# Two forms of a word start with at least so many equal letters, and the shorter has at most so many more.
WORD_FORMS, NAME_FORMS = (3, 3), (4, 1)
NUMBER_WORDS = {word: number for word, number in SAME_AS.items() if number.isdigit()}


def numbers(text: str) -> set[str]:
    runs = re.findall(r"\d+", re.sub(r"(?<=\d)\.(?=\d{3}\b)", "", fold(without_grouping_commas(text))))
    return {run.lstrip("0") for run in runs} - {""}


def words(text: str) -> set[str]:
    # Folded first, or "iPhone" would need "phone" in a source that says "iphone".
    return {word for word in keywords(fold(text)) if not word[0].isdigit()} - FREE


def language_of(text: str) -> str:
    """The likeliest, or "" if nothing speaks for any."""
    language, lead = max(leads(text).items(), key=lambda found: found[1])
    return language if lead > 0 else "" if STOP_WORDS.isdisjoint(letter_runs(text.lower())) else "en"


def marks(text: str) -> set[str]:
    """The names and numbers of a text: what a rewording must neither invent nor lose."""
    names = [] if language_of(text) == "de" else find_names(text)  # Every German noun looks like a name.
    return numbers(text) | words(" ".join(names))


def among(own: set[str], known: set[str], forms: tuple[int, int] = WORD_FORMS) -> set[str]:
    """Those of `own` that are known in some form. A rewording changes endings, and the stemmer knows few."""
    start, ending = forms

    def alike(word: str, other: str) -> bool:
        length = max(start, min(len(word), len(other)) - ending)
        return word[:length] == other[:length]

    rest = (word for word in own - known if word.isalpha())
    return own & known | {w for w in rest if any(alike(w, other) for other in known if other[0] == w[0])}


def all_known(names: set[str], known: set[str]) -> bool:
    return among(names, known, NAME_FORMS) == names


def overlaps(text: str, sources: Sequence[str]) -> list[int]:
    """How many of its words and numbers each source has. The digits of a date could be found anywhere."""
    own = vocabulary([ISO_DATE.sub(" ", text)])
    return [len(among(own, vocabulary([source]))) for source in sources]


def source_of(text: str, sources: Sequence[str]) -> int:
    """The place of the source that `text` most likely rewords."""
    shared = overlaps(text, sources)
    return shared.index(max(shared))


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
    own, language = words(text), language_of(text)
    if language not in ("", "en"):
        own -= words(" ".join(function_words(language).intersection(letter_runs(text.casefold()))))
    return all_known(marks(text), known) and len(among(own, known)) >= share * len(own)


def swaps_a_word(text: str, source: str) -> bool:
    """Whether `text` is `source` with one word exchanged for another. That is no rewording, but another claim."""
    new, old = (list(letter_runs(fold(each))) for each in (text, source))
    changed = [pair for pair in zip(new, old, strict=False) if pair[0] != pair[1]]
    return (
        len(new) == len(old)
        and len(changed) == 1
        and not grounded(changed[0][0], vocabulary(changed[0][1:]), 1)
    )
