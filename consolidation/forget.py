"""This app's share of `forget`. It runs in that transaction, once the units are gone."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.db.models import BooleanField, Exists, Func, Q

from consolidation.mental_models import schedule
from consolidation.models import MentalModel, MentalModelHistory
from consolidation.models.mental_models import unseen_changes
from memory.models import AsyncOperation, ScopeRevision
from memory.operations import queue


class LostEvidence(Func):
    template = (
        "EXISTS (SELECT FROM unnest(%(expressions)s) AS shown (id)"
        " WHERE NOT EXISTS (SELECT FROM hindsight_unit u WHERE u.id = shown.id))"
    )
    output_field = BooleanField()


def forget_derived(bank_id: str, counts: Counter[str], tags: Sequence[str], **kwargs: Any) -> None:
    """Any version that rests on a missing unit goes, not only on those forgotten just now: a document
    that was replaced last week left its old wording in the same places, under ids that nobody can name.
    """
    history = MentalModelHistory.objects.filter(LostEvidence("evidence"), mental_model__bank=bank_id)
    counts["mental_model_history"] = history._raw_delete(history.db)
    models = MentalModel.objects.filter(bank_id=bank_id)
    erased = list(models.filter(LostEvidence("evidence")).defer("content", "evidence"))
    counts["mental_models"] = models.filter(pk__in=[model.pk for model in erased]).update(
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


def scrub_operations(bank_id: str, asked: Sequence[str]) -> None:
    """Drop the tags that no unit carries any more. A model that loses its flush by this is left to the tick."""
    operations = AsyncOperation.objects.filter(bank_id=bank_id)
    scopes = ScopeRevision.objects.filter(bank_id=bank_id).values_list(
        Func("tags", function="unnest"), flat=True
    )
    emptied = {*asked, *scopes.filter(units=0)}
    gone = emptied - set(scopes.filter(units__gt=0, tags__overlap=list(emptied)))
    tagged = Q(task_payload__has_key="pending_refresh_tags") | Q(
        task_payload__observation_scopes__0__isnull=False
    )
    for operation in operations.filter(tagged, operation_type="consolidation").iterator() if gone else ():
        payload = dict(operation.task_payload)
        if "pending_refresh_tags" in payload:
            payload["pending_refresh_tags"] = [
                tag for tag in payload["pending_refresh_tags"] if tag not in gone
            ]
        if any(gone.intersection(scope) for scope in payload.get("observation_scopes") or ()):
            payload["observation_scopes"] = None
        if payload != operation.task_payload:
            queue.update(operation, task_payload=payload)
