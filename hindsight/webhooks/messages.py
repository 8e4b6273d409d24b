"""What a receiver is told of an event, in Hindsight's wire format.

A body is made when it is sent, so no queued delivery holds a tag or a document id that `forget` would have to find.
"""

import uuid
from typing import Any

from consolidation.models import MentalModel
from hindsight.webhooks.models import CONSOLIDATED, FAILED, REFRESHED, RETAINED
from memory.models import AsyncOperation, Document, Event

DELIVERY = "webhook_delivery"  # the type of operation
OBSERVATION_COUNTS = ("observations_created", "observations_updated", "observations_deleted")


def types_of(event: Event) -> list[str]:
    details = event.details
    if event.action == "fail":
        if details["operation_type"] == DELIVERY:  # Or a dead receiver would be told of itself for ever.
            return []
        return [FAILED, CONSOLIDATED] if details["operation_type"] == "consolidation" else [FAILED]
    if event.action == "consolidate":  # A round that sets facts aside has failed, and is reported so.
        return (
            [CONSOLIDATED]
            if details["change"] == "finished" and not details["counts"].get("set_aside")
            else []
        )
    return {"retain": [RETAINED], "refresh": [REFRESHED]}.get(event.action, [])


def message_id(event_id: uuid.UUID, event_type: str, action: str) -> uuid.UUID:
    """The event's own id, but for its second message: receivers drop an id that they have seen."""
    return uuid.uuid5(event_id, event_type) if (action, event_type) == ("fail", CONSOLIDATED) else event_id


def opens_operation(event: Event, event_type: str) -> bool:
    """Whether this is the first message about its operation. A call that is not queued has none."""
    if not event.operation_id or event_type != types_of(event)[-1]:
        return False
    events = Event.objects.filter(bank_id=event.bank_id, operation_id=event.operation_id)
    if queued := AsyncOperation.objects.filter(pk=event.operation_id).values_list("created_at").first():
        events = events.filter(created_at__range=(queued[0], event.created_at))
    return event == next(filter(types_of, events.order_by("created_at", "pk").iterator(20)), event)


def message(event: Event, event_type: str) -> dict[str, Any]:
    own_id = str(message_id(event.pk, event_type, event.action))
    return {
        "event_id": own_id,
        "event": event_type,
        "bank_id": event.bank_id,
        # Hindsight's receivers drop an `operation_id` that they have seen, so only one message may carry it.
        "operation_id": str(event.operation_id) if opens_operation(event, event_type) else own_id,
        "source_operation_id": event.operation_id and str(event.operation_id),
        "status": "failed" if event.action == "fail" else "completed",
        "timestamp": event.created_at.isoformat(),
        "data": DATA[event_type](event),
    }


def retained(event: Event) -> dict[str, Any]:
    document = Document.objects.filter(bank=event.bank_id, external_id=event.document_id).first()
    return {
        "document_id": event.document_id,
        "tags": document.tags if document else [],
        "memory_unit_count": document.units.count() if document else 0,
    }


def consolidated(event: Event) -> dict[str, Any]:
    counts = event.details.get("counts", {})
    return {name: counts.get(name, 0) for name in OBSERVATION_COUNTS} | {"error_message": error_of(event)}


def refreshed(event: Event) -> dict[str, Any]:
    slug = MentalModel.objects.filter(pk=event.details["id"]).values_list("slug", flat=True).first()
    return {"mental_model_id": slug or event.details["id"], "changed": event.details["changed"]}


def failed(event: Event) -> dict[str, Any]:
    return {"operation_type": event.details["operation_type"], "error_message": error_of(event)}


def error_of(event: Event) -> str | None:
    if event.action != "fail" or not event.operation_id:
        return None
    errors = AsyncOperation.objects.filter(pk=event.operation_id).values_list("error_message", flat=True)
    return errors.first() or None


DATA = {RETAINED: retained, CONSOLIDATED: consolidated, REFRESHED: refreshed, FAILED: failed}
