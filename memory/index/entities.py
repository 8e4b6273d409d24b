"""Resolving names to entities. A wrong merge is worse than a duplicate, so only equal names ever merge."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping

from memory.models import Entity, Mention
from memory.text.names import name_key


def link_entities(bank_id: str, named: Mapping[uuid.UUID, Iterable[tuple[str, str]]]) -> None:
    """Record each unit's (name, kind) pairs. The caller holds the bank's lock."""
    mentions = [
        (unit_id, name.strip()[:200], key, kind.strip().casefold()[:40])
        for unit_id, pairs in named.items()
        for name, kind in pairs
        if (key := name_key(name))
    ]
    if not mentions:
        return
    known: dict[str, dict[str, Entity]] = defaultdict(dict)
    for entity in Entity.objects.filter(bank_id=bank_id, key__in={key for _, _, key, _ in mentions}):
        known[entity.key][entity.kind] = entity
    merged_into: dict[str, uuid.UUID] = {}
    if unknown := {key for _, _, key, kind in mentions if kind not in known[key]}:
        merged = Mention.objects.exclude(named_as="").filter(named_as__in=unknown, entity__bank=bank_id)
        merged_into.update(merged.values_list("named_as", "entity").distinct())
    created, links = [], {}
    for unit_id, name, key, kind in sorted(mentions, key=lambda mention: not mention[3]):
        kinds = known[key]
        if key in merged_into and kind not in kinds:
            links[unit_id, merged_into[key]] = key
            continue
        if not kind and len(kinds) == 1:
            [kind] = kinds  # A name of no stated kind joins its only namesake.
        if kind not in kinds:
            kinds[kind] = Entity(bank_id=bank_id, name=name, key=key, kind=kind)
            created.append(kinds[kind])
        links.setdefault((unit_id, kinds[kind].pk), "")
    Entity.objects.bulk_create(created)
    Mention.objects.bulk_create(
        [Mention(unit_id=unit, entity_id=entity, named_as=key) for (unit, entity), key in links.items()],
        ignore_conflicts=bool(merged_into),  # The unit may have the entity already, by its other name.
    )
