"""A file to read, and what the caller says about it."""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, Any

import chardet
from chardet import EncodingEra

from memory.errors import InvalidInput
from memory.text.words import normalized

MAX_CHARACTERS = 10_000_000  # of a text file or of one line
MAX_WHOLE_BYTES = 50_000_000  # of a file that has to be parsed in one piece
DETECTED_BYTES = 10_000_000
HEAD_CHARACTERS = 250_000
# A terminal's colour codes, and capitals that open like the signature of a picture or a program ("BMW ...").
MISTAKEN_FOR_BINARY = re.compile(rb"\x1b\[|\A[A-Z]{2}")
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")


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
    strategy: str | None = None
    key: str | None = None
    notes: list[str] = field(default_factory=list, init=False)
    # Where it lies, for a reader that needs a file beside it.
    bundle: "Bundle | None" = field(default=None, init=False)
    path: PurePath | None = field(default=None, init=False)

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @property
    def size(self) -> int:
        return self.stream.seek(0, io.SEEK_END)

    @cached_property
    def head(self) -> str:
        """The start of the text, by which its format is recognised."""
        with self.open() as text:
            return text.read(HEAD_CHARACTERS)

    def starts_with(self, *signatures: bytes) -> bool:
        self.stream.seek(0)
        return self.stream.read(8).startswith(signatures)

    def error(self, cause: object, place: str = "") -> InvalidInput:
        where = f"{self.name}, {place}" if place else self.name
        return InvalidInput(f"{where}: {' '.join(str(cause).split())}")

    def note(self, text: str) -> None:
        """Record a guess that the user should hear of."""
        if (note := f"{self.name}: {text}") not in self.notes:
            self.notes.append(note)

    def require_small(self, advice: str) -> None:
        if self.size > MAX_WHOLE_BYTES:
            raise self.error(f"The file is larger than {MAX_WHOLE_BYTES // 10**6} MB. {advice}")
        self.stream.seek(0)

    def detect_encoding(self) -> str:
        self.stream.seek(0)
        data = MISTAKEN_FOR_BINARY.sub(b"", self.stream.read(DETECTED_BYTES))
        # With DOS, Mac and Baltic code pages to choose from, it misreads Windows-1252: "Zoë" becomes "Zoė".
        encoding = chardet.detect(
            data, encoding_era=EncodingEra.MODERN_WEB, exclude_encodings=["cp1257"], max_bytes=DETECTED_BYTES
        )["encoding"]
        if encoding is None:
            raise self.error("This is not text. Save it as text, CSV, JSON or PDF, or pass --encoding.")
        if encoding == "ascii":  # A subset, and the rest of a long file may need more.
            return "utf-8"
        if not encoding.lower().startswith("utf"):
            self.note(f"Read as {encoding}. If that is wrong, run again with --encoding.")
        return encoding

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        """The file as text from its start, with every kind of line end read as a newline."""
        self.encoding = self.encoding or self.detect_encoding()
        self.stream.seek(0)
        text = io.TextIOWrapper(self.stream, self.encoding, errors="surrogateescape")
        try:
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
        except UnicodeError:
            raise self.undecodable() from None
        finally:
            if not self.stream.closed:  # A reader that was left halfway may end after its file.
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
                yield normalized("NFC", COLOUR_CODE.sub("", line.removeprefix("\ufeff")))

    def undecodable(self, place: str = "") -> InvalidInput:
        return self.error(f"The text is not valid {self.encoding}. Name its encoding with --encoding.", place)


@dataclass
class Bundle:
    """A folder or a zip. `cache` holds what a reader has learned from one of its files for the others."""

    open: Callable[[PurePath], AbstractContextManager[IO[bytes]]]
    cache: dict[PurePath, Any] = field(default_factory=dict)

    def source(self, path: PurePath) -> Iterator[Source]:
        """The file, open for as long as the loop over this runs; nothing if there is no such file."""
        with suppress(FileNotFoundError, IsADirectoryError, PermissionError), self.open(path) as stream:
            yield Source(str(path), stream)


@contextmanager
def needs_files_extra(source: Source | None, kind: str) -> Iterator[None]:
    """Around the import and the use of a parser of that extra, each of which has errors of its own."""
    error = source.error if source else InvalidInput
    try:
        yield
    except InvalidInput:
        raise
    except ImportError:
        raise error(f"Reading {kind} needs django-hindsight's `files` extra.") from None
    except Exception as cause:
        raise error(f"This cannot be read as {kind} ({str(cause) or type(cause).__name__}).") from None
