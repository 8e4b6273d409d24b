"""Operations: what each is doing or waiting for. Rows change only by cancel and retry."""

from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.db.models import (
    Case,
    CharField,
    Exists,
    F,
    Func,
    JSONField,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    UUIDField,
    When,
)
from django.db.models.functions import Cast, Right
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import Truncator

from memory import api
from memory.admin.kit.base import ConsoleAdmin, ReadOnlyAdmin, api_action, may, never
from memory.admin.kit.deleting import DeletingAdmin
from memory.admin.kit.lists import BankFilter, column, typed
from memory.admin.kit.sites import console_page
from memory.models import AsyncOperation, Document, InFlightOperation, LLMCall, WorkerPulse
from memory.models.operations import CANCELLED_WITH_TEXT
from memory.templatetags.hindsight_admin import badge, operation_link, progress, when

IN_FLIGHT = ("pending", "processing")
RETRYING = Q(status__in=IN_FLIGHT, failures__gt=0)
# For a type of operation that works on one row, that row's model. The lock key ends with its id.
SUBJECTS: dict[str, Any] = {}
UUID_LENGTH = 36
TEXT_SHOWN = 100_000  # Characters.


def with_subjects(operations: QuerySet) -> QuerySet:
    ends_with_id = Q(operation_type__in=SUBJECTS, lock_key__regex=rf":[0-9a-f-]{{{UUID_LENGTH}}}$")
    key = Cast(Right("lock_key", UUID_LENGTH), UUIDField())
    names = [
        When(
            operation_type=name, then=Subquery(model.objects.filter(pk=OuterRef("subject_id")).values("name"))
        )
        for name, model in SUBJECTS.items()
        if hasattr(model, "name")
    ]
    rows = operations.annotate(subject_id=Case(When(ends_with_id, then=key)))
    return rows.annotate(subject_name=Case(*names, default=None, output_field=CharField()))


def title_of(operation: Any) -> str:
    """For a row of `with_subjects`."""
    name = operation.subject_name
    return f"{operation.get_operation_type_display()} of {name}" if name else str(operation)


def waits_for(operation: Any) -> str:
    """For a row of `OperationPages.rows`, in the order in which the claim would pass it over."""
    if operation.status != "pending":
        return ""
    if operation.available_at > timezone.now():
        reason = Truncator(operation.waiting_reason or "It is put off.").chars(200)
        return format_html("{} Due {}.", reason, when(operation.available_at))
    if operation.holder:
        return format_html("{} to finish.", operation_link(operation.holder, "The one that is running"))
    if operation.operation_type == "retain" and operation.first_in_line != operation.pk:
        return format_html("{} of this bank.", operation_link(operation.first_in_line, "An earlier retain"))
    return "A free worker." if operation.any_worker else "A worker. None is running."


def unstored_text(operation: AsyncOperation) -> dict[str, Any]:
    """What a retain that has stopped did not get to, by document id, as far as a page can show it."""
    documents = operation.task_payload.get("documents", [])[operation.progress_done :]
    texts, room = [], TEXT_SHOWN
    for document in documents:
        text = "\n\n".join(item["content"] for item in document["items"])
        if text and room > 0:
            texts.append((document["document_id"], text[:room]))
        room -= len(text)
    return {"texts": texts, "characters_left_out": max(-room, 0)}


class AttentionFilter(admin.SimpleListFilter):
    title, parameter_name = "need of attention", "attention"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [
            ("yes", "Failed, and not made good since"),
            ("retrying", "Failed, and to be tried again"),
            ("text", "Cancelled, and holds the only copy of a text"),
        ]

    def queryset(self, request: HttpRequest, queryset: Any) -> QuerySet:
        if self.value() == "yes":
            return queryset.unresolved()
        return queryset.filter(
            {"retrying": RETRYING, "text": CANCELLED_WITH_TEXT}.get(self.value() or "", Q())
        )


class OperationPages(ConsoleAdmin):
    list_display = [
        "operation",
        "bank_link",
        column("status", badge),
        column("created_at", when, "queued"),
        "attempts",
        "activity",
    ]
    list_defer = ("task_payload", "result")

    has_add_permission = has_change_permission = never
    cancel = api_action(
        "Cancel selected operations", "operate", lambda o: api.cancel_operation(o.pk), "Cancelled"
    )
    retry = api_action(
        "Retry selected operations now",
        "operate",
        lambda o: api.retry_operation(o.pk),
        "Retried",
        queues=True,
    )

    def rows(self, request: HttpRequest) -> QuerySet:
        lane = AsyncOperation.objects.filter(bank=OuterRef("bank"), operation_type=OuterRef("operation_type"))
        # A retain's payload can hold megabytes of text.
        return with_subjects(AsyncOperation.objects.defer("task_payload")).annotate(
            holder=Subquery(lane.processing().filter(lock_key=OuterRef("lock_key")).values("pk")[:1]),
            first_in_line=Subquery(lane.pending().order_by("created_at").values("pk")[:1]),
            any_worker=Exists(WorkerPulse.objects.alive()),
        )

    @admin.display(ordering="operation_type")
    def operation(self, operation: AsyncOperation) -> str:
        return title_of(operation)

    def progress(self, operation: AsyncOperation) -> str:
        if operation.progress_total or operation.status == "processing":
            return progress(operation.progress_done, operation.progress_total)
        return "-"

    def lease(self, operation: AsyncOperation) -> str:
        if operation.status != "processing":
            return "-"
        if operation.lease_expires_at and operation.lease_expires_at > timezone.now():
            return format_html("ends {}", when(operation.lease_expires_at))
        return badge("expired", "bad")

    def activity(self, operation: AsyncOperation) -> str:
        if operation.status == "processing":
            worker = format_html(
                '<div class="hs-meta">{}, lease {}</div>', operation.worker, self.lease(operation)
            )
            return format_html("{}{}", self.progress(operation), worker)
        if operation.status == "pending":
            begun = self.progress(operation) if operation.progress_done else ""
            return format_html(
                '{}<div><span class="hs-meta">Waits for:</span> {}</div>', begun, waits_for(operation)
            )
        return Truncator(operation.error_message).chars(160) or format_html(
            "Ended {}", when(operation.finished_at)
        )


@console_page(InFlightOperation)
class InFlightOperationAdmin(OperationPages, ReadOnlyAdmin):
    actions = ["cancel", "retry"]
    list_filter = [BankFilter, "operation_type"]
    ordering = ["-status", "created_at"]
    live_seconds = 2
    empty_text = "Nothing is queued or running."

    def rows(self, request: HttpRequest) -> QuerySet:
        return super().rows(request).filter(status__in=IN_FLIGHT)


@console_page(AsyncOperation)
class AsyncOperationAdmin(OperationPages, DeletingAdmin):
    change_form_template = "hindsight/admin/operation.html"
    panels_show_all = True
    actions = ["cancel", "retry", "delete_selected"]
    buttons = {"cancel": "Cancel", "retry": "Retry now"}
    list_filter = [
        BankFilter,
        "status",
        AttentionFilter,
        "operation_type",
        typed("lock", "lock_key", "subject"),
    ]
    ordering = ["-created_at"]
    empty_text = "No background work has been queued yet."
    delete_note = "A retain that failed or was cancelled may hold the only copy of its text."

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request) and not (obj and obj.status in IN_FLIGHT)

    def offers(self, row: AsyncOperation, action: str) -> bool:
        return row.status in (IN_FLIGHT if action == "cancel" else ("pending", "failed", "cancelled"))

    def panels(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        model = SUBJECTS.get(row.operation_type)
        brief = Func(F("task_payload"), template="(%(expressions)s - 'documents')", output_field=JSONField())
        since = (row.created_at - timedelta(days=1)).date()  # The ledger's index starts with the day.
        stopped = row.operation_type == "retain" and row.status in ("failed", "cancelled")
        return {
            **(unstored_text(row) if stopped and may(request, "view", Document) else {}),
            "payload": AsyncOperation.objects.filter(pk=row.pk).values_list(brief, flat=True).first(),
            "subject": model
            and may(request, "view", model)
            and model.objects.filter(pk=row.subject_id).first(),
            "subject_label": model and model._meta.verbose_name,
            "in_flight": row.status in IN_FLIGHT,
            "waits_for": waits_for(row),
            "bar": self.progress(row),
            "lease": self.lease(row),
            "tokens": LLMCall.objects.filter(
                day__gte=since, bank_id=row.bank_id, operation_id=row.pk
            ).tokens(),
        }

    def remove(self, row: AsyncOperation) -> None:
        api.delete_operation(row.pk)
