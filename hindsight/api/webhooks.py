"""Webhooks and their deliveries."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.http import HttpRequest
from ninja import Query, Status
from pydantic import Field

from hindsight.api.wire import MAX_PAGE, BankRouter, Done, In, Out, Page, Paging, find
from hindsight.webhooks import definitions
from hindsight.webhooks.deliveries import deliveries_of
from hindsight.webhooks.models import Webhook
from memory.banks.configuration import get_bank
from memory.errors import InvalidInput
from memory.inputs.values import parse_timestamp, parse_uuid
from memory.models import AsyncOperation

router = BankRouter(tags=["Webhooks"])

# Shown in place of a header's or a parameter's value. Sent back, it keeps that value.
HIDDEN = "********"


class HttpConfig(In):
    method: str = "POST"
    timeout_seconds: int = 30
    headers: dict[str, str] = {}
    params: dict[str, str] = {}


class WebhookUpdate(In):
    null_clears = ("secret",)
    url: str | None = None
    secret: str | None = None
    event_types: list[str] | None = None
    enabled: bool | None = None
    http_config: HttpConfig | None = None

    def as_fields(self, current: Webhook) -> dict[str, Any]:
        fields = self.given("http_config")
        if self.http_config:
            fields |= self.http_config.model_dump() | {"method": self.http_config.method.upper()}
            for part in ("headers", "params"):
                kept = getattr(current, part)
                fields[part] = {k: kept.get(k, v) if v == HIDDEN else v for k, v in fields[part].items()}
        return fields


class WebhookCreate(WebhookUpdate):
    url: str


class WebhookResponse(Out):
    id: UUID
    bank_id: str
    url: str
    secret: str | None = Field(default=None, description="Always null.")
    event_types: list[str]
    enabled: bool
    http_config: HttpConfig
    created_at: datetime
    updated_at: datetime


class Delivery(Out):
    id: UUID
    event_id: str
    webhook_id: str
    url: str
    event_type: str
    status: str
    attempts: int
    next_retry_at: datetime | None
    last_error: str | None
    last_response_status: int | None
    last_response_body: str | None = Field(default=None, description="Always null: replies are not read.")
    last_attempt_at: datetime | None
    created_at: datetime
    updated_at: datetime


class Deliveries(Out):
    items: list[Delivery]
    next_cursor: str | None


def shown(webhook: Webhook) -> dict[str, Any]:
    hidden = {part: dict.fromkeys(getattr(webhook, part), HIDDEN) for part in ("headers", "params")}
    config = {"method": webhook.method, "timeout_seconds": webhook.timeout_seconds, **hidden}
    return vars(webhook) | {"secret": None, "http_config": config}


def shown_delivery(webhook: Webhook, operation: AsyncOperation) -> dict[str, Any]:
    return {
        **vars(operation),
        **operation.task_payload,
        "url": webhook.url,
        "next_retry_at": operation.available_at if operation.status == "pending" else None,
        "last_error": operation.error_message or None,
        "last_response_status": operation.result.get("response_status"),
        "last_attempt_at": operation.started_at,
    }


def get_webhook(bank_id: str, webhook_id: str) -> Webhook:
    return find(Webhook.objects.filter(bank=get_bank(bank_id)), "webhook", webhook_id)


@router.get("/webhooks", response=Page[WebhookResponse])
def list_webhooks(request: HttpRequest, bank_id: str, paging: Query[Paging]) -> Any:
    webhooks = Webhook.objects.filter(bank=get_bank(bank_id)).order_by("created_at")
    return paging.of([shown(webhook) for webhook in webhooks])


@router.post("/webhooks", response={201: WebhookResponse})
def create_webhook(request: HttpRequest, bank_id: str, body: WebhookCreate) -> Any:
    """With no `event_types`, it gets them all."""
    return Status(201, shown(definitions.create_webhook(bank_id, **body.as_fields(Webhook()))))


@router.patch("/webhooks/{webhook_id}", response=WebhookResponse)
def update_webhook(request: HttpRequest, bank_id: str, webhook_id: str, body: WebhookUpdate) -> Any:
    webhook = get_webhook(bank_id, webhook_id)
    return shown(definitions.update_webhook(webhook, **body.as_fields(webhook)))


@router.delete("/webhooks/{webhook_id}", response=Done)
def delete_webhook(request: HttpRequest, bank_id: str, webhook_id: str) -> Done:
    definitions.delete_webhook(get_webhook(bank_id, webhook_id))
    return Done()


@router.get("/webhooks/{webhook_id}/deliveries", response=Deliveries)
def list_webhook_deliveries(
    request: HttpRequest,
    bank_id: str,
    webhook_id: str,
    limit: int = Query(50, ge=1, le=MAX_PAGE),
    cursor: str | None = None,
) -> Any:
    """Newest first."""
    webhook = get_webhook(bank_id, webhook_id)
    rows = deliveries_of(webhook).filter(after(cursor) if cursor else Q()).order_by("-created_at", "-pk")
    found = list(rows[: limit + 1])
    last = found[limit - 1] if len(found) > limit else None
    return {
        "items": [shown_delivery(webhook, operation) for operation in found[:limit]],
        "next_cursor": last and f"{last.created_at:%Y%m%dT%H%M%S.%f}_{last.pk}",
    }


def after(cursor: str) -> Q:
    moment, _, key = cursor.partition("_")
    try:
        at, pk = parse_timestamp(moment), parse_uuid(key, "cursor")
    except InvalidInput:
        raise InvalidInput("cursor must be the next_cursor of an earlier reply.") from None
    return Q(created_at__lt=at) | Q(created_at=at, pk__lt=pk)
