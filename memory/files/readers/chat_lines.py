"""Chats that are saved as text, where a header opens each message."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, takewhile

from memory.files.records import Row, said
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


def with_title(source: Source, header_of: HeaderOf, rows: Iterator[Row]) -> Iterator[Row]:
    """What stands above the first message is the chat's title or, if it is longer, a text by nobody."""
    above = "".join(takewhile(lambda line: not header_of(line.translate(SPACES).rstrip()), source.lines()))
    if len(title := above.strip()) > MAX_TITLE:
        return chain([("line 1", said(title))], rows)
    if title:
        source.note("Took what stands above the first message as the chat's title.")
    titled = {"metadata": {"title": title}} if title else {}
    return ((at, row | titled if row and isinstance(row, dict) else row) for at, row in rows)
