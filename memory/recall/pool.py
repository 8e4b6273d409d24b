"""Gathering the candidates of one recall from every signal, with what is needed to rank them."""

import uuid
from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from memory.recall.corpus import Corpus, rows
from memory.recall.keywords import best_matches, term_scores
from memory.recall.query import Query
from memory.recall.vectors import nearest
from memory.retain.indexing import vector_literal

REACH = 2  # Passages on either side.
MAX_NEIGHBOURS = 20
# An entity with more mentions than this links nothing in particular.
MAX_FAN_OUT = 12
HOP_SEEDS = 3
WINDOW_SLACK = timedelta(days=3)
SCANNED_PER_RESULT = 15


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
    sources, params = [], {"vector": vector, "entities": query.entities[:8]}
    if query.window:
        time = "coalesce(occurred_start, mentioned_at)"
        sources.append(
            f"SELECT id FROM hindsight_unit WHERE {corpus.visible} AND {time} BETWEEN %(start)s AND %(end)s"
            f" ORDER BY {time} DESC LIMIT {scanned}"
        )
        params |= {"start": query.window[0] - WINDOW_SLACK, "end": query.window[1] + WINDOW_SLACK}  # type: ignore[dict-item]
    if query.entities:
        sources.append(
            "SELECT u.id FROM unnest(%(entities)s::uuid[]) named, LATERAL (SELECT unit_id FROM hindsight_mention"
            f" WHERE entity_id = named LIMIT {scanned // 4}) m, {corpus.among('id = unit_id')} u"
        )
    ranked = [
        f"(SELECT id FROM ({source}) s, {corpus.with_vector('id')} e"
        f" ORDER BY e.vector <#> %(vector)s::halfvec LIMIT {limit})"
        for source in sources
    ]
    return [row[0] for row in rows(" UNION ALL ".join(ranked), params)] if ranked else []


def hop(seeds: list[uuid.UUID]) -> dict[str, list[tuple[str, float]]]:
    """One step from the best matches, through rare entities and causes. `describe` drops what is out of scope."""
    sql = f"""
        SELECT seed::text, other::text, strength FROM unnest(%(seeds)s::uuid[]) seed, LATERAL (
            SELECT unnest(units) AS other, 1 / sqrt(greatest(cardinality(units) - 1, 1)) AS strength FROM (
                SELECT ARRAY(SELECT unit_id FROM hindsight_mention WHERE entity_id = own.entity_id
                    LIMIT {MAX_FAN_OUT + 1}) AS units
                FROM hindsight_mention own WHERE unit_id = seed LIMIT 8
            ) shared WHERE cardinality(units) <= {MAX_FAN_OUT}
            UNION ALL (SELECT effect_id, 1 FROM hindsight_causal_link WHERE cause_id = seed LIMIT {MAX_FAN_OUT})
            UNION ALL (SELECT cause_id, 1 FROM hindsight_causal_link WHERE effect_id = seed LIMIT {MAX_FAN_OUT})
        ) linked WHERE other <> seed
    """
    links = defaultdict(list)
    for seed, other, strength in rows(sql, {"seeds": list(set(seeds))}):
        links[other].append((seed, strength))
    return links


def describe(
    corpus: Corpus, query: Query, vector: str, found: set[str], centres: set[str]
) -> list[Candidate]:
    """The visible ones of `found`, and the neighbours of `centres`. A change of model can leave one no vector."""
    named = "SELECT count(*) FROM hindsight_mention WHERE unit_id = u.id AND (entity_id = ANY(%(entities)s)) IS TRUE"
    sql = f"""
        SELECT u.id::text, u.text, u.speaker, u.document_id, u.position, u.proof_count,
            date_part('epoch', u.mentioned_at), date_part('epoch', u.occurred_start),
            date_part('epoch', coalesce(u.occurred_end, u.occurred_start)), cardinality(terms),
            coalesce(-(e.vector <#> %(vector)s::halfvec), 0), coalesce(e.signs, ''),
            ARRAY[{", ".join(term_scores(query))}]::float4[],
            {f"({named})" if query.entities else 0}
        FROM (
            SELECT unnest(%(found)s::uuid[]) AS wanted
            UNION SELECT beside.id FROM unnest(%(centres)s::uuid[]) centre,
                LATERAL (SELECT document_id, position FROM hindsight_unit WHERE id = centre OFFSET 0) c,
                LATERAL (
                    SELECT id FROM hindsight_unit WHERE document_id = c.document_id
                        AND position BETWEEN c.position - {REACH} AND c.position + {REACH} LIMIT {MAX_NEIGHBOURS}
                ) beside
        ) ids, {corpus.among("id = wanted")} u LEFT JOIN {corpus.with_vector("u.id")} e ON true,
            LATERAL (SELECT terms FROM hindsight_unit_terms WHERE unit_id = u.id OFFSET 0) t
    """
    params = {
        "vector": vector,
        "found": literal(found),
        "centres": literal(centres),
        "entities": query.entities,
    }
    return list(map(Candidate._make, rows(sql, params)))


def literal(ids: set[str]) -> str:
    return f"{{{','.join(ids)}}}"
