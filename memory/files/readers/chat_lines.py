"""Chats that are saved as text, where a header opens each message."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from memory.errors import InvalidInput
from memory.files.records import Record, Row, said
from memory.files.source import Source

HeaderOf = Callable[[str], re.Match[str] | None]
# Its line number, its header, and all that follows until the next header.
Message = tuple[int, re.Match[str], str]

SPACES = str.maketrans("\u202f\u00a0", "  ", "\u200f\u202a\u202b\u202c\u2068\u2069")
SAMPLE_LINES, MAX_TITLE_LINES, MAX_TITLE = 500, 5, 200


def messages(lines: Iterable[str], header_of: HeaderOf) -> Iterator[Message]:
    start, header, body = 0, None, []
    for number, line in enumerate(lines, 1):
        line = line.translate(SPACES).rstrip()
        if opening := header_of(line):
            if header:
                yield start, header, "\n".join(body)
            start, header, body = number, opening, [opening.string[opening.end() :]]
        else:
            body.append(line)
    if header:
        yield start, header, "\n".join(body)


def opening_messages(source: Source, header_of: HeaderOf) -> list[Message]:
    """None unless the file opens with them, or has only a title above them."""
    lines = [line for line in source.head.splitlines()[:SAMPLE_LINES] if line.strip()]
    found = list(messages(lines, header_of))
    above = found[0][0] - 1 if found else 0
    is_note = above > MAX_TITLE_LINES or above >= len(found) or lines[0] in ("---", "+++")
    return [] if is_note else found


def read_chat(
    source: Source, header_of: HeaderOf, turn: Callable[[re.Match[str], str], Record]
) -> Iterator[Row]:
    """What stands above the first message is the chat's title or, if it is longer, a text by nobody."""
    above = "".join(takewhile(lambda line: not header_of(line.translate(SPACES).rstrip()), source.lines()))
    titled = {}
    if len(title := above.strip()) > MAX_TITLE:
        yield "line 1", said(title)
    elif title:
        source.note("Took what stands above the first message as the chat's title.")
        titled["metadata"] = {"title": title}
    for number, header, body in messages(source.lines(), header_of):
        try:
            yield f"line {number}", (item := turn(header, body)) and item | titled
        except (InvalidInput, OverflowError) as error:
            yield f"line {number}", InvalidInput(str(error))
