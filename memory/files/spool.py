"""Checked items wait on disk, so that memory stays flat and a bad row is met before the first write."""

import json
import sqlite3
from collections.abc import Iterable, Iterator

from memory.errors import InvalidInput
from memory.files.records import Record

MAX_DOCUMENT_ROWS, MAX_DOCUMENT_CHARACTERS = 10_000, 10_000_000
CALL_ROWS, CALL_CHARACTERS = 500, 200_000


class Spool:
    """Hands items back in batches of whole documents, however their rows were scattered."""

    def __init__(self) -> None:
        self.db = sqlite3.connect("")  # a temporary file that goes with the process
        self.db.execute("CREATE TABLE item (document TEXT, size INTEGER, body TEXT, identity BLOB UNIQUE)")
        self.db.execute("CREATE TABLE incomplete (document TEXT PRIMARY KEY)")
        self.db.execute("CREATE INDEX of_document ON item (document, size)")

    def close(self) -> None:
        self.db.close()

    def add(self, items: Iterable[tuple[Record, bytes | None]]) -> int:
        """All of the items, or none if reading them raises. Of two with the same identity, the first stays."""
        rows = ((item["document_id"], len(item["content"]), json.dumps(item), key) for item, key in items)
        with self.db:
            return self.db.executemany("INSERT OR IGNORE INTO item VALUES (?, ?, ?, ?)", rows).rowcount

    def mark_incomplete(self, last: int) -> None:
        """The documents of so many items, counted from the end."""
        items = "SELECT document FROM item ORDER BY rowid DESC LIMIT ?"
        self.db.execute(f"INSERT OR IGNORE INTO incomplete {items}", [last])
        self.db.commit()

    def is_incomplete(self, document_id: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM incomplete WHERE document = ?", [document_id]).fetchone())

    def __len__(self) -> int:
        return self.db.execute("SELECT count(*) FROM item").fetchone()[0]

    def __contains__(self, document_id: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM item WHERE document = ?", [document_id]).fetchone())

    def documents(self) -> Iterator[tuple[str, int, int]]:
        return self.db.execute(
            "SELECT document, count(*), sum(size) FROM item GROUP BY document ORDER BY min(rowid)"
        )

    def check_sizes(self) -> None:
        for document, rows, size in self.documents():
            if rows > MAX_DOCUMENT_ROWS or size > MAX_DOCUMENT_CHARACTERS:
                raise InvalidInput(
                    f"The document {document!r} has {rows:,} rows and {size:,} characters; the limits are "
                    f"{MAX_DOCUMENT_ROWS:,} and {MAX_DOCUMENT_CHARACTERS:,}. Give its rows several document ids."
                )

    def batches(self) -> Iterator[list[Record]]:
        batch: list[Record] = []
        characters = 0
        for document, rows, size in self.documents():
            if batch and (len(batch) + rows > CALL_ROWS or characters + size > CALL_CHARACTERS):
                yield batch
                batch, characters = [], 0
            bodies = self.db.execute("SELECT body FROM item WHERE document = ? ORDER BY rowid", [document])
            batch.extend(json.loads(body) for (body,) in bodies)
            characters += size
        if batch:
            yield batch
