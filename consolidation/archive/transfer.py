"""Copying a bank, moving one by download and upload, and adding an archive's documents to a bank that exists."""

import tempfile
import uuid
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import IO, Any

from consolidation.archive.export import export_bank
from consolidation.archive.lines import UNCHANGED, Row, write_archive
from consolidation.archive.parts import Parts, read_parts
from consolidation.archive.restore import Importer, check_aliases, import_bank, refusing_bad_rows, restore
from consolidation.archive.tables import Table
from memory import api
from memory.banks.configuration import bank_or_draft, get_bank, holding_bank
from memory.banks.locking import under_lock
from memory.database import atomic
from memory.editing.edits import get_document
from memory.errors import Conflict, InvalidInput
from memory.index.entities import add_aliases, link_entities
from memory.index.reembed import index_bank
from memory.inputs.values import parse_choice, quoted
from memory.models import AsyncOperation, Document, Entity, Mention
from memory.operations import queue
from memory.operations.leases import Lease
from memory.text.names import name_key

MAX_UNPACKED_BYTES = 1_000_000_000


def export_parts(bank_id: str, parts: Parts) -> IO[bytes]:
    """An archive in a temporary file, which is gone once it is closed."""
    whole = tempfile.TemporaryFile()  # noqa: SIM115
    export_bank(bank_id, whole)
    whole.seek(0)
    if parts == Parts():
        return whole
    with whole:
        header, rows = read_parts(whole, parts)
        write_archive(part := tempfile.TemporaryFile(), header, (row for row, _ in rows))  # noqa: SIM115
    part.seek(0)
    return part


def require_free(bank_id: str) -> None:
    if not bank_or_draft(bank_id)._state.adding:
        raise Conflict(f"The bank {quoted(bank_id)} exists. Name another.")


@holding_bank
def clone_bank(
    bank_id: str, target_id: str, *, data: bool = True, configuration: bool = True
) -> queue.Submission:
    """Queue a copy of the bank under a new id. It appears whole or not at all, and calls no LLM."""
    payload = {"target_bank_id": target_id, "parts": asdict(Parts(data, configuration))}
    require_free(target_id)
    return queue.submit(bank_id, "clone_bank", payload)


def run_clone(lease: Lease) -> None:
    payload = lease.operation.task_payload
    target_id = payload["target_bank_id"]
    try:
        require_free(target_id)
    except Conflict as error:
        raise InvalidInput(str(error)) from None  # A Conflict would be tried again.
    # The copy commits with the operation's end, so a crash, a cancel or a forget meanwhile leaves none.
    with export_parts(lease.operation.bank_id, Parts(**payload["parts"])) as archive, atomic():
        rows = import_bank(archive, target_id).rows
        lease.write(lambda operation: queue.complete(operation, target_bank_id=target_id, rows=rows))


@holding_bank
def _record(bank_id: str, kind: str, key: uuid.UUID, payload: dict[str, Any], **result: Any) -> uuid.UUID:
    """The work is done, but clients look for its result in an operation."""
    row = AsyncOperation.objects.create(id=key, bank_id=bank_id, operation_type=kind, task_payload=payload)
    queue.complete(row, **result)
    return key


def offer_export(bank_id: str, parts: Parts, url: str) -> uuid.UUID:
    """Record what to export. The operation's id, which is returned, completes the `url` of the download."""
    key, chosen = uuid.uuid4(), asdict(parts)
    # By their keys, so that a forgotten document's id does not stay in the payload.
    documents = [get_document(bank_id, name).pk for name in chosen.pop("document_ids") or ()]
    payload = {"parts": chosen, "document_keys": documents}
    return _record(bank_id, "export_bank", key, payload, download_url=f"{url}{key}", storage_key=str(key))


def write_export(offer: AsyncOperation) -> IO[bytes]:
    keys = offer.task_payload["document_keys"]
    names = list(offer.bank.documents.filter(pk__in=keys).values_list("external_id", flat=True))
    return export_parts(
        offer.bank_id, Parts(**offer.task_payload["parts"], document_ids=names if keys else None)
    )


def restore_upload(
    bank_id: str, upload: IO[bytes], parts: Parts, target_for: Callable[[str], str]
) -> uuid.UUID:
    """`target_for` is given the id in the archive, and names the new bank. `bank_id` gets the operation."""
    header, rows = read_parts(upload, parts, MAX_UNPACKED_BYTES)
    require_free(target := target_for(str(header.get("bank", ""))))
    counts = restore(header, rows, target).rows
    return _record(bank_id, "import_bank", uuid.uuid4(), {}, target_bank_id=target, rows=counts)


def merge_upload(bank_id: str, archive: IO[bytes], parts: Parts, on_conflict: str) -> uuid.UUID:
    """Add the documents with their facts as they are, corrections included. Observations are derived anew."""
    parse_choice(on_conflict, "document_conflict", ("skip", "replace", "new-id"))
    bank = get_bank(bank_id)

    def change() -> dict[str, Any]:
        taken = set(bank.documents.filter(external_id__in=names).values_list("external_id", flat=True))
        skipped = taken if on_conflict == "skip" else set()
        renamed = {name: str(uuid.uuid4()) for name in taken} if on_conflict == "new-id" else {}
        for name in taken if on_conflict == "replace" else ():
            api.delete_document(bank.pk, name)
        header, lines = read_parts(archive, replace(parts, document_ids=list(set(names) - skipped)))
        rows = Merger(bank.pk, header, renamed).run(lines).rows
        return {
            "documents_imported": rows["document"],
            "documents_skipped": len(skipped),
            "documents_renamed": len(renamed),
            "facts_imported": rows["unit"],
        }

    with refusing_bad_rows():
        names = _document_ids(archive)
        counts = under_lock(bank.pk, change)
    index_bank(bank.pk)  # What came from another embedding model.
    return _record(bank.pk, "import_bank", uuid.uuid4(), {}, **counts)


def _document_ids(archive: IO[bytes]) -> list[str]:
    names = []
    for row, _ in read_parts(archive, Parts(), MAX_UNPACKED_BYTES)[1]:
        if row["table"] == "document":
            names.append(str(row.get("external_id")))
        elif row["table"] == "unfinished_retain" and "documents" in (row.get("task_payload") or ()):
            raise Conflict(
                f"The archive holds a retain that was still queued. Export again once it is done. {UNCHANGED}"
            )
    return names


class Merger(Importer):
    def __init__(self, bank_id: str, header: Row, new_names: dict[str, str]) -> None:
        super().__init__(bank_id, header)
        self.new_names, self.salt = new_names, str(uuid.uuid4())
        self.entities: dict[str, tuple[str, str]] = {}
        self.aliases: dict[str, dict[str, str]] = {}

    def new_id(self, old: Any) -> uuid.UUID:
        return uuid.uuid5(uuid.UUID(str(old)), self.salt)

    def value(self, field: Any, value: Any) -> Any:
        names_document = Document in (field.related_model, field.name == "external_id" and field.model)
        return self.new_names.get(value, value) if names_document else super().value(field, value)

    def store(self, table: Table, rows: list[Row]) -> None:
        """Names join the entities that the bank already has."""
        if table.name == "entity":
            self.entities |= {row["id"]: (str(row["name"]), str(row["kind"])) for row in rows}
            self.aliases |= {row["id"]: check_aliases(row["aliases"]) for row in rows if row.get("aliases")}
        elif table.name == "mention":
            self.join_mentions(rows)
        elif table.name != "bank":
            super().store(table, rows)

    def join_mentions(self, rows: list[Row]) -> None:
        for opening in (False, True):
            named = defaultdict(list)
            for row in rows:
                if bool(row.get("opening")) == opening:
                    named[self.new_id(row["unit"])].append(self.entities[row["entity"]])
            link_entities(self.bank_id, named, opening=opening)
        for row in rows:
            aliases, used = self.aliases.pop(row["entity"], {}), str(row.get("named_as") or "")
            if aliases or used:
                key = name_key(self.entities[row["entity"]][0])
                mentions = Mention.objects.filter(unit=self.new_id(row["unit"]), entity__key=key)
                mentions.update(named_as=used)
                entity = Entity.objects.filter(pk__in=mentions.values("entity"))
                add_aliases(entity, ({used: used.title()} if used else {}) | aliases)
