"""Recall: gather candidates, rank them, and return the best that fit."""

import json
import uuid
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime
from itertools import compress
from typing import Any

import numpy as np

from memory.errors import InvalidInput
from memory.events.reads import record_read
from memory.index.suggestion import suggestions
from memory.inputs.metadata import parse_metadata
from memory.inputs.scope import DEFAULT_TAG_MODE, Scope
from memory.inputs.values import (
    parse_as_of,
    parse_choice,
    parse_count,
    parse_fraction,
    parse_list,
    parse_text,
    parse_timestamp,
)
from memory.recall import ranking
from memory.recall.candidates import Candidate
from memory.recall.copies import copies_last
from memory.recall.corpus import Corpus, literal, rows
from memory.recall.currency import currency, successions
from memory.recall.gathering import gather
from memory.recall.matching import Match
from memory.recall.query import understand
from memory.recall.relevance import WEAK, relevance
from memory.recall.rerank import rerank
from memory.recall.results import Recalled, RecallResult
from memory.recall.rivals import rivals
from memory.text.dates import Window
from memory.text.words import count_tokens

# How many candidates the vector search brings. The other searches bring a share of that.
BUDGETS = {"low": 20, "mid": 45, "high": 150}
MAX_DEPTH = 500
MAX_SOURCES = 100
RESULTS_JUDGED_FOR_LANGUAGE = 3


def recall(
    bank_id: str,
    query: str,
    *,
    tags: Sequence[str] | None = None,
    tags_match: str = DEFAULT_TAG_MODE,
    tag_groups: Sequence[dict[str, Any]] | None = None,
    types: Sequence[str] | None = None,
    max_tokens: int = 4096,
    limit: int | None = None,
    budget: str = "mid",
    query_timestamp: datetime | str | None = None,
    window: tuple[datetime | str, datetime | str] | None = None,
    prefer_observations: bool = False,
    as_of: datetime | date | str | None = None,
    min_relevance: float = 0,
    metadata: Mapping[str, Any] | None = None,
) -> RecallResult:
    """The memories that best match `query`, best first, whose texts together fit `max_tokens`.

    Dates in the query, or a `window` of (start, end), boost memories of that time and exclude none.
    With `as_of`, only what had been said by then is seen, and it is judged as it stood then.
    """
    text = parse_text(query, "The query", limit=10_000)
    scope = Scope.parse(tags, tags_match, tag_groups, types)
    parse_count(max_tokens, "max_tokens")
    depth = BUDGETS[parse_choice(budget, "budget", BUDGETS)]
    if limit is not None:
        depth = min(max(depth, parse_count(limit, "limit")), MAX_DEPTH)
    until, floor = parse_as_of(as_of), parse_fraction(min_relevance, "min_relevance")
    now = parse_timestamp(query_timestamp, "query_timestamp") or until or datetime.now(UTC)
    given = parse_window(window)

    corpus = Corpus(bank_id, scope, until, parse_metadata(metadata))
    asked = understand(corpus, text, now, given)
    if not (units := gather(corpus, asked, depth)):
        return logged(corpus, RecallResult([], asked.window))
    match = Match(units, asked, corpus.space.dimensions)
    signals = ranking.score(units, asked, match)
    notes = rerank(text, units, signals, depth // 2)
    pairs = [*successions(units), *rivals(units, asked, match.own)]
    signals["current"] = currency(units, asked, pairs, np.sum(list(signals.values()), axis=0))
    relevant = relevance(units, asked, pairs).tolist()
    covered_by = covering(units) if prefer_observations else {}
    signals["sources"] = lift(covered_by, np.sum(list(signals.values()), axis=0))
    table = np.array(list(signals.values()), float).T
    # Of equal scores, the later memory first.
    order = np.lexsort(([-unit.mentioned for unit in units], -table.sum(axis=1).round(6))).tolist()
    order = copies_last([unit.fingerprint for unit in units], [n for n in order if relevant[n] >= floor])
    chosen = choose(units, order, max_tokens, limit, covered_by)
    sources = sources_of(corpus, [units[n].id for n in chosen if units[n].is_observation])
    metadatas = json.loads(f"[{','.join(units[n].metadata for n in chosen)}]")  # Far quicker than one by one.
    results = [
        recalled(units[n], own, sources.get(units[n].id, []), nonzero(signals, parts), relevant[n])
        for n, own, parts in zip(chosen, metadatas, table[chosen].tolist(), strict=True)
    ]
    notes += suggestions(corpus.space, [result.text for result in results[:RESULTS_JUDGED_FOR_LANGUAGE]])
    return logged(corpus, RecallResult(results, asked.window, notes))


def logged(corpus: Corpus, found: RecallResult) -> RecallResult:
    if corpus.log_reads:
        record_read(corpus.bank_id, "recall", [result.id for result in found.results])
    return found


def parse_window(window: Any) -> Window | None:
    if window is None:
        return None
    moments = [parse_timestamp(moment, "window") for moment in parse_list(window, "window")]
    if len(moments) != 2 or not moments[0] or not moments[1] or moments[0] > moments[1]:
        raise InvalidInput("window must be a start and an end, in that order.")
    return moments[0], moments[1]


def covering(units: list[Candidate]) -> dict[int, list[int]]:
    """By their places in `units`: for each fact, the observations that it is a source of."""
    sql = """
        SELECT fact_id::text, array_agg(observation_id::text) FROM hindsight_observation_source
        WHERE fact_id = ANY(%(ids)s::uuid[]) GROUP BY fact_id
    """
    numbers = {unit.id: number for number, unit in enumerate(units)}
    return {
        numbers[fact]: [numbers[pk] for pk in found if pk in numbers]
        for fact, found in rows(sql, {"ids": literal(numbers)})
    }


def lift(covered_by: dict[int, list[int]], scores: np.ndarray) -> np.ndarray:
    """What puts an observation just ahead of the best fact that it will stand in for."""
    lifts = np.zeros(len(scores))
    for fact, observations in covered_by.items():
        lifts[observations] = np.maximum(lifts[observations], scores[fact] - scores[observations] + 0.001)
    return lifts


def choose(
    units: list[Candidate],
    order: list[int],
    max_tokens: int,
    limit: int | None,
    covered_by: dict[int, list[int]],
) -> list[int]:
    """What is too long is passed over. A covered fact is dropped only if its observation is returned."""
    chosen: list[int] = []
    for number in order:
        tokens = count_tokens(units[number].text)
        covered = number in covered_by and any(observation in chosen for observation in covered_by[number])
        if tokens <= max_tokens and not covered and len(chosen) != limit:
            chosen.append(number)
            max_tokens -= tokens
    return chosen


def sources_of(corpus: Corpus, observations: list[str]) -> dict[str, list[list[Any]]]:
    """For each observation, the ids of its facts and of their documents, latest first."""
    if not observations:
        return {}
    sql = f"""
        SELECT json_object_agg(wanted, ARRAY(
            SELECT json_build_array(f.id, (SELECT external_id FROM hindsight_document WHERE id = f.document_id))
            FROM hindsight_observation_source, {corpus.among("id = fact_id", corpus.tagged())} f
            WHERE observation_id = wanted ORDER BY f.mentioned_at DESC LIMIT {MAX_SOURCES}
        ))::text FROM unnest(%(ids)s::uuid[]) wanted
    """
    return json.loads(rows(sql, {"ids": literal(observations)})[0][0])


def nonzero(names: Iterable[str], parts: list[float]) -> dict[str, float]:
    return dict(compress(zip(names, parts, strict=True), parts))


def recalled(
    unit: Candidate,
    metadata: dict[str, Any],
    sources: list[list[Any]],
    signals: dict[str, float],
    relevance: float,
) -> Recalled:
    return Recalled(
        id=unit.pk,
        text=unit.text,
        fact_type=unit.fact_type,
        tags=unit.tags,
        metadata=metadata,
        context=unit.context,
        document_id=unit.document_id,
        passage_id=unit.passage_id,
        mentioned_at=datetime.fromtimestamp(unit.mentioned, UTC),
        occurred_start=None if unit.start is None else datetime.fromtimestamp(unit.start, UTC),
        occurred_end=None if unit.end is None else datetime.fromtimestamp(unit.end, UTC),
        proof_count=unit.proof_count,
        score=sum(signals.values()),
        signals=signals,
        similarity=unit.similarity,
        bm25=sum(unit.term_scores),
        relevance=relevance,
        weak=relevance < WEAK,
        superseded_at=None if unit.superseded is None else datetime.fromtimestamp(unit.superseded, UTC),
        superseded_by=uuid.UUID(unit.successor) if unit.successor else None,
        source_fact_ids=[uuid.UUID(pk) for pk, _ in sources] if sources else [],
        source_document_ids=list(dict.fromkeys(name for _, name in sources if name)) if sources else [],
        speaker=unit.speaker,
        position=unit.position,
    )
