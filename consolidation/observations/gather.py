"""Reading what a batch of facts is to be planned against, in one scope."""

import uuid
from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery

from memory.index.indexing import fingerprint
from memory.index.statements import with_substance
from memory.inputs.scope import Scope, observation_scopes
from memory.models import Bank, MemoryUnit, ObservationSource, Supersession
from memory.models.units import EVENT_TIME
from memory.planning import Batch, Planner, Update
from memory.recall.closest import related

REPEATED = "Said again."
FINGERPRINT = F("keywords__fingerprint")
MAX_REPEATS = 200
REPLACED = Exists(Supersession.objects.changing().filter(old=OuterRef("pk")))


@dataclass
class Sightings:
    """Which scopes already hold certain fingerprints. One query for many scopes spares most of them their own."""

    searched: set[int] = field(default_factory=set)
    found: set[tuple[tuple[str, ...], int | None]] = field(default_factory=set)

    @classmethod
    def of(cls, bank_id: str, facts: list[MemoryUnit], scopes: Iterable[tuple[str, ...]]) -> "Sightings":
        keys = set(map(fingerprint, facts))
        tags = sorted({tag for scope in scopes for tag in scope})
        units = MemoryUnit.objects.visible(bank_id).filter(
            Q(fact_type="observation") | Q(consolidated_at__isnull=False),
            Q(tags__contained_by=tags) | Q(observation_scopes__isnull=False),
            keywords__fingerprint__in=keys,
        )
        rows = units.values_list("keywords__fingerprint", "observation_scopes", "tags").distinct()
        return cls(keys, {(scope, key) for key, mode, own in rows for scope in observation_scopes(mode, own)})

    def possible(self, scope: tuple[str, ...], keys: Iterable[int]) -> list[int]:
        return [key for key in keys if key not in self.searched or (scope, key) in self.found]


@dataclass
class Gathered:
    batch: Batch
    # Facts that repeat what an observation already says are added to it, and no planner sees them.
    reinforcements: list[Update]
    # Everything that was read, by id, as it was then.
    units: dict[uuid.UUID, MemoryUnit]
    sightings: Sightings = field(default_factory=Sightings)


def event_time(unit: MemoryUnit) -> tuple[datetime, datetime]:
    return unit.occurred_start or unit.mentioned_at, unit.mentioned_at


def observations_of(scope: tuple[str, ...]) -> Scope:
    return Scope(list(scope), "exact", types=["observation"])


def in_scope(bank_id: str, scope: tuple[str, ...]) -> QuerySet[MemoryUnit]:
    return MemoryUnit.objects.visible(bank_id, observations_of(scope))


def gather(
    bank: Bank, scope: tuple[str, ...], facts: list[MemoryUnit], planner: Planner, sightings: Sightings
) -> Gathered:
    groups: dict[int, list[MemoryUnit]] = defaultdict(list)
    for fact in with_substance(sorted(facts, key=event_time)):
        groups[fingerprint(fact)].append(fact)
    units: dict[uuid.UUID, MemoryUnit] = {fact.pk: fact for fact in facts}
    reinforcements: list[Update] = []

    def reinforce(found: dict[int, list[MemoryUnit]]) -> None:
        for key, targets in found.items():
            sources = [fact.pk for fact in groups.pop(key)]
            reinforcements.extend(Update(o.pk, None, sources, REPEATED) for o in targets)
            units.update((observation.pk, observation) for observation in targets)

    reinforce(observed(bank.pk, scope, sightings.possible(scope, groups)))
    earlier = earlier_repeats(bank, scope, sightings.possible(scope, groups))
    if planner.related_observations and earlier:
        reinforce(last_told_by(bank, scope, earlier))

    latest = sorted((group[-1] for group in groups.values()), key=event_time)
    repeats = {group[-1].pk: [*earlier.get(key, ()), *group[:-1]] for key, group in groups.items()}
    near = []
    if latest and planner.related_observations:
        near = related(bank.pk, observations_of(scope), latest, planner.related_observations)
    units.update((unit.pk, unit) for group in (near, *repeats.values()) for unit in group)
    shown = {observation.pk: copy(observation) for observation in near}  # History needs the originals.
    for update in reinforcements:  # So the planner sees when each observation was last confirmed.
        if seen := shown.get(update.observation_id):
            seen.mentioned_at = max(seen.mentioned_at, *(units[pk].mentioned_at for pk in update.source_ids))
    return Gathered(
        Batch(bank, scope, latest, list(shown.values()), repeats), reinforcements, units, sightings
    )


def observed(bank_id: str, scope: tuple[str, ...], keys: list[int]) -> dict[int, list[MemoryUnit]]:
    return by_fingerprint(in_scope(bank_id, scope), keys) if keys else {}


def by_fingerprint(units: QuerySet[MemoryUnit], keys: list[int]) -> dict[int, list[MemoryUnit]]:
    found: dict[int, list[MemoryUnit]] = defaultdict(list)
    matches = list(units.filter(keywords__fingerprint__in=keys).annotate(mark=FINGERPRINT)[:MAX_REPEATS])
    if len(matches) == MAX_REPEATS and (half := len(keys) // 2):
        # Or a greeting that was said a thousand times would crowd out the others.
        return by_fingerprint(units, keys[:half]) | by_fingerprint(units, keys[half:])
    for unit in matches:
        if fingerprint(unit) == unit.mark:  # The stored one lags behind a raw edit.
            found[unit.mark].append(unit)
    return found


def earlier_repeats(bank: Bank, scope: tuple[str, ...], keys: list[int]) -> dict[int, list[MemoryUnit]]:
    if not keys:
        return {}
    combined = Q(tags__contains=list(scope), tags__contained_by=list(scope))
    facts = MemoryUnit.objects.visible(bank.pk).facts().filter(consolidated_at__isnull=False)
    facts = facts.exclude(REPLACED)  # A value that comes back is proved anew.
    found = by_fingerprint(facts.filter(combined | Q(observation_scopes__isnull=False)), keys)
    return {
        key: same
        for key, units in found.items()
        if (
            same := [
                unit for unit in units if scope in observation_scopes(unit.observation_scopes, unit.tags)
            ]
        )
    }


def last_told_by(
    bank: Bank, scope: tuple[str, ...], earlier: dict[int, list[MemoryUnit]]
) -> dict[int, list[MemoryUnit]]:
    """Observations whose latest source is one of these. If a later fact moved it on, a repeat is a change back."""
    sources = MemoryUnit.objects.filter(observation_links__observation=OuterRef("pk"))
    latest = sources.order_by(EVENT_TIME.desc(), "-mentioned_at").values("keywords__fingerprint")[:1]
    links = ObservationSource.objects.filter(fact__in=[unit for units in earlier.values() for unit in units])
    found: dict[int, list[MemoryUnit]] = defaultdict(list)
    for unit in (
        in_scope(bank.pk, scope).filter(pk__in=links.values("observation")).annotate(mark=Subquery(latest))
    ):
        if unit.mark in earlier:
            found[unit.mark].append(unit)
    return found
