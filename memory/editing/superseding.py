"""Saying that one fact replaces another, and taking that back."""

import json
import uuid
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q
from django.db.models.functions import Now

from memory import signals
from memory.banks.configuration import get_bank, holding_bank
from memory.database import execute
from memory.errors import InvalidInput, NotFound
from memory.events.recording import record, record_links
from memory.inputs.values import parse_uuid, quoted
from memory.models import MemoryUnit, Supersession

# Each old fact, and the earlier copies of it that nothing has replaced, gets its successor. A person who undid
# a link has spoken for the copies of both facts too, and for all else that was stored by then.
LINK = """
    INSERT INTO hindsight_supersession (old_id, new_id, decided_by, confidence, takes_back, start, "end")
    SELECT DISTINCT ON (old.id, start) old.id, new.id, %(decider)s, confidence, takes_back, start, "end"
    FROM json_populate_recordset(NULL::hindsight_supersession, %(links)s) pair,
        LATERAL (SELECT * FROM hindsight_unit WHERE id = pair.new_id OFFSET 0) new,
        LATERAL (SELECT ARRAY({old_copies}) AS olds, ARRAY({new_copies}) AS news OFFSET 0) copies,
        LATERAL (SELECT * FROM hindsight_unit WHERE id = ANY(copies.olds) OFFSET 0) old
    WHERE old.bank_id = new.bank_id AND hindsight_owner(old) = hindsight_owner(new)
        AND 'observation' NOT IN (old.fact_type, new.fact_type)
        AND (old.id = pair.old_id OR old.key = '')
        AND (start IS NULL OR old.text = (SELECT text FROM hindsight_unit WHERE id = pair.old_id))
        AND old.invalidated_at IS NULL AND new.invalidated_at IS NULL
        AND (old.mentioned_at, old.created_at) < (new.mentioned_at, new.created_at)
        AND NOT EXISTS (SELECT FROM hindsight_supersession WHERE old_id = old.id AND undone_at IS NULL
            AND (start IS NULL OR start = pair.start)
            AND (old.id <> pair.old_id OR decided_by IN ('key', 'person')) OFFSET 0)
        AND NOT EXISTS (SELECT FROM hindsight_supersession
            WHERE old_id = ANY(copies.olds) AND undone_at IS NOT NULL AND NOT suspended AND %(decider)s <> 'person'
                AND (new_id = ANY(copies.news) OR undone_at > new.created_at) OFFSET 0)
    ORDER BY old.id, start, new.mentioned_at, new.created_at
    ON CONFLICT DO NOTHING
    RETURNING (SELECT bank_id FROM hindsight_unit WHERE id = old_id), old_id, new_id
"""
COPIES = """
    SELECT {id} UNION SELECT unit_id FROM hindsight_unit_terms
    WHERE fingerprint = (SELECT fingerprint FROM hindsight_unit_terms WHERE unit_id = {id})
"""


class Link(NamedTuple):
    """The fields of a `Supersession` that its maker gives."""

    old_id: uuid.UUID
    new_id: uuid.UUID
    confidence: float | None = None
    takes_back: bool = False
    start: int | None = None
    end: int | None = None


def said_order(fact: MemoryUnit) -> tuple[datetime, datetime]:
    """Links run forward in this order, so they never form a circle."""
    return fact.mentioned_at, fact.created_at


def link(pairs: Iterable[Link | tuple[uuid.UUID, uuid.UUID]], decider: str) -> int:
    """Store those (old, new) pairs that the rules allow, and return how many. The caller holds the bank's lock."""
    if not (links := [Link(*pair)._asdict() for pair in pairs]):
        return 0
    sql = LINK.format(old_copies=COPIES.format(id="pair.old_id"), new_copies=COPIES.format(id="pair.new_id"))
    made = execute(sql, {"links": json.dumps(links, default=str), "decider": str(decider)})
    if made:
        record_links(made[0][0], [(old, new) for _, old, new in made], decider)
    return len(made)


@holding_bank
def supersede(bank_id: str, memory_id: uuid.UUID | str, *, by: uuid.UUID | str) -> None:
    """Record that the later fact `by` replaces this one. It overrules what a key or a model decided."""
    bank = get_bank(bank_id)
    old, new = get_fact(bank.pk, memory_id), get_fact(bank.pk, by)
    if old.owner_tags(bank) != new.owner_tags(bank):
        raise InvalidInput("A fact can be replaced only by one with the same tags, labels aside.")
    if said_order(old) >= said_order(new):
        raise InvalidInput("A fact can be replaced only by a later one. Correct their dates first.")
    olds = with_facts(old)
    earlier = Supersession.objects.filter(old__in=olds)
    earlier.filter(Q(undone_at=None) | Q(suspended=True) | Q(new=new)).delete()
    guesses = Supersession.objects.in_force().filter(decided_by__in=["model", "llm"])
    guesses.filter(old__passage__in=[old.passage_id], old__search_only=True).delete()
    link([(pk, new.pk) for pk in olds], Supersession.Decider.PERSON)
    # So that an observation of the old fact moves on.
    MemoryUnit.objects.filter(pk=new.pk).update(consolidated_at=None)
    signals.facts_changed.send(None, bank_id=bank.pk)


@holding_bank
def undo_supersession(bank_id: str, memory_id: uuid.UUID | str) -> int:
    """Make a replaced fact, and its copies, current again for good. Returns how many links were undone."""
    fact = get_fact(bank_id, memory_id)
    links = Supersession.objects.in_force()
    olds = with_facts(fact)
    own = MemoryUnit.objects.filter(passage__in=[fact.passage_id], search_only=True)
    successors = list(links.filter(Q(old__in=olds) | Q(old__in=own)).values_list("new", flat=True))
    fingerprints = MemoryUnit.objects.filter(pk__in=olds).values("keywords__fingerprint")
    copies = Q(old__in=[*olds, *own.values_list("pk", flat=True)]) | Q(
        old__keywords__fingerprint__in=fingerprints
    )
    Supersession.objects.filter(old__in=olds, suspended=True).update(suspended=False)
    count = links.filter(copies, new__in=successors).update(undone_at=Now())
    if count:
        record(bank_id, "supersede", change="undone", count=count, ids=[str(fact.pk)])
    signals.facts_changed.send(None, bank_id=bank_id)
    return count


def with_facts(unit: MemoryUnit) -> list[uuid.UUID]:
    """What is said of a passage's own unit holds for the facts that an LLM drew from it."""
    same = MemoryUnit.objects.filter(passage=unit.passage_id)
    return list(same.values_list("pk", flat=True)) if unit.search_only else [unit.pk]


def get_fact(bank_id: str, memory_id: uuid.UUID | str) -> MemoryUnit:
    fact = MemoryUnit.objects.visible(bank_id).filter(pk=parse_uuid(memory_id, "The memory id")).first()
    if not fact:
        raise NotFound(f"Bank {quoted(bank_id)} has no valid memory {memory_id}.")
    if fact.fact_type == "observation":
        raise InvalidInput("An observation follows its source facts: name one of those.")
    return fact
