"""Merging two entities that are one thing."""

import uuid

from memory.banks.configuration import get_bank
from memory.banks.locking import under_lock
from memory.errors import InvalidInput, NotFound
from memory.events.recording import listed, record
from memory.inputs.values import parse_uuid, quoted
from memory.models import Entity, Mention


def merge_entities(bank_id: str, entity_id: uuid.UUID | str, *, into: uuid.UUID | str) -> Entity:
    """Give one entity's mentions to another, which its name then leads to, in new facts and in queries.

    The old name is kept only on those mentions, so it goes when the last fact that uses it does.
    """
    bank = get_bank(bank_id)
    ids = [parse_uuid(pk, "An entity id") for pk in (entity_id, into)]
    if ids[0] == ids[1]:
        raise InvalidInput("An entity cannot be merged into itself.")

    def change() -> Entity:
        found = bank.entities.in_bulk(ids)
        if missing := [pk for pk in ids if pk not in found]:
            raise NotFound(f"Bank {quoted(bank_id)} has no entity {missing[0]}.")
        merged, kept = (found[pk] for pk in ids)
        merged.mentions.filter(named_as="").update(named_as=merged.key)
        merged.mentions.exclude(unit__in=kept.mentions.values("unit")).update(entity=kept)
        for twice in merged.mentions.all():  # A unit that uses both names.
            Mention.objects.filter(unit=twice.unit_id, entity=kept, named_as="").update(
                named_as=twice.named_as
            )
        merged.delete()
        record(bank.pk, "edit", change="entities_merged", ids=listed(ids))
        return kept

    return under_lock(bank.pk, change)
