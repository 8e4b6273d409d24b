"""Reading dates and ranges out of text, on the clock of the reference time.

Written by rule because general parsers take plain numbers and short words for dates, and cost more than
the rest of a recall. A numeric date that could be read two ways (03/04/2025) is passed over.
The rules are for English; `foreign_dates` puts the phrases of other languages into it.
"""

import calendar
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from itertools import islice

from memory.text.date_words import MONTHS, WEEKDAYS
from memory.text.foreign_dates import translations
from memory.text.tense import FUTURE, PAST, tense_at

Window = tuple[datetime, datetime]
Days = tuple[date, date]
Parts = dict[str, str]

SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # Northern.
COUNTS = {
    **{word: n + 1 for n, word in enumerate("one two three four five six seven eight nine ten".split())},  # noqa: SIM905
    **{"a": 1, "an": 1, "couple of": 2, "a couple of": 2, "few": 3, "a few": 3, "several": 4},
}
STEPS = {"last": -1, "previous": -1, "this past": -1, "this": 0, "next": 1}
NAMED_DAYS = {
    "day before yesterday": -2,
    "yesterday": -1,
    "last night": -1,
    "tomorrow": 1,
    "day after tomorrow": 2,
}
UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
# How far ahead a date with no year and no tense may lie. A question to a memory is mostly about the past.
DAYS_AHEAD, DAYS_AHEAD_IN_A_QUERY = 90, 45

PIECES = {
    "MONTH": rf"(?P<month>{'|'.join(MONTHS)}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?)",
    "DAY": r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?",
    "UNTIL": r"(?: ?(?:-|–|to|and|until) ?(?P<until>[0-3]?\d)(?:st|nd|rd|th)?)?",
    "YEAR": r"(?P<year>(?:19|20)\d\d)",
    "COUNT": rf"(?P<count>\d{{1,3}}|{'|'.join(COUNTS)})",
    "STEP": rf"(?P<step>{'|'.join(STEPS)})",
    "UNIT": r"(?P<unit>day|week|month|year)s?",
    "SEASON": rf"(?P<season>{'|'.join(SEASONS)})",
    # "in 2048 bytes" counts something; "in 2021 we moved" does not.
    "NOT_COUNTED": r"(?![.,:]?\d| ?%| (?!was\b|is\b|as\b|has\b|does\b)(?:[a-z]+s|[kmg]b|people)\b)",
}


def month_number(name: str) -> int:
    return int(name) if name.isdigit() else [month[:3] for month in MONTHS].index(name[:3]) + 1


def months(year: int, first: int, count: int = 1) -> Days:
    """`count` months from `first`, which may lie outside 1 to 12."""
    (year1, month1), (year2, month2) = (divmod(year * 12 + first - 1 + n, 12) for n in (0, count - 1))
    return date(year1, month1 + 1, 1), date(year2, month2 + 1, calendar.monthrange(year2, month2 + 1)[1])


def in_year(parts: Parts, today: date, days: Callable[[int], Days]) -> Days:
    """With no year given: the one that `step` or `tense` points to, or else the nearest, leaning to the past."""
    if "year" in parts:
        return days(int(parts["year"]))
    before, now, after = (days(today.year + n) for n in (-1, 0, 1))
    if step := STEPS.get(parts.get("step", "")):
        return (now if now[1] < today else before) if step < 0 else (now if now[0] > today else after)
    if parts.get("tense") == FUTURE:
        return next(span for span in (before, now, after) if span[1] >= today)
    ahead = 0 if parts.get("tense") == PAST else DAYS_AHEAD_IN_A_QUERY if "query" in parts else DAYS_AHEAD
    return next((span for span in (after, now) if span[0] <= today + timedelta(days=ahead)), before)


def calendar_days(parts: Parts, today: date) -> Days:
    month = month_number(parts["month"])
    if "day" not in parts:
        return in_year(parts, today, lambda year: months(year, month))
    first, last = sorted((int(parts["day"]), int(parts.get("until", parts["day"]))))
    return in_year(parts, today, lambda year: (date(year, month, first), date(year, month, last)))


def numeric_day(parts: Parts, today: date) -> Days:
    month, day = sorted((int(parts["a"]), int(parts["b"])))
    if day <= 12 and day != month:
        raise ValueError("ambiguous")
    return (date(int(parts["year"]), month, day),) * 2


def season(parts: Parts, today: date) -> Days:
    return in_year(parts, today, lambda year: months(year, SEASONS[parts["season"]], 3))


def named_day(parts: Parts, today: date) -> Days:
    return (today + timedelta(days=NAMED_DAYS.get(parts["name"], 0)),) * 2


def stepped(unit: str, step: int, today: date) -> Days:
    monday = today - timedelta(days=today.weekday() - 7 * step)
    if unit in WEEKDAYS:
        ahead = WEEKDAYS.index(unit) - today.weekday()
        return (today + timedelta(days=(ahead * step % 7 or 7) * step if step else ahead),) * 2
    if unit in ("week", "weekend"):
        return monday + timedelta(days=5 if unit == "weekend" else 0), monday + timedelta(days=6)
    if unit == "day":
        return (today + timedelta(days=step),) * 2
    size = {"month": 1, "quarter": 3, "year": 12}[unit]
    return months(today.year, (today.month - 1) // size * size + 1 + step * size, size)


def count(parts: Parts) -> int:
    return COUNTS.get(parts.get("count", "one")) or int(parts["count"])


def years(parts: Parts, today: date) -> Days:
    first, last = sorted((int(parts["year"]), int(parts["last"])))
    return date(first, 1, 1), date(last, 12, 31)


def weekday(parts: Parts, today: date) -> Days:
    return stepped(parts["unit"], 1 if parts["tense"] == FUTURE else -1, today)


def from_now(parts: Parts, today: date) -> Days:
    if parts["unit"] == "week":
        return stepped("day", 7 * count(parts), today)
    return stepped(parts["unit"], count(parts), today)


def stepped_by_word(parts: Parts, today: date) -> Days:
    days = stepped(parts["unit"], STEPS[parts["step"]], today)
    has_gone = parts["step"] == "this" and parts["tense"] == FUTURE and days[1] < today
    return stepped(parts["unit"], 1, today) if has_gone else days


FORMS: list[tuple[str, Callable[[Parts, date], Days]]] = [
    (r"(?<![-./])YEAR[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?:t[\d:.]+z?)?", calendar_days),
    (r"(?<![-./])(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.]YEAR(?![-./]\d)", numeric_day),
    (r"DAYUNTIL (?:of )?MONTH(?:,? ?YEAR)?(?<!\d may)", calendar_days),
    (
        r"(?:(?<=on )|(?<=by )|(?<=since )|(?<=from )|(?<=to )|(?<=and ))DAYUNTIL (?P<month>may)",
        calendar_days,
    ),
    (r"MONTH (?:the )?DAYUNTIL(?:,? ?YEAR)?(?![:.]\d)", calendar_days),
    (r"MONTH,? (?:of )?YEAR", calendar_days),
    (r"q(?P<q>[1-4]) (?:of )?YEAR", lambda p, _: months(int(p["year"]), int(p["q"]) * 3 - 2, 3)),
    (r"SEASON (?:of )?YEAR", season),
    (r"(?:STEP|in the|during the) SEASON", season),
    (r"(?!this may)STEP MONTH", calendar_days),
    (
        r"(?:(?<=\bin )|(?<=during )|(?<=since )|(?<=\bof )|(?<=early )|(?<=\bmid[- ])|(?<=\blate )|(?<=from )"
        r"|(?<=between )|(?<=until )|(?<=before )|(?<=after ))MONTH",
        calendar_days,
    ),
    (
        r"(?:(?<=\bin )|(?<=during )|(?<=since )|(?<=\byear )|(?<=before )|(?<=after ))YEARNOT_COUNTED",
        lambda p, _: months(int(p["year"]), 1, 12),
    ),
    (
        r"(?:(?<=between )|(?<=from )|(?<=\bin )|(?<=during )|(?<=years )|(?=\d{4}–))YEAR"
        r"(?: ?[-–] ?| (?:and|to|until|through) )(?P<last>(?:19|20)\d\d)NOT_COUNTED",
        years,
    ),
    (rf"(?P<name>{'|'.join(NAMED_DAYS)}|today|tonight|this morning|this afternoon|this evening)", named_day),
    (
        r"(?:(?:last|past) (?=\d|[a-z ]{3,9} (?:day|week|month|year)s)COUNT|past) UNIT",
        lambda p, today: (today - timedelta(days=count(p) * UNIT_DAYS[p["unit"]]), today),
    ),
    (
        rf"STEP (?P<unit>weekend|week|month|quarter|year|{'|'.join(WEEKDAYS)})(?! (?:of|before|after)\b)",
        stepped_by_word,
    ),
    (r"(?<!\d[.,])(?<!ty-)COUNT UNIT ago", lambda p, today: stepped(p["unit"], -count(p), today)),
    (r"(?<!\d[.,])(?<!ty-)COUNT UNIT from (?:now|today)", from_now),
]
# Each is a date only in these tenses: not "Bins go out on Friday", "We built it in two weeks", "a gift for April".
TENSED_FORMS: list[tuple[str, Callable[[Parts, date], Days], tuple[str, ...]]] = [
    (
        r"(?:(?<=\bon )|(?<=\bby )|(?<=\bfor )|(?<=\bto )|(?<=since )|(?<=until )|(?<=\bdue ))"
        rf"(?P<unit>{'|'.join(WEEKDAYS)})",
        weekday,
        (PAST, FUTURE),
    ),
    (r"(?<=\bin )(?:about |around )?COUNT UNIT(?! ago)", from_now, (FUTURE,)),
    (r"(?:(?<=\bfor )|(?<=\bby )|(?<=\bto ))MONTH(?<!to march)(?!['’]s)", calendar_days, (FUTURE,)),
]


def compiled(form: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{re.sub('|'.join(PIECES), lambda name: PIECES[name[0]], form)})(?!\w)")


PATTERNS = [(compiled(form), read) for form, read in FORMS]
PATTERNS.append((re.compile(r"(?P<year>\d{4})年(?P<month>\d\d?)月(?:(?P<day>\d\d?)[日号])?"), calendar_days))
TENSED_PATTERNS = [(compiled(form), read, tenses) for form, read, tenses in TENSED_FORMS]
MAX_TENSED_MATCHES = 10
# Most texts hold no date, and are spared the patterns.
HINT = re.compile(
    r"\d|day|night|morning|noon|evening|tomorrow|week|month|quarter|year"
    rf"|\b(?:{'|'.join(month[:3] for month in MONTHS)}|{'|'.join(SEASONS)})"
)
RANGE_LINK = re.compile(r" ?(?:-|–|to|and|until|through) ?")
RANGE_END = compiled(r"(?<=\w) (?:to|and|until|through) MONTH(?! \d)")
NEARBY = re.compile(rf"\b(day|week|weekend|month|{'|'.join(WEEKDAYS)}) (before|after) $")


def find_window(text: str, reference: datetime, *, open_ended: bool = False) -> Window | None:
    """The first date or range in `text`. With `open_ended`, "since" and "before" widen it. Never raises."""
    english = english_window(text, reference, open_ended)
    others = (english_window(each, reference, open_ended) for each in translations(text, reference.year))
    if not (other := next(filter(None, others), None)):
        return english
    # "In November" is German too. Where both read the same phrase, the English has its tense to go by.
    return english if english and english[1] - english[0] == other[1] - other[0] else other


def english_window(text: str, reference: datetime, open_ended: bool) -> Window | None:
    text = " ".join(text.casefold().split())
    if not HINT.search(text):
        return None
    try:
        days = find_days(text, reference.date(), open_ended)
    except (ValueError, OverflowError):
        return None
    # Near the ends of the calendar, a change of zone or a day's slack overflows.
    if not days or days[0].year < 100 or days[1].year > 9000:
        return None
    zone = reference.tzinfo
    return datetime.combine(days[0], time.min, zone), datetime.combine(days[1], time.max, zone)


def find_days(text: str, today: date, open_ended: bool) -> Days | None:
    matches = [(match, read) for pattern, read in PATTERNS for match in pattern.finditer(text)]
    matches = matches or [
        (match, read)
        for pattern, read, tenses in TENSED_PATTERNS
        for match in islice(pattern.finditer(text), MAX_TENSED_MATCHES)
        if tense_at(text, *match.span()) in tenses
    ]
    matches.sort(key=lambda found: (found[0].start(), -found[0].end()))
    if not matches:
        return None
    first, read = matches[0]
    setting = {"tense": tense_at(text, *first.span())} | ({"query": "yes"} if open_ended else {})
    parts = setting | {name: value for name, value in first.groupdict().items() if value}
    others = [m for m in matches if RANGE_LINK.fullmatch(text, first.end(), m[0].start())]
    if not others and (month := RANGE_END.match(text, first.end())):
        others = [(month, calendar_days)]
    if others:
        last, read_last = others[0]
        last_parts = setting | {name: value for name, value in last.groupdict().items() if value}
        end = read_last(last_parts, today)
        start = read({"year": str(end[0].year), **parts}, today)
        if start[0] > end[1] and "year" not in parts:
            start = read({**parts, "year": str(end[0].year - 1)}, today)
        return min(start[0], end[0]), max(start[1], end[1])
    start_day, end_day = read(parts, today)
    lead = text[max(0, first.start() - 20) : first.start()]
    if nearby := NEARBY.search(lead):
        reach = timedelta(days=UNIT_DAYS.get(nearby[1], 7))
        return (start_day - reach, start_day) if nearby[2] == "before" else (end_day, end_day + reach)
    if open_ended and lead.endswith(("since ", "after ")):
        return start_day if lead.endswith("since ") else end_day, max(end_day + timedelta(days=1), today)
    if open_ended and lead.endswith("before "):
        return date(1900, 1, 1), start_day
    return start_day, end_day
