"""The record of events."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from memory.admin.kit.base import ReadOnlyAdmin
from memory.admin.kit.lists import FromFilter, TypedFilter, UntilFilter, bank_filter, typed
from memory.admin.kit.sites import console_page
from memory.inputs.values import clean_text
from memory.models import Event
from memory.models.events import HASHED, hashed
from memory.templatetags.hindsight_admin import as_json, badge, link_to, when

TRANSPORTS = ("admin", "http", "mcp", "command", "python", "worker", "database")


class ActorFilter(TypedFilter):
    title = parameter_name = "actor"
    lookup = "actor__icontains"


class AboutFilter(TypedFilter):
    title, parameter_name = "document, memory id or what was forgotten", "about"

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if not (name := clean_text(self.value() or "").strip()):
            return queryset
        listed = Q(details__ids__has_key=name) | Q(details__named__has_any_keys=[name, hashed(name)])
        return queryset.filter(Q(document_id__in=[name, hashed(name)]) | Q(details__id=name) | listed)


class Since(FromFilter):
    lookup = "created_at__gte"


class Until(UntilFilter):
    lookup = "created_at__lt"


class TransportFilter(admin.SimpleListFilter):
    """Django's own would read the whole table for its choices."""

    title, parameter_name = "way in", "transport"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, name) for name in TRANSPORTS]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(transport=self.value()) if self.value() in TRANSPORTS else queryset


@console_page(Event)
class EventAdmin(ReadOnlyAdmin):
    belongs_to_bank = False  # A look at the record is not itself recorded.
    list_display = ["time", "kind", "bank_link", "who", "summary"]
    list_filter = [
        bank_filter(),
        ActorFilter,
        AboutFilter,
        Since,
        Until,
        typed("operation", "operation_id"),
        "action",
        TransportFilter,
    ]
    fields = ["created_at", "kind", "bank_link", "who", "document_id", "operation", "all_details"]
    ordering = ["-created_at"]
    empty_text = "Nothing has been recorded yet."

    @admin.display(ordering="created_at")
    def time(self, event: Event) -> str:
        return when(event.created_at)

    @admin.display(description="action", ordering="action")
    def kind(self, event: Event) -> str:
        return badge(event.action)

    @admin.display(description="actor", ordering="actor")
    def who(self, event: Event) -> str:
        return f"{event.actor or 'unnamed'} ({event.transport})"

    def operation(self, event: Event) -> str:
        return link_to("memory.asyncoperation", event.operation_id) if event.operation_id else "-"

    @admin.display(description="details")
    def all_details(self, event: Event) -> str:
        return as_json(event.details)

    def summary(self, event: Event) -> str:
        details = event.details | event.details.get("counts", {}) | event.details.get("values", {})
        words = [details.get(name) for name in ("kind", "change", "route", "operation_type", "prefix")]
        words += [f"by {details[name]}" for name in ("by", "decided_by") if name in details]
        parts = [" ".join(filter(None, words)), ", ".join(details.get("fields", []))]
        parts += [f"{name}: {count:,}" for name, count in details.items() if type(count) is int and count]
        document = "a forgotten document" if event.document_id.startswith(HASHED) else event.document_id
        return " · ".join(filter(None, [document, *(part.replace("_", " ") for part in parts)]))
