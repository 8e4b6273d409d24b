"""Starting consolidation, and carrying a chain of rounds to its end.

A payload has `observation_scopes` (None for the whole bank). From the first committed batch on, it also has
`pending_refresh_tags` and `chain_started_at`: the refreshes that the chain owes, and since when.
"""

import hashlib
import json
import operator
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from consolidation.mental_models.schedule import FLUSH_DEADLINE, flush
from memory.banks import get_bank, under_lock
from memory.errors import Conflict
from memory.models import AsyncOperation, MemoryUnit
from memory.operations import queue
from memory.operations.queue import Submission
from memory.operations.tick import for_each_bank, unattended
from memory.scope import parse_scope_list


def consolidate(bank_id: str, *, observation_scopes: Sequence[Sequence[str]] | None = None) -> Submission:
    """Queue consolidation of the backlog, or of the facts that carry all the tags of one of the given lists."""
    scopes = None if observation_scopes is None else parse_scope_list(observation_scopes)
    bank = get_bank(bank_id)
    if not bank.enable_observations:
        raise Conflict(f"Observations are turned off for bank {bank.pk!r}.")
    return under_lock(bank.pk, lambda: submit(bank.pk, {"observation_scopes": scopes}))


def retry_set_aside(bank_id: str) -> int:
    """Put the facts that consolidation gave up on back in the backlog. Returns how many."""
    bank = get_bank(bank_id)

    def change() -> int:
        count = restore_set_aside(bank.pk)
        submit_if_needed(bank.pk)
        return count

    return under_lock(bank.pk, change)


def restore_set_aside(bank_id: str) -> int:
    facts = MemoryUnit.objects.set_aside().filter(bank_id=bank_id)
    return facts.update(consolidation_failed_at=None, consolidation_error="")


def submit(bank_id: str, payload: dict[str, Any]) -> Submission:
    scopes = hashlib.sha256(json.dumps(payload.get("observation_scopes")).encode()).hexdigest()[:32]
    return queue.submit(bank_id, "consolidation", payload, dedupe_key=f"consolidation:{scopes}")


def waiting() -> QuerySet[MemoryUnit]:
    return MemoryUnit.objects.backlog().filter(bank__enable_observations=True)


def backlog_of(operation: AsyncOperation) -> QuerySet[MemoryUnit]:
    scopes = operation.task_payload.get("observation_scopes") or []
    within = reduce(operator.or_, (Q(tags__contains=scope) for scope in scopes), Q())
    return waiting().filter(within, bank_id=operation.bank_id)


def submit_if_needed(bank_id: str, **kwargs: Any) -> None:
    if waiting().filter(bank_id=bank_id).exists():
        submit(bank_id, {"observation_scopes": None})


def sweep_backlogs() -> None:
    for_each_bank(unattended(waiting(), "consolidation"), submit_if_needed)


def owing(operation: AsyncOperation, tags: Iterable[str]) -> dict[str, Any]:
    """The payload once a batch has touched `tags`. It is saved with the batch, and so survives a crash."""
    payload = operation.task_payload
    return {
        "chain_started_at": timezone.now().timestamp(),
        **payload,
        "pending_refresh_tags": sorted({*payload.get("pending_refresh_tags", ()), *tags}),
    }


def hand_on(operation: AsyncOperation) -> None:
    """In a round's last commit: queue the next round, or end the chain and queue the refreshes that it owes."""
    payload = dict(operation.task_payload)
    more = backlog_of(operation).exists()
    age = timezone.now().timestamp() - payload.get("chain_started_at", float("inf"))
    if "pending_refresh_tags" in payload and (not more or age > FLUSH_DEADLINE.total_seconds()):
        flush(operation.bank_id, payload.pop("pending_refresh_tags"))
        payload.pop("chain_started_at", None)
    if more:
        submit(operation.bank_id, payload)
