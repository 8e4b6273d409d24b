"""Followed rows that form one conversation. Each row is a document of its own, so recall joins them as it reads."""

import json
import uuid
from collections.abc import Collection

from memory.models import MemoryUnit
from memory.models.documents import CONVERSATION
from memory.recall.candidates import REACH, Candidate
from memory.recall.corpus import rows

# Above the key of any document.
FIRST_NUMBER = 2**62
PASSAGES_IN_ORDER = f"""
    SELECT ARRAY(
        SELECT id FROM hindsight_passage
        WHERE bank_id = bank AND metadata ? '{CONVERSATION}' AND metadata -> '{CONVERSATION}' = name::jsonb
        ORDER BY timestamp, document_id, position
    ) FROM unnest(%(banks)s::text[], %(names)s::text[]) wanted (bank, name)
"""


class Conversations:
    """Those that the given candidates are part of. If there are none, as is usual, no query runs."""

    def __init__(self, units: list[Candidate]) -> None:
        self.units = [unit for unit in units if CONVERSATION in unit.metadata]
        named = {
            (unit.bank_id, json.dumps(json.loads(unit.metadata).get(CONVERSATION))) for unit in self.units
        }
        params = {"banks": [bank for bank, _ in named], "names": [name for _, name in named]}
        self.passages = [ids for (ids,) in rows(PASSAGES_IN_ORDER, params)] if named else []
        self.places: dict[uuid.UUID | None, tuple[int, int]] = {
            pk: (number, place) for number, ids in enumerate(self.passages) for place, pk in enumerate(ids)
        }

    def neighbours(self, centres: Collection[str]) -> set[str]:
        """The ids of the units around the centres, other than the candidates. They may not be visible."""
        places = filter(None, (self.places.get(unit.passage_id) for unit in self.units if unit.id in centres))
        near = [pk for n, at in places for pk in self.passages[n][max(at - REACH, 0) : at + REACH + 1]]
        ids = MemoryUnit.objects.filter(passage__in=near).values_list("pk", flat=True) if near else []
        return set(map(str, ids)) - {unit.id for unit in self.units}

    def placed(self, unit: Candidate) -> Candidate:
        """As if its conversation were its document."""
        if not (place := self.places.get(unit.passage_id)):
            return unit
        return unit._replace(document=FIRST_NUMBER + place[0], position=place[1])
