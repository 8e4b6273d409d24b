"""Nearest neighbours inside a scope: a scan of a small one, the HNSW index for a large one."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from memory.database import atomic, connection
from memory.index.indexing import SKETCHED_MODELS
from memory.providers.spaces import MAX_INDEXED_DIMENSIONS, index_condition
from memory.recall.corpus import Corpus, rows

ALWAYS_EXACT = 2000
# An index scan reads about all / scope entries for each one that it keeps, each at many times the cost of a
# row in an exact scan. So exact is cheaper while scope ** 2 < BREAK_EVEN * all.
BREAK_EVEN = 400
# How many entries an index scan keeps in view. A larger index needs more to find the same share of the closest.
MIN_BEAM, MAX_BEAM = 200, 1000
UNITS_PER_BEAM_ENTRY = 1500
ALWAYS_SKETCHED = 40_000
SHORTLISTED_PER_RESULT = 8
# A unit has no sketch until a worker has made it.
SHORTLIST = """
    WITH apart AS MATERIALIZED (SELECT id, sketch <~> binary_quantize(%(vector)s::halfvec) AS bits FROM ({source}) s)
    (SELECT id FROM apart ORDER BY bits LIMIT {length:d}) UNION SELECT id FROM apart WHERE bits IS NULL
"""


def nearest(corpus: Corpus, vector: str, limit: int) -> list[uuid.UUID]:
    """Closest first. `vector` is a pgvector literal."""
    quick_to_scan = corpus.space.model in SKETCHED_MODELS and corpus.size <= ALWAYS_SKETCHED
    if (
        not quick_to_scan
        and worth_the_index(corpus)
        and len(found := by_index(corpus, vector, limit)) == limit
    ):
        return found
    # Also when the index gave up first, as it does if the whole scope lies far from the query.
    sql = closest(corpus, f"SELECT id, sketch FROM hindsight_unit WHERE {corpus.visible}", limit)
    return [row[0] for row in rows(sql, {"vector": vector})]


def closest(corpus: Corpus, source: str, limit: int) -> str:
    """SQL for the closest to %(vector)s of the units whose id and sketch `source` selects.

    Reading a vector costs many times what comparing a sketch does, so only the best by their sketches are read.
    """
    if corpus.space.model in SKETCHED_MODELS:
        source = SHORTLIST.format(source=source, length=SHORTLISTED_PER_RESULT * limit)
    return f"""
        SELECT id FROM ({source}) source, {corpus.with_vector("id")} e
        ORDER BY e.vector <#> %(vector)s::halfvec LIMIT {limit:d}
    """


def worth_the_index(corpus: Corpus) -> bool:
    if corpus.size <= ALWAYS_EXACT or corpus.space.dimensions > MAX_INDEXED_DIMENSIONS:
        return False
    return corpus.size**2 > BREAK_EVEN * corpus.units_of_all_banks


def by_index(corpus: Corpus, vector: str, limit: int) -> list[uuid.UUID]:
    distance = f"vector::halfvec({corpus.space.dimensions:d}) <#> %(vector)s::halfvec"
    beam = max(MIN_BEAM, 2 * limit, corpus.units_of_all_banks // UNITS_PER_BEAM_ENTRY)
    with index_scan(min(beam, MAX_BEAM)):
        found = rows(
            f"""
            SELECT {distance}, unit_id FROM hindsight_embedding, {corpus.among("id = unit_id")} u
            WHERE {index_condition(corpus.space)} ORDER BY 1 LIMIT {limit:d}
            """,
            {"vector": vector},
        )
    return [unit_id for _, unit_id in sorted(found)]


@contextmanager
def index_scan(beam: int) -> Iterator[None]:
    """Meanwhile an ordering by distance uses the index, and reads on until its filters have let enough through."""
    with atomic():
        rows(
            "SELECT set_config('hnsw.iterative_scan', 'relaxed_order', true), set_config('enable_sort', 'off', true),"
            f" set_config('jit', 'off', true), set_config('hnsw.ef_search', '{beam:d}', true)"
        )
        yield
        connection.set_rollback(True)  # Takes the settings back, inside a caller's transaction too.
