"""iCalendar files. Each event, task or journal entry becomes one paragraph, dated by its start."""

import re
from calendar import day_name
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

from memory.errors import InvalidInput
from memory.files.readers.html_pages import markdown_of
from memory.files.readers.json_stream import each
from memory.files.records import Record, Row, said
from memory.files.source import Source, needs_files_extra

KINDS = ("VEVENT", "VTODO", "VJOURNAL")
SHOWN_STATUSES = ("cancelled", "tentative", "completed")
UNITS = {f"{unit}ly".upper(): unit for unit in ("second", "minute", "hour", "week", "month", "year")}
UNITS["DAILY"] = "day"
WEEKDAYS = {name[:2].upper(): name for name in day_name}
NTH = {1: "the first", 2: "the second", 3: "the third", 4: "the fourth", 5: "the fifth", -1: "the last"}
MAX_PEOPLE = 20
TRAILING_SPACE = re.compile(r"(?<![ \t])[ \t]+(?=\n\S)")  # Before a folded line it counts.
# Some programs write the line breaks of a description as they are, and icalendar would drop those lines.
UNFOLDED = re.compile(r"\n(?![ \t\n]|[\w.-]+ *[;:])")
HTML = re.compile(r"<(?:br|p|a|b|ul|div|span|html)[ />]")


def is_calendar(source: Source) -> bool:
    return source.head.lstrip().upper().startswith("BEGIN:VCALENDAR")


def read(source: Source) -> Iterator[Row]:
    source.require_small("Split it.")
    if not (text := TRAILING_SPACE.sub("", "".join(source.lines())).strip()):
        return iter([])
    with needs_files_extra(source, "a calendar"):
        from icalendar import Calendar

        # As bytes, since it would take a short string for the path of a file to open.
        calendars = Calendar.from_ical(UNFOLDED.sub("\n  ", text).encode(), multiple=True)
    if not calendars:
        raise source.error("The calendar has no end. Was it downloaded whole?")
    entries = (entry for calendar in calendars for entry in calendar.walk() if entry.name in KINDS)
    return each(entries, "event", described)


def described(entry: Any) -> Iterator[Record]:
    for name, cause in entry.errors:
        if name in ("DTSTART", "DTEND", "DUE", "RRULE"):
            raise InvalidInput(f"Its {name} cannot be read ({cause}).")
    start, status = entry.decoded("dtstart", None), str(entry.get("status", "")).lower()
    people = [*listed(entry, "organizer"), *listed(entry, "attendee")]
    going = [person for person in people if person.params.get("partstat") != "DECLINED"]
    names = dict.fromkeys(person.params.get("cn") or person.removeprefix("mailto:") for person in going)
    skipped = [spelled(day.dt) for days in listed(entry, "exdate") for day in days.dts]
    parts: list[Any] = [
        str(entry.get("summary") or "Untitled") + (f" ({status})" if status in SHOWN_STATUSES else ""),
        start and span(start, entry.end if entry.name == "VEVENT" else start),
        "due" in entry and f"due {spelled(entry.decoded('due'))}",
        entry.get("location") and f"at {entry['location']}",
        names and f"with {', '.join(list(names)[:MAX_PEOPLE])}",
        *map(repetition, listed(entry, "rrule")),
        skipped and f"but not on {' or '.join(skipped)}",
        "recurrence-id" in entry and f"in place of the one on {spelled(entry.decoded('recurrence-id'))}",
    ]
    notes = " ".join(listed(entry, "description"))
    text = f"{', '.join(filter(None, parts))}. {markdown_of(notes) if HTML.search(notes) else notes}"
    when = start or entry.decoded("due", None) or entry.decoded("dtstamp", None)
    when = datetime.combine(when, time()) if type(when) is date else when
    yield said(" ".join(text.split()), time=when)


def listed(entry: Any, name: str) -> list[Any]:
    values = entry.get(name, [])
    return values if isinstance(values, list) else [values]


def spelled(when: date) -> str:
    clock = f" at {when:%H:%M %Z}".rstrip() if isinstance(when, datetime) else ""
    return f"{when.day} {when:%B %Y}{clock}"


def span(start: date, end: date) -> str:
    if not isinstance(end, datetime):  # Whole days end on the day after the last.
        end = max(start, end - timedelta(days=1))
    if f"{start:%Y%m%d}" != f"{end:%Y%m%d}":
        return f"from {spelled(start)} to {spelled(end)}"
    return f"on {spelled(start)}" + (f" until {end:%H:%M}" if end != start else "")


def repetition(rule: Any) -> str:
    unit, [interval] = UNITS[rule["freq"][0]], rule.get("interval", [1])
    days = [f"{NTH.get(day.relative, '')} {WEEKDAYS[day.weekday]}".strip() for day in rule.get("byday", ())]
    parts: list[Any] = [
        f"repeating every {unit}" if interval == 1 else f"repeating every {interval} {unit}s",
        days and f"on {' and '.join(days)}",
        "until" in rule and f"until {spelled(rule['until'][0])}",
        "count" in rule and f"{rule['count'][0]} times",
    ]
    return " ".join(filter(None, parts))
