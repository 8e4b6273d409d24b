"""Gathering the candidates of one recall from every signal, with what is needed to rank them."""

import uuid
from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from memory.index.indexing import vector_literal
from memory.recall.corpus import Corpus, rows
from memory.recall.keywords import best_matches, term_scores
from memory.recall.query import Query
from memory.recall.vectors import nearest

REACH = 2  # Passages on either side.
MAX_NEIGHBOURS = 20
# An entity with more mentions than this links nothing in particular.
MAX_FAN_OUT = 12
HOP_SEEDS = 3
WINDOW_SLACK = timedelta(days=3)
SCANNED_PER_RESULT = 15
MAX_ENTITIES = 8

# The latest visible units of the query's dates.
UNITS_IN_WINDOW = """
    SELECT id FROM hindsight_unit
    WHERE {visible} AND coalesce(occurred_start, mentioned_at) BETWEEN %(start)s AND %(end)s
    ORDER BY coalesce(occurred_start, mentioned_at) DESC LIMIT {limit}
"""
# Some visible units for each entity that the query names.
UNITS_NAMING_ENTITIES = """
    SELECT u.id FROM unnest(%(entities)s::uuid[]) named,
        LATERAL (SELECT unit_id FROM hindsight_mention WHERE entity_id = named LIMIT {limit}) m, {units} u
"""
# The closest in meaning among the units of `source`.
CLOSEST_AMONG = (
    "(SELECT id FROM ({source}) s, {vectors} e ORDER BY e.vector <#> %(vector)s::halfvec LIMIT {limit})"
)
# For each seed, the units that share a rare entity with it, and its causes and effects.
LINKED_UNITS = f"""
    SELECT seed::text, other::text, strength FROM unnest(%(seeds)s::uuid[]) seed, LATERAL (
        SELECT unnest(units) AS other, 1 / sqrt(greatest(cardinality(units) - 1, 1)) AS strength FROM (
            SELECT ARRAY(SELECT unit_id FROM hindsight_mention WHERE entity_id = own.entity_id
                LIMIT {MAX_FAN_OUT + 1}) AS units
            FROM hindsight_mention own WHERE unit_id = seed LIMIT {MAX_ENTITIES}
        ) shared WHERE cardinality(units) <= {MAX_FAN_OUT}
        UNION ALL (SELECT effect_id, 1 FROM hindsight_causal_link WHERE cause_id = seed LIMIT {MAX_FAN_OUT})
        UNION ALL (SELECT cause_id, 1 FROM hindsight_causal_link WHERE effect_id = seed LIMIT {MAX_FAN_OUT})
    ) linked WHERE other <> seed
"""
# The ids that were found, and those of the units around each centre.
FOUND_AND_NEIGHBOURS = f"""
    SELECT unnest(%(found)s::uuid[]) AS wanted
    UNION SELECT beside.id FROM unnest(%(centres)s::uuid[]) centre,
        LATERAL (SELECT document_id, position FROM hindsight_unit WHERE id = centre OFFSET 0) c,
        LATERAL (
            SELECT id FROM hindsight_unit WHERE document_id = c.document_id
                AND position BETWEEN c.position - {REACH} AND c.position + {REACH} LIMIT {MAX_NEIGHBOURS}
        ) beside
"""
# How many of the query's entities the unit `u` mentions.
ENTITY_COUNT = """
    (SELECT count(*) FROM hindsight_mention WHERE unit_id = u.id AND (entity_id = ANY(%(entities)s)) IS TRUE)
"""
# One row for each visible candidate.
CANDIDATES = """
    SELECT {columns} FROM ({ids}) ids, {units} u LEFT JOIN {vectors} e ON true,
        LATERAL (SELECT terms FROM hindsight_unit_terms WHERE unit_id = u.id OFFSET 0) t
"""


class Candidate(NamedTuple):
    id: str
    text: str
    speaker: str
    document: int | None
    position: int
    proof_count: int
    mentioned: float  # Times are seconds since 1970.
    start: float | None
    end: float | None
    length: int
    similarity: float
    signs: bytes
    term_scores: list[float]
    entities: int  # How many of the query's it mentions.


@dataclass
class Pool:
    candidates: list[Candidate]
    # For a unit that a good match leads to: each such match, and how specific the link is (at most 1).
    links: dict[str, list[tuple[str, float]]]


def gather(corpus: Corpus, query: Query, depth: int) -> Pool:
    vector = vector_literal(query.encoded.vector)
    arms = [nearest(corpus, vector, depth), best_matches(corpus, query, depth)]
    seeds = [pk for arm in arms for pk in arm[:HOP_SEEDS]]
    arms.append(in_window_or_named(corpus, query, vector, depth // 3))
    links = hop(seeds)
    found = {*(str(pk) for arm in arms for pk in arm), *links}
    centres = {str(pk) for arm in arms for pk in arm[: depth // 3]}
    return Pool(describe(corpus, query, vector, found, centres) if found else [], links)


def in_window_or_named(corpus: Corpus, query: Query, vector: str, limit: int) -> list[uuid.UUID]:
    """The closest in meaning among the units of the query's dates, and among those that mention its entities."""
    scanned = 3 * limit * SCANNED_PER_RESULT
    sources = []
    params: dict[str, Any] = {"vector": vector, "entities": query.entities[:MAX_ENTITIES]}
    if query.window:
        sources.append(UNITS_IN_WINDOW.format(visible=corpus.visible, limit=scanned))
        params |= {"start": query.window[0] - WINDOW_SLACK, "end": query.window[1] + WINDOW_SLACK}
    if query.entities:
        sources.append(UNITS_NAMING_ENTITIES.format(units=corpus.among("id = unit_id"), limit=scanned // 4))
    vectors = corpus.with_vector("id")
    ranked = [CLOSEST_AMONG.format(source=source, vectors=vectors, limit=limit) for source in sources]
    return [row[0] for row in rows(" UNION ALL ".join(ranked), params)] if ranked else []


def hop(seeds: list[uuid.UUID]) -> dict[str, list[tuple[str, float]]]:
    """One step from the best matches, through rare entities and causes. `describe` drops what is out of scope."""
    links = defaultdict(list)
    for seed, other, strength in rows(LINKED_UNITS, {"seeds": list(set(seeds))}):
        links[other].append((seed, strength))
    return links


def describe(
    corpus: Corpus, query: Query, vector: str, found: set[str], centres: set[str]
) -> list[Candidate]:
    """The visible ones of `found`, and the neighbours of `centres`. A change of model can leave one no vector."""
    columns = {
        "id": "u.id::text",
        "text": "u.text",
        "speaker": "u.speaker",
        "document": "u.document_id",
        "position": "u.position",
        "proof_count": "u.proof_count",
        "mentioned": "date_part('epoch', u.mentioned_at)",
        "start": "date_part('epoch', u.occurred_start)",
        "end": "date_part('epoch', coalesce(u.occurred_end, u.occurred_start))",
        "length": "cardinality(terms)",
        "similarity": "coalesce(-(e.vector <#> %(vector)s::halfvec), 0)",
        "signs": "coalesce(e.signs, '')",
        "term_scores": f"ARRAY[{', '.join(term_scores(query))}]::float4[]",
        "entities": ENTITY_COUNT if query.entities else "0",
    }
    sql = CANDIDATES.format(
        columns=", ".join(columns[name] for name in Candidate._fields),
        ids=FOUND_AND_NEIGHBOURS,
        units=corpus.among("id = wanted"),
        vectors=corpus.with_vector("u.id"),
    )
    params = {
        "vector": vector,
        "found": literal(found),
        "centres": literal(centres),
        "entities": query.entities,
    }
    return list(map(Candidate._make, rows(sql, params)))


def literal(ids: set[str]) -> str:
    return f"{{{','.join(ids)}}}"
