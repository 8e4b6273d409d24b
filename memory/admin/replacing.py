"""A fact's place among those that it replaced and that replaced it, and a person's say in that."""

from itertools import pairwise
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from memory import api
from memory.admin.base import SHOWN, ConsoleAdmin
from memory.editing.superseding import said_order
from memory.errors import InvalidInput
from memory.models import MemoryUnit, Supersession


class Replacing(ConsoleAdmin):
    def offers(self, row: Any, action: str) -> bool:
        return (
            row.successor_links.in_force().exists()
            if action == "mark_current"
            else super().offers(row, action)
        )

    @admin.action(description="Mark each selected fact as replaced by the next", permissions=["change"])
    def mark_replaced(self, request: HttpRequest, queryset: QuerySet) -> None:
        successors = dict(pairwise(sorted(self.selected(request, queryset), key=said_order)))
        if not successors:
            self.message_user(request, "Select a fact and the later one that replaces it.", messages.ERROR)

        def replace(fact: MemoryUnit) -> None:
            api.supersede(fact.bank_id, fact.pk, by=successors[fact].pk)

        self.apply(request, successors, replace, "Marked as replaced")

    @admin.action(description="Mark selected facts as still true", permissions=["change"])
    def mark_current(self, request: HttpRequest, queryset: QuerySet) -> None:
        def undo(fact: MemoryUnit) -> None:
            if not api.undo_supersession(fact.bank_id, fact.pk):
                raise InvalidInput("A fact that nothing has replaced was left as it is.")

        self.apply(request, self.selected(request, queryset), undo, "Marked as still true")


def succession(fact: MemoryUnit) -> list[dict[str, Any]]:
    """Newest first: each fact of its chain, with the link by which it was replaced. Empty if it stands alone."""
    links = Supersession.objects.select_related("old", "new")
    chain: dict[MemoryUnit, Supersession | None] = {}
    latest = fact
    while len(chain) < SHOWN and (link := links.in_force().by_authority().filter(old=latest).first()):
        chain[latest], latest = link, link.new
    chain[latest] = None if len(chain) < SHOWN else links.in_force().filter(old=latest).first()
    successors = [fact]
    while successors and len(chain) < 2 * SHOWN:
        earlier = list(links.in_force().filter(new__in=successors).order_by("-old__mentioned_at")[:SHOWN])
        successors = [link.old for link in earlier if link.old not in chain]
        chain = {link.old: link for link in earlier} | chain
    undone = list(links.filter(old=fact, suspended=False).exclude(undone_at=None)[:SHOWN])
    return [
        {"fact": each, "link": chain[each], "undone": undone if each == fact else []}
        for each in (sorted(chain, key=said_order, reverse=True) if len(chain) > 1 or undone else ())
    ]
