"""Merging two entities that are one thing."""

import uuid

from django.db.models import OuterRef

from memory.banks.configuration import get_bank, holding_bank
from memory.errors import InvalidInput, NotFound
from memory.events.recording import listed, record
from memory.inputs.values import parse_uuid, quoted
from memory.models import Entity


@holding_bank
def merge_entities(bank_id: str, entity_id: uuid.UUID | str, *, into: uuid.UUID | str) -> Entity:
    """Give one entity's mentions to another, and its name as an alias, which new facts, queries and speakers follow.

    The alias lasts as long as the entity, unless the last fact that used it is forgotten.
    """
    bank = get_bank(bank_id)
    ids = [parse_uuid(pk, "An entity id") for pk in (entity_id, into)]
    if ids[0] == ids[1]:
        raise InvalidInput("An entity cannot be merged into itself.")
    found = bank.entities.in_bulk(ids)
    if missing := [pk for pk in ids if pk not in found]:
        raise NotFound(f"Bank {quoted(bank_id)} has no entity {missing[0]}.")
    merged, kept = (found[pk] for pk in ids)
    merged.mentions.filter(named_as="").update(named_as=merged.key)
    merged.mentions.exclude(unit__in=kept.mentions.values("unit")).update(entity=kept)
    both = kept.mentions.filter(unit__in=merged.mentions.values("unit"))  # Units that use both names.
    twin = merged.mentions.filter(unit=OuterRef("unit"))
    both.filter(named_as="").update(named_as=twin.values("named_as"))
    both.filter(opening=True).update(opening=twin.values("opening"))
    kept.aliases |= {merged.key: merged.name, **merged.aliases}
    kept.save(update_fields=["aliases"])
    merged.delete()
    record(bank.pk, "edit", change="entities_merged", ids=listed(ids))
    return kept
