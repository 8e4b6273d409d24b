"""Queueing refreshes: on request, at the end of a consolidation chain, and from the tick."""

import logging
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import Any, NotRequired, TypedDict

from croniter import croniter
from django.db.models import CharField, Exists, F, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Concat, Now
from django.utils import timezone

from consolidation.mental_models.upkeep import note_staleness, skip_unrelated_changes
from consolidation.models import MentalModel
from consolidation.models.mental_models import QUESTION, MentalModelQuerySet, unseen_changes
from memory.banks.configuration import holding_bank
from memory.errors import NotFound
from memory.models import AsyncOperation
from memory.models.operations import IN_FLIGHT, AsyncOperationQuerySet, redone
from memory.operations import queue
from memory.operations.queue import Submission
from memory.operations.tick import cooling_off, for_each_bank

logger = logging.getLogger(__name__)

# A chain that never ends holds its refreshes back no longer than this.
FLUSH_DEADLINE = timedelta(minutes=15)
FIRST_BACKOFF = timedelta(minutes=5)
# After this many failed refreshes in a row, a model is tried once a day until one succeeds.
BREAKER = 4
PARKED = "The model's minimum refresh interval has not passed."
OWN_REFRESHES = {
    "bank": OuterRef("bank"),
    "operation_type": "refresh_mental_model",
    "lock_key": Concat(Value("refresh:"), OuterRef("pk"), output_field=CharField()),
}


class RefreshPayload(TypedDict):
    mental_model_id: str
    full: NotRequired[bool]  # Rewrite a model in delta mode whole.
    only_if_stale: NotRequired[bool]
    outdated_attempt: NotRequired[int]  # The question was edited while this attempt ran.


def payload_of(operation: AsyncOperation) -> RefreshPayload:
    return operation.task_payload


def lock_key(model: MentalModel) -> str:
    return f"refresh:{model.pk}"


def refreshes_in_flight() -> QuerySet[AsyncOperation]:
    """For use in a subquery on mental models."""
    return AsyncOperation.objects.in_flight().filter(**OWN_REFRESHES)


def refresh_resolved() -> Q:
    """Matches a failed refresh whose model has had a good one since, or is gone."""
    models = MentalModel.objects.alias(key=Concat(Value("refresh:"), "pk", output_field=CharField()))
    return redone() | ~Q(Exists(models.filter(bank=OuterRef("bank"), key=OuterRef("lock_key"))))


@holding_bank
def submit_refresh(model: MentalModel, *, skip_if_in_flight: bool = False, full: bool = False) -> Submission:
    """Queue a refresh. With `full`, a model in delta mode is rewritten whole.

    With `skip_if_in_flight` the refresh counts as automatic: it yields to one that is pending or running,
    and waits out the model's minimum interval.
    """
    return submit(locked(model), automatic=skip_if_in_flight, full=full)


def locked(model: MentalModel) -> MentalModel:
    if current := MentalModel.objects.filter(pk=model.pk).select_for_update(no_key=True).first():
        return current
    raise NotFound(f"The mental model {model.name!r} no longer exists.")


def refreshes(model: MentalModel) -> AsyncOperationQuerySet:
    return AsyncOperation.objects.filter(bank=model.bank_id, lock_key=lock_key(model))


@holding_bank
def ensure_refresh(model: MentalModel) -> Submission:
    """Refresh it now, with the operation that it already has if that will do."""
    row = MentalModel.objects.filter(pk=model.pk)
    own = refreshes(model)
    if waiting := own.pending().select_for_update().first():
        # It becomes an explicit one, which waits out no interval and runs even if the model is fresh.
        payload = payload_of(waiting).copy()
        payload.pop("only_if_stale", None)
        queue.update(waiting, dedupe_key="", task_payload=payload)
        if waiting.waiting_reason:
            queue.restart(waiting)
        return Submission(waiting.pk, deduplicated=True)
    if running := own.processing().first():
        edited = payload_of(running).get("outdated_attempt") == running.attempts
        changes = unseen_changes().filter(changed_at__gt=running.started_at)
        if not edited and not row.filter(Exists(changes)).exists():
            return Submission(running.pk, deduplicated=True)
    return submit_refresh(model)


def join_other_retries(operation: AsyncOperation) -> None:
    """Retried refreshes of one model merge into one, and one that follows another runs only if it must."""
    if operation.status == AsyncOperation.Status.PENDING:
        return
    payload = payload_of(operation).copy()
    own = AsyncOperation.objects.filter(bank=operation.bank_id, lock_key=operation.lock_key)
    since = Q(status="completed", finished_at__gt=operation.finished_at)
    if not payload.get("full") and own.filter(IN_FLIGHT | since).exists():
        payload["only_if_stale"] = True
    queue.update(operation, task_payload=payload, dedupe_key=f"retry:{operation.lock_key}")


def merge_refreshes(pending: RefreshPayload, twin: RefreshPayload) -> RefreshPayload:
    return twin if twin.get("full") else pending


def submit(
    model: MentalModel, *, automatic: bool, full: bool = False, only_if_stale: bool = False
) -> Submission:
    """The caller holds the bank's lock, which makes the look and the insert one step."""
    key = lock_key(model)
    fields: dict[str, Any] = {}
    if automatic:
        if running := refreshes(model).in_flight().order_by("created_at").first():
            return Submission(running.pk, deduplicated=True)
        fields = {"dedupe_key": key}
        if until := parked_until(model):
            fields |= {"available_at": until, "waiting_reason": PARKED}
    payload: RefreshPayload = {"mental_model_id": str(model.pk)}
    if full:
        payload["full"] = True
    if only_if_stale:
        payload["only_if_stale"] = True
    return queue.submit(model.bank_id, "refresh_mental_model", payload, lock_key=key, **fields)


def parked_until(model: MentalModel) -> datetime | None:
    if not model.last_refreshed_at or not model.min_refresh_interval_seconds or model.seen_revision is None:
        return None
    until = model.last_refreshed_at + timedelta(seconds=model.min_refresh_interval_seconds)
    return until if until > timezone.now() else None


def due_at(model: MentalModel) -> datetime | None:
    """When a stale model is queued by itself, consolidation allowing. None if it waits for a request."""
    last = model.last_refreshed_at or model.created_at
    if model.refresh_after_consolidation:
        due = model.created_at
    elif model.refresh_cron:
        try:
            due = croniter(model.refresh_cron, last.astimezone(UTC)).get_next(datetime)
        except (ValueError, OverflowError):
            logger.warning("Mental model %s has the invalid cron line %r.", model.pk, model.refresh_cron)
            return None
    else:
        return None
    if model.refresh_failures and model.last_refresh_failed_at:
        broken = model.refresh_failures >= BREAKER
        wait = timedelta(days=1) if broken else FIRST_BACKOFF * 2 ** (model.refresh_failures - 1)
        return max(due, model.last_refresh_failed_at + wait)
    return due


def is_due(model: MentalModel) -> bool:
    due = due_at(model)
    return due is not None and (due == model.created_at or due <= timezone.now())


def submit_due(models: MentalModelQuerySet) -> None:
    """The caller holds the bank's lock."""
    for model in models.stale().defer("content", "evidence"):
        if is_due(model):
            submit(model, automatic=True, only_if_stale=True)


def flush(bank_id: str, tags: list[str]) -> None:
    """At the end of a chain that touched `tags`. A strict model that shares none of them cannot be affected."""
    reachable = Q(tags=[]) | Q(tags__overlap=tags) | Q(tags_match__in=["any", "all"])
    models = MentalModel.objects.filter(reachable, bank_id=bank_id, refresh_after_consolidation=True)
    skip_unrelated_changes(models)
    submit_due(models)


def unattended_models() -> MentalModelQuerySet:
    """Self-refreshing models with no refresh in flight, and no consolidation chain that will flush them."""
    chains = AsyncOperation.objects.in_flight().filter(bank=OuterRef("bank"), operation_type="consolidation")
    no_chain = ~Exists(chains) | Q(stale_since__lt=Now() - FLUSH_DEADLINE)
    after_consolidation = Q(refresh_after_consolidation=True)
    return MentalModel.objects.filter(
        (after_consolidation & no_chain) | (~after_consolidation & ~Q(refresh_cron="")),
        ~Exists(refreshes_in_flight()),
    )


def sweep_models() -> None:
    at_rest = Q(stale_since=None, seen_revision=F("bank__counter__revision"), answered=QUESTION)
    if not MentalModel.objects.exclude(at_rest).exists():  # Far quicker to build than the queries below.
        return
    note_staleness()
    due = defaultdict(list)
    # A failure has its back-off on the model. A cancelled refresh would be back within seconds.
    cancelled = cooling_off(**OWN_REFRESHES, status="cancelled")
    stale = unattended_models().exclude(stale_since=None).exclude(cancelled)
    for model in filter(is_due, stale.defer("content", "evidence")):
        due[model.bank_id].append(model.pk)
    for_each_bank(due, lambda bank_id: submit_due(unattended_models().filter(pk__in=due[bank_id])))
