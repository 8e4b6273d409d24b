"""Starting consolidation, and carrying a chain of rounds to its end."""

import hashlib
import json
import operator
from collections.abc import Sequence
from datetime import timedelta
from functools import reduce
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from consolidation.changes.overdue import overdue_banks
from consolidation.mental_models.schedule import FLUSH_DEADLINE, flush
from consolidation.models import MentalModel
from consolidation.observations.gather import REPLACED
from consolidation.observations.payload import ConsolidationPayload, payload_of
from memory.banks.configuration import get_bank, holding_bank
from memory.conf import conf
from memory.errors import Conflict
from memory.inputs.scope import parse_scope_list
from memory.models import AsyncOperation, MemoryUnit
from memory.operations import queue
from memory.operations.queue import Submission
from memory.operations.tick import for_each_bank, unattended

PARKED = "It waits for the facts of the retains that are in flight."


@holding_bank
def consolidate(bank_id: str, *, observation_scopes: Sequence[Sequence[str]] | None = None) -> Submission:
    """Queue consolidation of the backlog, or of the facts that carry all the tags of one of the given lists."""
    scopes = None if observation_scopes is None else parse_scope_list(observation_scopes)
    require_observations(bank_id)
    return submit(bank_id, {"observation_scopes": scopes})


def require_observations(bank_id: str) -> None:
    if not get_bank(bank_id).enable_observations:
        raise Conflict(f"Observations are turned off for bank {bank_id!r}.")


@holding_bank
def retry_set_aside(bank_id: str) -> int:
    """Put the facts that consolidation gave up on back in the backlog. Returns how many."""
    count = restore_set_aside(bank_id)
    submit_if_needed(bank_id)
    return count


@holding_bank
def reconsolidate(bank_id: str) -> int:
    """Put the current facts back in the backlog, for the local model to link and merge. Returns how many.

    Observations and links stay, and a link that a person undid is not made again.
    """
    if conf.uses_llm or not conf.uses_local_model:
        raise Conflict("Consolidating again needs HINDSIGHT_NLI_MODEL, and no LLM or planner.")
    require_observations(bank_id)
    facts = MemoryUnit.objects.visible(bank_id).facts().exclude(REPLACED)
    count = facts.exclude(consolidated_at=None).update(consolidated_at=None)
    submit_if_needed(bank_id)
    return count


def restore_set_aside(bank_id: str) -> int:
    facts = MemoryUnit.objects.set_aside().filter(bank_id=bank_id)
    return facts.update(consolidation_failed_at=None, consolidation_error="")


def submit(bank_id: str, payload: ConsolidationPayload, **fields: Any) -> Submission:
    key = dedupe_key(payload.get("observation_scopes"))
    sent = queue.submit(bank_id, "consolidation", payload, dedupe_key=key, **fields)
    if sent.deduplicated:
        resume(bank_id)
    return sent


def submit_whole(bank_id: str) -> None:
    submit(bank_id, {"observation_scopes": None})


def dedupe_key(scopes: Any) -> str:
    return f"consolidation:{hashlib.sha256(json.dumps(scopes).encode()).hexdigest()[:32]}"


def parked_consolidations() -> QuerySet[AsyncOperation]:
    return AsyncOperation.objects.pending().filter(operation_type="consolidation", waiting_reason=PARKED)


def resume(bank_id: str) -> None:
    if (
        parked_consolidations()
        .filter(bank_id=bank_id)
        .update(available_at=Now(), waiting_reason="", updated_at=Now())
    ):
        queue.wake()


def importing(bank: Any) -> Q:
    """Whether the bank has queued retains, and they are moving."""
    retains = AsyncOperation.objects.in_flight().filter(bank=bank, operation_type="retain")
    return Q(Exists(retains), ~Exists(retains.filter(available_at__gt=Now())))


def waiting() -> QuerySet[MemoryUnit]:
    return MemoryUnit.objects.backlog().filter(bank__enable_observations=True)


def backlog_of(operation: AsyncOperation) -> QuerySet[MemoryUnit]:
    scopes = payload_of(operation).get("observation_scopes") or []
    within = reduce(operator.or_, (Q(tags__contains=scope) for scope in scopes), Q())
    return waiting().filter(within, bank_id=operation.bank_id)


def submit_if_needed(bank_id: str, **kwargs: Any) -> None:
    """Every retain calls this, and in a run of them the round is nearly always queued already."""
    queued = AsyncOperation.objects.pending().filter(bank_id=bank_id, dedupe_key=dedupe_key(None))
    reasons = list(queued.select_for_update().values_list("waiting_reason", flat=True))
    if (not reasons or PARKED in reasons) and waiting().filter(bank_id=bank_id).exists():
        submit_whole(bank_id)


def sweep_backlogs() -> None:
    # A round that failed by setting facts aside has got the rest done, so the next need not wait.
    got_nothing_done = ~Q(result__has_key="set_aside")
    for_each_bank(unattended(waiting(), "consolidation", got_nothing_done), submit_if_needed)
    for_each_bank(overdue_banks(), submit_whole)
    for_each_bank(
        parked_consolidations().exclude(importing(OuterRef("bank"))).values_list("bank_id", flat=True), resume
    )


def queue_next_round_or_refreshes(operation: AsyncOperation) -> None:
    """In a round's last commit: queue the next round, or end the chain and queue its refreshes."""
    payload = payload_of(operation).copy()
    more = backlog_of(operation).exists()
    age = timezone.now().timestamp() - payload.get("chain_started_at", float("inf"))
    left = FLUSH_DEADLINE - timedelta(seconds=max(age, 0))
    if "pending_refresh_tags" in payload and (not more or left <= timedelta()):
        # Catching up with an import does not end the chain, or each of its slices would pay for a refresh.
        models = MentalModel.objects.filter(bank_id=operation.bank_id, refresh_after_consolidation=True)
        if left > timedelta() and models.filter(importing(operation.bank_id)).exists():
            submit(operation.bank_id, payload, available_at=Now() + left, waiting_reason=PARKED)
            return
        flush(operation.bank_id, payload.pop("pending_refresh_tags"))
        payload.pop("chain_started_at", None)
    if more:
        submit(operation.bank_id, payload)
