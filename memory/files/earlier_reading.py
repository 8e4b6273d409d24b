"""Files that the first release stored as plain text, and that a reader of their own would now read differently.

While such a file is unchanged it is read the old way, so that its facts and their corrections stay.
"""

from contextlib import suppress

from memory.errors import InvalidInput
from memory.files.formats import TEXT_EXPORTS, format_of
from memory.files.read import checked, shared_fields
from memory.files.readers.documents import text_of
from memory.files.records import Record
from memory.files.source import Source
from memory.models import Document
from memory.retain.cutting import CUT_VERSION


def as_stored_earlier(bank_id: str, document_id: str, source: Source) -> list[Record]:
    """The file's one item if that is the case, and otherwise none. Naming a format asks for the new reading."""
    if source.format or source.update_mode == "append":
        return []
    stored = Document.objects.filter(
        bank_id=bank_id, external_id=document_id, passages__cut_version__lt=CUT_VERSION
    )
    if (document := stored.first()) is None or (kind := format_of(source)) not in ("text", *TEXT_EXPORTS):
        return []
    with suppress(InvalidInput):  # Then it was never read as text.
        if (content := text_of(source)).split() == document.text.split():
            source.format = "text"
            if kind != "text":
                source.note(
                    f"It stays as an earlier release stored it. To read it anew, pass --format {kind}."
                )
            return [checked({"content": content}, shared_fields(source), None)]
    return []
