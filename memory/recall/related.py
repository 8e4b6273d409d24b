"""The units of one scope that lie closest to given units."""

import uuid
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter

import numpy as np

from memory.index.indexing import vector_literal
from memory.inputs.scope import Scope
from memory.models import MemoryUnit
from memory.providers.spaces import index_condition
from memory.recall.corpus import Corpus, rows
from memory.recall.vectors import index_scan, nearest, worth_the_index

# About 30 MB with the default model. A larger scope is searched in PostgreSQL each time.
MAX_HELD = 20_000
# Reading a scope for each batch costs more the larger it is. From here on the index is cheaper, and stays so.
MAX_READ = 3_000
# So many are fetched from the index for each one wanted, because copies count once.
SPARE = 4
NOT_REPLACED = """
    AND NOT EXISTS (
        SELECT FROM hindsight_supersession s, LATERAL (SELECT * FROM hindsight_unit n WHERE id = new_id OFFSET 0) n
        WHERE s.old_id = hindsight_unit.id AND s.undone_at IS NULL AND n.mentioned_at < '{by}' OFFSET 0
    )
"""

Near = list[tuple[uuid.UUID, float]]  # Facts and their cosines, latest first.


class Related:
    """Reading a scope costs far more than the distances, so it is read once, and then only what was added.

    A unit that is reworded meanwhile is still found by its old vector, so keep one of these only briefly.
    """

    def __init__(self, bank_id: str, scope: Scope) -> None:
        self.bank_id, self.scope = bank_id, scope
        self.space_id: int | None = None

    def to(self, units: Sequence[MemoryUnit], limit: int) -> list[MemoryUnit]:
        """Each of `units` gets its best match before any gets its second."""
        corpus = Corpus(self.bank_id, self.scope)
        source = f"unnest(%(ids)s::uuid[]) id, {corpus.with_vector('id')} e"
        wanted = vectors_of(
            corpus, rows(f"SELECT halfvec_send(vector) FROM {source}", {"ids": [u.pk for u in units]})
        )
        if corpus.size > MAX_HELD:
            lists = [nearest(corpus, vector_literal(vector), limit) for vector in wanted]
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


def closest_facts(facts: Sequence[MemoryUnit], limit: int) -> dict[uuid.UUID, dict[uuid.UUID, float]]:
    """For each of `facts`, which have the same tags: the closest others with those tags, and their cosines.

    Of copies only the latest is there. Facts that were replaced before any of these was said are left out.
    """
    if not facts:
        return {}
    corpus = Corpus(facts[0].bank_id, Scope(facts[0].tags, "exact", types=["world", "experience"]))
    corpus.visible += NOT_REPLACED.format(by=min(fact.mentioned_at for fact in facts).isoformat())
    own = [fact.pk for fact in facts]
    indexed = corpus.size > MAX_HELD or (corpus.size > MAX_READ and worth_the_index(corpus))
    found = {}
    for pk, near in (near_by_index if indexed else near_in_memory)(corpus, own, limit):
        latest = {cosine: other for other, cosine in reversed(near)}  # Copies have the same cosine.
        found[pk] = {
            latest[cosine]: cosine for cosine in sorted(latest)[-limit - 1 :] if latest[cosine] != pk
        }
    return found


def near_in_memory(corpus: Corpus, own: list[uuid.UUID], limit: int) -> Iterator[tuple[uuid.UUID, Near]]:
    (own, wanted), (ids, vectors) = latest_first(corpus, own), latest_first(corpus)
    for pk, row in zip(own, np.einsum("wd,nd->wn", wanted, vectors), strict=True):
        floor = np.unique(row)[-limit - 1 :][0]
        yield pk, [(ids[place], float(row[place])) for place in np.flatnonzero(row >= floor)]


def near_by_index(corpus: Corpus, own: list[uuid.UUID], limit: int) -> Iterator[tuple[uuid.UUID, Near]]:
    as_indexed = f"::halfvec({corpus.space.dimensions:d})"
    with index_scan(beam=SPARE * limit):
        found = rows(
            f"""
            SELECT own, unit_id, -distance
            FROM unnest(%(own)s::uuid[]) own, {corpus.with_vector("own")} wanted, LATERAL (
                SELECT e.vector{as_indexed} <#> wanted.vector{as_indexed} AS distance, unit_id, mentioned_at, created_at
                FROM hindsight_embedding e, {corpus.among("id = unit_id")} u
                WHERE {index_condition(corpus.space)} ORDER BY 1 LIMIT {SPARE * limit:d}
            ) near ORDER BY own, mentioned_at DESC, created_at DESC
            """,
            {"own": own},
        )
    return ((pk, [row[1:] for row in group]) for pk, group in groupby(found, itemgetter(0)))


def similarities(unit: MemoryUnit, others: list[uuid.UUID]) -> dict[uuid.UUID, float]:
    """The cosine of `unit` with each of the others that has a vector."""
    corpus = Corpus(unit.bank_id, Scope())
    (_, own), (ids, vectors) = latest_first(corpus, [unit.pk]), latest_first(corpus, others)
    return dict(zip(ids, (vectors @ own.sum(axis=0)).tolist(), strict=True))


def latest_first(corpus: Corpus, ids: list[uuid.UUID] | None = None) -> tuple[list[uuid.UUID], np.ndarray]:
    """The ids and vectors of the visible units, or of those among `ids`."""
    if ids is None:
        source = f"(SELECT * FROM hindsight_unit WHERE {corpus.visible})"
    else:
        source = f"unnest(%(ids)s::uuid[]) wanted, {corpus.among('id = wanted')}"
    found = rows(
        f"SELECT halfvec_send(vector), u.id FROM {source} u, {corpus.with_vector('u.id')} e"
        " ORDER BY u.mentioned_at DESC, u.created_at DESC",
        {"ids": ids},
    )
    return [row[1] for row in found], vectors_of(corpus, found)


def vectors_of(corpus: Corpus, found: list[tuple[bytes, ...]]) -> np.ndarray:
    """From halfvec's wire form: a header as wide as two numbers, then big-endian halves."""
    halves = np.frombuffer(b"".join(row[0] for row in found), ">f2").reshape(-1, corpus.space.dimensions + 2)
    return halves[:, 2:].astype(np.float32)
