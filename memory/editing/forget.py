"""Forgetting: the text goes, and with it all that was derived from it.

`selection` says which rows, `eraser` deletes them, and `scrub` deals with the copies that no foreign key leads to.
"""

import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Value
from django.db.models.functions import Greatest

from memory import signals
from memory.banks.configuration import get_bank
from memory.banks.locking import under_lock
from memory.editing import scrub
from memory.editing.eraser import Eraser
from memory.editing.hiding import FORGET, hide
from memory.editing.selection import ByDocuments, ByEntity, ByIds, ByTags, Matches, Selection, ids, select
from memory.errors import Conflict
from memory.events.recording import listed, record
from memory.models import FollowedRow, MemoryUnit
from memory.models.events import hashed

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
    # Set for a background forget, whose counts are of what matched, without what was derived from it.
    operation_id: uuid.UUID | None = None


class PreviewOutdated(Conflict):
    pass


def forget(
    bank_id: str,
    *,
    document_id: str | None = None,
    document_ids: Sequence[str] | None = None,
    tags: Sequence[str] | None = None,
    tags_match: str = "any",
    memory_ids: Sequence[uuid.UUID | str] | None = None,
    before: datetime | date | str | None = None,
    entity: str | None = None,
    dry_run: bool = False,
    if_unchanged: str | None = None,
    background: bool = False,
) -> ForgetResult:
    """Erase documents, what carries `any` (or `all`) of the tags, the given memories, what was said `before` a
    time, or what mentions an `entity`.

    Matching nothing is no error, and changes nothing. Given a dry run's `fingerprint` as `if_unchanged`, it
    erases what that run matched or raises Conflict. With `background`, the facts leave recall now, and an
    operation erases them.
    """
    bank = get_bank(bank_id)

    def change() -> ForgetResult:
        selection = select(
            bank,
            document_id=document_id,
            document_ids=document_ids,
            tags=tags,
            tags_match=tags_match,
            memory_ids=memory_ids,
            before=before,
            entity=entity,
        )
        # Queued copies of chosen memories can be told only by erasing the stored ones.
        result = Forgetting(selection, dry_run).run(if_unchanged, background and not memory_ids)
        # A dry run does the work and takes it back, so its counts cannot drift from the real ones.
        if dry_run or not result.fingerprint:
            transaction.set_rollback(True)
        return result

    try:
        return under_lock(bank.pk, change)
    except IntegrityError as error:
        cause = str(error.args[0]).partition("\n")[0]
        raise Conflict(f"Nothing was forgotten, because another table still points at it: {cause}") from error


class Forgetting:
    """The caller holds the bank's lock, and rolls back if nothing matched."""

    def __init__(self, selection: Selection, dry_run: bool = False) -> None:
        self.selection, self.dry_run, self.bank_id = selection, dry_run, selection.bank.pk
        self.counts: Counter[str] = Counter()
        # Signs that a chosen document or tag was once here: its wording may outlive it.
        self.traces = 0

    def run(self, if_unchanged: str | None, background: bool) -> ForgetResult:
        matches = self.begin()
        sizes, digest = matches.measure()
        fingerprint = f"{digest}{self.counts['queued_items']:08x}"
        # Before a host's delete signals are sent, which no rollback undoes.
        anything = any(sizes.values()) or self.counts["queued_items"]
        if if_unchanged not in (None, fingerprint) and (if_unchanged or anything):
            raise PreviewOutdated(
                "Nothing was forgotten, because what matches has changed since the preview."
            )
        shown = tuple(matches.facts.order_by("created_at", "pk").values_list("pk", flat=True)[:LISTED_FACTS])
        operation_id = None
        if background and sizes["facts"]:
            if not self.dry_run:
                operation_id, rest = hide(self.selection, matches, FORGET)
                self.erase(rest)
            self.counts |= sizes
        else:
            self.erase(matches)
        if not self.clean_up():
            return ForgetResult(self.bank_id, self.dry_run)
        return self.report(first_fact_ids=shown, fingerprint=fingerprint, operation_id=operation_id)

    def step(self) -> bool:
        """One batch, for an operation. Returns whether there may be more."""
        more = self.erase(self.begin(), one_batch=True)
        if self.clean_up():
            self.report()
        return more

    def begin(self) -> Matches:
        scrub.fence_operations(self.bank_id)
        self.scrub_queue()
        return self.selection.match()

    def scrub_queue(self) -> None:
        count, dropped = scrub.queued_text(self.bank_id, self.selection.remainder)
        self.counts["queued_items"] += count
        stored = self.selection.bank.documents.filter(external_id__in=dropped)
        self.forget_documents(dropped, dropped - set(ids(stored, "external_id")))

    def erase(self, matches: Matches, one_batch: bool = False) -> bool:
        eraser = Eraser(self.selection, matches, self.dry_run)
        while True:
            erased = eraser.erase_batch()
            self.forget_documents(erased.touched, erased.gone)
            if one_batch or not erased.more:
                self.counts += eraser.counts
                return erased.more

    def forget_documents(self, touched: set[str], gone: set[str]) -> None:
        """Their ids go too, and the rows of the host that they came from are not remembered again."""
        self.traces += scrub.document_ids(self.bank_id, gone)
        FollowedRow.objects.of_documents(self.bank_id, gone).update(forgotten=True)
        if self.selection.kind == "before":
            moment = Value(datetime.fromisoformat(self.selection.named[0]))
            expired = FollowedRow.objects.of_documents(self.bank_id, touched)
            expired.update(expired_before=Greatest("expired_before", moment))

    def clean_up(self) -> bool:
        """Returns whether anything was forgotten."""
        selection, cited = self.selection, []
        if isinstance(selection, ByDocuments):
            self.traces += scrub.document_ids(self.bank_id, selection.names, with_parts=True)
        elif isinstance(selection, ByTags):
            self.traces += selection.bank.scopes.filter(selection.units()).count()
        elif isinstance(selection, ByEntity):
            self.traces += scrub.name_in_contexts(self.bank_id, selection.pattern)
        elif isinstance(selection, ByIds):
            self.scrub_queue()
            cited = selection.memory_ids
        matched = bool(self.traces or self.counts.total())
        signals.forgetting.send(
            None,
            bank_id=self.bank_id,
            counts=self.counts,
            tags=selection.tags,
            name_pattern=selection.pattern if isinstance(selection, ByEntity) else "",
            # If nothing else is left of them, a mental model may still quote memories that were deleted.
            only_citing=None if matched else cited,
        )
        if not (matched or self.counts.total()):
            return False
        scrub.leftovers(self.bank_id)
        if not self.dry_run:  # The admin's log may live in a database that our rollback does not reach.
            scrub.admin_log()
        signals.facts_changed.send(None, bank_id=self.bank_id)
        return True

    def report(self, **fields: Any) -> ForgetResult:
        fields |= self.counts
        result = ForgetResult(self.bank_id, self.dry_run, **fields)
        selection = self.selection
        named = selection.named if selection.kind in ("memories", "before") else map(hashed, selection.named)
        record(
            self.bank_id,
            "forget",
            operation_id=result.operation_id,
            by=selection.kind,
            named=listed(named),
            ids=listed(result.first_fact_ids),
            counts=+self.counts,
        )
        signals.announce(signals.forgotten, MemoryUnit, bank_id=self.bank_id, result=result)
        return result
