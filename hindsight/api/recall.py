"""Recall, and what a caller may ask to have included with it."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.http import HttpResponse
from pydantic import Field, PlainSerializer, WithJsonSchema

from hindsight.api.monitoring import RECALL_SECONDS
from hindsight.api.routing import Router
from hindsight.api.turns import turn_to_search
from hindsight.api.wire import Asking, Budget, Count, FactType, In, Metadata, Out
from memory import api
from memory.inputs.stand_ins import with_stand_ins
from memory.insight import evidence
from memory.models import MemoryUnit

router = Router(tags=["Retain, recall, reflect"])

# With "+00:00", as every other route writes it. pydantic would write "Z".
Moment = Annotated[
    datetime,
    PlainSerializer(datetime.isoformat, str, when_used="json"),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]


class EntityOptions(In):
    max_tokens: int = Field(default=500, description="Entities carry no text, so this never binds.")


class ChunkOptions(In):
    max_tokens: Count = 8192


class SourceFactOptions(In):
    max_tokens: int = Field(default=4096, ge=-1, description="-1 means no limit.")
    max_tokens_per_observation: int = Field(default=-1, ge=-1)


class IncludeOptions(In):
    null_clears = ("entities",)
    entities: EntityOptions | None = EntityOptions()
    chunks: ChunkOptions | None = None
    source_facts: SourceFactOptions | None = None


class MinScores(In):
    semantic: float | None = None
    keyword: float | None = None
    final: float | None = None


class TemporalWindow(In):
    start: str
    end: str


class RecallRequest(Asking):
    types: list[FactType] = []
    prefer_observations: bool = False
    budget: Budget = "mid"
    trace: bool = False
    query_timestamp: str | None = Field(default=None, description="The time that `yesterday` counts from.")
    min_relevance: float = Field(default=0, description="From 0 to 1. Weaker matches are left out.")
    include: IncludeOptions = IncludeOptions()
    min_scores: MinScores = MinScores()
    temporal_window: TemporalWindow | None = None


class Fact(Out):
    id: UUID
    text: str
    type: str = Field(validation_alias="fact_type")
    context: str
    mentioned_at: Moment
    occurred_start: Moment | None
    occurred_end: Moment | None
    document_id: str | None
    chunk_id: UUID | None = Field(validation_alias="passage_id")
    tags: list[str]
    metadata: Metadata
    superseded_at: Moment | None = Field(default=None, description="When its successor was said.")
    superseded_by: UUID | None = None


class Hit(Fact):
    entities: list[str] | None = None
    source_fact_ids: list[UUID] | None = None
    source_document_ids: list[str] | None = None
    scores: dict[str, float]
    relevance: float
    weak: bool = Field(description="It may be here by chance.")


class ChunkData(Out):
    id: UUID
    text: str
    chunk_index: int
    truncated: bool


class EntityState(Out):
    entity_id: UUID
    canonical_name: str
    observations: list[Any] = []


class RecallResponse(Out):
    results: list[Hit]
    weak: bool = Field(description="Nothing matches well: the bank probably does not know.")
    trace: dict[str, Any] | None = None
    entities: dict[str, EntityState] | None = None
    chunks: dict[str, ChunkData] | None = None
    source_facts: dict[str, Fact] | None = None
    source_facts_truncated: bool | None = None


def search(bank_id: str, body: RecallRequest) -> api.RecallResult:
    options = body.options("trace", "include", "min_scores", "temporal_window")
    if window := body.temporal_window:
        options["window"] = (window.start, window.end)
    with RECALL_SECONDS.time(), turn_to_search(bank_id, body.query):
        return api.recall(bank_id, **with_stand_ins(options))


@router.post("memories/recall", response=RecallResponse)
def recall(bank_id: str, body: RecallRequest) -> HttpResponse:
    """The best memories for a query that fit in `max_tokens`."""
    found, floors = search(bank_id, body), body.min_scores.given().items()
    memories = [memory for memory in found.results if all(scores(memory)[name] >= n for name, n in floors)]
    hits = [as_hit(memory) for memory in memories]
    reply = RecallResponse(results=hits, weak=all(hit.weak for hit in hits))
    if body.include.entities:
        names, ids = evidence.entities_of(memories)
        reply.entities = {name: EntityState(entity_id=pk, canonical_name=name) for name, pk in ids.items()}
        for hit, own in zip(hits, names, strict=True):
            hit.entities = own
    if chunks := body.include.chunks:
        reply.chunks = {
            str(passage.pk): ChunkData(
                id=passage.pk, text=text, chunk_index=passage.position, truncated=text != passage.text
            )
            for passage, text in evidence.passages_of(memories, chunks.max_tokens)
        }
    if limits := body.include.source_facts:
        facts, reply.source_facts_truncated = evidence.sources_of(memories, **dict(limits))
        reply.source_facts = {str(fact.pk): as_fact(fact) for fact in facts}
    if body.trace:
        signals = {str(memory.id): memory.signals for memory in found.results}
        boosted = found.window and [moment.isoformat() for moment in found.window]
        reply.trace = {"query": body.query, "window": boosted, "notes": found.notes, "signals": signals}
    # django-ninja would validate it again and encode it in Python, which takes a fifth as long as the recall.
    return HttpResponse(reply.model_dump_json(), content_type="application/json; charset=utf-8")


def scores(memory: api.Recalled) -> dict[str, float]:
    return {"final": memory.score, "semantic": memory.similarity, "keyword": memory.bm25}


def as_hit(memory: api.Recalled) -> Hit:
    return Hit.model_validate(
        {
            **vars(memory),
            "source_fact_ids": memory.source_fact_ids or None,
            "source_document_ids": memory.source_document_ids or None,
            "scores": scores(memory),
        }
    )


def as_fact(unit: MemoryUnit) -> Fact:
    return Fact.model_validate({**vars(unit), "document_id": unit.document and unit.document.external_id})
