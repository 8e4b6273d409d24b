"""This app's share of `forget`. It runs in that transaction, once the units are gone."""

import uuid
from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.db.models import BooleanField, Exists, Func, Q

from consolidation.mental_models import schedule
from consolidation.models import MentalModel, MentalModelHistory
from consolidation.models.mental_models import unseen_changes
from consolidation.observations.payload import scrub_operations
from memory.models import AsyncOperation
from memory.operations import queue


class LostEvidence(Func):
    template = (
        "EXISTS (SELECT FROM unnest(%(expressions)s) AS shown (id)"
        " WHERE NOT EXISTS (SELECT FROM hindsight_unit u WHERE u.id = shown.id))"
    )
    output_field = BooleanField()


def forget_derived(
    bank_id: str,
    counts: Counter[str],
    tags: Sequence[str],
    name_pattern: str,
    only_citing: Sequence[uuid.UUID] | None,
    **kwargs: Any,
) -> None:
    """Any version that rests on a missing unit goes, not only on those forgotten just now: a document
    that was replaced last week left its old wording in the same places, under ids that nobody can name.
    """
    lost = Q(LostEvidence("evidence"))
    if only_citing is not None:
        lost &= Q(evidence__overlap=only_citing) if only_citing else Q(pk__in=[])
    if name_pattern:
        lost |= Q(content__regex=name_pattern)
    history = MentalModelHistory.objects.filter(lost, mental_model__bank=bank_id)
    counts["mental_model_history"] += history._raw_delete(history.db) or 0
    models = MentalModel.objects.filter(bank_id=bank_id)
    erased = list(models.filter(lost).defer("content", "evidence"))
    counts["mental_models"] += models.filter(pk__in=[model.pk for model in erased]).update(
        content="", evidence=[], note="", seen_revision=None, refresh_failures=0
    )
    # The record of an emptied scope is about to go, and with it the only sign that these are stale.
    models.filter(Exists(unseen_changes().filter(units=0))).update(seen_revision=None)
    for model in erased:
        rebuild(model)
    scrub_operations(bank_id, tags)


def rebuild(model: MentalModel) -> None:
    """An empty model waits for nothing: neither its minimum interval nor a refresh that is backing off."""
    waiting = AsyncOperation.objects.pending().filter(bank=model.bank_id, lock_key=schedule.lock_key(model))
    if operation := waiting.first():
        queue.requeue(operation)
        queue.wake()
    else:
        schedule.submit(model, automatic=False, only_if_stale=True)
