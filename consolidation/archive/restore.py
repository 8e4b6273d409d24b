"""Reading an archive into a new bank, in one transaction."""

import base64
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import IO, Any

import numpy as np
import psycopg
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, ProgrammingError, models

from consolidation.archive.lines import UNCHANGED, Row, Rows, read_archive
from consolidation.archive.tables import TABLES, ArchiveResult, Table
from consolidation.archive.upgrading import FIRST_CURRENT_VERSION, mark_corrected, upgrade_row
from consolidation.mental_models import schedule
from consolidation.models import MentalModel
from memory import signals
from memory.banks.aliases import add_alias
from memory.banks.configuration import bank_or_draft
from memory.database import atomic
from memory.errors import Conflict, HindsightError, InvalidInput
from memory.events.recording import record
from memory.index.entities import add_aliases
from memory.index.indexing import Vectors, store_index
from memory.index.reembed import index_bank
from memory.inputs.values import quoted
from memory.models import AsyncOperation, Bank, Document, Entity, MemoryUnit, Supersession
from memory.operations import queue
from memory.providers.embeddings import Encoded

BATCH_ROWS, BATCH_BYTES = 1000, 4_000_000
TREE = "knowledge_node"  # A folder may come after its pages, so this table is stored in one statement.
BAD_VALUE = (ValueError, TypeError, LookupError, ArithmeticError, ValidationError)
BAD_ROW = (*BAD_VALUE, DataError, IntegrityError, ProgrammingError, psycopg.DataError)


def import_bank(stream: IO[bytes], bank_id: str | None = None) -> ArchiveResult:
    """Create the archive's bank, or under `bank_id` a copy of it whose rows have new ids."""
    return restore(*read_archive(stream), bank_id)


def restore(header: Row, rows: Rows, bank_id: str | None) -> ArchiveResult:
    bank = bank_or_draft(header.get("bank", "") if bank_id is None else bank_id)
    if not bank._state.adding:
        raise Conflict(
            f"The bank {quoted(bank.pk)} exists. Delete it in the admin, or name another with --bank."
        )
    with refusing_bad_rows(), atomic():
        importer = Importer(bank.pk, header)
        result = importer.run(rows)
    if not importer.same_model:
        index_bank(bank.pk)  # If this is interrupted, the workers finish it.
    return result


@contextmanager
def refusing_bad_rows() -> Iterator[None]:
    try:
        yield
    except HindsightError:
        raise
    except BAD_ROW as error:
        cause = str(error).partition("\n")[0][:200]
        raise InvalidInput(f"The archive holds a row that cannot be stored ({cause}). {UNCHANGED}") from error


def check(instance: models.Model) -> None:
    """What no constraint holds. An uploaded archive may have been edited."""
    if isinstance(instance, Entity):
        check_aliases(instance.aliases)
    elif isinstance(instance, Bank | MentalModel):
        instance.clean_fields(exclude=[field.name for field in instance._meta.fields if not field.choices])
        instance.clean()


class Importer:
    def __init__(self, bank_id: str, header: Row) -> None:
        self.bank_id = bank_id
        self.renamed = bank_id != header.get("bank")
        self.outdated = header["version"] < FIRST_CURRENT_VERSION
        self.vectors = Vectors()
        self.same_model = header.get("embedding") == self.vectors.space.signature

    def run(self, rows: Rows) -> ArchiveResult:
        tables = {table.name: table for table in TABLES}
        counts: Counter[str] = Counter()
        for name, lines in groupby(rows, lambda line: line[0]["table"]):
            batch: list[Row] = []
            size = 0
            for row, length in lines:
                if name != TREE and (len(batch) >= BATCH_ROWS or size > BATCH_BYTES):
                    self.store(tables[name], batch)
                    batch, size = [], 0
                del row["table"]
                if self.outdated:
                    upgrade_row(name, row)
                batch.append(row)
                size += length
                counts[name] += 1
            self.store(tables[name], batch)
        if self.outdated:
            mark_corrected(self.bank_id)
        self.resume_work()
        record(self.bank_id, "import", counts=counts)
        return ArchiveResult(self.bank_id, {name: counts[name] for name in tables})

    def store(self, table: Table, rows: list[Row]) -> None:
        packed = [(row.pop("vector", None), row.pop("signs", None)) for row in rows]
        fields = table.fields
        values = [{name: self.value(fields[name], value) for name, value in row.items()} for row in rows]
        for name, field in fields.items():
            if table.name == TREE and name == "parent":
                folders = {None: None} | {row["id"]: row["id"] for row in values}
                for row in values:
                    row["parent_id"] = folders[row.pop(name, None)]
            elif field.is_relation:
                self.resolve(values, name, field.related_model)
        owner = {"pk": {"id": self.bank_id}, "bank": {"bank_id": self.bank_id}}.get(table.bank, {})
        objects = [table.model(**row, **owner) for row in values]
        for instance in objects:
            check(instance)
        if table.name in ("bank", "directive"):
            for instance in objects:
                instance.save_base(raw=True, force_insert=True)  # `raw` keeps their automatic dates.
        elif table.name in ("scope", "counter"):
            # Over what the triggers wrote during the import, so that each model is as stale as it was.
            unique = ["bank", "digest"] if table.name == "scope" else ["bank"]
            table.model.objects.bulk_create(
                objects, update_conflicts=True, unique_fields=unique, update_fields=list(fields)
            )
        elif table.name == "alias":
            if not self.renamed:  # An alias leads to one bank, so a copy gets none.
                for instance in objects:
                    add_alias(self.bank_id, instance.alias, primary=instance.primary)
        elif table.name == "supersession":
            self.store_links(objects)
        elif table.name == "unit":
            self.store_units(objects, packed)
        else:
            if table.name == "unfinished_retain":
                for operation in objects:
                    operation.operation_type = operation.lock_key = "retain"
                    operation.status = "pending" if operation.status == "processing" else operation.status
            table.model.objects.bulk_create(objects)
        if table.name == "mention":  # Before version 3, only these told of a merge.
            for pk, key in {(mention.entity_id, mention.named_as) for mention in objects if mention.named_as}:
                add_aliases(Entity.objects.filter(pk=pk), {key: key.title()})

    def value(self, field: Any, value: Any) -> Any:
        if value is None or field.name == "document":
            return value
        if field.name == "id" or field.is_relation:
            return self.new_id(value)
        if isinstance(getattr(field, "base_field", None), models.UUIDField):
            return [self.new_id(one) for one in value]
        if field.default in (dict, list) and not isinstance(value, field.default):
            raise ValueError(f"its {field.name} is not a {field.default.__name__}")
        return field.to_python(value)

    def new_id(self, old: Any) -> uuid.UUID:
        """A copy may stand beside its original. Its ids are derived, so that no map has to be held."""
        return uuid.uuid5(uuid.UUID(str(old)), self.bank_id) if self.renamed else uuid.UUID(str(old))

    def resolve(self, rows: list[Row], name: str, parent: Any) -> None:
        """A row may point only at rows of this bank."""
        key = "external_id" if parent is Document else "pk"
        wanted = {row.get(name) for row in rows} - {None}
        # The new bank has no statistics yet. A filter on it would be planned as a scan of all its rows.
        scope = {"bank": self.bank_id} if parent is Document else {}
        found = parent.objects.filter(**scope, **{f"{key}__in": wanted}).values_list(key, "pk", "bank")
        known = {None: None} | {given: pk for given, pk, bank_id in found if bank_id == self.bank_id}
        if missing := wanted - known.keys():
            raise ValueError(f"its {name} {missing.pop()} is not in the archive")
        for row in rows:
            row[f"{name}_id"] = known[row.pop(name, None)]

    def store_units(self, units: list[MemoryUnit], packed: list[tuple[str | None, str | None]]) -> None:
        """Keywords are hashed with the bank's id, and so are always worked out again."""
        self.vectors.by_text.clear()
        for unit, (vector, signs) in zip(units, packed, strict=True):
            unit.indexed = bool(unit.indexed and vector and self.same_model)
            if unit.indexed and vector:
                halves = np.frombuffer(base64.b64decode(vector), ">f2")
                dimensions = self.vectors.space.dimensions
                bits = np.frombuffer(base64.b64decode(signs or ""), np.uint8).reshape(
                    -1, (dimensions + 7) // 8
                )
                self.vectors.by_text[unit.text] = Encoded(halves.reshape(dimensions), bits)
        MemoryUnit.objects.bulk_create(units)
        store_index([unit for unit in units if unit.indexed], self.vectors)

    def store_links(self, links: list[Supersession]) -> None:
        """Over the links that keys have made during the import, where a person had decided otherwise."""
        Supersession.objects.bulk_create(
            links,
            update_conflicts=True,
            unique_fields=["old", "new"],
            update_fields=["decided_by", "created_at", "undone_at", "suspended"],
        )

    def resume_work(self) -> None:
        """Queue what the bank was still owed when it was exported."""
        signals.facts_changed.send(None, bank_id=self.bank_id)
        for model in MentalModel.objects.filter(bank_id=self.bank_id, seen_revision=None):
            schedule.submit(model, automatic=True)
        if AsyncOperation.objects.pending().filter(bank_id=self.bank_id).exists():
            queue.wake()


def check_aliases(aliases: Any) -> dict[str, str]:
    if not isinstance(aliases, dict) or not all(
        isinstance(name, str) and name.strip() for name in aliases.values()
    ):
        raise ValueError("An entity's aliases are not names by key.")
    return aliases
