"""Deleting. It reaches the same text as forgetting, but the record of events keeps the ids of what went."""

import uuid
from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Q

from memory.banks.configuration import get_bank, holding_bank
from memory.erasing.erasure import erase
from memory.erasing.selection import NOTHING, ByDocuments, ByIds, Matches, Selection
from memory.errors import InvalidInput, NotFound
from memory.events.recording import event, record, record_all
from memory.inputs.scope import Scope
from memory.inputs.values import parse_text, quoted
from memory.models import Bank
from memory.retain.items import Item

EVERY_ROW = Q(pk__isnull=False)


class Documents(ByDocuments):
    forgets = False

    def record(self, matches: Matches, background: bool) -> None:
        details: dict[str, Any] = {"change": "document_deleted"}
        counts = matches.documents.values_list("external_id").annotate(Count("units"))
        record_all(
            [
                event(self.bank.pk, "delete", document_id=name, facts_removed=n, **details)
                for name, n in counts
            ]
        )


class Memories(ByIds):
    """Those that have one of the ids, if any are given, and one of the types, if any are."""

    forgets = takes_sources = False

    def __init__(self, bank: Bank, memory_ids: Any, types: Any = None) -> None:
        super().__init__(bank, memory_ids)
        self.by_id = memory_ids is not None
        self.types = None if types is None else Scope.parse(types=types).types

    def units(self) -> Q:
        return (super().units() if self.by_id else Q()) & (
            Q() if self.types is None else Q(fact_type__in=self.types)
        )

    def earlier_versions(self) -> Q:
        if self.by_id:
            return super().earlier_versions()
        return EVERY_ROW if set(self.types or ()) - {"observation"} else NOTHING

    def record(self, matches: Matches, background: bool) -> None:
        bank_id, units = self.bank.pk, matches.facts | matches.observations
        if not self.by_id:
            record(bank_id, "delete", change="memories_cleared", types=self.types, memories=units.count())
            return
        events = []
        for pk, fact_type, name in units.values_list("pk", "fact_type", "document__external_id"):
            change = "observation_deleted" if fact_type == "observation" else "fact_deleted"
            events.append(event(bank_id, "delete", document_id=name or "", change=change, ids=[str(pk)]))
        record_all(events)


class Everything(Selection):
    kind = "everything"
    forgets = takes_sources = False
    takes_whole_documents = True

    def units(self) -> Q:
        return EVERY_ROW

    passages = documents = versions = units

    def was_here(self) -> bool:
        return True

    def takes_item(self, document_id: str, item: Item) -> bool:
        return True

    def record(self, matches: Matches, background: bool) -> None:
        count = (matches.facts | matches.observations).count()
        record(self.bank.pk, "delete", change="memories_cleared", types=[], memories=count)


class WholeBank(Everything):
    """Before a bank is deleted. If an operation is left to erase its facts, that then deletes it."""

    kind = "bank"

    def record(self, matches: Matches, background: bool) -> None:
        if background:
            record(self.bank.pk, "delete", change="bank_deletion_queued")


@holding_bank
def delete_memories(
    bank_id: str,
    *,
    memory_ids: Sequence[uuid.UUID | str] | None = None,
    types: Sequence[str] | None = None,
    everything: bool = False,
) -> int:
    """Delete the given units, those of the given types, or with `everything` all units and documents.

    An empty list selects none. A deleted observation is derived again.
    """
    if (everything is True) == (memory_ids is not None or types is not None):
        raise InvalidInput("Give memory_ids or types. To empty the bank, give only everything=True.")
    bank = get_bank(bank_id)
    selection = Everything(bank) if everything is True else Memories(bank, memory_ids, types)
    observations = selection.match().observations.count()
    return erase(selection).facts + observations


def forget_everything(bank_id: str) -> None:
    """Empty the bank, and take its documents' ids and tags out of the records too."""
    selection = Everything(get_bank(bank_id))
    selection.forgets = True
    erase(selection)


@holding_bank
def delete_document(bank_id: str, document_id: str) -> int:
    """Returns how many facts went with it."""
    bank, name = get_bank(bank_id), parse_text(document_id, "document_id")
    result = erase(Documents(bank, [name]))
    if not result.documents and not result.queued_items:
        raise NotFound(f"Bank {quoted(bank_id)} has no document {quoted(document_id)}.")
    if not result.documents:
        record(bank.pk, "delete", document_id=name, change="document_deleted", facts_removed=0)
    return result.facts


def delete_documents(bank_id: str, document_ids: Sequence[str]) -> int:
    """As `delete_document`, in a fixed number of queries. Ids that name nothing are passed over."""
    return erase(Documents(get_bank(bank_id), document_ids)).facts
