"""Entities, and merging those that are one thing."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse

from memory import api
from memory.admin.kit.base import SHOWN, ReadOnlyAdmin
from memory.admin.kit.lists import COUNT_LIMIT, BankFilter, CountOf
from memory.admin.kit.sites import console_page
from memory.models import Entity, Mention
from memory.templatetags.hindsight_admin import anchor, number, page_url


@console_page(Entity)
class EntityAdmin(ReadOnlyAdmin):
    actions = ["merge"]
    list_display = ["name", "other_names", "kind", "bank_link", "memories"]
    list_filter = [BankFilter]
    fields = ["name", "other_names", "kind", "bank", "memories", "created_at"]
    ordering = ["bank_id", "key", "kind"]
    search_fields = ["name", "aliases"]

    def rows(self, request: HttpRequest) -> QuerySet:
        mentions = Mention.objects.filter(entity=OuterRef("pk")).values("entity")[: COUNT_LIMIT + 1]
        return super().rows(request).annotate(mention_count=CountOf(mentions))

    def other_names(self, entity: Entity) -> str:
        return ", ".join(sorted(entity.aliases.values())) or "-"

    @admin.display(ordering="mention_count")
    def memories(self, entity: Any) -> str:
        count = f"{COUNT_LIMIT:,}+" if entity.mention_count > COUNT_LIMIT else number(entity.mention_count)
        return anchor(page_url("memory.memoryunit", entity=entity.pk), count)

    def log_name(self, row: Entity) -> str:
        return f"Entity {row.pk}"

    @admin.action(description="Merge selected entities", permissions=["operate"])
    def merge(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        """Asks which name to keep."""
        rows = list(queryset.order_by("-mention_count", "key")[: SHOWN + 1])
        if not 2 <= len(rows) <= SHOWN or len({row.bank_id for row in rows}) > 1:
            self.message_user(request, f"Select from 2 to {SHOWN} entities of one bank.", messages.ERROR)
            return None
        kept = next((row for row in rows if str(row.pk) == request.POST.get("keep")), None)
        if not kept:
            return self.page(request, "merge", title="Merge these entities?", rows=rows)
        others = [row for row in rows if row != kept]
        self.apply(
            request, others, lambda row: api.merge_entities(row.bank_id, row.pk, into=kept.pk), "Merged"
        )
        return None
