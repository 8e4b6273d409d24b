"""The searches that bring candidates: by meaning, keywords, date and entity, and among personal statements."""

import uuid
from datetime import timedelta
from typing import Any

from memory.index.statements import Personal
from memory.recall.candidates import Candidate, describe
from memory.recall.conversations import Conversations
from memory.recall.copies import Search, distinct
from memory.recall.corpus import COUNTED_MENTION, Corpus, literal, rows
from memory.recall.keywords import best_matches
from memory.recall.matching import literalness
from memory.recall.query import Query
from memory.recall.successors import with_successors
from memory.recall.vectors import closest, nearest

WINDOW_SLACK = timedelta(days=3)
SCANNED_IN_WINDOW = 45  # For each result.
SCANNED_PER_ENTITY = 11
MAX_ENTITIES = 8
DEEPER_FOR_PERSON = 3
SCANNED_PERSONAL = 1000  # Of each kind.
# As a share of the vector search's candidates.
PERSONAL_SHARES = {
    Personal.EVENT: 0.6,
    Personal.FACT: 0.4,
    Personal.CONSTRAINT: 0.4,
    Personal.INSTRUCTION: 0.4,
}
CANDIDATES_PER_CENTRE = 5  # The best fifth of each search bring their neighbours.
UNITS_PER_PASSAGE = 2  # Among the matches, where an LLM has drawn facts from them.
MAX_SHARE_OF_COPIES = 0.25

# The latest visible units of the query's dates.
UNITS_IN_WINDOW = """
    SELECT id, sketch FROM hindsight_unit
    WHERE {visible} AND coalesce(occurred_start, mentioned_at) BETWEEN %(start)s AND %(end)s
    ORDER BY coalesce(occurred_start, mentioned_at) DESC LIMIT {limit}
"""
# Some visible units for each entity that the query names.
UNITS_NAMING_ENTITIES = """
    SELECT u.id, u.sketch FROM unnest(%(entities)s::uuid[]) named,
        LATERAL (SELECT unit_id FROM hindsight_mention WHERE entity_id = named AND {counted} LIMIT {limit}) m,
        {units} u
"""
LATEST_PERSONAL = """
    SELECT id, sketch FROM hindsight_unit WHERE {visible} AND personal = {level:d}
    ORDER BY mentioned_at DESC LIMIT {limit:d}
"""


def gather(corpus: Corpus, query: Query, depth: int) -> list[Candidate]:
    """In the order of their documents."""
    depth *= UNITS_PER_PASSAGE if corpus.has_extracted else 1
    # Far down the keyword matches lies little that the vectors miss, unless the model cannot tell the words apart.
    is_literal = any(literalness(term.word, query) for term in query.terms)
    searches: list[tuple[Search, int]] = [
        (lambda within, limit: nearest(within, query.vector, limit), depth),
        (
            lambda within, limit: best_matches(within, query, max(limit, depth))[:limit],
            depth if is_literal else depth // 2,
        ),
    ]
    focused = [in_window(corpus, query, depth // 3), naming_entities(corpus, query, depth // 3)]
    personal = set(
        map(str, about_people(corpus, query, depth * (DEEPER_FOR_PERSON if query.asks_about_person else 1)))
    )

    def around(arms: list[list[uuid.UUID]]) -> tuple[list[Candidate], Conversations]:
        named = [list(map(str, arm)) for arm in (*arms, *focused)]
        centres = {pk for arm in named for pk in arm[: depth // CANDIDATES_PER_CENTRE]}
        units = describe(corpus, query, personal.union(*named), centres)
        joined = Conversations(units)
        return units + describe(corpus, query, joined.neighbours(centres)), joined

    arms = [search(corpus, limit) for search, limit in searches]
    units, joined = around(arms)
    if any(crowded(arm, units, limit) for arm, (_, limit) in zip(arms, searches, strict=True)):
        units, joined = around([distinct(search, corpus, limit) for search, limit in searches])
    placed = map(joined.placed, with_successors(corpus, query, units))
    return sorted(placed, key=lambda u: (u.document or 0, u.position, u.id))


def crowded(arm: list[uuid.UUID], units: list[Candidate], depth: int) -> bool:
    """Whether copies took so many of a search's places that it may have missed something."""
    if len(arm) < depth:
        return False
    ids = {pk.int for pk in arm}
    marks = [unit.fingerprint for unit in units if unit.pk.int in ids and not unit.is_observation]
    return len(marks) - len(set(marks)) > depth * MAX_SHARE_OF_COPIES


def in_window(corpus: Corpus, query: Query, limit: int) -> list[uuid.UUID]:
    if not query.window:
        return []
    source = UNITS_IN_WINDOW.format(visible=corpus.visible, limit=SCANNED_IN_WINDOW * limit)
    start, end = query.window[0] - WINDOW_SLACK, query.window[1] + WINDOW_SLACK
    return closest_among(source, corpus, query, limit, start=start, end=end)


def naming_entities(corpus: Corpus, query: Query, limit: int) -> list[uuid.UUID]:
    """It finds what keywords cannot: a merged name, or an entity that was given beside the text."""
    if not query.entities:
        return []
    source = UNITS_NAMING_ENTITIES.format(
        units=corpus.among("id = unit_id"), counted=COUNTED_MENTION, limit=SCANNED_PER_ENTITY * limit
    )
    return closest_among(source, corpus, query, limit, entities=literal(query.entities[:MAX_ENTITIES]))


def about_people(corpus: Corpus, query: Query, depth: int) -> list[uuid.UUID]:
    """An assistant suggests so much that it could take every place of the other searches."""
    searches = (
        closest(
            corpus,
            LATEST_PERSONAL.format(visible=corpus.visible, level=level, limit=SCANNED_PERSONAL),
            round(share * depth),
        )
        for level, share in PERSONAL_SHARES.items()
    )
    return [
        pk for (pk,) in rows(" UNION ALL ".join(f"({sql})" for sql in searches), {"vector": query.vector})
    ]


def closest_among(source: str, corpus: Corpus, query: Query, limit: int, **params: Any) -> list[uuid.UUID]:
    return [pk for (pk,) in rows(closest(corpus, source, limit), {"vector": query.vector, **params})]
