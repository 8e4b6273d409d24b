"""For `forget`: the copies of text that no foreign key leads to. The caller holds the bank's lock."""

from collections.abc import Callable
from typing import Any

from django.apps import apps
from django.db.models import CharField
from django.db.models.functions import Cast

from memory.models import (
    AsyncOperation,
    Document,
    Entity,
    MemoryUnit,
    ObservationHistory,
    Passage,
    ScopeRevision,
)
from memory.operations import queue
from memory.retain.items import Item

ERASED = "(erased by forget)"


def fence_operations(bank_id: str) -> None:
    """A running worker holds text in its memory. Requeued, it cannot write, and its successor reads afresh.

    Pending rows are locked too: a claim takes no bank lock, and would read a payload that is yet to be scrubbed.
    """
    in_flight = AsyncOperation.objects.in_flight().filter(bank_id=bank_id)
    locked = list(in_flight.select_for_update().values_list("pk", flat=True))
    for operation in in_flight.processing().filter(pk__in=locked):
        queue.requeue(operation)
        queue.wake()


def retain_payloads(bank_id: str, remainder: Callable[[str, Item], str], gone: set[str]) -> int:
    """Cut what is forgotten out of retains in any state. Returns how many waiting items that touched."""
    retains = AsyncOperation.objects.filter(bank_id=bank_id, operation_type="retain")
    touched = 0
    for pk in list(retains.filter(task_payload__has_key="documents").values_list("pk", flat=True)):
        # One at a time: a payload may hold ten million characters.
        if not (operation := retains.filter(pk=pk).select_for_update().first()):
            continue
        documents, changed = operation.task_payload["documents"], False
        for number, document in enumerate(documents):
            before = document["items"]
            # `progress_done` counts places in this list, so an entry is emptied and never taken out.
            waiting = before if number >= operation.progress_done else []
            items = [item | {"content": remainder(document["document_id"], item)} for item in waiting]
            touched += sum(old != new for old, new in zip(waiting, items, strict=True))
            document["items"] = [item for item in items if item["content"].strip()]
            changed |= document["items"] != before
            if before and not document["items"]:
                if waiting and not Document.objects.filter(bank=bank_id, external_id=document["document_id"]):
                    gone.add(document["document_id"])
                document["document_id"] = ""
        if changed:
            queue.update(operation, task_payload=operation.task_payload)
    if gone:
        for operation in retains.filter(task_payload__document_ids__has_any_keys=list(gone)).iterator(10):
            payload = operation.task_payload
            queued = {document["document_id"] for document in payload.get("documents", ())}
            kept = [name for name in payload["document_ids"] if name not in gone or name in queued]
            queue.update(operation, task_payload=payload | {"document_ids": kept})
    return touched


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
