"""Putting the candidates in order. A score is a sum of signals, each of which is kept to explain it."""

import json
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from memory.kinds import Intent
from memory.recall.candidates import Candidate
from memory.recall.copies import copies_last
from memory.recall.corpus import Corpus, literal, rows
from memory.recall.currency import currency, successions
from memory.recall.features import Features, Said, features
from memory.recall.later import later_answers
from memory.recall.layout import Layout
from memory.recall.matching import Match
from memory.recall.query import Query
from memory.recall.relevance import WEAK, relevance
from memory.recall.rerank import rerank
from memory.recall.results import Recalled

# Written by `training/ranking/fit.py`. Each of the "signals" is a weighted sum of features.
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHTS = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
MAX_SOURCES = 100
# What chance matches score together in a bank of some size. The best of a tiny bank is no likelier for lacking them.
CHANCE_MATCHES = 4.0


class Ranking:
    """Of at least one candidate. Its arrays, and the numbers in `order`, go by their places in `units`."""

    def __init__(
        self, corpus: Corpus, query: Query, units: list[Candidate], depth: int, prefer_observations: bool
    ) -> None:
        self.corpus, self.query, self.units, self.depth = corpus, query, units, depth
        match, layout = Match(units, query, corpus.space.dimensions), Layout(units)
        self.said = Said(units, layout)
        self.features = features(units, query, match, layout, self.said)
        self.signals = {
            signal: np.array(list(weights.values())) @ np.array([self.features[name] for name in weights])
            for signal, weights in WEIGHTS["signals"].items()
        }
        self.notes = rerank(query.text, units, self.signals, depth // 2)
        pairs = successions(units)
        self.relevance = relevance(units, query, pairs)
        pairs += later_answers(units, query, self.scores())
        self.signals["current"] = currency(units, query, pairs, self.scores())
        self.covered_by = covering(units) if prefer_observations else {}
        self.signals["sources"] = lift(self.covered_by, self.scores())
        # Of equal scores, the later memory first.
        times = np.array([(unit.created, unit.mentioned) for unit in units]).T
        order = np.lexsort(-np.vstack([times, self.scores().round(6)])).tolist()
        self.order = copies_last([unit.fingerprint for unit in units], order)

    def scores(self) -> np.ndarray:
        return np.sum(list(self.signals.values()), axis=0)

    @cached_property
    def chances(self) -> np.ndarray:
        """How likely each candidate is to be needed for a good reply."""
        found = chance_features(self.scores(), self.relevance, self.query.intent)
        return 1 / (1 + np.exp(-sum(weight * found[name] for name, weight in WEIGHTS["chance"].items())))

    def results(self, chosen: Sequence[int]) -> list[Recalled]:
        units = [self.units[number] for number in chosen]
        sources = sources_of(self.corpus, [unit.id for unit in units if unit.is_observation])
        metadatas = json.loads(
            f"[{','.join(unit.metadata for unit in units)}]"
        )  # Far quicker than one by one.
        table = np.array(list(self.signals.values()), float).T[list(chosen)].tolist()
        signals = (dict(compress(zip(self.signals, parts, strict=True), parts)) for parts in table)
        return [
            recalled(unit, metadata, sources.get(unit.id, []), own, float(self.relevance[number]))
            for number, unit, metadata, own in zip(chosen, units, metadatas, signals, strict=True)
        ]


def chance_features(scores: np.ndarray, relevant: np.ndarray, intent: np.ndarray) -> Features:
    """The scores fall steeply when a few candidates answer, and slowly when many do or none does."""
    share = scores - np.logaddexp.reduce(scores, initial=CHANCE_MATCHES)
    everywhere = np.ones(len(scores))
    return {
        "always": everywhere,
        "score": scores,
        "share": share,
        "share, for many": intent[Intent.MANY] * share,
        "behind the best": scores - scores.max(initial=CHANCE_MATCHES),
        "many": intent[Intent.MANY] * everywhere,
        "recalling": intent[Intent.RECALL] * everywhere,
        "relevance": relevant,
        "best relevance": relevant.max() * everywhere,
    }


def covering(units: list[Candidate]) -> dict[int, list[int]]:
    """By their places in `units`: for each fact, the observations that it is a source of."""
    sql = """
        SELECT fact_id::text, array_agg(observation_id::text) FROM hindsight_observation_source
        WHERE fact_id = ANY(%(ids)s::uuid[]) GROUP BY fact_id
    """
    if not any(unit.is_observation for unit in units):
        return {}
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
        taken_back=unit.taken_back,
        outdated=list(unit.outdated),
        bank_id=unit.bank_id,
        role=unit.role,
        said_on=unit.said_on,
    )
