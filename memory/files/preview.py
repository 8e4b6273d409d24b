"""How files would be read, without storing anything."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime

from memory.banks.configuration import bank_or_draft
from memory.files.intake import Intake
from memory.files.records import Record
from memory.files.source import Source
from memory.files.spool import Spool
from memory.retain.cutting import pieces_of, said_at
from memory.retain.items import parse_documents
from memory.text.roles import MACHINE_ROLES

SHOWN_TURNS = 5


@dataclass(frozen=True)
class ShownTurn:
    speaker: str
    role: str
    time: datetime | None
    heading: str
    text: str


@dataclass
class FilePreview:
    name: str
    format: str
    encoding: str | None
    items: int = 0
    turns: list[ShownTurn] = field(default_factory=list)


@dataclass
class Preview:
    files: list[FilePreview]
    items: int
    documents: int
    skipped: int


def preview_files(
    bank_id: str, sources: Iterable[Source], *, skip_bad: bool, warn: Callable[[str], None]
) -> Preview:
    """Every file is checked to its end, so this fails wherever retaining would."""
    files: list[FilePreview] = []

    def watch(source: Source, item: Record) -> None:
        if not files or files[-1].name != source.name:
            files.append(FilePreview(source.name, str(source.format), source.encoding))
        files[-1].items += 1
        if room := SHOWN_TURNS - len(files[-1].turns):
            files[-1].turns += turns_in(item)[:room]

    with closing(Spool()) as spool:
        intake = Intake(bank_or_draft(bank_id).pk, spool, skip_bad, warn, watch)
        intake.check(sources)
        return Preview(files, len(spool), sum(1 for _ in spool.documents()), intake.skipped)


def turns_in(raw: Record) -> list[ShownTurn]:
    [document] = parse_documents(raw, {"tags": None})
    return [
        ShownTurn(
            piece.turn.speaker, piece.turn.role, said_at(piece.turn, item), piece.heading, piece.turn.text
        )
        for item in document["items"]
        for piece in pieces_of(item)
        if piece.turn.role not in MACHINE_ROLES
    ]
