"""Timestamps as people and spreadsheets write them. A date that can be read two ways is never guessed."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

from dateutil import parser

from memory.errors import InvalidInput

ORDERS = ("dmy", "mdy", "ymd")
NUMERIC = re.compile(r"(?<![\d:])(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d)")
UNIX_TIME = re.compile(r"(\d{9,10}(?:\.\d+)?)|(\d{13}|[3-9]\d{11})")
COMPACT = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)((?:\d\d){1,3})")
ZONE_OFFSET = re.compile(r"\b(?:GMT|UTC)(?=[+-]\d)")
BRACKETED_ZONE = re.compile(r"(?<=[\dM] )(?<![+-]\d{4} )\(((?:GMT|UTC)[+\d:-]*)\)$")
TWO_DAYS = re.compile(r"\d{4}-\d\d-\d\d\D+\d{4}-\d\d-\d\d")
MAX_LENGTH = 100
TWO_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))


def order_shown_by(value: Any) -> str | None:
    """The order that a date such as 31/01/2025 proves for the rest of its file."""
    if not (match := NUMERIC.search(str(value))):
        return None
    first, second = int(match[1]), int(match[3])
    if first <= 12 < second:
        return "mdy"
    return "dmy" if second <= 12 < first and len(match[4]) == 4 else None


def read_date(value: Any, order: str | None = None) -> datetime:
    if isinstance(value, datetime):
        return value
    # Notion writes "@March 14, 2025 9:05 AM (GMT+1) → 10:00 AM".
    text = " ".join(str(value).partition("→")[0].split()).removeprefix("@")
    # dateutil takes quadratic time over a long text, and a second day for a time and its offset.
    if len(text) > MAX_LENGTH or TWO_DAYS.search(text):
        raise InvalidInput(f"The timestamp {text[:60]!r} is not one date. Write it like 2025-03-14.")
    text = BRACKETED_ZONE.sub(r"\1", text)
    if match := COMPACT.fullmatch(text):  # As Unix time, these would be before 1977 or after 2030.
        text = f"{match[1]}-{match[2]}-{match[3]} {':'.join(re.findall('..', match[4].ljust(6, '0')))}"
    if match := UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(float(match[1]) if match[1] else int(match[2]) / 1000, UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        raise InvalidInput(
            f"The timestamp {text!r} is a spreadsheet's day number. Format the column as dates."
        )
    spelled = text
    if match := NUMERIC.search(text):
        spelled = text.replace(match[0], year_first(match, order or order_shown_by(text)))
    try:
        # dateutil reads "GMT+2" as two hours behind, and fills a missing part from its default.
        spelled = ZONE_OFFSET.sub("", spelled)
        one, other = (parser.parse(spelled, default=day, tzinfos=zone) for day in TWO_DEFAULTS)
        one.utcoffset()  # It raises for one of a day or more.
    except InvalidInput:
        raise
    except (ValueError, ArithmeticError):
        raise InvalidInput(f"The timestamp {text[:60]!r} is not a date. Write it like 2025-03-14.") from None
    if one != other:
        raise InvalidInput(f"The timestamp {text[:60]!r} lacks a year, a month or a day.")
    return one


def year_first(match: re.Match[str], order: str | None) -> str:
    first, second, last = int(match[1]), int(match[3]), int(match[4])
    if order is None and not (first == second and last > 99):
        raise InvalidInput(
            f"The date {match[0]!r} can be read in more than one order. "
            "Pass --date-order dmy (day first) or --date-order mdy (month first)."
        )
    try:
        return day_of((first, second, last), order or "dmy").isoformat()
    except ValueError:
        raise InvalidInput(f"The date {match[0]!r} does not exist in the order {order}.") from None


def day_of(numbers: tuple[int, ...], order: str) -> date:
    parts = dict(zip("ymd" if numbers[0] > 99 else order, numbers, strict=True))
    year = parts["y"]
    return date(year if year > 99 else year + (2000 if year < 69 else 1900), parts["m"], parts["d"])


def zone(name: str | None, offset: int | None) -> int | None:
    # Left alone, dateutil drops an abbreviation or reads it by the server's zone.
    if name and offset is None:
        raise InvalidInput(f"The time zone {name!r} is ambiguous. Write an offset, such as -05:00.")
    return offset
