"""What recall returns."""

import uuid
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Recalled:
    id: uuid.UUID
    text: str
    fact_type: str
    tags: list[str]
    metadata: dict[str, Any]
    context: str
    document_id: str | None
    passage_id: uuid.UUID | None
    mentioned_at: datetime
    occurred_start: datetime | None
    occurred_end: datetime | None
    proof_count: int
    score: float
    signals: dict[str, float]  # What each signal added to `score`, by name. The names may change.
    similarity: float  # Cosine, to the query.
    bm25: float


@dataclass(frozen=True)
class RecallResult:
    results: list[Recalled]
    window: tuple[datetime, datetime] | None = None  # The time that was boosted.
    notes: list[str] = field(default_factory=list)
