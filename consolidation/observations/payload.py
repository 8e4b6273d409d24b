"""What a consolidation operation carries from round to round."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

from django.db.models import Func, Q
from django.utils import timezone

from memory.models import AsyncOperation, ScopeRevision
from memory.operations import queue


class ConsolidationPayload(TypedDict, total=False):
    observation_scopes: list[list[str]] | None  # None for the whole bank.
    # From the first committed batch on: the tags whose models await a refresh, and since when.
    pending_refresh_tags: list[str]
    chain_started_at: float


def payload_of(operation: AsyncOperation) -> ConsolidationPayload:
    return operation.task_payload


def merge_payloads(pending: ConsolidationPayload, twin: ConsolidationPayload) -> ConsolidationPayload:
    """The refresh tags of both, and the earlier start."""
    merged = pending.copy()
    if "pending_refresh_tags" in twin:
        tags = {*twin["pending_refresh_tags"], *pending.get("pending_refresh_tags", ())}
        merged["pending_refresh_tags"] = sorted(tags)
    if started := twin.get("chain_started_at"):
        merged["chain_started_at"] = min(started, pending.get("chain_started_at", started))
    return merged


def payload_with_refresh_tags(operation: AsyncOperation, tags: Iterable[str]) -> ConsolidationPayload:
    """The payload once a batch has touched `tags`. It is saved with the batch, and so survives a crash."""
    payload = payload_of(operation).copy()
    payload.setdefault("chain_started_at", timezone.now().timestamp())
    payload["pending_refresh_tags"] = sorted({*payload.get("pending_refresh_tags", ()), *tags})
    return payload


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
        payload = payload_of(operation).copy()
        if "pending_refresh_tags" in payload:
            payload["pending_refresh_tags"] = [
                tag for tag in payload["pending_refresh_tags"] if tag not in gone
            ]
        if any(gone.intersection(scope) for scope in payload.get("observation_scopes") or ()):
            payload["observation_scopes"] = None
        if payload != operation.task_payload:
            queue.update(operation, task_payload=payload)
