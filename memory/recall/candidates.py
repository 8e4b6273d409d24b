"""Gathering the candidates of one recall from every signal, with what is needed to rank them."""

import uuid
from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from memory.index.indexing import vector_literal
from memory.recall.copies import Search, distinct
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
MAX_SHARE_OF_COPIES = 0.25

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
# The fact that had replaced the unit `u` by a given time. A person's word comes first, then a key's.
SUCCESSOR = """
    SELECT n.id, n.mentioned_at FROM hindsight_supersession s,
        LATERAL (SELECT id, mentioned_at FROM hindsight_unit WHERE id = s.new_id OFFSET 0) n
    WHERE s.old_id = {old} AND s.undone_at IS NULL AND n.mentioned_at <= %(as_of)s::timestamptz
    ORDER BY s.decided_by <> 'person', s.decided_by <> 'key', n.mentioned_at LIMIT 1
"""
# An observation is replaced when the fact that last said it is.
FACT_OR_LATEST_SOURCE = """
    CASE WHEN u.fact_type <> 'observation' THEN u.id ELSE (
        SELECT f.id FROM hindsight_observation_source,
            LATERAL (SELECT id, mentioned_at FROM hindsight_unit WHERE id = fact_id OFFSET 0) f
        WHERE observation_id = u.id ORDER BY f.mentioned_at DESC LIMIT 1
    ) END
"""
# Everything that follows from the given facts, however long the chain.
LATER_FACTS = """
    WITH RECURSIVE later (id) AS (
        SELECT unnest(%(ids)s::uuid[])
        UNION SELECT successor.id FROM later, LATERAL ({successor}) successor
    ) SELECT id::text FROM later
"""
# One row for each visible candidate.
CANDIDATES = """
    SELECT {columns} FROM ({ids}) ids, {units} u LEFT JOIN {vectors} e ON true,
        LATERAL (SELECT terms, fingerprint FROM hindsight_unit_terms WHERE unit_id = u.id OFFSET 0) t
        LEFT JOIN LATERAL ({successor}) successor ON true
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
    fingerprint: int | None
    created: float
    is_observation: bool
    successor: str | None
    superseded: float | None


@dataclass
class Pool:
    candidates: list[Candidate]
    # For a unit that a good match leads to: each such match, and how specific the link is (at most 1).
    links: dict[str, list[tuple[str, float]]]


def gather(corpus: Corpus, query: Query, depth: int) -> Pool:
    vector = vector_literal(query.encoded.vector)
    searches: list[Search] = [
        lambda within, limit: nearest(within, vector, limit),
        lambda within, limit: best_matches(within, query, limit),
    ]
    arms = [search(corpus, depth) for search in searches]
    pool = pool_around(corpus, query, vector, arms, depth)
    if any(crowded(arm, pool, depth) for arm in arms):
        pool = pool_around(corpus, query, vector, [distinct(s, corpus, depth) for s in searches], depth)
    add_successors(corpus, query, vector, pool.candidates)
    return pool


def crowded(arm: list[uuid.UUID], pool: Pool, depth: int) -> bool:
    """Whether copies took so many of a search's places that it may have missed something."""
    if len(arm) < depth:
        return False
    ids = set(map(str, arm))
    marks = [unit.fingerprint for unit in pool.candidates if unit.id in ids and not unit.is_observation]
    return len(marks) - len(set(marks)) > depth * MAX_SHARE_OF_COPIES


def add_successors(corpus: Corpus, query: Query, vector: str, units: list[Candidate]) -> None:
    """What replaced a candidate is one too, in whatever words it was said."""
    known = {unit.id for unit in units}
    if missing := {unit.successor for unit in units if unit.successor} - known:
        sql = LATER_FACTS.format(successor=SUCCESSOR.format(old="later.id"))
        later = {row[0] for row in rows(sql, {"ids": literal(missing), "as_of": corpus.as_of or "infinity"})}
        units += describe(corpus, query, vector, later - known, set())


def pool_around(corpus: Corpus, query: Query, vector: str, arms: list[list[uuid.UUID]], depth: int) -> Pool:
    seeds = [pk for arm in arms for pk in arm[:HOP_SEEDS]]
    arms = [*arms, in_window_or_named(corpus, query, vector, depth // 3)]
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
        "fingerprint": "t.fingerprint",
        "created": "date_part('epoch', u.created_at)",
        "is_observation": "u.fact_type = 'observation'",
        "successor": "successor.id::text",
        "superseded": "date_part('epoch', successor.mentioned_at)",
    }
    sql = CANDIDATES.format(
        columns=", ".join(columns[name] for name in Candidate._fields),
        ids=FOUND_AND_NEIGHBOURS,
        units=corpus.among("id = wanted"),
        vectors=corpus.with_vector("u.id"),
        successor=SUCCESSOR.format(old=FACT_OR_LATEST_SOURCE),
    )
    params = {
        "vector": vector,
        "found": literal(found),
        "centres": literal(centres),
        "entities": query.entities,
        "as_of": corpus.as_of or "infinity",
    }
    return list(map(Candidate._make, rows(sql, params)))


def literal(ids: set[str]) -> str:
    return f"{{{','.join(ids)}}}"
