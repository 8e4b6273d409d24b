"""Cutting an archive down to its data, its configuration, or some of its documents."""

import gzip
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

from consolidation.archive.restore import BAD_VALUE, UNCHANGED, Row, read_header, read_lines
from consolidation.archive.tables import TABLES
from consolidation.mental_models.definitions import UNWRITTEN
from memory.errors import InvalidInput

CONFIGURATION = {"alias", "directive", "knowledge_node", "mental_model", "mental_model_history"}
KEPT_WITHOUT_CONFIGURATION = ("table", "daily_token_cap", "created_at", "updated_at")
UNWRITTEN_MODEL = UNWRITTEN | {"last_refreshed_at": None}
UNCONSOLIDATED = {"consolidated_at": None, "consolidation_failed_at": None, "consolidation_error": ""}
PARENTS = {table.name: [name for name, f in table.fields.items() if f.is_relation] for table in TABLES}


@dataclass(frozen=True)
class Parts:
    data: bool = True
    configuration: bool = True
    aliases: bool = True
    # Only these documents, with their facts and entities. What is derived from them is derived again.
    document_ids: list[str] | None = None

    def __post_init__(self) -> None:
        if not self.data and (not self.configuration or self.document_ids is not None):
            raise InvalidInput("With include_data off, only the configuration can be asked for.")


def rows_in(archive: IO[bytes], most_bytes: float = float("inf")) -> Iterator[Row]:
    """The header, and then each row. A damaged archive must not come out of a filter looking whole."""
    archive.seek(0)
    lines, counts = read_lines(archive), Counter[str]()
    yield read_header(lines)
    for row, length in lines:
        if (most_bytes := most_bytes - length) < 0:
            raise InvalidInput(f"The archive is too large to upload. Use hindsight_import. {UNCHANGED}")
        if row["table"] == "end":
            if next(lines, None) or counts != Counter(row["rows"]):
                break
            return
        counts[row["table"]] += 1
        yield row
    raise InvalidInput(f"The archive's rows do not match its closing line. {UNCHANGED}")


def cut(archive: IO[bytes], parts: Parts, most_bytes: float = float("inf")) -> IO[bytes]:
    """A new archive in a temporary file, which is gone once it is closed."""
    result, counts = tempfile.TemporaryFile(), Counter[str]()  # noqa: SIM115
    try:
        ids = None if parts.document_ids is None else _ids_under(archive, parts.document_ids, most_bytes)
        with gzip.GzipFile("", "wb", compresslevel=1, fileobj=result) as packed:
            rows = rows_in(archive, most_bytes)
            packed.write(json.dumps(next(rows)).encode() + b"\n")
            for row in filter(None, (_kept(row, parts, ids) for row in rows)):
                packed.write(json.dumps(row).encode() + b"\n")
                counts[row["table"]] += 1
            packed.write(json.dumps({"table": "end", "rows": counts}).encode() + b"\n")
    except BAD_VALUE as error:
        result.close()
        if isinstance(error, InvalidInput):
            raise
        raise InvalidInput(f"The archive holds a row that cannot be read. {UNCHANGED}") from error
    result.seek(0)
    return result


def _ids_under(archive: IO[bytes], document_ids: list[str], most_bytes: float) -> set[Any]:
    """The ids of the documents' passages, facts and entities, and each document's as ("document", id)."""
    ids: set[Any] = {("document", name) for name in document_ids}
    for row in rows_in(archive, most_bytes):
        if row.get("table") in ("passage", "unit") and ("document", row.get("document")) in ids:
            ids.add(row["id"])
        elif row.get("table") == "mention" and row["unit"] in ids:
            ids.add(row["entity"])
    return ids


def _kept(row: Row, parts: Parts, ids: set[Any] | None) -> Row | None:
    table, all_data = row["table"], parts.data and ids is None
    if table == "bank":
        return {
            name: value
            for name, value in row.items()
            if parts.configuration or name in KEPT_WITHOUT_CONFIGURATION
        }
    if table in CONFIGURATION:
        left_out = (table == "alias" and not parts.aliases) or (
            table == "mental_model_history" and not all_data
        )
        if left_out or not parts.configuration:
            return None
        return row | UNWRITTEN_MODEL if table == "mental_model" and not all_data else row
    if ids is None:
        return row if parts.data else None
    if table == "document":
        return row if ("document", row["external_id"]) in ids else None
    if table in ("passage", "unit", "entity"):
        return (row | UNCONSOLIDATED if table == "unit" else row) if row["id"] in ids else None
    parents = [row[name] for name in PARENTS[table] if row.get(name)]
    return row if parents and ids.issuperset(parents) else None
