"""Resolving names to entities. A wrong merge is worse than a duplicate, so only equal names ever merge."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping

from django.db.models import Func, JSONField, QuerySet, Value

from memory.models import Entity, MemoryUnit, Mention
from memory.models.graph import MERGED
from memory.text.names import looks_like_a_name, name_key, opening_words


def link_entities(
    bank_id: str, named: Mapping[uuid.UUID, Iterable[tuple[str, str]]], *, opening: bool = False
) -> None:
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
        for entity in merged_entities(bank_id, unknown):
            merged_into |= dict.fromkeys(entity.aliases, entity.pk)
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
        [
            Mention(unit_id=unit, entity_id=entity, named_as=key, opening=opening)
            for (unit, entity), key in links.items()
        ],
        ignore_conflicts=True,  # The unit may have the entity already, by another name or in mid-sentence.
    )


def link_opening_names(bank_id: str, facts: Iterable[MemoryUnit]) -> None:
    """After `link_entities`. A word that opens a sentence is a name if it looks like one, or the bank has it as one."""
    words = {fact: opening_words(fact.text) for fact in facts if fact.fact_type != "observation"}
    if not (keys := {name_key(word) for own in words.values() for word in own}):
        return
    known = {*Entity.objects.filter(bank_id=bank_id, key__in=keys).values_list("key", flat=True)}
    known.update(key for entity in merged_entities(bank_id, keys) for key in entity.aliases)
    named = {
        fact.pk: [(word, "") for word in own if name_key(word) in known or looks_like_a_name(word, fact.text)]
        for fact, own in words.items()
    }
    link_entities(bank_id, named, opening=True)


def merged_entities(bank_id: str, keys: Iterable[str]) -> QuerySet[Entity]:
    """Those that have one of `keys` as an alias."""
    return Entity.objects.filter(MERGED, bank_id=bank_id, aliases__has_any_keys=list(keys))


def add_aliases(entities: QuerySet[Entity], aliases: dict[str, str]) -> None:
    """An alias that an entity has already keeps its spelling."""
    entities.update(aliases=Func(Value(aliases, JSONField()), "aliases", function="jsonb_concat"))


def drop_aliases(going: QuerySet[Mention]) -> None:
    """Those that no other mention uses, for mentions that are about to be forgotten."""
    for pk, key in going.exclude(named_as="").values_list("entity", "named_as").distinct():
        if not Mention.objects.filter(entity=pk, named_as=key).exclude(pk__in=going).exists():
            Entity.objects.filter(pk=pk).update(
                aliases=Func("aliases", Value(key), function="jsonb_delete", output_field=JSONField())
            )
