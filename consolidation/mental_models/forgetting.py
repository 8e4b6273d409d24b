"""This app's share of an erasure or a correction. It runs in that transaction, under the bank's lock."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from django.db.models import Exists, Q, QuerySet

from consolidation.mental_models import schedule
from consolidation.mental_models.definitions import UNWRITTEN, archive
from consolidation.models import MentalModel, MentalModelHistory
from consolidation.models.mental_models import unseen_changes
from consolidation.observations.payload import scrub_operations
from memory.erasing.origins import UNKNOWN, written_from
from memory.models import AsyncOperation, MemoryUnit
from memory.operations import queue


def erase_versions(
    bank_id: str, versions: Callable[[], Q], counts: Counter[str], dry_run: bool, **kwargs: Any
) -> None:
    if not MentalModel.objects.filter(bank=bank_id).exists():  # The condition is slow to build.
        return
    which = versions()
    history = MentalModelHistory.objects.filter(which, mental_model__bank=bank_id)
    counts["mental_model_history"] += history._raw_delete(history.db) or 0
    models = list(written(bank_id).filter(which).only("pk", "bank"))
    counts["mental_models"] += len(models)
    empty(models, rebuilding=not dry_run)


def withdraw_corrected(bank_id: str, facts: QuerySet[MemoryUnit], **kwargs: Any) -> None:
    """A correction is no erasure, so the content moves to history. A running refresh may have read the old fact."""
    refreshes = AsyncOperation.objects.in_flight().filter(
        bank_id=bank_id, operation_type="refresh_mental_model"
    )
    for operation in refreshes.select_for_update():
        if operation.status == AsyncOperation.Status.PROCESSING:
            queue.restart(operation)
    models = list(written(bank_id).filter(written_from(facts)))
    for model in models:
        archive(model)
    empty(models)


def forget_tags(bank_id: str, tags: Sequence[str], **kwargs: Any) -> None:
    # The record of an emptied scope is about to go, and with it the only sign that these are stale.
    MentalModel.objects.filter(Exists(unseen_changes().filter(units=0)), bank=bank_id).update(
        seen_revision=None
    )
    scrub_operations(bank_id, tags)


def drop_origins(bank_id: str, **kwargs: Any) -> None:
    """They name documents by ids that no longer hold."""
    MentalModel.objects.filter(bank=bank_id).update(**UNKNOWN)
    MentalModelHistory.objects.filter(mental_model__bank=bank_id).update(**UNKNOWN)


def written(bank_id: str) -> QuerySet[MentalModel]:
    return MentalModel.objects.filter(bank_id=bank_id).exclude(content="")


def empty(models: list[MentalModel], *, rebuilding: bool = True) -> None:
    if not models:
        return
    MentalModel.objects.filter(pk__in=[model.pk for model in models]).update(refresh_failures=0, **UNWRITTEN)
    for model in models if rebuilding else ():
        rebuild(model)


def rebuild(model: MentalModel) -> None:
    """An empty model waits for nothing: neither its minimum interval nor a refresh that is backing off."""
    if operation := schedule.refreshes(model).pending().first():
        queue.restart(operation)
    else:
        schedule.submit(model, automatic=False, only_if_stale=True)
