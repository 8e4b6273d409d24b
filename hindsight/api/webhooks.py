"""Webhooks and their deliveries."""

from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from django.db.models import Q
from ninja import Query

from hindsight.api.routing import Router
from hindsight.api.wire import MAX_PAGE, Done, In, Paging, attributes, find
from hindsight.webhooks import definitions
from hindsight.webhooks.deliveries import deliveries_of
from hindsight.webhooks.models import Webhook
from memory.errors import InvalidInput
from memory.models import AsyncOperation, Bank

router = Router(tags=["Webhooks"])

# Shown in place of a header's or a parameter's value. Sent back, it keeps that value.
HIDDEN = "********"
CURSOR_TIME = "%Y%m%dT%H%M%S.%f"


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


def shown(webhook: Webhook) -> dict[str, Any]:
    hidden = {part: dict.fromkeys(getattr(webhook, part), HIDDEN) for part in ("headers", "params")}
    return {
        **attributes(webhook, "id", "bank_id", "url", "event_types", "enabled", "created_at", "updated_at"),
        "secret": None,
        "http_config": attributes(webhook, "method", "timeout_seconds") | hidden,
    }


def shown_delivery(webhook: Webhook, operation: AsyncOperation) -> dict[str, Any]:
    return {
        **attributes(operation, "id", "status", "attempts", "created_at", "updated_at"),
        **{name: operation.task_payload[name] for name in ("event_id", "webhook_id", "event_type")},
        "url": webhook.url,
        "next_retry_at": operation.available_at if operation.status == "pending" else None,
        "last_error": operation.error_message or None,
        "last_response_status": operation.result.get("response_status"),
        "last_response_body": None,  # Replies are not read.
        "last_attempt_at": operation.started_at,
    }


def get_webhook(bank: Bank, webhook_id: str) -> Webhook:
    return find(bank.webhooks, "webhook", webhook_id)


@router.get("webhooks")
def list_webhooks(bank: Bank, paging: Query[Paging]) -> Any:
    return paging.of(bank.webhooks.order_by("created_at"), shown)


@router.post("webhooks", response={201: dict})
def create_webhook(bank_id: str, body: WebhookCreate) -> Any:
    """With no `event_types`, it gets them all."""
    return shown(definitions.create_webhook(bank_id, **body.as_fields(Webhook())))


@router.patch("webhooks/{webhook_id}")
def update_webhook(bank: Bank, webhook_id: str, body: WebhookUpdate) -> Any:
    webhook = get_webhook(bank, webhook_id)
    return shown(definitions.update_webhook(webhook, **body.as_fields(webhook)))


@router.delete("webhooks/{webhook_id}", response=Done)
def delete_webhook(bank: Bank, webhook_id: str) -> Done:
    definitions.delete_webhook(get_webhook(bank, webhook_id))
    return Done()


@router.get("webhooks/{webhook_id}/deliveries")
def list_webhook_deliveries(
    bank: Bank,
    webhook_id: str,
    limit: int = Query(50, ge=1, le=MAX_PAGE),
    cursor: str | None = None,
) -> Any:
    """Newest first."""
    webhook = get_webhook(bank, webhook_id)
    rows = deliveries_of(webhook).filter(after(cursor) if cursor else Q()).order_by("-created_at", "-pk")
    found = list(rows[: limit + 1])
    last = found[limit - 1] if len(found) > limit else None
    return {
        "items": [shown_delivery(webhook, operation) for operation in found[:limit]],
        "next_cursor": last and f"{last.created_at:{CURSOR_TIME}}_{last.pk}",
    }


def after(cursor: str) -> Q:
    moment, _, key = cursor.partition("_")
    try:
        at, pk = datetime.strptime(moment, CURSOR_TIME).replace(tzinfo=UTC), UUID(key)
    except ValueError:
        raise InvalidInput("cursor must be the next_cursor of an earlier reply.") from None
    return Q(created_at__lt=at) | Q(created_at=at, pk__lt=pk)
