"""Retain files: check all of them, then write them a batch of documents at a time."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Count, Q
from tqdm import tqdm

from memory import signals
from memory.banks.configuration import bank_or_draft
from memory.banks.locking import under_lock
from memory.files.intake import Intake
from memory.files.records import Record
from memory.files.source import Source
from memory.files.spool import Spool
from memory.models import Document
from memory.retain.items import Submitted, parse_documents
from memory.retain.parts import PART, whole_of
from memory.retain.submit import retain_documents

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
    with closing(Spool()) as spool:
        with tqdm(desc="Checking", unit=" items", disable=not progress, leave=False) as bar:
            intake = Intake(result.bank_id, spool, skip_bad, warn, lambda source, item: bar.update())
            intake.check(sources)
        result.files, result.skipped = intake.files, intake.skipped
        with tqdm(desc="Retaining", total=len(spool), unit=" items", disable=not progress) as bar:
            for batch in spool.batches():
                send(batch, result, background, intake)
                bar.update(len(batch))
        result.documents_removed = remove_old_parts(
            result.bank_id, intake.replaced - intake.incomplete, spool
        )
    return result


def mark_incomplete(documents: list[Submitted], intake: Intake) -> None:
    """Nothing tells which stored row a skipped one was, so its file removes none. A lone row with an id is known."""
    if doubtful := {
        each["document_id"]: each for each in documents if intake.spool.is_incomplete(each["document_id"])
    }:
        stored = Document.objects.filter(bank=intake.bank_id, external_id__in=doubtful)
        rows = Count("passages", filter=Q(passages__starts_item=True))
        lone = {name for name, count in stored.values_list("external_id").annotate(rows=rows) if count == 1}
        for name, document in doubtful.items():
            document["incomplete"] = name not in lone or whole_of(name) in intake.incomplete


def send(batch: list[Record], total: FilesResult, background: bool, intake: Intake | None = None) -> None:
    documents = parse_documents(batch, {"tags": None})
    if intake and intake.incomplete:
        mark_incomplete(documents, intake)
    total.items += len(batch)
    sent = retain_documents(bank_or_draft(total.bank_id), documents, None, background)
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
