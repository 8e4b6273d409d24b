"""Short cuts for facts that change. The bank is always "b"."""

from memory.api import recall, retain
from memory.models import MemoryUnit, Supersession

PORTO, BERLIN, OSLO = "Ana lives in Porto.", "Ana moved to Berlin.", "Ana has moved to Oslo."
WHERE = "Where does Ana live?"
STARTER, PRO, TEAM = (f"Fenwick is on the {name} plan." for name in ("Starter", "Pro", "Team"))
PLAN = "Which plan is Fenwick on?"


def say(text, month, **options):
    retain("b", text, timestamp=f"2025-{month:02}-10", **options)
    return MemoryUnit.objects.facts().filter(text=text).latest("created_at")


def links():
    found = Supersession.objects.in_force().order_by("old__mentioned_at", "old__created_at")
    return list(found.values_list("old__text", "new__text", "decided_by"))


def ranked(question, **options):
    return [hit.text for hit in recall("b", question, **options).results]
