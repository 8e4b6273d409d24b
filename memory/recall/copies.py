"""Keeping what was said many times from taking every place among the candidates."""

import uuid
from collections import Counter
from collections.abc import Callable

from memory.recall.corpus import Corpus, literal, rows
from memory.recall.vectors import is_small

Search = Callable[[Corpus, int], list[uuid.UUID]]

WIDE_LIMIT = 500
MAX_PASSES = 4

FINGERPRINTS = """
    SELECT wanted, fingerprint FROM unnest(%(ids)s::uuid[]) WITH ORDINALITY found (wanted, place),
        LATERAL (SELECT fingerprint FROM hindsight_unit_terms WHERE unit_id = wanted OFFSET 0) t ORDER BY place
"""
# For each fingerprint, the fact that says it last, and the observation. The query may have matched the context
# of the best copy, so the last to have that context is there too.
LATEST_COPIES = """
    SELECT DISTINCT ON (wanted, u.fact_type = 'observation', u.context = best.context) wanted, u.id
    FROM unnest(%(marks)s::bigint[], %(best)s::uuid[]) found (wanted, best_id),
        LATERAL (SELECT context FROM hindsight_unit WHERE id = best_id OFFSET 0) best,
        LATERAL (SELECT unit_id FROM hindsight_unit_terms WHERE fingerprint = wanted OFFSET 0) t, {units} u
    ORDER BY wanted, u.fact_type = 'observation', u.context = best.context, u.mentioned_at DESC, u.created_at DESC
"""
NOT_AMONG = (
    "(SELECT fingerprint FROM hindsight_unit_terms WHERE unit_id = hindsight_unit.id) <> ALL('{marks}')"
)
# The latest unit that has each text and context, if at least half of the scope repeats another's.
LATEST_OF_EACH_TEXT = """
    SELECT array_agg(id) FILTER (WHERE place = 1) FROM (
        SELECT id, row_number() OVER (
            PARTITION BY hashtextextended(text, hashtextextended(context, 0)), bank_id, occurred_start, fact_type
            ORDER BY mentioned_at DESC, created_at DESC
        ) AS place FROM {units}
    ) units HAVING 2 * count(*) FILTER (WHERE place = 1) <= count(*) AND count(*) > 0
"""


def without_repeats(corpus: Corpus) -> Corpus:
    """Spares `distinct` its further passes in a scope that is mostly repeats, as a sensor's readings are."""
    if not (found := is_small(corpus) and rows(LATEST_OF_EACH_TEXT.format(units=corpus.units))):
        return corpus
    [(ids,)] = found
    fewer = corpus.narrowed(f"id = ANY('{literal(ids)}'::uuid[])")
    fewer.size = len(ids)
    return fewer


def distinct(search: Search, corpus: Corpus, limit: int) -> list[uuid.UUID]:
    """What `search` finds when copies count once. It costs several searches, so it is for a crowded result."""
    first: dict[int, uuid.UUID] = {}
    counts: Counter[int] = Counter()
    rest = corpus
    for _ in range(MAX_PASSES):
        found = search(rest, WIDE_LIMIT)
        for pk, mark in rows(FINGERPRINTS, {"ids": found}):
            first.setdefault(mark or pk.int >> 65, pk)  # A unit without a fingerprint is no copy.
            counts[mark] += 1
        if len(first) >= limit or len(found) < WIDE_LIMIT:
            break
        rest = corpus.narrowed(NOT_AMONG.format(marks=literal(first)))
    marks = list(first)[:limit]
    latest: dict[int, list[uuid.UUID]] = {}
    if repeated := [mark for mark in marks if counts[mark] > 1]:
        params = {"marks": repeated, "best": [first[mark] for mark in repeated]}
        for mark, pk in rows(LATEST_COPIES.format(units=corpus.among("id = unit_id")), params):
            latest.setdefault(mark, []).append(pk)
    return [pk for mark in marks for pk in latest.get(mark, [first[mark]])]


def copies_last(marks: list[int | None], order: list[int]) -> list[int]:
    """`order`, with every unit that repeats a better one moved behind all that do not."""
    seen: set[int | None] = set()
    firsts: list[int] = []
    repeats: list[int] = []
    for number in order:
        mark = marks[number]
        (repeats if mark is not None and mark in seen else firsts).append(number)
        seen.add(mark)
    return firsts + repeats
