"""Nearest neighbours inside a scope."""

from collections.abc import Sequence

from pgvector.django import MaxInnerProduct

from memory.models import Embedding, MemoryUnit
from memory.providers.spaces import active_space
from memory.scope import Scope


def nearest_to_units(bank_id: str, scope: Scope, units: Sequence[MemoryUnit], limit: int) -> list[MemoryUnit]:
    """The scope's units that lie closest to any of `units`, each of which gets its best match first."""
    space = active_space()
    ranked = []
    for row in Embedding.objects.filter(unit__in=units, space=space):
        found = MemoryUnit.objects.visible(bank_id, scope).filter(embeddings__space=space)
        ranked += list(enumerate(found.order_by(MaxInnerProduct("embeddings__vector", row.vector))[:limit]))
    return list(dict.fromkeys(unit for _, unit in sorted(ranked, key=lambda pair: pair[0])))[:limit]
