"""Cloning a bank, and moving one between servers as our archive."""

import uuid
from dataclasses import asdict
from typing import Any, Literal

from django.http import FileResponse, HttpRequest
from ninja import File, Query, Router, Status, UploadedFile

from consolidation import api
from consolidation.archive import transfer
from consolidation.archive.parts import Parts, cut, rows_in
from hindsight.api.gate import key_of, open_bank
from hindsight.api.wire import BankRouter, Out, find
from memory.banks.configuration import get_bank
from memory.banks.locking import under_lock
from memory.editing.edits import get_document
from memory.errors import InvalidInput
from memory.models import AsyncOperation
from memory.operations import queue

router = BankRouter(tags=["Transfer"])
root_router = Router(tags=["Transfer"])

DOWNLOAD = "/v1/default/files/download/"
MAX_UNPACKED_BYTES = 1_000_000_000


class Submitted(Out):
    operation_id: uuid.UUID
    status: str


def refuse_history(include_history: bool | None) -> None:
    if include_history:
        raise InvalidInput("This server does not support include_history: its logs stay with the server.")


def record(bank_id: str, kind: str, key: uuid.UUID, payload: dict[str, Any], **result: Any) -> Status[Any]:
    """The work is done, but clients look for its result in an operation."""

    def write() -> None:
        operation = AsyncOperation.objects.create(
            id=key, bank_id=bank_id, operation_type=kind, task_payload=payload
        )
        queue.complete(operation, **result)

    under_lock(bank_id, write)
    return Status(202, {"operation_id": key, "status": "completed"})


@router.post("/clone", response={202: Submitted})
def clone_bank(
    request: HttpRequest,
    bank_id: str,
    target_bank_id: str,
    include_data: bool = True,
    include_bank_config: bool = True,
    include_history: bool = False,
) -> Any:
    """Copy the bank in the background. The key must open both banks."""
    refuse_history(include_history)
    target = open_bank(request, target_bank_id)
    sent = api.clone_bank(bank_id, target, data=include_data, configuration=include_bank_config)
    return Status(202, {"operation_id": sent.operation_id, "status": "pending"})


@router.post("/transfer/export", response={202: Submitted})
def export_transfer(
    request: HttpRequest,
    bank_id: str,
    include_data: bool = True,
    include_bank_config: bool = True,
    include_history: bool = False,
    document_id: Query[list[str] | None] = None,
) -> Any:
    """The operation's `result_metadata` has a `download_url`."""
    refuse_history(include_history)
    bank, key = get_bank(bank_id), uuid.uuid4()
    parts = asdict(Parts(include_data, include_bank_config, document_ids=document_id or None))
    # By their keys, so that a forgotten document's id does not stay in the payload.
    documents = [get_document(bank.pk, name).pk for name in parts.pop("document_ids") or ()]
    links = {"download_url": f"{DOWNLOAD}{key}", "storage_key": str(key)}
    return record(bank.pk, "export_bank", key, {"parts": parts, "document_keys": documents}, **links)


@root_router.get(DOWNLOAD + "{key}")
def download_file(request: HttpRequest, key: str) -> FileResponse:
    """The archive is written now, so no copy of it lies about for `forget` to miss."""
    exports = AsyncOperation.objects.filter(
        operation_type="export_bank", bank__in=key_of(request).open_banks()
    )
    operation = find(exports, "export", key)
    keys = operation.task_payload["document_keys"]
    names = list(operation.bank.documents.filter(pk__in=keys).values_list("external_id", flat=True))
    parts = Parts(**operation.task_payload["parts"], document_ids=names if keys else None)
    archive = transfer.export_parts(operation.bank_id, parts)
    return FileResponse(
        archive, as_attachment=True, filename="bank.jsonl.gz", content_type="application/gzip"
    )


@router.post("/transfer/import", response={202: Submitted})
def import_transfer(
    request: HttpRequest,
    bank_id: str,
    file: File[UploadedFile],
    mode: Literal["restore", "merge"] = "restore",
    target_bank_id: str | None = None,
    document_conflict: Literal["skip", "replace", "new-id"] = "skip",
    include_data: bool = True,
    include_bank_config: bool | None = None,
    include_history: bool = False,
) -> Any:
    """`restore` creates `target_bank_id`, or the archive's own bank. `merge` adds its documents to this one."""
    refuse_history(include_history)
    bank, merging = get_bank(bank_id), mode == "merge"
    if merging and (include_bank_config or target_bank_id not in (None, bank.pk)):
        raise InvalidInput("A merge adds documents to the bank in the path, and no configuration.")
    configuration = not merging and include_bank_config is not False
    parts = Parts(include_data, configuration, aliases=not key_of(request).banks)
    with cut(file.file, parts, MAX_UNPACKED_BYTES) as archive:  # type: ignore[arg-type]
        if merging:
            result = transfer.merge_archive(bank.pk, archive, on_conflict=document_conflict)
        else:
            target = open_bank(request, target_bank_id or str(next(rows_in(archive)).get("bank", "")))
            transfer.require_free(target)
            archive.seek(0)
            result = {"target_bank_id": target, "rows": api.import_bank(archive, target).rows}
    return record(bank.pk, "import_bank", uuid.uuid4(), {}, **result)
