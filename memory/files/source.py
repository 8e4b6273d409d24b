"""A file to read, and what the caller says about it."""

import io
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import IO, Any

import chardet

from memory.errors import InvalidInput

MAX_CHARACTERS = 10_000_000  # of a text file or of one line
MAX_WHOLE_BYTES = 50_000_000  # of a file that has to be parsed in one piece
SAMPLE_BYTES = 200_000
# On short text, any further code page wins often enough to garble Windows-1252.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@dataclass
class Source:
    """`stream` is binary and seekable. `name` gives the format and stands in messages.

    Without a `document_id` the id comes from the content, so that two uploads which happen to share a
    name cannot replace each other. `tags` and `metadata` add to a row's own; a row's own `context`,
    `timestamp` and `document_id` win.
    """

    name: str
    stream: IO[bytes]
    document_id: str | None = None
    tags: Sequence[str] | None = None
    metadata: Mapping[str, Any] | None = None
    context: str | None = None
    timestamp: datetime | str | None = None
    update_mode: str | None = None
    observation_scopes: Any = None
    format: str | None = None
    encoding: str | None = None
    date_order: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict)
    may_be_empty: bool = False
    notes: list[str] = field(default_factory=list, init=False)

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def error(self, cause: object, place: str = "") -> InvalidInput:
        where = f"{self.name}, {place}" if place else self.name
        return InvalidInput(f"{where}: {' '.join(str(cause).split())}")

    def note(self, text: str) -> None:
        """Record a guess that the user should hear of."""
        if (note := f"{self.name}: {text}") not in self.notes:
            self.notes.append(note)

    def require_small(self, advice: str) -> None:
        if self.stream.seek(0, io.SEEK_END) > MAX_WHOLE_BYTES:
            raise self.error(f"The file is larger than {MAX_WHOLE_BYTES // 10**6} MB. {advice}")
        self.stream.seek(0)

    def detect_encoding(self) -> str:
        # ASCII says nothing, and the first accent may come late in a large file.
        self.stream.seek(0)
        sample = self.stream.read(SAMPLE_BYTES)
        while sample.isascii() and b"\0" not in sample and (more := self.stream.read(SAMPLE_BYTES)):
            sample = more
        sample += self.stream.read(SAMPLE_BYTES)  # that accent may straddle the end of its block
        found = chardet.detect(sample, include_encodings=ENCODINGS, max_bytes=2 * SAMPLE_BYTES)["encoding"]
        if found is None:
            raise self.error("This is not text. Save it as text, CSV, JSON or PDF, or pass --encoding.")
        if found == "Windows-1252":
            self.note("Read as Windows-1252. If that is wrong, run again with --encoding.")
        return "utf-8" if found == "ascii" else found

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        """The file as text from its start, with every kind of line end read as a newline."""
        self.encoding = self.encoding or self.detect_encoding()
        self.stream.seek(0)
        text = io.TextIOWrapper(self.stream, self.encoding, errors="surrogateescape")
        try:
            yield text
        except UnicodeError:
            raise self.undecodable() from None
        finally:
            text.detach()

    def lines(self) -> Iterator[str]:
        with self.open() as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_CHARACTERS + 1), ""), 1):
                if len(line) > MAX_CHARACTERS:
                    raise self.error(f"The line has over {MAX_CHARACTERS:,} characters.", f"line {number}")
                try:
                    line.encode()  # fails on the bytes that were escaped, now that their line is known
                except UnicodeError:
                    raise self.undecodable(f"line {number}") from None
                yield unicodedata.normalize("NFC", line.removeprefix("\ufeff"))

    def undecodable(self, place: str = "") -> InvalidInput:
        return self.error(f"The text is not valid {self.encoding}. Name its encoding with --encoding.", place)
