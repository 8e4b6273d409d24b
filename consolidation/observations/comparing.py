"""Comparing new facts with the closest of their scope, by the local model. Nothing here holds a transaction."""

import uuid
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from django.db.models import Min, Q

from consolidation.observations.judging import Judge, claims
from memory.editing.superseding import link, said_order
from memory.models import MemoryUnit, Supersession
from memory.recall.related import closest_facts

# Each fact is compared with this many others at most, so the cost of a fact does not grow with the bank.
NEIGHBOURS = 12
Paraphrases = dict[uuid.UUID, list[MemoryUnit]]


class Pair(NamedTuple):
    old: MemoryUnit
    new: MemoryUnit
    similarity: float


@dataclass
class Findings:
    replacements: list[tuple[MemoryUnit, MemoryUnit]] = field(default_factory=list)  # (old, new)
    paraphrases: Paraphrases = field(default_factory=lambda: defaultdict(list))

    def store_links(self) -> int:
        """Those whose facts still say what was judged. The caller holds the bank's lock."""
        facts = {fact for pair in self.replacements for fact in pair}
        now = set(MemoryUnit.objects.filter(pk__in=[f.pk for f in facts]).values_list("pk", "updated_at"))
        unchanged = {fact for fact in facts if (fact.pk, fact.updated_at) in now}
        pairs = [(old.pk, new.pk) for old, new in self.replacements if unchanged >= {old, new}]
        return link(pairs, Supersession.Decider.MODEL)


def compare(judge: Judge, batches: list[list[MemoryUnit]]) -> Findings:
    """The facts of each batch have the same tags."""
    found = Findings()
    for pairs in filter(None, map(close_pairs, batches)):
        replaced_at = replacement_times({fact for pair in pairs for fact in (pair.old, pair.new)})
        for old, new, similarity in pairs:
            if old.pk in replaced_at and replaced_at[old.pk] <= new.mentioned_at:
                continue
            if judge.same(old, new, similarity):
                if replaced_at.keys().isdisjoint((old.pk, new.pk)):
                    found.paraphrases[old.pk].append(new)
                    found.paraphrases[new.pk].append(old)
            elif judge.replaces(old, new, similarity):
                found.replacements.append((old, new))
                replaced_at[old.pk] = new.mentioned_at
    return found


def replacement_times(facts: set[MemoryUnit]) -> dict[uuid.UUID, datetime]:
    links = Supersession.objects.in_force().filter(old__in=facts)
    return dict(links.values_list("old").annotate(Min("new__mentioned_at")))


def close_pairs(facts: list[MemoryUnit]) -> list[Pair]:
    """By the time of their later fact, and closest first. One that waits for a later batch is compared then."""
    similarities = {
        frozenset((pk, other)): similarity
        for pk, closest in closest_facts(list(filter(claims, facts)), NEIGHBOURS).items()
        for other, similarity in closest.items()
    }
    ready = MemoryUnit.objects.filter(Q(consolidated_at__isnull=False) | Q(pk__in=[f.pk for f in facts]))
    units = ready.in_bulk({pk for ids in similarities for pk in ids})
    pairs = []
    for ids, similarity in similarities.items():
        if ids <= units.keys():
            old, new = sorted((units[pk] for pk in ids), key=said_order)
            pairs.append(Pair(old, new, similarity))
    return sorted(pairs, key=lambda pair: (said_order(pair.new), -pair.similarity))
