"""Cloning a bank, and moving one between servers as our archive."""

from typing import Any, Literal

from django.http import FileResponse, HttpRequest
from ninja import File, Query, UploadedFile
from pydantic import BaseModel, Field

from consolidation import api
from consolidation.archive import transfer
from consolidation.archive.parts import Parts
from hindsight.api.gate import key_of, open_bank
from hindsight.api.routing import Router
from hindsight.api.wire import find
from memory.errors import InvalidInput
from memory.models import AsyncOperation, Bank

router = Router(tags=["Transfer"])

DOWNLOAD = "/v1/default/files/download/"


class Included(BaseModel):
    include_data: bool = True
    include_bank_config: bool | None = Field(default=None, description="True, except in a merge.")
    include_history: bool = False

    def parts(self, **more: Any) -> Parts:
        if self.include_history:
            raise InvalidInput("This server does not support include_history: its logs stay with the server.")
        more.setdefault("configuration", self.include_bank_config is not False)
        return Parts(self.include_data, **more)


@router.post("clone", response={202: dict})
def clone_bank(request: HttpRequest, bank_id: str, target_bank_id: str, included: Query[Included]) -> Any:
    """Copy the bank in the background. The key must open both banks."""
    parts, target = included.parts(), open_bank(request, target_bank_id)
    sent = api.clone_bank(bank_id, target, data=parts.data, configuration=parts.configuration)
    return {"operation_id": sent.operation_id, "status": "pending"}


@router.post("transfer/export", response={202: dict})
def export_transfer(
    bank: Bank, included: Query[Included], document_id: Query[list[str] | None] = None
) -> Any:
    """The operation's `result_metadata` has a `download_url`."""
    parts = included.parts(document_ids=document_id or None)
    return {
        "operation_id": transfer.offer_export(bank.pk, parts, DOWNLOAD),
        "status": "completed",
    }


@router.get(DOWNLOAD + "{key}")
def download_file(request: HttpRequest, key: str) -> FileResponse:
    """The archive is written now, so no copy of it lies about for `forget` to miss."""
    exports = AsyncOperation.objects.filter(
        operation_type="export_bank", bank__in=key_of(request).open_banks()
    )
    archive = transfer.write_export(find(exports, "export", key))
    return FileResponse(
        archive, as_attachment=True, filename="bank.jsonl.gz", content_type="application/gzip"
    )


@router.post("transfer/import", response={202: dict})
def import_transfer(
    request: HttpRequest,
    bank: Bank,
    file: File[UploadedFile],
    included: Query[Included],
    mode: Literal["restore", "merge"] = "restore",
    target_bank_id: str | None = None,
    document_conflict: Literal["skip", "replace", "new-id"] = "skip",
) -> Any:
    """`restore` creates `target_bank_id`, or the archive's own bank. `merge` adds its documents to this one."""
    upload: Any = file.file
    if mode == "restore":
        parts = included.parts(aliases=not key_of(request).banks)
        key = transfer.restore_upload(
            bank.pk, upload, parts, lambda own: open_bank(request, target_bank_id or own)
        )
    elif included.include_bank_config or target_bank_id not in (None, bank.pk):
        raise InvalidInput("A merge adds documents to the bank in the path, and no configuration.")
    else:
        key = transfer.merge_upload(bank.pk, upload, included.parts(configuration=False), document_conflict)
    return {"operation_id": key, "status": "completed"}
