"""The searches that bring candidates: by meaning, keywords, date and entity, and among personal statements."""

import uuid
from datetime import timedelta
from typing import Any, NamedTuple

from memory.index.statements import Personal
from memory.recall.candidates import Candidate, describe
from memory.recall.conversations import Conversations
from memory.recall.copies import distinct, without_repeats
from memory.recall.corpus import COUNTED_MENTION, Corpus, literal, rows
from memory.recall.keywords import best_matches, in_scope, matches
from memory.recall.matching import literalness
from memory.recall.query import Query
from memory.recall.successors import with_successors
from memory.recall.vectors import closest, is_small, nearest, sketches

WINDOW_SLACK = timedelta(days=3)
SCANNED_IN_WINDOW = 45  # For each result.
SCANNED_PER_ENTITY = 11
MAX_ENTITIES = 8
MENTIONS_READ = 5000  # Of each entity, in a bank where most of them may be other people's.
DEEPER_FOR_PERSON = 3
SCANNED_PERSONAL = 1000  # Of each kind, in a large scope.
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

NOTHING = "SELECT NULL::uuid WHERE false"
EVENT_TIME = "coalesce(occurred_start, mentioned_at)"
IN_WINDOW = "BETWEEN %(start)s AND %(end)s"
LATEST_DATED = f"{{units}} AND {EVENT_TIME} {IN_WINDOW} ORDER BY {EVENT_TIME} DESC LIMIT {{limit}}"
# Some visible units for each entity that the query names.
NAMING_ENTITIES = """
    unnest(%(entities)s::uuid[]) named, LATERAL (
        SELECT unit_id FROM (SELECT unit_id FROM hindsight_mention WHERE entity_id = named AND {counted} LIMIT {read}) m
        WHERE {in_scope} LIMIT {limit}
    ) m, {units} u
"""
LATEST_PERSONAL = """
    generate_series(1, {levels}) level,
    LATERAL (
        SELECT id, personal, sketch FROM {units} AND personal > 0 AND personal = level
        ORDER BY mentioned_at DESC LIMIT {limit}
    ) u
"""


class Found(NamedTuple):
    """By each search, best first."""

    words: list[uuid.UUID]
    meaning: list[uuid.UUID]
    dated: list[uuid.UUID]
    named: list[uuid.UUID]
    personal: list[uuid.UUID]


def gather(corpus: Corpus, query: Query, depth: int) -> list[Candidate]:
    """In the order of their documents."""
    depth *= UNITS_PER_PASSAGE if corpus.has_extracted else 1
    # Far down the keyword matches lies little that the vectors miss, unless the model cannot tell the words apart.
    by_words = depth if any(literalness(term.word, query) for term in query.terms) else depth // 2

    def around(found: Found) -> tuple[list[Candidate], Conversations]:
        *arms, personal = ([str(pk) for pk in arm] for arm in found)
        centres = {pk for arm in arms for pk in arm[: depth // CANDIDATES_PER_CENTRE]}
        units = describe(corpus, query, {*personal}.union(*arms), centres)
        joined = Conversations(units)
        return units + describe(corpus, query, joined.neighbours(centres)), joined

    found = search(corpus, query, depth, by_words)
    units, joined = around(found)
    if crowded(found.meaning, units, depth) or crowded(found.words, units, by_words):
        fewer = without_repeats(corpus)
        meaning = distinct(lambda within, limit: nearest(within, query.encoded.vector, limit), fewer, depth)
        words = distinct(lambda within, limit: best_matches(within, query, limit), fewer, by_words)
        units, joined = around(found._replace(meaning=meaning, words=words))
    placed = map(joined.placed, with_successors(corpus, query, units))
    return sorted(placed, key=lambda u: (u.document or 0, u.position, u.id))


def search(corpus: Corpus, query: Query, depth: int, by_words: int) -> Found:
    """In one statement. A scope that is small enough is read once for all the searches."""
    vector, few, small = query.encoded.vector, depth // 3, is_small(corpus)
    params: dict[str, Any] = {"vector": query.vector, "entities": literal(query.entities[:MAX_ENTITIES])}
    searches = {
        "words": matches(corpus, query, depth, by_words, "scope" if small else ""),
        "personal": about_people(corpus, query, depth),
    }
    if small:
        times = [f"{EVENT_TIME} AS event_time"] if query.window else []
        read = {
            "scope": sketches(corpus, vector, corpus.units, "personal", *times),
            "personal": "SELECT id, personal, bits FROM scope WHERE personal > 0",
        }
        searches["meaning"] = closest(corpus, "scope", depth)
    else:
        personal = LATEST_PERSONAL.format(
            levels=len(PERSONAL_SHARES), units=corpus.units, limit=SCANNED_PERSONAL
        )
        read = {"personal": sketches(corpus, vector, personal, "personal")}
    if query.window:
        params |= {"start": query.window[0] - WINDOW_SLACK, "end": query.window[1] + WINDOW_SLACK}
        if small:
            read["dated"] = f"SELECT id, bits FROM scope WHERE event_time {IN_WINDOW}"
        else:
            dated = LATEST_DATED.format(units=corpus.units, limit=SCANNED_IN_WINDOW * few)
            read["dated"] = sketches(corpus, vector, dated)
        searches["dated"] = closest(corpus, "dated", few)
    if query.entities:  # It finds what keywords cannot: a merged name, or one that was given beside the text.
        naming = NAMING_ENTITIES.format(
            counted=COUNTED_MENTION,
            read=MENTIONS_READ,
            in_scope=in_scope(corpus, "scope" if small else ""),
            limit=SCANNED_PER_ENTITY * few,
            units=corpus.among("id = unit_id"),
        )
        read["named"], searches["named"] = sketches(corpus, vector, naming), closest(corpus, "named", few)
    tables = ", ".join(f"{name} AS MATERIALIZED ({sql})" for name, sql in read.items())
    arrays = ", ".join(f"ARRAY({searches.get(name) or NOTHING})" for name in Found._fields)
    found = Found(*rows(f"WITH {tables} SELECT {arrays}", params)[0])
    return found if small else found._replace(meaning=nearest(corpus, vector, depth))


def about_people(corpus: Corpus, query: Query, depth: int) -> str:
    """An assistant suggests so much that it could take every place of the other searches."""
    depth *= DEEPER_FOR_PERSON if query.asks_about_person else 1
    wanted = ", ".join(f"({level:d}, {round(share * depth)})" for level, share in PERSONAL_SHARES.items())
    each = closest(corpus, "personal", "places", "personal = level")
    return f"SELECT id FROM (VALUES {wanted}) wanted (level, places), LATERAL ({each}) found"


def crowded(arm: list[uuid.UUID], units: list[Candidate], depth: int) -> bool:
    """Whether copies took so many of a search's places that it may have missed something."""
    if len(arm) < depth:
        return False
    ids = {pk.int for pk in arm}
    marks = [unit.fingerprint for unit in units if unit.pk.int in ids and not unit.is_observation]
    return len(marks) - len(set(marks)) > depth * MAX_SHARE_OF_COPIES
