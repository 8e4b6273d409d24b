"""Writing an archive."""

import base64
import gzip
import json
from collections.abc import Iterator
from datetime import datetime
from typing import IO, Any

from django.db import connection, transaction
from django.db.models import BinaryField, Func, OuterRef, Subquery

from consolidation.archive.tables import FORMAT, TABLES, VERSION, ArchiveResult, Table
from memory.banks.configuration import get_bank
from memory.models import Bank, Embedding, EmbeddingSpace


def export_bank(bank_id: str, stream: IO[bytes]) -> ArchiveResult:
    """Write the bank as it stands at one moment. Writers carry on meanwhile."""
    nested = connection.in_atomic_block
    with transaction.atomic():
        if nested:  # It is too late to ask for a snapshot, so writers are held off instead.
            Bank.objects.select_for_update(no_key=True).filter(pk=get_bank(bank_id).pk).first()
        else:
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        result = ArchiveResult(get_bank(bank_id).pk)
        space = EmbeddingSpace.objects.filter(active=True).first()
        with gzip.GzipFile("", "wb", compresslevel=3, fileobj=stream) as archive:

            def write(line: Any) -> None:
                archive.write(json.dumps(line, default=spelled, ensure_ascii=False).encode() + b"\n")

            embedding = space and {"model": space.model, "dimensions": space.dimensions}
            write({"format": FORMAT, "version": VERSION, "bank": result.bank_id, "embedding": embedding})
            for table in TABLES:
                result.rows[table.name] = 0
                for row in rows_of(table, result.bank_id, space):
                    write({"table": table.name, **row})
                    result.rows[table.name] += 1
            write({"table": "end", "rows": result.rows})
    return result


def rows_of(table: Table, bank_id: str, space: EmbeddingSpace | None) -> Iterator[dict[str, Any]]:
    rows = table.model.objects.filter(table.only, **{table.bank: bank_id}).order_by("pk")
    columns: dict[str, Any] = {
        name: "document__external_id" if name == "document" else name for name in table.fields
    }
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


def spelled(value: Any) -> str:
    """Django's own encoder would cut microseconds off, by which writes are ordered."""
    return value.isoformat() if isinstance(value, datetime) else str(value)
