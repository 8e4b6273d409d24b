"""For `forget`: the copies of text that no foreign key leads to. The caller holds the bank's lock."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.apps import apps
from django.db import connection
from django.db.models import CharField, Func, Q, Value
from django.db.models.functions import Cast

from memory.events.actors import current_operation
from memory.events.recording import hash_ids_of_missing_documents
from memory.models import (
    AsyncOperation,
    DeletedDocument,
    Document,
    Entity,
    MemoryUnit,
    ObservationHistory,
    Passage,
    ScopeRevision,
    UnitTerms,
)
from memory.operations import queue
from memory.operations.kinds import kinds_in_threads
from memory.retain.items import Item
from memory.retain.parts import PART
from memory.retain.payload import edit_payloads, payload_of, retains

ERASED = "(erased by forget)"
PARTS = """
SELECT DISTINCT name FROM hindsight_operation, jsonb_array_elements_text(task_payload -> 'document_ids') name
WHERE bank_id = %s AND operation_type = 'retain' AND regexp_replace(name, %s, '') = ANY(%s)
"""


def fence_operations(bank_id: str) -> None:
    """A running worker holds text in its memory. Requeued, it cannot write, and its successor reads afresh.

    Pending rows are locked too: a claim takes no bank lock, and would read a payload that is yet to be scrubbed.
    """
    in_flight = (
        AsyncOperation.objects.in_flight().filter(bank_id=bank_id).exclude(Q(pk=current_operation.get()))
    )
    in_flight = in_flight.exclude(operation_type__in=kinds_in_threads())  # They store no text.
    locked = list(in_flight.select_for_update().values_list("pk", flat=True))
    for operation in in_flight.processing().filter(pk__in=locked):
        queue.requeue(operation)
        queue.wake()


def queued_text(bank_id: str, remainder: Callable[[str, Item, datetime], Item]) -> tuple[int, set[str]]:
    """Cut what is forgotten out of retains in any state.

    Returns how many waiting items that touched, and the ids of the documents that it left none.
    """
    touched, dropped = 0, set()

    def cut_out(operation: AsyncOperation) -> bool:
        nonlocal touched
        changed = False
        for number, document in enumerate(payload_of(operation)["documents"]):
            before = document["items"]
            # `progress_done` counts places in this list, so an entry is emptied and never taken out.
            waiting = before if number >= operation.progress_done else []
            name = document["document_id"]
            items = [remainder(name, item, operation.created_at) for item in waiting]
            touched += sum(old != new for old, new in zip(waiting, items, strict=True))
            document["items"] = [item for item in items if item["content"].strip()]
            changed |= document["items"] != before
            if waiting and not document["items"]:
                dropped.add(name)
        return changed

    edit_payloads(retains(bank_id).filter(task_payload__has_key="documents"), cut_out)
    return touched, dropped


def document_ids(bank_id: str, names: set[str], *, with_parts: bool = False) -> int:
    """Take the ids of forgotten documents out of the records. Returns how many named one."""
    gone = names | parts_once_retained(bank_id, names) if with_parts else names

    def drop(operation: AsyncOperation) -> bool:
        payload = payload_of(operation)
        queued = {entry["document_id"] for entry in payload.get("documents", ()) if entry["items"]}
        unnamed = gone.intersection(payload["document_ids"]) - queued
        for entry in payload.get("documents", ()):
            if entry["document_id"] in unnamed:
                entry["document_id"] = ""
        payload["document_ids"] = [name for name in payload["document_ids"] if name not in unnamed]
        return True

    naming = retains(bank_id).filter(task_payload__document_ids__has_any_keys=list(gone))
    return (
        edit_payloads(naming, drop) + DeletedDocument.objects.named(bank_id, gone).delete()[0] if gone else 0
    )


def parts_once_retained(bank_id: str, names: set[str]) -> set[str]:
    with connection.cursor() as cursor:
        cursor.execute(PARTS, [bank_id, PART, list(names)])
        return {name for [name] in cursor.fetchall()}


def name_in_contexts(bank_id: str, pattern: str) -> int:
    """A fact that merely has the name in its context stays, and loses the name. A worker gives it new keywords."""
    UnitTerms.objects.filter(bank_id=bank_id, unit__context__regex=pattern).delete()
    without = Func("context", Value(pattern), Value(ERASED), Value("g"), function="regexp_replace")
    models: list[Any] = [MemoryUnit, Passage]
    naming = [model.objects.filter(bank_id=bank_id, context__regex=pattern) for model in models]
    return sum(rows.update(context=without) for rows in naming)


def leftovers(bank_id: str) -> None:
    """Any message from a model or a provider may quote the text, so all of the bank's go."""
    messages: list[tuple[Any, str]] = [
        (AsyncOperation, "error_message"),
        (AsyncOperation, "waiting_reason"),
        (MemoryUnit, "consolidation_error"),
        (Passage, "extraction_error"),
    ]
    for model, column in messages:
        rows = model.objects.filter(bank_id=bank_id)
        rows.exclude(**{f"{column}__in": ["", ERASED]}).update(**{column: ERASED})
    hash_ids_of_missing_documents(bank_id)
    # A tag can be a person's name.
    ScopeRevision.objects.filter(bank_id=bank_id, units=0).delete()


def admin_log() -> None:
    """The admin notes the text of what it edits or deletes. Its entries name no bank, so this covers them all."""
    if not apps.is_installed("django.contrib.admin"):
        return
    models: list[Any] = [Document, Entity, MemoryUnit, ObservationHistory]
    for model in models:
        entries = apps.get_model("admin", "LogEntry").objects.exclude(object_repr=ERASED)
        entries = entries.filter(
            content_type__app_label=model._meta.app_label, content_type__model=model._meta.model_name
        )
        if logged := set(entries.values_list("object_id", flat=True)):
            rows = model.objects.annotate(logged_as=Cast("pk", CharField())).filter(logged_as__in=logged)
            entries.exclude(object_id__in=list(rows.values_list("logged_as", flat=True))).update(
                object_repr=ERASED, change_message=""
            )
