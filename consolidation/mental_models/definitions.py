"""Creating and changing mental models."""

from typing import Any

from consolidation.mental_models import schedule
from consolidation.mental_models.schedule import locked, refreshes
from consolidation.mental_models.upkeep import date_stale
from consolidation.models import KnowledgeNode, MentalModel, MentalModelHistory
from consolidation.models.mental_models import QUESTION_FIELDS
from memory.banks.configuration import creating_bank, holding_bank
from memory.erasing.origins import UNKNOWN
from memory.errors import Conflict
from memory.events.recording import record_setting
from memory.inputs.values import assign, quoted
from memory.models import AsyncOperation
from memory.operations import queue

EDITABLE = (
    "name",
    *QUESTION_FIELDS,
    "mode",
    "refresh_after_consolidation",
    "refresh_cron",
    "min_refresh_interval_seconds",
)
KEPT_VERSIONS = 50
UNWRITTEN = {"content": "", "evidence": [], "note": "", "seen_revision": None, **UNKNOWN}


@creating_bank
def create_mental_model(bank_id: str, *, name: str, source_query: str, **options: Any) -> MentalModel:
    """Create a model, and the bank if need be, and queue its first refresh. `options` are the model's fields."""
    model = MentalModel(bank_id=bank_id)
    options["slug"] = options.get("slug") or str(model.pk)
    assign(model, {"name": name, "source_query": source_query, **options}, ("slug", *EDITABLE))
    if MentalModel.objects.filter(bank_id=bank_id, slug=model.slug).exists():
        raise Conflict(f"Bank {bank_id!r} already has a mental model {model.slug!r}.")
    model.save(force_insert=True)
    record_setting(model, "created")
    schedule.submit(model, automatic=False)
    return model


@holding_bank
def update_mental_model(model: MentalModel, **changes: Any) -> MentalModel:
    """Set fields and return the saved model. A changed question makes it stale."""
    current = locked(model)
    asked = question_of(current)
    assign(current, changes, EDITABLE)
    current.save(update_fields=list(changes))
    record_setting(current, "updated")
    if "name" in changes:
        rename_page(current)
    if question_of(current) != asked:
        for running in refreshes(current).processing().select_for_update():
            queue.update(running, task_payload=running.task_payload | {"outdated_attempt": running.attempts})
    row = MentalModel.objects.filter(pk=current.pk)
    date_stale(row)
    row.fresh().update(stale_since=None)  # An edit was undone.
    if "min_refresh_interval_seconds" in changes:
        for operation in (
            refreshes(current).pending().filter(waiting_reason=schedule.PARKED).select_for_update()
        ):
            queue.restart(operation)  # It parks itself again if it must.
    if current.refresh_after_consolidation:
        schedule.submit_due(schedule.unattended_models().filter(pk=current.pk))
    return current


def question_of(model: MentalModel) -> list[Any]:
    return [getattr(model, name) for name in QUESTION_FIELDS]


def rename_page(model: MentalModel) -> None:
    """A knowledge page and its model have one name."""
    if page := KnowledgeNode.objects.filter(mental_model=model).exclude(name=model.name.strip()).first():
        page.name = model.name.strip()
        refuse_taken_name(page)
        page.save(update_fields=["name"])
        record_setting(page, "updated")


def refuse_taken_name(node: KnowledgeNode) -> None:
    siblings = KnowledgeNode.objects.filter(bank=node.bank_id, parent=node.parent_id).exclude(pk=node.pk)
    if siblings.filter(name__iexact=node.name).exists():
        raise Conflict(f"That folder already holds a page or folder named {quoted(node.name)}.")


@holding_bank
def clear_mental_model(model: MentalModel) -> MentalModel:
    """Move the content to history, so that the next refresh starts from nothing."""
    current = locked(model)
    archive(current)
    MentalModel.objects.filter(pk=current.pk).update(**UNWRITTEN)
    current.refresh_from_db()
    record_setting(current, "cleared")
    for operation in refreshes(current).processing().select_for_update():
        queue.restart(operation)  # It may be editing the old content.
    return current


@holding_bank
def delete_mental_model(model: MentalModel) -> None:
    for operation in refreshes(model).in_flight().select_for_update():
        queue.end(operation, AsyncOperation.Status.CANCELLED)
    locked(model).delete()
    record_setting(model, "deleted")


def archive(model: MentalModel) -> None:
    if model.content:
        model.history.create(**{name: getattr(model, name) for name in ("content", "evidence", *UNKNOWN)})
        MentalModelHistory.objects.filter(
            pk__in=model.history.order_by("-pk").values("pk")[KEPT_VERSIONS:]
        ).delete()
