"""Writing an archive."""

import base64
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

from django.db.models import BinaryField, Func, OuterRef, Subquery

from consolidation.archive.lines import write_archive
from consolidation.archive.person import Person
from consolidation.archive.readable import write_readable
from consolidation.archive.tables import FORMAT, TABLES, VERSION, ArchiveResult, Table
from memory.banks.configuration import get_bank
from memory.database import atomic, connection, execute
from memory.erasing.background import erase_hidden
from memory.erasing.delete import Everything
from memory.erasing.forget import Ids, select_person
from memory.erasing.selection import NOTHING
from memory.events.recording import listed, record
from memory.models import Bank, Embedding, EmbeddingSpace, Event
from memory.models.events import hashed


def export_bank(
    bank_id: str,
    stream: IO[bytes],
    *,
    tags: Sequence[str] | None = None,
    tags_match: str = "all",
    entity: str | None = None,
    include_ids: Ids = None,
    exclude_ids: Ids = None,
    readable: bool = False,
) -> ArchiveResult:
    """Write the bank as it stands at one moment. Writers carry on meanwhile.

    With `tags`, an `entity` or both, write only what is held about that person. `readable` gives plain text.
    """
    bank, selection = get_bank(bank_id), None
    if tags is not None or entity is not None:
        selection = select_person(bank, tags, tags_match, entity, include_ids, exclude_ids)
    elif readable:
        selection = Everything(bank)
    # First, since an export that breaks off has still given something away.
    named = listed(map(hashed, selection.named)) if selection else []
    noted = record(bank.pk, "export", by=selection.kind if selection else "bank", named=named)
    with snapshot(bank):
        person = Person(selection) if selection else None
        rows = write_readable(person, stream) if person and readable else write_tables(bank, stream, person)
    Event.objects.filter(pk=noted.pk).update(details=noted.details | {"counts": +Counter(rows)})
    return ArchiveResult(bank.pk, rows)


@contextmanager
def snapshot(bank: Bank) -> Iterator[None]:
    """Of a moment at which no fact waits to be erased."""
    nested = connection.in_atomic_block
    while True:
        erase_hidden(bank)
        with atomic():
            if nested:  # It is too late to ask for a snapshot, so writers are held off instead.
                Bank.objects.select_for_update(no_key=True).filter(pk=bank.pk).first()
            else:
                execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            get_bank(bank.pk)  # It may have gone just before.
            if not bank.units.filter(erasing=True).exists():
                yield
                return


def write_tables(bank: Bank, stream: IO[bytes], person: Person | None) -> dict[str, int]:
    space = EmbeddingSpace.objects.filter(active=True).first()
    header = {"format": FORMAT, "version": VERSION, "bank": bank.pk, "embedding": space and space.signature}
    rows = (
        {"table": table.name, **row} for table in TABLES for row in rows_of(table, bank.pk, space, person)
    )
    return write_archive(stream, header, rows)


def rows_of(
    table: Table, bank_id: str, space: EmbeddingSpace | None, person: Person | None
) -> Iterator[dict[str, Any]]:
    if person and table.name == "unfinished_retain":
        yield from person.queued_rows()
        return
    rows = table.model.objects.filter(table.only, **{table.bank: bank_id}).order_by("pk")
    columns: dict[str, Any] = {
        name: "document__external_id" if name == "document" else name for name in table.fields
    }
    if person:
        rows = rows.filter(person.conditions.get(table.name, NOTHING))
        columns |= person.columns(table.name)
    if table.name == "unit" and space:
        packed = Func("vector", function="halfvec_send", output_field=BinaryField())
        embedding = Embedding.objects.filter(unit=OuterRef("pk"), space=space)
        columns |= {
            "vector": Subquery(embedding.values(v=packed)),
            "signs": Subquery(embedding.values("signs")),
        }
    for values in rows.values_list(*columns.values()).iterator(
        1 if table.name == "unfinished_retain" else 500
    ):
        row = dict(zip(columns, values, strict=True))
        if vector := row.get("vector"):
            row["vector"] = base64.b64encode(vector[4:]).decode()  # Big-endian halves, after a header.
            row["signs"] = base64.b64encode(row["signs"]).decode()
        yield row
