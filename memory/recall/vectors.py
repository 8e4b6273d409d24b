"""Nearest neighbours inside a scope: a scan of a small one, the HNSW index for a large one."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from memory.database import atomic, connection
from memory.index.indexing import vector_literal
from memory.providers.spaces import MAX_INDEXED_DIMENSIONS, index_condition
from memory.recall.corpus import Corpus, rows

# A scope is small up to this many units, by whether the model has sketches.
SMALL = {False: 2000, True: 40_000}
# An index scan reads about all / scope entries for each one that it keeps, each at many times the cost of a
# row in a scan of the scope, and it misses more. So the scope is scanned while scope ** 2 < BREAK_EVEN * all.
BREAK_EVEN = {False: 400, True: 40_000}
# How many entries an index scan keeps in view. A larger index needs more to find the same share of the closest.
MIN_BEAM, MAX_BEAM = 200, 1000
UNITS_PER_BEAM_ENTRY = 1000
SHORTLISTED_PER_RESULT, MORE_IN_LARGE_SCOPE = 4, 2
# The sign of a small part of the query's vector says little, so only this share of a sketch is compared.
COMPARED_SHARE = 0.55


def nearest(corpus: Corpus, vector: np.ndarray, limit: int) -> list[uuid.UUID]:
    """Closest first."""
    if worth_the_index(corpus) and len(found := by_index(corpus, vector, limit)) == limit:
        return found
    # Also when the index gave up first, as it does if the whole scope lies far from the query.
    sql = closest(corpus, f"({sketches(corpus, vector, corpus.units)}) scope", limit)
    return [pk for (pk,) in rows(sql, {"vector": vector_literal(vector)})]


def sketches(corpus: Corpus, vector: np.ndarray, units: str, *columns: str) -> str:
    """SQL for each unit's id, and in how many `bits` its sketch differs from the vector."""
    bits = "NULL::int"
    if corpus.uses_sketches:
        sizes = np.abs(vector)
        compared = sizes >= np.sort(sizes)[-int(COMPARED_SHARE * len(sizes))]
        mask, signs = (np.packbits(each).tobytes().hex() for each in (compared, compared & (vector > 0)))
        bits = f"(sketch & x'{mask}') <~> x'{signs}'"
    return f"SELECT {', '.join(['id', *columns])}, {bits} AS bits FROM {units}"


def closest(corpus: Corpus, among: str, limit: int | str, condition: str = "true") -> str:
    """SQL for the closest to %(vector)s among some `sketches`.

    Reading a vector costs many times what comparing a sketch does, so only the best by their sketches are read,
    and those that have none yet.
    """
    ids = f"SELECT id FROM {among} WHERE {condition}"
    if corpus.uses_sketches:
        each = SHORTLISTED_PER_RESULT * (1 if is_small(corpus) else MORE_IN_LARGE_SCOPE)
        rest = f"UNION {ids} AND bits IS NULL" if corpus.lacks_sketches else ""
        ids = f"({ids} ORDER BY bits LIMIT {each} * {limit}) {rest}"
    return f"""
        SELECT id FROM ({ids}) shortlist, {corpus.with_vector("id")} e
        ORDER BY e.vector <#> %(vector)s::halfvec LIMIT {limit}
    """


def is_small(corpus: Corpus) -> bool:
    return corpus.size <= SMALL[corpus.uses_sketches]


def worth_the_index(corpus: Corpus) -> bool:
    if is_small(corpus) or corpus.space.dimensions > MAX_INDEXED_DIMENSIONS:
        return False
    all_sketched = corpus.uses_sketches and not corpus.lacks_sketches
    return corpus.size**2 > BREAK_EVEN[all_sketched] * corpus.units_of_all_banks


def by_index(corpus: Corpus, vector: np.ndarray, limit: int) -> list[uuid.UUID]:
    distance = f"vector::halfvec({corpus.space.dimensions:d}) <#> '{vector_literal(vector)}'::halfvec"
    beam = max(MIN_BEAM, 2 * limit, corpus.units_of_all_banks // UNITS_PER_BEAM_ENTRY)
    with index_scan(min(beam, MAX_BEAM)):
        found = rows(
            f"""
            SELECT {distance}, unit_id FROM hindsight_embedding, {corpus.among("id = unit_id")} u
            WHERE {index_condition(corpus.space)} ORDER BY 1 LIMIT {limit:d}
            """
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
