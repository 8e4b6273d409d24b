"""Putting the date phrases of other languages into English, so that one reader decides what they mean."""

import re
from collections.abc import Iterator
from functools import cache

from memory.text.date_words import GLOSSES, MONTHS, OTHER, UNITS, WEEKDAYS
from memory.text.languages import CLEAR_LEAD, leads
from memory.text.words import TOKEN, UNSPACED

MONTH, UNIT = f"(?:{'|'.join(MONTHS)})", f"(?:{'|'.join(UNITS)})"
SEASON = "(?:spring|summer|autumn|winter)"
PERIOD = f"(?:weekend|{UNIT}|{SEASON}|{MONTH}|{'|'.join(WEEKDAYS)})"
YEAR = r"(?:19|20)\d\d"
IDENTIFIER = re.compile(r"[a-z][-./]?\d\w*")
STANDS_ALONE = re.compile(rf"['{UNSPACED}]|(?<!\d)[-+.](?=\d)")  # In "5号-8号" the dash is no sign.
# The "." of "3. März", the "er" of "1er mars", and their Russian like.
ORDINAL_ENDING = re.compile(r"(?<![\d.,:])(\d\d?)(?:\.(?= ?[^\W\d]| ?[-–])|er\b|[º°]|-?го\b)")
NUMERIC_DATE = re.compile(rf"(?<![\d./-])(\d\d?)([./-])(\d\d?)\2({YEAR})(?![./-]?\d)")
# Word for word, such a date would lose its year. The English reader takes it as it stands.
HAN_DATE_OF_ANOTHER_CENTURY = re.compile(rf"(?!{YEAR})\d{{4}}年\d\d?月(?:\d\d?[日号])?")
HAN_DIGITS = str.maketrans("〇零一二两三四五六七八九", "001223456789")
HAN_NUMBER = re.compile("(?<![周期拜])[〇零一二两三四五六七八九十]+(?=[年月日号天周个星])")

# Word-for-word English is put in order by these, in turn.
REORDERINGS = [
    (re.compile(rf"\b{pattern}\b"), english)
    for pattern, english in [
        (rf"ahead ({UNIT})", r"ahead 1 \1"),
        (rf"(?<!\d )({UNIT}) ago(?! \d)", r"1 \1 ago"),
        (rf"ago (\d+ {UNIT})", r"\1 ago"),
        (rf"(?<!day )(?<!week )(?<!month )(?<!year )ago(?= (?:\d|{MONTH}))", "before"),
        (rf"(?:ahead|in) (\d{{1,3}} {UNIT})(?! ago)", r"\1 from now"),
        (rf"(\d+ {UNIT}) later", r"\1 from now"),
        (r"(\d+) last", r"last \1"),
        (rf"last (\d+ {UNIT})", r"last \1s"),
        (rf"({PERIOD}) (last|next)(?! (?:\d|{PERIOD}))", r"\2 \1"),
        (rf"({MONTH}) (\d\d?)(?: day)?( to \d\d?)? day", r"\2\3 \1"),
        (rf"(\d\d?) ({MONTH})", r"\1 of \2"),
    ]
]
DAY_OR_MONTH = rf"(?:\d\d? (?:to \d\d? )?of )?(?:{MONTH}|{SEASON})"
RELATIVE_YEAR = re.compile(
    rf"\b(?:(?P<before>{DAY_OR_MONTH}) (?:of )?)?(?P<step>last|this|next) year(?(before)| (?P<after>{DAY_OR_MONTH}))\b"
)
YEAR_STEPS = {"last": -1, "this": 0, "next": 1}
FINISHES = [
    (re.compile(rf"\b{pattern}\b"), english)
    for pattern, english in [
        (rf"({YEAR}) year ({DAY_OR_MONTH})", r"\2 \1"),
        (rf"(?<=[a-z] )of (?={YEAR})", ""),
        (rf"(?<![a-z]{{2}} )({YEAR}) year", r"in \1"),
        (rf"in ({SEASON})(?! \d)", r"in the \1"),
        (rf"(?:of|before|after) (?={OTHER})", ""),
    ]
]


def translations(text: str, year: int) -> Iterator[str]:
    """`text` with its dates in English, from each language that it is likeliest to be in. None for English."""
    found = {language: lead for language, lead in leads(text).items() if language in GLOSSES}
    best = max(0, *found.values())
    text = " ".join(text.casefold().replace("’", "'").split())
    for language in (language for language, lead in found.items() if lead == best):
        if best or _has_own_date_word(text, language):
            yield _in_order(_word_for_word(text, language, best), year, language)


def _has_own_date_word(text: str, language: str) -> bool:
    """For a note with no function word to tell by: "in 2048 bytes" has none that English lacks."""
    known = (len(form) > 1 and english not in (None, form) for form, english in _looked_up(text, language))
    return any(known) or bool(re.search(rf"\b\d\d?\. {MONTH}", text))


def _word_for_word(text: str, language: str, lead: int) -> str:
    def day_first(date: re.Match[str]) -> str:
        is_sure = language != "zh" and lead >= (1 if date[2] == "." else CLEAR_LEAD)
        return f"{date[4]}-{date[3]}-{date[1]}" if is_sure and int(date[3]) <= len(MONTHS) else date[0]

    text = ORDINAL_ENDING.sub(r"\1 ", NUMERIC_DATE.sub(day_first, text))
    if language == "zh":
        text = re.sub(r"(?<=\d) +(?=[年月日号])|(?<!\d)0(?=\d月)", "", HAN_NUMBER.sub(_in_digits, text))
        text = HAN_DATE_OF_ANOTHER_CENTURY.sub(" ", text)
    words = []
    for form, english in _looked_up(text, language):
        unknown = form if form[-1].isdigit() or form in "-–" else OTHER
        words.append(unknown if english is None else english)
    return " ".join(filter(None, words))


def _looked_up(text: str, language: str) -> list[tuple[str, str | None]]:
    """Each word, or the longest phrase that the glossary has, with its English."""
    english, phrase = _glossary(language)
    return [(form, english.get(form)) for form in phrase.findall(_spaced(IDENTIFIER.sub(OTHER, text)))]


@cache
def _glossary(language: str) -> tuple[dict[str, str], re.Pattern[str]]:
    entries = (entry.split(":") for entry in GLOSSES[language].split(";"))
    english = {_spaced(form): meaning.strip() for meaning, forms in entries for form in forms.split(",")}
    phrases = sorted((form for form in english if " " in form), key=len, reverse=True)
    return english, re.compile(rf"(?:{'|'.join(map(re.escape, phrases))})(?!\S)|\S+")


def _spaced(text: str) -> str:
    return " ".join(TOKEN.findall(STANDS_ALONE.sub(r" \g<0> ", text)))


def _in_digits(number: re.Match[str]) -> str:
    tens, ten, ones = number[0].translate(HAN_DIGITS).partition("十")
    return f"{tens or 1}{ones or 0}" if ten else tens


def _in_order(text: str, year: int, language: str) -> str:
    def dated(match: re.Match[str]) -> str:
        return f"{match['before'] or match['after']} {year + YEAR_STEPS[match['step']]}"

    for pattern, english in REORDERINGS:
        text = pattern.sub(english, text)
    text = RELATIVE_YEAR.sub(dated, text)
    for pattern, english in FINISHES:
        text = pattern.sub(english, text)
    # Chinese names a month with no preposition.
    return re.sub(rf"(?<!of )(?<!to )\b(?={MONTH})", "in ", text) if language == "zh" else text
