"""Nearest neighbours inside a scope: an exact scan of a small one, the HNSW index for a large one."""

import uuid
from collections.abc import Sequence

from django.db import transaction

from memory.models import MemoryUnit
from memory.providers.spaces import MAX_INDEXED_DIMENSIONS, index_condition
from memory.recall.corpus import Corpus, rows
from memory.scope import Scope

ALWAYS_EXACT = 2000
# An index scan reads about all / scope entries for each one that it keeps, each at many times the cost of a
# row in an exact scan. So exact is cheaper while scope ** 2 < BREAK_EVEN * all.
BREAK_EVEN = 400
MIN_BEAM = 200


def nearest(corpus: Corpus, vector: str, limit: int) -> list[uuid.UUID]:
    """Closest first. `vector` is a pgvector literal."""
    if worth_the_index(corpus) and len(found := by_index(corpus, vector, limit)) == limit:
        return found
    # Also when the index gave up first, as it does if the whole scope lies far from the query.
    sql = f"""
        SELECT id FROM hindsight_unit, {corpus.with_vector("id")} e WHERE {corpus.visible}
        ORDER BY e.vector <#> %(vector)s::halfvec LIMIT {limit:d}
    """
    return [row[0] for row in rows(sql, {"vector": vector})]


def worth_the_index(corpus: Corpus) -> bool:
    if corpus.size <= ALWAYS_EXACT or corpus.space.dimensions > MAX_INDEXED_DIMENSIONS:
        return False
    [(everything,)] = rows("SELECT sum(indexed_units) FROM hindsight_bank_counter")
    return corpus.size**2 > BREAK_EVEN * everything


def by_index(corpus: Corpus, vector: str, limit: int) -> list[uuid.UUID]:
    distance = f"vector::halfvec({corpus.space.dimensions:d}) <#> %(vector)s::halfvec"
    beam = min(max(2 * limit, MIN_BEAM), 1000)
    with transaction.atomic():
        rows(
            "SELECT set_config('hnsw.iterative_scan', 'relaxed_order', true), set_config('enable_sort', 'off', true),"
            f" set_config('jit', 'off', true), set_config('hnsw.ef_search', '{beam}', true)"
        )
        found = rows(
            f"""
            SELECT {distance}, unit_id FROM hindsight_embedding, {corpus.among("id = unit_id")} u
            WHERE {index_condition(corpus.space)} ORDER BY 1 LIMIT {limit:d}
            """,
            {"vector": vector},
        )
        transaction.set_rollback(True)  # Takes the settings back, inside a caller's transaction too.
    return [unit_id for _, unit_id in sorted(found)]


def nearest_to_units(bank_id: str, scope: Scope, units: Sequence[MemoryUnit], limit: int) -> list[MemoryUnit]:
    """The scope's units that lie closest to any of `units`, each of which gets its best match first."""
    corpus = Corpus(bank_id, scope)
    wanted = f"unnest(%(ids)s::uuid[]) id, {corpus.with_vector('id')} e"
    params = {"ids": [unit.pk for unit in units]}
    if worth_the_index(corpus):
        lists = [nearest(corpus, row[0], limit) for row in rows(f"SELECT vector::text FROM {wanted}", params)]
    else:  # Reading the scope costs far more than the distances, so all the units share one reading.
        sql = f"""
            WITH scope AS MATERIALIZED (
                SELECT id, e.vector FROM hindsight_unit, {corpus.with_vector("id")} e WHERE {corpus.visible}
            )
            SELECT ARRAY(SELECT id FROM scope ORDER BY scope.vector <#> e.vector LIMIT {limit:d}) FROM {wanted}
        """
        lists = [row[0] for row in rows(sql, params)]
    ranks: dict[uuid.UUID, int] = {}
    for closest in lists:
        for rank, pk in enumerate(closest):
            ranks[pk] = min(rank, ranks.get(pk, rank))
    best = sorted(ranks, key=ranks.__getitem__)[:limit]
    found = MemoryUnit.objects.visible(bank_id, scope).in_bulk(best)
    return [found[pk] for pk in best if pk in found]
