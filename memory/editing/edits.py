"""Correcting what is stored. Triggers withdraw whatever rested on it."""

import uuid
from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from memory import signals
from memory.banks.configuration import get_bank, holding_bank
from memory.banks.locking import under_lock
from memory.database import telling_triggers
from memory.editing.corrections import correct_other_wordings, implied_changes, with_speaker
from memory.editing.retagging import retag, retag_queued
from memory.errors import Conflict, InvalidInput, NotFound
from memory.events.recording import record
from memory.index.entities import link_entities
from memory.index.indexing import Vectors, replace_index
from memory.index.reindex import relink_entities
from memory.inputs.scope import parse_observation_scopes
from memory.inputs.values import (
    parse_choice,
    parse_tags,
    parse_text,
    parse_timestamp,
    parse_uuid,
    quoted,
)
from memory.models import Document, MemoryUnit, Mention, Passage
from memory.retain.items import MAX_CONTEXT, parse_entities

MAX_FACT_LENGTH = 20_000
LISTS = ("tags", "entities")  # An empty one clears them, and None leaves them.
PARSERS: dict[str, Any] = {
    "text": lambda value: parse_text(value, "text", limit=MAX_FACT_LENGTH),
    "context": lambda value: parse_text(value, "context", limit=MAX_CONTEXT, required=False),
    "fact_type": lambda value: parse_choice(value, "fact_type", ("world", "experience")),
    "tags": parse_tags,
    "mentioned_at": lambda value: parse_timestamp(value or "", "mentioned_at"),
    "occurred_start": lambda value: parse_timestamp(value, "occurred_start"),
    "occurred_end": lambda value: parse_timestamp(value, "occurred_end"),
    "entities": parse_entities,
    "invalidated": lambda value: parse_flag(value, "invalidated"),
    "invalidation_reason": lambda value: parse_text(
        value, "invalidation_reason", limit=MAX_CONTEXT, required=False
    ),
}


def parse_flag(value: Any, name: str) -> bool:
    if not isinstance(value, bool):
        raise InvalidInput(f"{name} must be true or false; got {quoted(value)}.")
    return value


def update_memory(bank_id: str, memory_id: uuid.UUID | str, **changes: Any) -> MemoryUnit:
    """Correct a fact. It is embedded and consolidated again; `invalidated=True` hides it without deleting it."""
    changes = {name: value for name, value in changes.items() if value is not None or name not in LISTS}
    fields = {
        name: PARSERS[parse_choice(name, "A field to set", PARSERS)](value) for name, value in changes.items()
    }
    bank = get_bank(bank_id)
    row = MemoryUnit.objects.filter(bank=bank, pk=parse_uuid(memory_id, "The memory id"), erasing=False)
    if not (fact := row.first()):
        raise NotFound(f"Bank {quoted(bank_id)} has no memory {memory_id}.")
    if fact.fact_type == "observation":
        raise InvalidInput("An observation cannot be edited: correct its source facts.")
    if "text" in fields:
        fields["text"] = with_speaker(fact, fields["text"])
    fields = implied_changes(fact, fields) | fields
    start, end = (fields.get(name, getattr(fact, name)) for name in ("occurred_start", "occurred_end"))
    if start and end and start > end:
        raise InvalidInput("occurred_start is after occurred_end.")
    entities = fields.pop("entities", None)
    if "tags" in fields:
        fields["label_tags"] = [tag for tag in fact.label_tags if tag in fields["tags"]]
    if "invalidated" in fields:
        fields["invalidated_at"] = (
            (fact.invalidated_at or timezone.now()) if fields.pop("invalidated") else None
        )
        if not fields["invalidated_at"]:
            fields["invalidation_reason"] = ""
    vectors = Vectors([fields.get("text", fact.text)])

    def change() -> MemoryUnit:
        if withdraws(fact, fields):
            signals.correcting.send(None, bank_id=bank.pk, facts=row)
        with telling_triggers("both_wordings"):
            row.update(**fields)
        if changes:
            mark_corrected(row)
        if not (saved := row.first()) or saved.text not in vectors.by_text:
            raise Conflict(f"Memory {memory_id} changed during the call. Try again.")
        with telling_triggers("both_wordings"):
            correct_other_wordings(fact, saved, hides=bool(fields.get("invalidated_at")))
        if not saved.indexed:
            replace_index([saved], vectors)
            relink_entities(bank.pk, [saved], fact.text)
        if entities is not None:
            Mention.objects.filter(unit=saved).delete()
            link_entities(bank.pk, {saved.pk: entities})
        signals.facts_changed.send(None, bank_id=bank.pk)
        report_edit(fact, saved, sorted(changes))
        return row.get()

    return under_lock(bank.pk, change)


def withdraws(fact: MemoryUnit, fields: dict[str, Any]) -> bool:
    """Whether what was written from the fact may no longer be given."""
    untagged = set(fact.tags) - set(fields.get("tags", fact.tags))
    return bool(untagged or fields.get("invalidated_at") or fields.get("text", fact.text) != fact.text)


def report_edit(before: MemoryUnit, after: MemoryUnit, fields: list[str]) -> None:
    change = "fact_edited"
    if bool(before.invalidated_at) != bool(after.invalidated_at):
        change = "fact_invalidated" if after.invalidated_at else "fact_restored"
    bank_id, name = after.bank_id, after.document.external_id if after.document else ""
    record(bank_id, "edit", document_id=name, change=change, ids=[str(after.pk)], fields=fields)
    signals.announce(signals.edited, MemoryUnit, bank_id=bank_id, memory_ids=[after.pk], document_ids=[])


def mark_corrected(units: QuerySet[MemoryUnit]) -> None:
    """So that reprocessing leaves their passages alone."""
    Passage.objects.filter(pk__in=units.values("passage"), corrected=False).update(corrected=True)


def get_document(bank_id: str, document_id: str) -> Document:
    documents = get_bank(bank_id).documents.filter(external_id=parse_text(document_id, "document_id"))
    if document := documents.first():
        return document
    raise NotFound(f"Bank {quoted(bank_id)} has no document {quoted(document_id)}.")


@holding_bank
def update_document(
    bank_id: str, document_id: str, *, tags: Sequence[str] | None = None, observation_scopes: Any = None
) -> None:
    """Set a document's tags, or the observation scopes of all its passages and facts.

    Where its passages differ in their tags, each gains the tags that are new and loses those that are left out.
    If some are left out, the new ones go only to the passages that lose one, and to those with no tags.
    A fact that loses its last tag while others keep theirs is marked as invalid, or it would be everyone's.
    Writes to the document that are still queued change with it.
    """
    document = get_document(bank_id, document_id)
    old_tags = document.tags
    new_tags = old_tags if tags is None else parse_tags(tags)
    scopes = parse_observation_scopes(observation_scopes, new_tags)
    Document.objects.filter(pk=document.pk).update(tags=new_tags, updated_at=Now())
    if lost := set(old_tags) - set(new_tags):
        signals.correcting.send(None, bank_id=bank_id, facts=document.units.filter(tags__overlap=list(lost)))
    if tags is not None:
        retag_queued(document, old_tags, new_tags)
    for rows in (document.passages.all(), document.units.all()):
        if tags is not None:
            with telling_triggers("both_wordings"):
                retag(rows, old_tags, new_tags)
        if observation_scopes is not None:
            rows.update(observation_scopes=scopes)
    signals.facts_changed.send(None, bank_id=bank_id)
    name = document.external_id
    record(bank_id, "edit", document_id=name, change="retag")
    signals.announce(signals.edited, Document, bank_id=bank_id, memory_ids=[], document_ids=[name])
