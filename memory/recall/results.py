"""What recall returns."""

import uuid
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from django.db.models import QuerySet

from memory.recall.rows import M, rows_of


@dataclass(frozen=True)
class Outdated:
    """A statement that a later fact has replaced, within a text of which the rest still holds."""

    start: int  # Characters of the text.
    end: int
    superseded_at: datetime
    superseded_by: uuid.UUID
    taken_back: bool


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
    relevance: float = 1.0  # From 0 to 1: how surely it is about the query. `min_relevance` is a floor on it.
    weak: bool = False  # Its relevance is so low that it may be there by chance.
    superseded_at: datetime | None = None  # When the fact that replaced it was said.
    superseded_by: uuid.UUID | None = None
    taken_back: bool = False  # The later fact ends it, and gives no new value.
    outdated: list[Outdated] = field(default_factory=list)  # If only parts of it are replaced.
    # Of an observation: the facts that prove it, latest first, and their documents.
    source_fact_ids: list[uuid.UUID] = field(default_factory=list)
    source_document_ids: list[str] = field(default_factory=list)
    speaker: str = ""
    position: int = 0  # Of its passage in the document.
    bank_id: str = ""
    role: str = ""
    said_on: date | None = None  # On the speaker's own clock.


@dataclass(frozen=True)
class RecallResult:
    results: list[Recalled]
    window: tuple[datetime, datetime] | None = None  # The time that was boosted.
    notes: list[str] = field(default_factory=list)

    @property
    def weak(self) -> bool:
        """Nothing matches well: the bank probably does not know."""
        return all(result.weak for result in self.results)

    def objects(self, among: type[M] | QuerySet[M]) -> list[M]:
        """The rows of a followed model, or of a queryset of it, that the results come from. Best first."""
        return rows_of(self.results, among)
