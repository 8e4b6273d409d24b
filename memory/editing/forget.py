"""Forgetting: the text goes, and with it all that was derived from it, in one transaction.

Triggers take care of keyword statistics, vectors and the facts to consolidate again. `memory.editing.scrub` deals
with the copies that no foreign key leads to.
"""

import uuid
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Exists, Func, OuterRef, QuerySet, Subquery
from django.db.models.functions import Now

from memory import signals
from memory.banks.configuration import get_bank
from memory.banks.locking import under_lock
from memory.editing import scrub
from memory.editing.deleting import delete_rows
from memory.editing.selection import Chosen, Selection, ids
from memory.editing.superseding import with_successors
from memory.errors import Conflict
from memory.models import (
    Bank,
    DeletedDocument,
    Document,
    Entity,
    FollowedRow,
    MemoryUnit,
    Mention,
    ObservationHistory,
    ObservationSource,
    Passage,
    ScopeRevision,
)
from memory.retain.items import Item
from memory.text.names import name_key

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
    dry_run: bool = False,
    if_unchanged: str | None = None,
) -> ForgetResult:
    """Erase documents, all that carries `any` (or `all`) of the tags, or the given memories.

    An observation is forgotten with its source facts, which would otherwise bring it back. Matching nothing
    is no error, and changes nothing. Given a dry run's `fingerprint` as `if_unchanged`, it erases what that
    run matched or raises Conflict.
    """
    selection = Selection.parse(
        document_id=document_id,
        document_ids=document_ids,
        tags=tags,
        tags_match=tags_match,
        memory_ids=memory_ids,
    )
    bank = get_bank(bank_id)

    def change() -> ForgetResult:
        result = Eraser(bank, selection, dry_run).run(if_unchanged)
        # A dry run does the work and takes it back, so its counts cannot drift from the real ones.
        if dry_run or not result.fingerprint:
            transaction.set_rollback(True)
        return result

    try:
        return under_lock(bank.pk, change)
    except IntegrityError as error:
        cause = str(error.args[0]).partition("\n")[0]
        raise Conflict(f"Nothing was forgotten, because another table still points at it: {cause}") from error


class Eraser:
    """The caller holds the bank's lock, and rolls back if nothing matched."""

    def __init__(self, bank: Bank, selection: Selection, dry_run: bool) -> None:
        self.bank, self.selection, self.dry_run = bank, selection, dry_run
        self.units = MemoryUnit.objects.filter(bank=bank)
        self.passages = Passage.objects.filter(bank=bank)
        self.documents = Document.objects.filter(bank=bank)
        self.counts: Counter[str] = Counter()
        # By document id, what a choice by memory id made of its passages, for the copies that are queued.
        self.edits: dict[str, dict[str, str]] = defaultdict(dict)

    def run(self, if_unchanged: str | None) -> ForgetResult:
        bank_id = self.bank.pk
        scrub.fence_operations(bank_id)
        chosen = self.selection.choose(bank_id)
        if if_unchanged is not None:  # Before a host's delete signals are sent, which no rollback undoes.
            self.check_preview(if_unchanged)
        gone = self.erase(chosen)
        self.counts["queued_items"], dropped = scrub.queued_text(bank_id, self.remainder)
        gone |= dropped - set(ids(self.documents.filter(external_id__in=dropped), "external_id"))
        traces = scrub.document_ids(bank_id, lambda name: name in gone or self.selection.names(name))
        traces += self.erase_traces(gone)
        FollowedRow.objects.of_documents(bank_id, gone).update(forgotten=True)

        matched = bool(chosen or traces or self.counts["queued_items"])
        signals.forgetting.send(
            None,
            bank_id=bank_id,
            counts=self.counts,
            tags=self.selection.tags,
            # If nothing else is left of them, a mental model may still quote memories that were deleted.
            only_citing=None if matched else self.selection.memory_ids,
        )
        if not (matched or self.counts.total()):
            return ForgetResult(bank_id, self.dry_run)
        scrub.leftovers(bank_id)
        if not self.dry_run:  # The admin's log may live in a database that our rollback does not reach.
            scrub.admin_log()
        signals.facts_changed.send(None, bank_id=bank_id)
        return ForgetResult(
            bank_id,
            self.dry_run,
            **self.counts,
            first_fact_ids=tuple(chosen.facts[:LISTED_FACTS]),
            fingerprint=chosen.fingerprint(self.counts["queued_items"]),
        )

    def check_preview(self, fingerprint: str) -> None:
        with transaction.atomic():
            current = Eraser(self.bank, self.selection, dry_run=True).run(None).fingerprint
            transaction.set_rollback(True)
        if current != fingerprint:
            raise PreviewOutdated(
                "Nothing was forgotten, because what matches has changed since the preview."
            )

    def remainder(self, document_id: str, item: Item) -> str:
        return self.selection.remainder(self.bank, document_id, item, self.edits.get(document_id, {}))

    def erase(self, chosen: Chosen) -> set[str]:
        """Returns the ids of the documents that went."""
        passages = {*chosen.passages, *ids(self.units.filter(pk__in=chosen.facts), "passage")}
        documents = [*chosen.documents, *ids(self.passages.filter(pk__in=passages), "document")]
        self.erase_units([*chosen.facts, *chosen.observations])
        # A passage that keeps other facts is rewritten from them; the rest go whole.
        shared = self.passages.filter(pk__in=passages).exclude(units=None).select_related("document")
        for passage in shared:
            self.rewrite(passage)
            passages.remove(passage.pk)
        self.erase_passages(self.passages.filter(pk__in=passages))
        return self.erase_empty(self.documents.filter(pk__in=documents))

    def erase_units(self, chosen: list[uuid.UUID]) -> None:
        """Triggers would find the observations and entities too, but past a host's `on_delete`."""
        # The observation of a successor has the replaced fact in its history.
        sources = ObservationSource.objects.filter(fact__in=with_successors(chosen))
        doomed = [*chosen, *ids(sources, "observation")]
        units = self.units.filter(pk__in=doomed)
        self.counts["facts"] = units.facts().count()
        self.counts["observations"] = units.observations().count()
        self.delete(
            ObservationHistory.objects.filter(observation__in=units.observations()), "observation_history"
        )
        others = Mention.objects.filter(entity=OuterRef("pk")).exclude(unit__in=doomed)
        named = Entity.objects.filter(pk__in=ids(Mention.objects.filter(unit__in=doomed), "entity"))
        self.delete(named.exclude(Exists(others)), "entities")
        self.delete(units)

    def rewrite(self, passage: Passage) -> None:
        facts = list(passage.units.order_by("created_at"))
        text = " ".join(fact.text for fact in facts)
        self.note_edit(passage, text)
        self.counts["passages_rewritten"] += text != passage.text.strip()
        known = ids(Entity.objects.filter(mentions__unit__passage=passage), "key")
        passage.entities = [pair for pair in passage.entities if name_key(pair[0]) in known]
        passage.text = text + passage.text[len(passage.text.rstrip()) :]
        if self.selection.tags:
            passage.tags = sorted({tag for fact in facts for tag in fact.tags if tag not in fact.label_tags})
        passage.words = passage.heading = ""
        passage.save(update_fields=["text", "words", "heading", "entities", "tags"])

    def note_edit(self, passage: Passage, text: str) -> None:
        if self.selection.memory_ids:
            self.edits[passage.document.external_id][passage.spoken_text] = text

    def erase_passages(self, passages: QuerySet[Passage]) -> None:
        if self.selection.memory_ids:
            for passage in passages.select_related("document"):
                self.note_edit(passage, "")
        # Or the rest of an item would be joined to the item before it.
        before = passages.filter(document=OuterRef("document"), position=OuterRef("position") - 1)
        neighbours = self.passages.filter(document__in=ids(passages, "document"), starts_item=False)
        neighbours.filter(Exists(before)).update(starts_item=True)
        self.delete(passages, "passages")

    def erase_empty(self, documents: QuerySet[Document]) -> set[str]:
        empty = documents.filter(pk__in=ids(documents.filter(passages=None, units=None)))
        names = set(ids(empty, "external_id"))
        self.delete(empty, "documents")
        own = Passage.objects.filter(document=OuterRef("pk")).values(tag=Func("tags", function="unnest"))
        tags = Func(Subquery(own, template="ARRAY(%(subquery)s)"), function="hindsight_tag_set")
        documents.update(tags=tags, updated_at=Now())
        return names

    def erase_traces(self, gone: set[str]) -> int:
        """Counts the signs that a chosen document or tag was once here: its wording may outlive it."""
        deleted = DeletedDocument.objects.named(self.bank.pk, gone | self.selection.document_ids)
        scopes = ScopeRevision.objects.filter(self.selection.tagged(), bank=self.bank)
        return deleted.delete()[0] + scopes.count()

    def delete(self, rows: QuerySet[Any], counted_as: str = "") -> None:
        if counted_as:
            self.counts[counted_as] = rows.count()
        if self.dry_run:  # A host's delete signals may do things that no rollback undoes.
            rows._raw_delete(rows.db)
        else:
            delete_rows(rows)
