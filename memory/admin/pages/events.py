"""The record of events."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from memory.admin.kit.base import ReadOnlyAdmin
from memory.admin.kit.lists import FromFilter, TypedFilter, UntilFilter, bank_filter, typed
from memory.admin.kit.sites import console_page
from memory.database import connection
from memory.models import Event
from memory.models.events import HASHED, hashed
from memory.templatetags.hindsight_admin import as_json, badge, link_to, when

TRANSPORTS = ("admin", "http", "mcp", "command", "python", "worker", "database")
# It hops from name to name in the index.
ACTORS_LIKE = """
WITH RECURSIVE actors (name) AS (
    SELECT min(actor) FROM hindsight_event
    UNION ALL
    SELECT (SELECT min(actor) FROM hindsight_event WHERE actor > name) FROM actors WHERE name IS NOT NULL
)
SELECT name FROM actors WHERE strpos(upper(name), upper(%s)) > 0 LIMIT %s
"""
# Text that this many names hold is common enough to be looked for in the events.
MOST_ACTORS = 200


class ActorFilter(TypedFilter):
    title = parameter_name = "actor"

    def matching(self, text: str) -> Q:
        """No index finds a part of a name, so the names are looked through, and not the events."""
        with connection.cursor() as cursor:
            names = [name for [name] in cursor.execute(ACTORS_LIKE, [text, MOST_ACTORS]).fetchall()]
        return Q(actor__in=names) if len(names) < MOST_ACTORS else Q(actor__icontains=text)


class AboutFilter(TypedFilter):
    title, parameter_name = "document, memory id or what was forgotten", "about"

    def matching(self, text: str) -> Q:
        name = text.strip()
        listings = [{"id": name}, {"ids": [name]}, {"named": [name]}, {"named": [hashed(name)]}]
        listed = Q(*(("details__contains", listing) for listing in listings), _connector=Q.OR)
        return Q(document_id__in=[name, hashed(name)]) | listed if name else Q()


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
