"""Editing a document's tags, which are those of all its passages together."""

from collections import defaultdict
from typing import Any

from django.db.models import QuerySet

from memory.models import MemoryUnit


def retag(rows: QuerySet[Any], old: list[str], new: list[str]) -> None:
    """Carry the change of a document's tags from `old` to `new` over to its passages or facts."""
    groups = defaultdict(list)
    labelled = ["label_tags"] if rows.model is MemoryUnit else []
    for pk, own, *given in rows.values_list("pk", "tags", *labelled):
        labels = set().union(*given)  # They belong to the fact, whatever becomes of the document's tags.
        if (wanted := edited(set(own) - labels, set(old), set(new)) | labels) != set(own):
            groups[frozenset(wanted)].append(pk)
    for tags, keys in groups.items():
        rows.filter(pk__in=keys).update(tags=sorted(tags))


def edited(own: set[str], old: set[str], new: set[str]) -> set[str]:
    """A row gains what was added and loses what was removed, so one person's tag never spreads to another's."""
    removed = old - new
    if own and removed and own.isdisjoint(removed):  # The new tags stand in for ones that this row never had.
        return own
    result = (own - removed) | (new - old)
    # Stripped of its last tag, it would be seen by every scope that admits untagged memories.
    return new if own and not result else result
