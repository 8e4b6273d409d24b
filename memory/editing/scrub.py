"""For `forget`: the copies of text that no foreign key leads to. The caller holds the bank's lock."""

from collections.abc import Callable
from typing import Any

from django.apps import apps
from django.db.models import CharField, F, Func
from django.db.models.functions import Cast

from memory.events.recording import hash_ids_of_missing_documents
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
from memory.retain.payload import edit_payloads, payload_of, retains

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


def queued_text(bank_id: str, remainder: Callable[[str, Item], str]) -> tuple[int, set[str]]:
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
            items = [item | {"content": remainder(document["document_id"], item)} for item in waiting]
            touched += sum(old != new for old, new in zip(waiting, items, strict=True))
            document["items"] = [item for item in items if item["content"].strip()]
            changed |= document["items"] != before
            if waiting and not document["items"]:
                dropped.add(document["document_id"])
        return changed

    edit_payloads(retains(bank_id).filter(task_payload__has_key="documents"), cut_out)
    return touched, dropped


def document_ids(bank_id: str, is_gone: Callable[[str], bool]) -> int:
    """Take the ids of forgotten documents out of the records of retains. Returns how many named one."""
    listed = retains(bank_id).values_list(
        Func(F("task_payload__document_ids"), function="jsonb_array_elements_text", output_field=CharField()),
        flat=True,
    )
    gone = set(filter(is_gone, listed.distinct()))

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
    return edit_payloads(naming, drop) if gone else 0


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
