"""Cutting an archive down to its data, its configuration, or some of its documents."""

from dataclasses import dataclass
from typing import IO, Any

from consolidation.archive.lines import Row, Rows, read_archive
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


def read_parts(archive: IO[bytes], parts: Parts, most_bytes: float = float("inf")) -> tuple[Row, Rows]:
    """As `read_archive`, from the start of a file."""
    ids = None if parts.document_ids is None else _ids_under(archive, parts.document_ids, most_bytes)
    archive.seek(0)
    header, rows = read_archive(archive, most_bytes)
    return header, ((kept, length) for row, length in rows if (kept := _kept(row, parts, ids)))


def _ids_under(archive: IO[bytes], document_ids: list[str], most_bytes: float) -> set[Any]:
    """The ids of the documents' passages, facts and entities, and each document's as ("document", id)."""
    ids: set[Any] = {("document", name) for name in document_ids}
    for row, _ in read_parts(archive, Parts(), most_bytes)[1]:
        if row["table"] in ("passage", "unit") and ("document", row.get("document")) in ids:
            ids.add(row["id"])
        elif row["table"] == "mention" and row["unit"] in ids:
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
