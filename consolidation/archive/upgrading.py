"""Rows of archives 1 and 2, changed as migrations change those of a database."""

from consolidation.archive.lines import Row
from memory.models import MemoryUnit, Passage
from memory.models.supersession import ruled_on
from memory.text.roles import role_of_speaker

FIRST_CURRENT_VERSION = 3
ITEM = dict.fromkeys(["speaker", "role", "fact_type", "title", "key", "strategy"], "")


def upgrade_row(table: str, row: Row) -> None:
    row.pop("cut_version", None)
    if table in ("passage", "unit"):
        row["role"] = row.get("role") or role_of_speaker(str(row.get("speaker")))
    elif table == "unfinished_retain":
        for document in dict(row["task_payload"]).get("documents", ()):
            document |= {"cut": [], "items": [ITEM | item for item in document["items"]]}


def mark_corrected(bank_id: str) -> None:
    touched = ruled_on(MemoryUnit.objects.filter(bank=bank_id))
    Passage.objects.filter(pk__in=touched.values("passage")).update(corrected=True)
