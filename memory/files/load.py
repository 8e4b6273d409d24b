"""Retain files: check all of them, then write them a batch of documents at a time."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from uuid import UUID

from tqdm import tqdm

from memory import api, signals
from memory.banks.configuration import bank_or_draft
from memory.banks.locking import under_lock
from memory.errors import InvalidInput
from memory.files.read import EmptyFile, check_options, read_items
from memory.files.records import Record
from memory.files.source import Source
from memory.files.spool import Spool
from memory.inputs.values import clean_text
from memory.models import Document
from memory.retain.parts import PART, Parts, whole_of

LISTED_DOCUMENTS = 100


@dataclass
class FilesResult:
    bank_id: str
    files: int = 0
    items: int = 0
    skipped: int = 0
    documents: int = 0
    document_ids: list[str] = field(default_factory=list)  # the first hundred
    documents_removed: int = 0
    facts_added: int = 0
    passages_added: int = 0
    passages_kept: int = 0
    passages_removed: int = 0
    operation_ids: list[UUID] = field(default_factory=list)


def retain_files(
    bank_id: str,
    sources: Iterable[Source],
    *,
    background: bool = False,
    skip_bad: bool = False,
    progress: bool = False,
    warn: Callable[[str], None] = lambda message: None,
) -> FilesResult:
    """Nothing is written unless every file can be read, or `skip_bad` leaves out what cannot."""
    result = FilesResult(bank_or_draft(bank_id).pk)
    replaced: set[str] = set()

    def skip(error: InvalidInput) -> None:
        result.skipped += 1
        warn(f"Skipped {error}")

    with closing(Spool()) as spool:
        with tqdm(desc="Checking", unit=" items", disable=not progress, leave=False) as bar:
            for source in sources:
                check_options(source)  # No file is to blame for these, so they are never skipped.
                try:
                    name = document_id_of(source)
                    items = read_items(source, skip if skip_bad else None)
                    spool.add(counted(in_documents(items, source, name), bar))
                except InvalidInput as error:
                    if not (skip_bad or (source.may_be_empty and isinstance(error, EmptyFile))):
                        raise
                    skip(error)
                    continue
                result.files += 1
                if source.update_mode != "append":
                    replaced.add(name)
                for note in source.notes:
                    warn(note)
        if not (total := len(spool)):
            raise InvalidInput("No file has any content; there is nothing to retain.")
        spool.check_sizes()
        with tqdm(desc="Retaining", total=total, unit=" items", disable=not progress) as bar:
            for batch in spool.batches():
                send(batch, result, background)
                bar.update(len(batch))
        result.documents_removed = remove_old_parts(result.bank_id, replaced, spool)
    return result


def counted(items: Iterable[Record], bar: tqdm) -> Iterator[Record]:
    for item in items:
        bar.update()
        yield item


def document_id_of(source: Source) -> str:
    if source.document_id is not None:
        return clean_text(source.document_id)
    # The same words under other tags, or said at another time, are another document.
    digest = hashlib.sha256(ascii((source.tags, source.metadata, source.context, source.timestamp)).encode())
    source.stream.seek(0)
    while block := source.stream.read(1 << 20):
        digest.update(block)
    return f"{clean_text(source.name).strip()[-200:]}-{digest.hexdigest()[:16]}"


def in_documents(items: Iterable[Record], source: Source, name: str) -> Iterator[Record]:
    parts = Parts(name)
    for item in items:
        if "document_id" in item:
            item["document_id"] = clean_text(item["document_id"])
        elif item.get("update_mode") != "append":
            item["document_id"] = parts.document_for(item["content"])
        elif source.document_id is None:
            raise source.error("Appending needs the id of the document. Pass --document-id.")
        else:
            item["document_id"] = name
        yield item


def send(batch: list[Record], total: FilesResult, background: bool) -> None:
    sent = api.retain(total.bank_id, batch, background=background)
    total.items += len(batch)
    total.documents += len(sent.document_ids)
    total.document_ids += sent.document_ids[: LISTED_DOCUMENTS - len(total.document_ids)]
    total.facts_added += sent.facts_added
    total.passages_added += sent.passages_added
    total.passages_kept += sent.passages_kept
    total.passages_removed += sent.passages_removed
    if sent.operation_id:
        total.operation_ids.append(sent.operation_id)


def remove_old_parts(bank_id: str, names: set[str], spool: Spool) -> int:
    """Delete the parts that an earlier version of a file had and this one has not."""
    documents = Document.objects.filter(bank_id=bank_id)
    parts = documents.filter(external_id__regex=PART).values_list("external_id", flat=True)
    old = [name for name in (*names, *parts) if whole_of(name) in names and name not in spool]

    def remove() -> int:
        _, counts = documents.filter(external_id__in=old).delete()
        signals.facts_changed.send(None, bank_id=bank_id)
        return counts.get(Document._meta.label, 0)

    return under_lock(bank_id, remove) if old else 0
