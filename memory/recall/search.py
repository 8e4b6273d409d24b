"""Recall: find candidates, rank them, and return the best that fit the budget."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pgvector import HalfVector
from pgvector.django import MaxInnerProduct

from memory.banks import get_bank
from memory.inputs import parse_choice, parse_count, parse_text
from memory.models import MemoryUnit
from memory.recall.results import Recalled, RecallResult
from memory.retain.indexing import Vectors
from memory.scope import Scope
from memory.text.words import count_tokens

BUDGETS = {"low": 30, "mid": 80, "high": 250}


def recall(
    bank_id: str,
    query: str,
    *,
    tags: Sequence[str] | None = None,
    tags_match: str = "any",
    tag_groups: Sequence[dict[str, Any]] | None = None,
    types: Sequence[str] | None = None,
    max_tokens: int = 4096,
    limit: int | None = None,
    budget: str = "mid",
    query_timestamp: datetime | str | None = None,
    window: tuple[datetime | str, datetime | str] | None = None,
    prefer_observations: bool = False,
) -> RecallResult:
    scope = Scope.parse(tags, tags_match, tag_groups, types)
    query = parse_text(query, "The query", limit=10_000)
    depth = BUDGETS[parse_choice(budget, "budget", BUDGETS)]
    left = parse_count(max_tokens, "max_tokens")
    vectors = Vectors([query])
    units = MemoryUnit.objects.visible(get_bank(bank_id).pk, scope).filter(embeddings__space=vectors.space)
    distance = MaxInnerProduct("embeddings__vector", HalfVector(vectors.by_text[query]))
    results = []
    for u in (
        units.select_related("document").annotate(distance=distance).order_by("distance")[: limit or depth]
    ):
        if (left := left - count_tokens(u.text)) < 0:
            break
        results.append(
            Recalled(
                *(u.pk, u.text, u.fact_type, u.tags, u.metadata, u.context),
                u.document.external_id if u.document else None,
                *(u.passage_id, u.mentioned_at, u.occurred_start, u.occurred_end, u.proof_count),
                *(-u.distance, {"meaning": -u.distance}, -u.distance, 0.0),
            )
        )
    return RecallResult(results)
