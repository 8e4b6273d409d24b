"""Choosing the pairs of statements that are worth judging. Their number does not grow with the bank."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db.models import Q

from consolidation.changes.statements import Statement, heading_of, statements
from memory.conf import conf
from memory.editing.superseding import said_order
from memory.models import Bank, MemoryUnit
from memory.providers.spaces import active_space, embed_in
from memory.recall.closest import AS_SAID, closest_facts
from memory.text.dates import MONTHS
from memory.text.words import keywords

FACTS_PER_STATEMENT = 6
PAIRS_PER_STATEMENT = 3
PAIRS_PER_FACT = 4
MIN_CLOSENESS = 0.3
# What the earlier statement adds to that by being a lasting one, since those are the ones that change.
LASTING_BONUS = 0.2
# Some embedding models give any two sentences a high cosine. These show how high.
UNRELATED = ("The kiln needs a new door.", "Owls hunt at dusk.", "Taxes are due in April.")
# From another speaker, these mean other people.
PERSONAL = re.compile(r"\b(?:I|me|my|we|us|our|you|your)\b", re.IGNORECASE)
DATE = re.compile(
    rf"\b\d{{1,4}}[-./]\d\d?[-./]\d{{1,4}}|\b(?:\d\w{{0,3}} )?(?:{'|'.join(MONTHS)})\b(?:,? \d\w{{0,3}}){{0,2}}",
    re.IGNORECASE,
)


class Pair(NamedTuple):
    old: Statement
    new: Statement
    closeness: float  # About 0 for unrelated sentences and 1 for equal ones, whatever the embedding model.


class Pairing:
    """It keeps what it has read and embedded, so keep one only briefly."""

    def __init__(self, bank: Bank) -> None:
        self.bank = bank
        self.read: dict[tuple[MemoryUnit, object], list[Statement]] = {}
        self.vectors: dict[str, np.ndarray] = {}

    def statements(self, fact: MemoryUnit) -> list[Statement]:
        if (key := (fact, fact.updated_at)) not in self.read:
            self.read[key] = statements(fact)
        return self.read[key]

    def embed(self, texts: Iterable[str]) -> None:
        if missing := sorted(set(texts) - self.vectors.keys()):
            encoded = embed_in(active_space(), missing)
            self.vectors.update((text, each.vector) for text, each in zip(missing, encoded, strict=True))

    @cached_property
    def chance(self) -> float:
        self.embed(UNRELATED)
        vectors = np.array([self.vectors[text] for text in UNRELATED])
        return min(float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean()), 0.99)

    def pairs(self, facts: list[MemoryUnit]) -> list[Pair]:
        """An LLM's facts may drop or blur a change. So their passages are paired too, as they are with no LLM."""
        pairs = self.pairs_in(facts, as_said=False)
        if conf.uses_llm:
            passages = {fact.passage_id for fact in facts if fact.passage_id}
            said = MemoryUnit.objects.filter(Q(pk__in=[fact.pk for fact in facts]) | Q(passage__in=passages))
            said = said.filter(AS_SAID, invalidated_at=None).select_related("passage").order_by("created_at")
            pairs = list({pair[:2]: pair for pair in pairs + self.pairs_in(said, as_said=True)}.values())
        return pairs

    def pairs_in(self, facts: Iterable[MemoryUnit], as_said: bool) -> list[Pair]:
        by_owner = defaultdict(list)
        for fact in facts:
            by_owner[fact.owner_tags(self.bank)].append(fact)
        return [pair for owned in by_owner.values() for pair in self.pairs_of(owned, as_said)]

    def pairs_of(self, facts: list[MemoryUnit], as_said: bool) -> list[Pair]:
        """For facts with one owner: by the time of their later fact, and closest first."""
        own = [statement for fact in facts for statement in self.statements(fact)]
        if not own:
            return []
        self.embed(statement.text for statement in own)
        near = closest_facts(
            self.bank, [(each.fact, self.vectors[each.text]) for each in own], FACTS_PER_STATEMENT, as_said
        )
        self.embed(
            statement.text for others in near for fact in others for statement in self.statements(fact)
        )
        by_fact: dict[MemoryUnit, list[Pair]] = defaultdict(list)
        for statement, others in zip(own, near, strict=True):
            found = [self.pair(statement, other) for fact in others for other in self.statements(fact)]
            by_fact[statement.fact] += closest(filter(comparable, found), PAIRS_PER_STATEMENT)
        chosen = {pair[:2]: pair for found in by_fact.values() for pair in closest(found, PAIRS_PER_FACT)}
        return sorted(chosen.values(), key=lambda pair: (said_order(pair.new.fact), -pair.closeness))

    def pair(self, one: Statement, other: Statement) -> Pair:
        old, new = sorted((one, other), key=lambda statement: said_order(statement.fact))
        cosine = float(self.vectors[old.text] @ self.vectors[new.text])
        return Pair(old, new, (cosine - self.chance) / (1 - self.chance) + LASTING_BONUS * old.lasting)


def closest(pairs: Iterable[Pair], limit: int) -> list[Pair]:
    return sorted(pairs, key=lambda pair: -pair.closeness)[:limit]


def comparable(pair: Pair) -> bool:
    old, new = pair.old.fact, pair.new.fact
    if pair.closeness < MIN_CLOSENESS or old.text == new.text or (old.passage and old.passage == new.passage):
        return False
    if old.speaker != new.speaker and PERSONAL.search(pair.old.text):
        return False
    # What stands under one person's or thing's heading says nothing of another's. A date there tells only when.
    return not all(
        set(keywords(DATE.sub("", heading_of(one)))) - set(keywords(other.text))
        for one, other in ((old, new), (new, old))
    )
