"""Creating, changing and deleting webhooks."""

from typing import Any

from django.db.models.functions import Now

from hindsight.webhooks.deliveries import deliveries_of
from hindsight.webhooks.models import Webhook
from memory.banks.configuration import creating_bank, holding_bank
from memory.errors import Conflict, NotFound
from memory.events.recording import record_setting
from memory.inputs.values import assign
from memory.operations.queue import RELEASED, Status

EDITABLE = ("url", "secret", "event_types", "enabled", "method", "timeout_seconds", "headers", "params")
# Each one adds an operation to every event.
MAX_WEBHOOKS = 20


@creating_bank
def create_webhook(bank_id: str, **fields: Any) -> Webhook:
    """Create the bank too, if need be."""
    assign(webhook := Webhook(bank_id=bank_id), fields, EDITABLE)
    if Webhook.objects.filter(bank=bank_id).count() >= MAX_WEBHOOKS:
        raise Conflict(f"A bank can have {MAX_WEBHOOKS} webhooks at most.")
    webhook.save(force_insert=True)
    record_setting(webhook, "created")
    return webhook


@holding_bank
def update_webhook(webhook: Webhook, **fields: Any) -> Webhook:
    if not (current := Webhook.objects.filter(pk=webhook.pk).first()):
        raise NotFound("The webhook no longer exists.")
    assign(current, fields, EDITABLE)
    current.save()
    record_setting(current, "updated")
    return current


@holding_bank
def delete_webhook(webhook: Webhook) -> None:
    waiting = deliveries_of(webhook).filter(status__in=[Status.PENDING, Status.PROCESSING])
    waiting.update(status=Status.CANCELLED, finished_at=Now(), waiting_reason="", **RELEASED)
    if Webhook.objects.filter(pk=webhook.pk).delete()[0]:
        record_setting(webhook, "deleted")
