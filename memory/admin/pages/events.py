"""The record of events."""

from django.contrib import admin
from django.db.models import Q

from memory.admin.kit.base import ReadOnlyAdmin
from memory.admin.kit.lists import BankFilter, column, date_filters, one_of, typed
from memory.admin.kit.sites import console_page
from memory.database import execute
from memory.models import Event
from memory.models.events import HASHED, hashed
from memory.templatetags.hindsight_admin import as_json, badge, operation_link, when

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


def by_actor(text: str) -> Q:
    """No index finds a part of a name, so the names are looked through, and not the events."""
    names = [name for [name] in execute(ACTORS_LIKE, [text, MOST_ACTORS])]
    return Q(actor__in=names) if len(names) < MOST_ACTORS else Q(actor__icontains=text)


def about(text: str) -> Q:
    name = text.strip()
    listings = [{"id": name}, {"ids": [name]}, {"named": [name]}, {"named": [hashed(name)]}]
    listed = Q(*(("details__contains", listing) for listing in listings), _connector=Q.OR)
    return Q(document_id__in=[name, hashed(name)]) | listed if name else Q()


@console_page(Event)
class EventAdmin(ReadOnlyAdmin):
    belongs_to_bank = False  # A look at the record is not itself recorded.
    list_display = [column("created_at", when, "time"), "kind", "bank_link", "who", "summary"]
    list_filter = [
        BankFilter,
        typed("actor", by_actor),
        typed("about", about, "document, memory id or what was forgotten"),
        *date_filters("created_at"),
        typed("operation", "operation_id"),
        "action",
        one_of("transport", "way in", {name: Q(transport=name) for name in TRANSPORTS}),
    ]
    fields = ["created_at", "kind", "bank_link", "who", "document_id", "operation", "all_details"]
    ordering = ["-created_at"]
    empty_text = "Nothing has been recorded yet."

    @admin.display(description="action", ordering="action")
    def kind(self, event: Event) -> str:
        return badge(event.action)

    @admin.display(description="actor", ordering="actor")
    def who(self, event: Event) -> str:
        return f"{event.actor or 'unnamed'} ({event.transport})"

    def operation(self, event: Event) -> str:
        return operation_link(event.operation_id)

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
