"""Editing a document's tags, which are those of all its passages together."""

from collections import defaultdict
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from memory.models import Document, MemoryUnit
from memory.retain.items import Submitted
from memory.retain.payload import edit_waiting
from memory.retain.rows import hide_facts, hide_passages


def retag(rows: QuerySet[Any], old: list[str], new: list[str]) -> None:
    """Carry the change of a document's tags from `old` to `new` over to its passages or facts."""
    groups, ownerless = defaultdict(list), []
    labelled = ["label_tags"] if rows.model is MemoryUnit else []
    for pk, own, *given in rows.values_list("pk", "tags", *labelled):
        labels = set().union(*given)  # They belong to the fact, whatever becomes of the document's tags.
        wanted = edited(set(own) - labels, set(old), set(new))
        if wanted | labels != set(own):
            groups[frozenset(wanted | labels)].append(pk)
            ownerless += [pk] if new and not wanted else []
    if ownerless:
        (hide_facts if rows.model is MemoryUnit else hide_passages)(rows.filter(pk__in=ownerless))
    for tags, keys in groups.items():
        rows.filter(pk__in=keys).update(tags=sorted(tags))


def retag_queued(document: Document, old: list[str], new: list[str]) -> None:
    """Or a write that was submitted earlier would bring the old tags back."""

    def edit(entry: Submitted, submitted_at: datetime) -> None:
        if entry["document_id"] == document.external_id:
            items = []
            for item in entry["items"]:
                tags = sorted(edited(set(item["tags"]), set(old), set(new)))
                if new and item["tags"] and not tags:
                    entry["ownerless"] = True
                items.append(item | {"tags": tags})
            entry["items"] = items

    edit_waiting(document.bank_id, edit, [document.external_id])


def edited(own: set[str], old: set[str], new: set[str]) -> set[str]:
    """A row gains what was added and loses what was removed, so one person's tag never spreads to another's."""
    removed = old - new
    if own and removed and own.isdisjoint(removed):  # The new tags stand in for ones that this row never had.
        return own
    return (own - removed) | (new - old)
