"""The one way to erase: forget, delete, retention and a host's deleted row all come here with a selection.

`eraser` deletes the rows, `queued` cuts the waiting retains, and `copies` deals with what no foreign key leads to.
"""

import uuid
from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db import IntegrityError
from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Greatest

from memory import signals
from memory.banks.locking import under_lock
from memory.database import connection
from memory.erasing import copies, eraser, queued
from memory.erasing.names import ByEntity
from memory.erasing.origins import LOST_A_SOURCE, written_from
from memory.erasing.selection import Before, ByDocuments, ByTags, Selection, ids
from memory.errors import Conflict
from memory.events.recording import hash_ids_of_missing_documents, listed, record
from memory.models import ErasedPassages, FollowedRow, MemoryUnit
from memory.models.events import hashed
from memory.operations import queue

FORGET, DELETE = "forget", "delete"  # types of operation
LISTED_FACTS = 100


@dataclass(frozen=True)
class ForgetResult:
    bank_id: str
    dry_run: bool = False
    documents: int = 0
    passages: int = 0
    passages_rewritten: int = 0
    facts: int = 0
    entities: int = 0
    observations: int = 0
    observation_history: int = 0
    mental_models: int = 0
    mental_model_history: int = 0
    queued_items: int = 0
    first_fact_ids: tuple[uuid.UUID, ...] = ()
    # Of what matched, for `if_unchanged`. Empty if nothing did.
    fingerprint: str = ""
    # Set if the facts are only hidden so far, and this operation erases them.
    operation_id: uuid.UUID | None = None
    # For an entity: the facts that stay and lose the name, and the first of those that may be about them too.
    facts_unnamed: int = 0
    doubtful_fact_ids: tuple[uuid.UUID, ...] = ()


class PreviewOutdated(Conflict):
    pass


def erase(
    selection: Selection, *, dry_run: bool = False, if_unchanged: str | None = None, background: bool = False
) -> ForgetResult:
    """Erase what is chosen and all that was derived from it. A dry run is the preview, with the same counts."""

    def change() -> ForgetResult:
        result = Erasure(selection, dry_run).run(if_unchanged, background)
        # A dry run does the work and takes it back, so its counts cannot drift from the real ones.
        if dry_run or not result.fingerprint:
            connection.set_rollback(True)
        return result

    try:
        return under_lock(selection.bank.pk, change)
    except IntegrityError as error:
        cause = str(error.args[0]).partition("\n")[0]
        verb = "forgotten" if selection.forgets else "deleted"
        raise Conflict(f"Nothing was {verb}, because another table still points at it: {cause}") from error


def first_ids(facts: QuerySet[MemoryUnit]) -> tuple[uuid.UUID, ...]:
    return tuple(facts.order_by("created_at", "pk").values_list("pk", flat=True)[:LISTED_FACTS])


class Erasure:
    """The caller holds the bank's lock, and rolls back if nothing matched."""

    def __init__(self, selection: Selection, dry_run: bool = False) -> None:
        self.selection, self.dry_run, self.bank_id = selection, dry_run, selection.bank.pk
        self.counts: Counter[str] = Counter()
        # Signs that a chosen document or tag was once here.
        self.traces = int(selection.was_here())
        self.quotations = copies.Quotations(self.bank_id)
        self.admin_log = copies.AdminLog(self.bank_id, with_documents=selection.forgets)
        if isinstance(selection, ByDocuments) and self.traces:
            self.admin_log.add_deleted(selection.names)
            self.quotations.add_retains_of(selection.named)
        copies.fence_operations(self.bank_id)
        self.note_queued(*queued.cut_chosen(selection, self.quotations))
        self.matches = selection.match()

    def run(self, if_unchanged: str | None, background: bool) -> ForgetResult:
        matches, selection = self.matches, self.selection
        sizes, digest = selection.previewed(matches).measure()
        fingerprint = f"{digest}{self.counts['queued_items']:08x}"
        # Before a host's delete signals are sent, which no rollback undoes.
        anything = any(sizes.values()) or self.counts["queued_items"]
        if if_unchanged not in (None, fingerprint) and (if_unchanged or anything):
            raise PreviewOutdated("Nothing was erased, because what matches has changed since the preview.")
        fields: dict[str, Any] = {"first_fact_ids": first_ids(matches.facts)}
        doubtful = first_ids(selection.doubtful())
        selection.record(matches, background)
        self.erase_versions(bool(fields["first_fact_ids"]))
        if (
            not background
            or not fields["first_fact_ids"]
            or (self.dry_run and sizes["facts"] <= eraser.BATCH)
        ):
            self.erase_rows()
        else:
            counted = eraser.count(selection.bank, matches)
            if not self.dry_run:
                self.erase_rows(hide=True)
                kind, payload = FORGET if selection.forgets else DELETE, {"kind": selection.kind}
                sent = queue.submit(self.bank_id, kind, payload, progress_total=counted["facts"])
                fields["operation_id"] = sent.operation_id
            self.counts |= counted
        if not self.clean_up():
            return ForgetResult(self.bank_id, self.dry_run, doubtful_fact_ids=doubtful)
        return self.report(**fields, fingerprint=fingerprint, doubtful_fact_ids=doubtful)

    def step(self) -> bool:
        """One batch, for an operation. Returns whether there may be more."""
        self.erase_versions(self.matches.facts.exists())
        more = self.erase_rows(one_batch=True)
        if self.clean_up():
            self.report()
        return more

    def erase_versions(self, any_facts: bool) -> None:
        """First, while the facts can still be named. A version with unknown sources may rest on any that is gone."""

        def which() -> Q:
            chosen = self.selection.versions()
            if any_facts:
                chosen |= written_from(self.matches.facts)
            return chosen | (LOST_A_SOURCE & Q(sources=None)) if any_facts or self.traces else chosen

        signals.erasing.send(
            None, bank_id=self.bank_id, versions=which, counts=self.counts, dry_run=self.dry_run
        )

    def erase_rows(self, *, hide: bool = False, one_batch: bool = False) -> bool:
        rows = eraser.Eraser(self.selection, self.matches, self.quotations, self.dry_run)
        for erased in rows.hide() if hide else ():
            self.note_documents(erased.touched, erased.gone)
        while True:
            erased = rows.erase_batch()
            self.note_documents(erased.touched, erased.gone)
            if one_batch or not erased.more:
                break
        self.counts += rows.counts
        if rows.noted:
            self.note_queued(*queued.cut_erased(self.selection.bank))
        return erased.more

    def note_queued(self, touched: int, emptied: set[str]) -> None:
        self.counts["queued_items"] += touched
        stored = self.selection.bank.documents.filter(external_id__in=emptied)
        self.note_documents(emptied, emptied - set(ids(stored, "external_id")))

    def note_documents(self, touched: set[str], gone: set[str]) -> None:
        """The rows of the host that they came from are not remembered again, and a forget takes their ids."""
        selection = self.selection
        if selection.forgets:
            self.traces += copies.drop_document_ids(self.bank_id, gone)
        if not selection.outlasts_document:
            ErasedPassages.objects.named(self.bank_id, gone).delete()
        if selection.kind != "bank":
            FollowedRow.objects.of_documents(self.bank_id, gone).update(forgotten=True)
        if isinstance(selection, Before):
            expired = FollowedRow.objects.of_documents(self.bank_id, touched)
            expired.update(expired_before=Greatest("expired_before", Value(selection.moment)))

    def clean_up(self) -> bool:
        """Returns whether anything was erased."""
        selection = self.selection
        if isinstance(selection, ByDocuments) and selection.forgets and not selection.within:
            names = selection.names | copies.parts_once_retained(self.bank_id, selection.names)
            self.traces += copies.drop_document_ids(self.bank_id, names)
            self.traces += ErasedPassages.objects.named(self.bank_id, names).delete()[0]
        elif isinstance(selection, ByEntity):
            self.counts["facts_unnamed"] += selection.unname_the_rest()
            self.quotations.look_for_name(selection.pattern)
        if not (self.traces or self.counts.total()):
            return False
        self.quotations.erase()
        if selection.forgets:
            tags = selection.named if isinstance(selection, ByTags) else []
            signals.forgetting.send(None, bank_id=self.bank_id, tags=tags)
            hash_ids_of_missing_documents(self.bank_id)
            selection.bank.scopes.filter(units=0).delete()  # A tag can be a person's name.
        if not self.dry_run:  # The admin's log may live in a database that our rollback does not reach.
            self.admin_log.erase()
        signals.facts_changed.send(None, bank_id=self.bank_id)
        return True

    def report(self, **fields: Any) -> ForgetResult:
        selection = self.selection
        result = ForgetResult(self.bank_id, self.dry_run, **fields, **self.counts)  # type: ignore[arg-type]
        if selection.forgets:
            plain = selection.kind in ("memories", "before")
            record(
                self.bank_id,
                "forget",
                operation_id=result.operation_id,
                by=selection.kind,
                named=listed(selection.named if plain else map(hashed, selection.named)),
                ids=listed(result.first_fact_ids),
                counts=+self.counts,
            )
            signals.announce(signals.forgotten, MemoryUnit, bank_id=self.bank_id, result=result)
        return result
