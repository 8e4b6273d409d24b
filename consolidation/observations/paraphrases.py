"""Treating facts that say the same in other words as repeats of each other."""

import uuid
from dataclasses import replace

from consolidation.changes.findings import Paraphrases
from consolidation.observations.gather import REPEATED, Gathered, in_scope
from memory.inputs.scope import observation_scopes
from memory.models import MemoryUnit, ObservationSource
from memory.planning import Update


def with_paraphrases(gathered: Gathered, paraphrases: Paraphrases) -> Gathered:
    """A fact joins the observation of its paraphrase if that has one, or else the paraphrase's repeats."""
    batch, units = gathered.batch, dict(gathered.units)
    alike = {
        fact.pk: [
            other
            for copy in (fact, *batch.repeats[fact.pk])
            for other in paraphrases.get(copy.pk, ())
            if batch.scope in observation_scopes(other.observation_scopes, other.tags)
        ]
        for fact in batch.facts
    }
    if not any(alike.values()):
        return gathered
    homes = observations_by_fact(gathered, [other for others in alike.values() for other in others])
    leaders: dict[
        uuid.UUID, uuid.UUID
    ] = {}  # By a fact's id, the fact that stands for it before the planner.
    facts, repeats, reinforcements = [], dict(batch.repeats), list(gathered.reinforcements)
    for fact in batch.facts:
        others = alike[fact.pk]
        loose = [other for other in others if other.consolidated_at and other.pk not in {*homes, *leaders}]
        repeats[fact.pk] = list(dict.fromkeys([*repeats[fact.pk], *loose]))
        group = [fact, *repeats[fact.pk]]
        units = {unit.pk: unit for unit in loose} | units
        if home := next((homes[other.pk] for other in others if other.pk in homes), None):
            units.setdefault(home.pk, home)
            reinforcements.append(Update(home.pk, None, [fact.pk], REPEATED))
            homes.update((member.pk, home) for member in group)
            continue
        leader = next((leaders[other.pk] for other in others if other.pk in leaders), fact.pk)
        leaders.update((member.pk, leader) for member in group)
        if leader == fact.pk:
            facts.append(fact)
        else:
            repeats[leader] = [*repeats[leader], *group]
    batch = replace(batch, facts=facts, repeats=repeats)
    return replace(gathered, batch=batch, reinforcements=reinforcements, units=units)


def observations_by_fact(gathered: Gathered, facts: list[MemoryUnit]) -> dict[uuid.UUID, MemoryUnit]:
    """The observation of this scope that each fact proves, or is about to."""
    scope = in_scope(gathered.batch.bank.pk, gathered.batch.scope)
    links = ObservationSource.objects.filter(fact__in=facts, observation__in=scope)
    return {link.fact_id: link.observation for link in links.select_related("observation")} | {
        pk: gathered.units[update.observation_id]
        for update in gathered.reinforcements
        for pk in update.source_ids
    }
