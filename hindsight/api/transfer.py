"""Cloning a bank, and moving one between servers as our archive."""

import uuid
from typing import Any, Literal

from django.http import FileResponse, HttpRequest
from ninja import File, Query, Router, Status, UploadedFile

from consolidation import api
from consolidation.archive import transfer
from consolidation.archive.parts import Parts
from hindsight.api.gate import key_of, open_bank
from hindsight.api.wire import BankRouter, Out, find
from memory.banks.configuration import get_bank
from memory.errors import InvalidInput
from memory.models import AsyncOperation

router = BankRouter(tags=["Transfer"])
root_router = Router(tags=["Transfer"])

DOWNLOAD = "/v1/default/files/download/"


class Submitted(Out):
    operation_id: uuid.UUID
    status: str


def refuse_history(include_history: bool | None) -> None:
    if include_history:
        raise InvalidInput("This server does not support include_history: its logs stay with the server.")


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
    parts = Parts(include_data, include_bank_config, document_ids=document_id or None)
    return {
        "operation_id": transfer.offer_export(get_bank(bank_id).pk, parts, DOWNLOAD),
        "status": "completed",
    }


@root_router.get(DOWNLOAD + "{key}")
def download_file(request: HttpRequest, key: str) -> FileResponse:
    """The archive is written now, so no copy of it lies about for `forget` to miss."""
    exports = AsyncOperation.objects.filter(
        operation_type="export_bank", bank__in=key_of(request).open_banks()
    )
    archive = transfer.write_export(find(exports, "export", key))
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
    upload: Any = file.file
    if merging:
        key = transfer.merge_upload(bank.pk, upload, parts, document_conflict)
    else:
        key = transfer.restore_upload(
            bank.pk, upload, parts, lambda own: open_bank(request, target_bank_id or own)
        )
    return {"operation_id": key, "status": "completed"}
