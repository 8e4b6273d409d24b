"""What replaced a fact and what it replaced, and how an observation came to its wording."""

from typing import Any

from memory.admin.kit.base import SHOWN
from memory.editing.superseding import said_order
from memory.models import MemoryUnit, Supersession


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


def timeline(observation: MemoryUnit) -> list[dict[str, Any]]:
    """Newest first. An entry holds the wording before its change, so the wording after it is the next entry's."""
    entries = list(observation.history.order_by("-pk")[: SHOWN + 1])
    wanted = [pk for entry in entries for pk in entry.added_sources[:5]]
    facts = MemoryUnit.objects.filter(bank_id=observation.bank_id).in_bulk(wanted)
    events: list[dict[str, Any]] = []
    after = observation.text
    for entry in entries[:SHOWN]:
        added = [facts[pk] for pk in entry.added_sources[:5] if pk in facts]
        events.append({"at": entry.changed_at, "entry": entry, "after": after, "facts": added})
        after = entry.text
    if len(entries) <= SHOWN:
        events.append({"at": observation.created_at, "after": after})
    return events
