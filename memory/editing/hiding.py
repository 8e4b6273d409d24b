"""Taking many facts out of recall at once, for an operation to erase them. The caller holds the bank's lock."""

import uuid
from dataclasses import replace
from typing import NotRequired, TypedDict

from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Now

from memory.editing.selection import Matches, Selection
from memory.models import Bank, MemoryUnit
from memory.operations import queue

FORGET, DELETE = "forget", "delete"  # types of operation


class ErasurePayload(TypedDict):
    """It names nothing that is to go: the facts carry a mark."""

    kind: str  # of the selection
    before: NotRequired[str]


class Hidden(Selection):
    """The facts that `hide` marked for an operation."""

    def __init__(self, bank: Bank, operation_id: uuid.UUID, payload: ErasurePayload) -> None:
        super().__init__(bank)
        self.mark = f"Being erased by operation {operation_id}."
        self.kind, self.named = payload["kind"], [payload["before"]] if "before" in payload else []

    def units(self) -> Q:
        return Q(invalidated_at__isnull=False, invalidation_reason=self.mark)


def hide(selection: Selection, matches: Matches, operation_type: str) -> tuple[uuid.UUID, Matches]:
    """Queue the operation. Returns its id, and the matches that it will not reach, since they have no fact."""
    bank, key, payload = selection.bank, uuid.uuid4(), ErasurePayload(kind=selection.kind)
    if selection.kind == "before":
        payload["before"] = selection.named[0]
    hidden = Hidden(bank, key, payload)
    total = matches.facts.update(invalidated_at=Now(), invalidation_reason=hidden.mark)
    queue.submit(bank.pk, operation_type, payload, id=key, progress_total=total)
    own = MemoryUnit.objects.filter(passage=OuterRef("pk"))
    going, staying = Exists(own.filter(hidden.units())), Exists(own.exclude(hidden.units()))
    # Blank, it cannot be read, nor taken for unchanged by a retain that brings the same text again.
    bank.passages.filter(going, ~staying).update(text="", words="", heading="")
    return key, replace(matches, facts=matches.facts.none(), passages=matches.passages.exclude(going))
