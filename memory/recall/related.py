"""The units of one scope that lie closest to given units."""

import uuid
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from memory.inputs.scope import Scope
from memory.models import MemoryUnit
from memory.recall.corpus import Corpus, rows
from memory.recall.vectors import nearest

# About 30 MB with the default model. A larger scope is searched in PostgreSQL each time.
MAX_HELD = 20_000


class Related:
    """Reading a scope costs far more than the distances, so it is read once, and then only what was added.

    A unit that is reworded meanwhile is still found by its old vector, so keep one of these only briefly.
    """

    def __init__(self, bank_id: str, scope: Scope) -> None:
        self.bank_id, self.scope = bank_id, scope
        self.space_id: int | None = None

    def to(self, units: Sequence[MemoryUnit], limit: int) -> list[MemoryUnit]:
        """Each of `units` gets its best match before any gets its second."""
        corpus = Corpus({self.bank_id: self.scope})
        source = f"unnest(%(ids)s::uuid[]) id, {corpus.with_vector('id')} e"
        wanted = vectors_of(
            corpus, rows(f"SELECT halfvec_send(vector) FROM {source}", {"ids": [u.pk for u in units]})
        )
        if corpus.size > MAX_HELD:
            lists = [nearest(corpus, vector, limit) for vector in wanted]
        else:
            self.catch_up(corpus)
            similarity = np.concatenate(
                [np.einsum("wd,nd->wn", wanted, block) for block in self.blocks], axis=1
            )
            lists = [[uuid.UUID(self.ids[n]) for n in np.argsort(-row)[:limit]] for row in similarity]
        ranks: dict[uuid.UUID, int] = {}
        for closest in lists:
            for rank, pk in enumerate(closest):
                ranks[pk] = min(rank, ranks.get(pk, rank))
        best = sorted(ranks, key=ranks.__getitem__)[:limit]
        found = MemoryUnit.objects.visible(self.bank_id, self.scope).in_bulk(best)
        return [found[pk] for pk in best if pk in found]

    def catch_up(self, corpus: Corpus) -> None:
        if self.space_id != corpus.space.pk:
            self.space_id, self.since = corpus.space.pk, datetime.min.replace(tzinfo=UTC)
            self.ids: list[str] = []
            self.blocks: list[np.ndarray] = []
        since, self.since = self.since, datetime.now(UTC)  # The clock that dates this process's own units.
        added = rows(
            f"SELECT halfvec_send(vector), id::text FROM hindsight_unit, {corpus.with_vector('id')} e"
            f" WHERE {corpus.visible} AND created_at >= %(since)s",
            {"since": since},
        )
        self.ids += [row[1] for row in added]
        self.blocks.append(vectors_of(corpus, added))


def vectors_of(corpus: Corpus, found: list[tuple[bytes, ...]]) -> np.ndarray:
    """From halfvec's wire form: a header as wide as two numbers, then big-endian halves."""
    halves = np.frombuffer(b"".join(row[0] for row in found), ">f2").reshape(-1, corpus.space.dimensions + 2)
    return halves[:, 2:].astype(np.float32)
