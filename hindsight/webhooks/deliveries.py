"""Delivery is an operation, which is queued in the transaction of its event."""

import json
from typing import Any, TypedDict

from django.db.models import QuerySet

from hindsight.webhooks.messages import DELIVERY, message, message_id, types_of
from hindsight.webhooks.models import Webhook
from hindsight.webhooks.sending import Unreachable, send
from memory.errors import InvalidInput
from memory.models import AsyncOperation, Event
from memory.operations import queue
from memory.operations.leases import Lease

# The waits between attempts, in seconds. They span about a day.
WAITS = [5, 30, 120, 600, 1800, 3600, 10_800, 21_600, 43_200]


class DeliveryPayload(TypedDict):
    webhook_id: str
    event: str  # its key in the record
    event_id: str  # as the receiver sees it
    event_type: str


def deliveries_of(webhook: Webhook) -> QuerySet[AsyncOperation]:
    return AsyncOperation.objects.filter(
        bank=webhook.bank_id, operation_type=DELIVERY, lock_key=webhook.lock_key
    )


def queue_deliveries(events: list[Event], **kwargs: Any) -> None:
    if not (messages := [(event, event_type) for event in events for event_type in types_of(event)]):
        return
    operations = [
        AsyncOperation(
            bank_id=webhook.bank_id,
            operation_type=DELIVERY,
            lock_key=webhook.lock_key,
            task_payload=DeliveryPayload(
                webhook_id=str(webhook.pk),
                event=str(event.pk),
                event_id=str(message_id(event.pk, event_type, event.action)),
                event_type=event_type,
            ),
        )
        for webhook in Webhook.objects.filter(bank=events[0].bank_id, enabled=True)
        for event, event_type in messages
        if event_type in webhook.event_types
    ]
    if operations:
        AsyncOperation.objects.bulk_create(operations, batch_size=1000)
        queue.wake()


def run_delivery(lease: Lease) -> None:
    payload: DeliveryPayload = lease.operation.task_payload
    if not (webhook := Webhook.objects.filter(pk=payload["webhook_id"], enabled=True).first()):
        reason = "Its webhook is turned off or deleted."
        return lease.write(lambda op: queue.end(op, AsyncOperation.Status.CANCELLED, error_message=reason))
    if not (event := Event.objects.filter(pk=payload["event"]).first()):
        raise InvalidInput("Its event is older than HINDSIGHT_EVENT_RETENTION_DAYS, and is gone.")
    headers = {
        "X-Hindsight-Event": payload["event_type"],
        "X-Hindsight-Event-Id": payload["event_id"],
        "X-Hindsight-Delivery-Id": str(lease.operation.pk),
    }
    status = None
    try:
        status = send(webhook, json.dumps(message(event, payload["event_type"])).encode(), headers)
        problem = "" if status // 100 == 2 else f"The receiver answered {status}."
        problem += " Redirects are not followed." if status // 100 == 3 else ""
    except Unreachable as error:
        problem = str(error)

    def settle(operation: AsyncOperation) -> None:
        queue.update(operation, result={"response_status": status})
        if problem:
            wait = WAITS[min(operation.failures, len(WAITS) - 1)]
            queue.retry_or_fail(operation, problem, delay=wait, limit=len(WAITS) + 1)
        else:
            queue.complete(operation)

    return lease.write(settle)
