"""Mental models. Their id on the wire is our slug."""

import time
from collections import Counter
from datetime import datetime
from functools import partial
from typing import Any, Literal
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from ninja import Query
from pydantic import Field

from consolidation import api
from consolidation.models import MentalModel
from hindsight.api.config import http_options
from hindsight.api.routing import Router
from hindsight.api.triggers import Trigger, trigger_of
from hindsight.api.wire import Done, In, Out, Page, TaggedPaging, TokenUsage, attributes, find
from memory.models import AsyncOperation, Bank, MemoryUnit

router = Router(tags=["Mental models"])

Detail = Literal["metadata", "content", "full"]


class ModelUpdate(In):
    name: str | None = None
    source_query: str | None = None
    tags: list[str] | None = None
    max_tokens: int | None = Field(default=None, le=32_768)
    trigger: Trigger = Trigger()

    def as_fields(self) -> dict[str, Any]:
        return self.given("trigger", "id") | self.trigger.as_fields()


class ModelCreate(ModelUpdate):
    id: str | None = None
    name: str
    source_query: str


class RefreshRequest(In):
    mode: Literal["full"] | None = Field(default=None, description="Rewrite a model in delta mode whole.")


class Model(Out):
    id: str = Field(validation_alias="slug")
    bank_id: str
    name: str
    tags: list[str]
    is_stale: bool
    stale_reasons: list[str]
    note: str = Field(description="What the last refresh has to say.")
    created_at: datetime
    last_refreshed_at: datetime | None
    last_refresh_failed_at: datetime | None
    source_query: str | None = None
    content: str | None = None
    max_tokens: int | None = None
    trigger: dict[str, Any] | None = None
    reflect_response: dict[str, Any] | None = None
    notes: list[str] | None = Field(
        default=None, description="After a change, the options that had no effect."
    )


def models_of(bank: Bank) -> QuerySet[MentalModel]:
    return MentalModel.objects.with_staleness().filter(bank=bank).order_by("-created_at", "pk")


def get_model(bank: Bank, slug: str) -> MentalModel:
    return find(models_of(bank), "mental model", slug, "slug")


def by_type(memories: Any) -> dict[str, list[dict[str, Any]]]:
    groups: dict[str, list[dict[str, Any]]] = {}
    for memory in memories:
        fact = {"id": memory.id, "text": memory.text, "type": memory.fact_type, "context": memory.context}
        groups.setdefault(memory.fact_type, []).append(fact)
    return groups


def shown(model: MentalModel, detail: Detail) -> Model:
    reply = Model.model_validate(model)
    if detail == "metadata":
        return reply.model_copy(update=dict.fromkeys(["source_query", "content", "max_tokens"]))
    reply.trigger = trigger_of(model)
    if detail == "full" and model.last_refreshed_at:
        evidence = (
            MemoryUnit.objects.visible(model.bank_id).filter(pk__in=model.evidence).order_by("mentioned_at")
        )
        reply.reflect_response = {
            "text": model.content,
            "based_on": by_type(evidence),
            "extractive": model.extractive,
        }
    return reply


@router.get("mental-models", response=Page[Model])
def list_mental_models(
    bank: Bank, query: Query[TaggedPaging], detail: Detail = "metadata", exclude_knowledge_pages: bool = False
) -> Any:
    """With `tags`, untagged models are left out."""
    strict = {"any": "any_strict", "all": "all_strict"}.get(query.tags_match, query.tags_match)
    models = models_of(bank).filter(query.model_copy(update={"tags_match": strict}).scope().tagged())
    return query.of(
        models.filter(page=None) if exclude_knowledge_pages else models, partial(shown, detail=detail)
    )


@router.post("mental-models")
def create_mental_model(bank_id: str, body: ModelCreate) -> Any:
    """Create it, and the bank if need be, and queue its first refresh."""
    model = api.create_mental_model(bank_id, slug=body.id, **model_defaults(bank_id) | body.as_fields())
    return {
        "mental_model_id": model.slug,
        "operation_id": first_refresh(model),
        "notes": body.trigger.notes(),
    }


def model_defaults(bank_id: str) -> dict[str, Any]:
    return {
        "min_refresh_interval_seconds": http_options(bank_id).get("mental_model_min_refresh_interval_seconds")
    }


def first_refresh(model: MentalModel) -> UUID | None:
    refreshes = AsyncOperation.objects.filter(
        bank=model.bank_id, operation_type="refresh_mental_model", task_payload__mental_model_id=str(model.pk)
    )
    return refreshes.order_by("created_at").values_list("pk", flat=True).first()


@router.get("mental-models/{mental_model_id}", response=Model)
def get_mental_model(
    bank: Bank, mental_model_id: str, detail: Detail = "full", as_of: str | None = None
) -> Model:
    """With `as_of`, the content is written now, from what had been said by then."""
    model = get_model(bank, mental_model_id)
    if as_of is not None:
        then = api.mental_model_as_of(model, as_of)
        model.content, model.evidence, model.note = then.content, then.evidence, then.note
    return shown(model, detail)


@router.patch("mental-models/{mental_model_id}", response=Model)
def update_mental_model(bank: Bank, mental_model_id: str, body: ModelUpdate) -> Model:
    """Only what is given changes, inside `trigger` too."""
    api.update_mental_model(get_model(bank, mental_model_id), **body.as_fields())
    reply = get_mental_model(bank, mental_model_id)
    return reply.model_copy(update={"notes": body.trigger.notes() or None})


@router.delete("mental-models/{mental_model_id}", response=Done)
def delete_mental_model(bank: Bank, mental_model_id: str) -> Done:
    """Delete a mental model and its history. The memories stay."""
    api.delete_mental_model(get_model(bank, mental_model_id))
    return Done()


@router.get("mental-models/{mental_model_id}/history")
def get_mental_model_history(bank: Bank, mental_model_id: str) -> Any:
    """What it said before each change, the latest first."""
    history = get_model(bank, mental_model_id).history.order_by("-pk")
    return [{"previous_content": entry.content, "changed_at": entry.changed_at} for entry in history]


@router.post("mental-models/{mental_model_id}/refresh")
def refresh_mental_model(bank: Bank, mental_model_id: str, body: RefreshRequest | None = None) -> Any:
    """Rewrite a mental model in the background. Read it again shortly."""
    sent = api.submit_refresh(get_model(bank, mental_model_id), full=bool(body and body.mode))
    return {"operation_id": sent.operation_id, "status": "queued"}


@router.post("mental-models/{mental_model_id}/clear", response=Model)
def clear_mental_model(bank: Bank, mental_model_id: str) -> Model:
    """Move a mental model's content to its history, so that its next refresh starts from nothing."""
    api.clear_mental_model(get_model(bank, mental_model_id))
    return get_mental_model(bank, mental_model_id)


@router.post("mental-models/{mental_model_id}/dry-run-refresh")
def dry_run_refresh(bank: Bank, mental_model_id: str) -> Any:
    """What a refresh would write. With an LLM, it costs what a refresh does."""
    model, now, start = get_model(bank, mental_model_id), timezone.now(), time.monotonic()
    draft = api.preview_refresh(model)
    changed = draft.content != draft.previous
    trace = {
        "effective_mode": draft.mode,
        "outcome": "content_written" if changed else "content_unchanged",
        "usage": TokenUsage.of(draft.usage).model_dump(),
        "duration_ms": round((time.monotonic() - start) * 1000),
        "warnings": [draft.note] if draft.note else [],
    }
    evidence = MemoryUnit.objects.visible(bank.pk).filter(pk__in=draft.evidence)
    scope = attributes(model, "tags", "tags_match", "tag_groups", "fact_types")
    return {
        **trace,
        "trace": trace,
        "mental_model_id": model.slug,
        "name": model.name,
        "requested_mode": model.mode,
        "would_persist": changed,
        "scope": {**scope, "exclude_mental_models": True},
        "window": {"created_before": now},
        "facts": {
            "retrieved": Counter(evidence.values_list("fact_type", flat=True)),
            "used": Counter(memory.fact_type for memory in draft.based_on),
        },
        "based_on": by_type(draft.based_on),
        "current_content": draft.previous,
        "candidate_content": draft.content,
        "preview_content": draft.content,
        "diff": draft.diff,
    }
