"""Retaining uploaded files."""

import mimetypes
import re
from typing import Any, Literal

import pydantic
from ninja import File, Form, UploadedFile
from ninja.errors import ValidationError

from hindsight.api.config import default_scopes
from hindsight.api.parsing import parse_json
from hindsight.api.retain import Described, strategy_notes
from hindsight.api.routing import Router
from hindsight.api.wire import In
from memory.database import atomic
from memory.errors import InvalidInput
from memory.files import Source
from memory.files import retain_files as retain_sources

router = Router(tags=["Retain, recall, reflect"])
mimetypes.add_type("image/webp", ".webp")  # Python knows it from 3.13.

# The readers' messages name the command's flags, which are fields here.
FLAGS = {
    "--date-order": "date_order",
    "--document-id": "document_id",
    "--encoding": "encoding",
    "--field": "fields",
    "--format": "format",
}


class FileMetadata(Described):
    parser: Literal["markitdown"] = "markitdown"
    format: str | None = None
    encoding: str | None = None
    date_order: str | None = None
    fields: dict[str, str] = {}


class FilesRequest(In):
    parser: Literal["markitdown"] = "markitdown"
    files_metadata: list[FileMetadata] = []


def in_our_words(message: object) -> str:
    return re.sub("|".join(FLAGS), lambda flag: f"`{FLAGS[flag[0]]}` in files_metadata", str(message))


def is_image(file: UploadedFile) -> bool:
    return (mimetypes.guess_type(file.name or "")[0] or file.content_type or "").startswith("image/")


@router.post("files/retain")
def retain_files(
    bank_id: str, files: File[list[UploadedFile]], options: str = Form("{}", alias="request")
) -> Any:
    """Read the files now, and queue their text. `request` is JSON: `{"files_metadata": [one for each file]}`."""
    try:
        described = FilesRequest.model_validate(parse_json(options, "request")).files_metadata
    except pydantic.ValidationError as error:
        raise ValidationError([{**e, "loc": ("request", *e["loc"])} for e in error.errors()]) from None
    if described and len(described) != len(files):
        raise InvalidInput(f"files_metadata has {len(described)} entries for {len(files)} files.")
    replaced = [one.document_id for one in described if one.document_id and one.update_mode != "append"]
    if len(set(replaced)) < len(replaced):
        raise InvalidInput("Two files have the same document_id, so one would replace the other.")
    uploads = list(zip(files, described or [FileMetadata()] * len(files), strict=True))
    images = [file for file, about in uploads if not about.format and is_image(file)]
    notes = [f"{file.name}: Left out, because this server does not read images." for file in images]
    if len(images) == len(files):
        raise InvalidInput(" ".join(notes))
    operation_ids = []
    try:
        with atomic():  # One file that cannot be read refuses them all.
            for file, about in (upload for upload in uploads if upload[0] not in images):
                given = {"observation_scopes": default_scopes(bank_id), **about.given("parser")}
                source = Source(file.name or "", file.file, **given)  # type: ignore[arg-type]
                operation_ids += retain_sources(
                    bank_id, [source], background=True, warn=notes.append
                ).operation_ids
    except InvalidInput as error:
        raise InvalidInput(in_our_words(error)) from None
    return {"operation_ids": operation_ids, "notes": [*map(in_our_words, notes), *strategy_notes(described)]}
