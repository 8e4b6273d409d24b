"""Recall, and what a caller may ask to have included with it."""

from collections import defaultdict
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from pydantic import Field, PlainSerializer, WithJsonSchema

from hindsight.api.monitoring import RECALL_SECONDS
from hindsight.api.turns import turn_to_search
from hindsight.api.wire import (
    BankRouter,
    Budget,
    Count,
    FactType,
    In,
    Metadata,
    Out,
    Scoped,
    with_hindsight_tags,
)
from memory import api
from memory.database import connection
from memory.inputs.scope import Scope
from memory.inputs.stand_ins import with_stand_ins
from memory.models import MemoryUnit, ObservationSource, Passage
from memory.text.words import count_tokens

router = BankRouter(tags=["Retain, recall, reflect"])

# The ORM would take three times as long, over the ids.
MENTIONS = """
    SELECT place, id, name FROM unnest(string_to_array(%s, ',')::uuid[]) WITH ORDINALITY wanted (unit, place),
        LATERAL (SELECT entity_id FROM hindsight_mention WHERE unit_id = unit OFFSET 0) m,
        LATERAL (SELECT id, name FROM hindsight_entity WHERE id = entity_id OFFSET 0) e
    ORDER BY name
"""

AsOf = Annotated[str | None, Field(description="Only what had been said by then, judged as it stood then.")]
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


class RecallRequest(Scoped):
    query: str
    types: list[FactType] = []
    prefer_observations: bool = False
    budget: Budget = "mid"
    max_tokens: Count = 4096
    trace: bool = False
    query_timestamp: str | None = None
    as_of: AsOf = None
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


@router.post("/memories/recall", response=RecallResponse)
def recall(request: HttpRequest, bank_id: str, body: RecallRequest) -> HttpResponse:
    """The best memories for a query that fit in `max_tokens`."""
    options = body.given("trace", "include", "min_scores", "temporal_window")
    if window := body.temporal_window:
        options["window"] = (window.start, window.end)
    with RECALL_SECONDS.time(), turn_to_search(bank_id, body.query):
        found = api.recall(bank_id, **with_stand_ins(with_hindsight_tags(options)))
    floors = body.min_scores.given().items()
    memories = [memory for memory in found.results if all(scores(memory)[name] >= n for name, n in floors)]
    names, entities = entities_of(memories) if body.include.entities else (None, None)
    hits = [as_hit(memory, None if names is None else names[n]) for n, memory in enumerate(memories, 1)]
    reply = RecallResponse(results=hits, weak=all(hit.weak for hit in hits), entities=entities)
    if body.include.chunks:
        reply.chunks = chunks_of(hits, body.include.chunks.max_tokens)
    if body.include.source_facts:
        scope = Scope.parse(body.tags or None, body.tags_match, body.tag_groups)
        add_source_facts(reply, bank_id, scope, body.include.source_facts)
    if body.trace:
        signals = {str(memory.id): memory.signals for memory in found.results}
        boosted = found.window and [moment.isoformat() for moment in found.window]
        reply.trace = {"query": body.query, "window": boosted, "notes": found.notes, "signals": signals}
    # django-ninja would validate it again and encode it in Python, which takes a fifth as long as the recall.
    return HttpResponse(reply.model_dump_json(), content_type="application/json; charset=utf-8")


def scores(memory: api.Recalled) -> dict[str, float]:
    return {"final": memory.score, "semantic": memory.similarity, "keyword": memory.bm25}


def as_hit(memory: api.Recalled, entities: list[str] | None) -> Hit:
    return Hit.model_validate(
        {
            **vars(memory),
            "source_fact_ids": memory.source_fact_ids or None,
            "source_document_ids": memory.source_document_ids or None,
            "scores": scores(memory),
            "entities": entities,
        }
    )


def as_fact(unit: MemoryUnit) -> Fact:
    return Fact.model_validate({**vars(unit), "document_id": unit.document and unit.document.external_id})


def entities_of(memories: list[api.Recalled]) -> tuple[dict[int, list[str]], dict[str, EntityState]]:
    """The names in each memory, by its place from 1, and the entities by name."""
    names, ids = defaultdict(list), {}
    with connection.cursor() as cursor:
        cursor.execute(MENTIONS, [",".join(memory.id.hex for memory in memories)])
        for place, entity_id, name in cursor.fetchall():
            names[place].append(name)
            ids[name] = entity_id
    return names, {name: EntityState(entity_id=pk, canonical_name=name) for name, pk in ids.items()}


def chunks_of(hits: list[Hit], left: int) -> dict[str, ChunkData]:
    """In the order of the hits. The chunk that overruns the budget is cut, and is the last.

    A passage whose fact was corrected still has the old wording, and is left out.
    """
    ids = list(dict.fromkeys(hit.chunk_id for hit in hits if hit.chunk_id))
    passages, chunks = Passage.objects.filter(corrected=False).only("text", "position").in_bulk(ids), {}
    for passage in (passages[pk] for pk in ids if pk in passages):
        text = passage.text
        while text and (tokens := count_tokens(text)) > left:
            text = text[: len(text) * left // tokens]
        cut = text != passage.text
        if text:
            chunks[str(passage.pk)] = ChunkData(
                id=passage.pk, text=text, chunk_index=passage.position, truncated=cut
            )
        if cut:
            break
        left -= count_tokens(text)
    return chunks


def add_source_facts(reply: RecallResponse, bank_id: str, scope: Scope, options: SourceFactOptions) -> None:
    """An observation may be shared more widely than its sources, so they pass the caller's filter too."""
    observations = [hit for hit in reply.results if hit.type == "observation"]
    links = ObservationSource.objects.filter(
        observation__in=[hit.id for hit in observations], fact__in=MemoryUnit.objects.visible(bank_id, scope)
    )
    sources = defaultdict(list)
    for link in links.select_related("fact__document").order_by("-fact__mentioned_at", "pk"):
        sources[link.observation_id].append(link.fact)
    left, each = (
        float("inf") if limit < 0 else limit
        for limit in (options.max_tokens, options.max_tokens_per_observation)
    )
    reply.source_facts, reply.source_facts_truncated = {}, False
    for hit in observations:
        hit.source_fact_ids, own = [fact.pk for fact in sources[hit.id]], each
        for fact in sources[hit.id]:
            if str(fact.pk) in reply.source_facts:
                continue
            if (tokens := count_tokens(fact.text)) > min(left, own):
                reply.source_facts_truncated = True
            else:
                left, own = left - tokens, own - tokens
                reply.source_facts[str(fact.pk)] = as_fact(fact)
