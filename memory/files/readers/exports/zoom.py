"""The chat or the captions that Zoom saves of a meeting.

09:00:01 From Ines Brandt to Everyone:      (the words follow; newer versions put the date first)
09:00:01 From Ines Brandt : ...             (older versions)
00:01:30<tab>Ines Brandt:<tab>...           (a cloud recording, which counts from its start)
[Ines Brandt] 09:00:01                      (captions)
"""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from memory.files.dates import read_date
from memory.files.readers.chat_lines import opening_messages, read_chat
from memory.files.records import Record, Row, said
from memory.files.source import Source

CLOCK, NAME = r"(?P<clock>\d\d?:\d\d:\d\d)", r"(?P<name>[^:\s][^:\t]{0,99}?)"
FROM, TO = "From|Von|De|Da|Van|Från|Od|От", "[Tt]o|[Aa]n|[AaÀà]|[Pp]ara|aan|naar|till|do|кому"
STAMP = rf" ?(?:(?P<day>\d{{4}}-\d\d-\d\d) )?{CLOCK}\s{{1,4}}"
HEADERS = [
    re.compile(rf"{STAMP}(?:{FROM}) {{1,3}}{NAME} {{1,3}}(?:{TO}) [^:]{{1,150}}:(?:\s|$)"),
    re.compile(rf"{STAMP}(?:{FROM}) {{1,3}}{NAME} :(?:\s|$)"),
    re.compile(rf"{STAMP}{NAME}: ?\t"),
    re.compile(rf"{CLOCK}\t{NAME}:(?: |$)"),
    re.compile(rf"\[{NAME}\] {CLOCK}$"),
]
REACTION = re.compile(
    r'(?:Reacted to ["“].*["”] with \S+|Removed an? \S+ reaction from ["“].*["”])', re.DOTALL
)
REPLY = re.compile(r'\AReplying to ["“](?s:.{0,100}?)["”]:?\n')
MEETING_FOLDER = re.compile(r"(\d{4}-\d\d-\d\d) (\d\d)\.\d\d\.\d\d")
RECORDING = re.compile(r"GMT(\d{8})-(\d{6})")


def header_of(line: str) -> re.Match[str] | None:
    return next(filter(None, (header.match(line) for header in HEADERS)), None)


def recognises(source: Source) -> bool:
    """A log can have the same layout, with its levels in the place of names."""
    names = [header["name"] for _, header, _ in opening_messages(source, header_of)]
    return 2 * sum(not name.isupper() for name in names) > len(names)


def read(source: Source) -> Iterator[Row]:
    def turn(header: re.Match[str], body: str) -> Record:
        text = REPLY.sub("", "\n".join(line.strip() for line in body.strip().split("\n"))).strip()
        return {} if REACTION.fullmatch(text) else said(text, header["name"], time=sent_at(header, source))

    return read_chat(source, header_of, turn)


def sent_at(header: re.Match[str], source: Source) -> datetime | None:
    hours, minutes, seconds = map(int, header["clock"].split(":"))
    clock, path = timedelta(hours=hours, minutes=minutes, seconds=seconds), str(source.path or source.name)
    if day := header.groupdict().get("day"):
        return read_date(day) + clock
    if recording := RECORDING.search(path):
        return read_date(recording[1] + recording[2]) + clock
    if folder := MEETING_FOLDER.search(path):
        past_midnight = int(folder[2]) - hours > 12
        return read_date(folder[1]) + clock + timedelta(days=past_midnight)
    if not source.timestamp:
        source.note("Neither the chat nor its name has a date. Pass --timestamp to give it one.")
    return None
