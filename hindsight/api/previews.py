"""Trying settings out: what would be extracted, what the LLM is told, and which strategy takes which scope."""

from typing import Any, Literal

from django.http import HttpRequest
from pydantic import Field

from consolidation import api as learning
from hindsight.api.config import name_of_mode
from hindsight.api.gate import key_of
from hindsight.api.routing import Router
from hindsight.api.wire import In, TokenUsage, attributes
from memory import api
from memory.conf import conf

router = Router(tags=["Previews"])

NO_LLM = "No LLM is set (HINDSIGHT_LLM_MODEL), so"


def bank_to_try(request: HttpRequest, bank_id: str) -> str:
    """One that does not exist yet has the default settings and no token cap, so it takes a key that may write."""
    return api.get_bank(bank_id).pk if key_of(request).read_only else bank_id


class ExtractRequest(In):
    content: str | list[dict[str, Any]]
    context: str | None = None
    timestamp: str | None = None
    strategy: str | None = None
    agent_name: str | None = Field(
        default=None, description="Has no effect: roles tell who the assistant is."
    )
    retain_mission: str | None = None
    retain_extraction_mode: str | None = None
    retain_custom_instructions: str | None = None
    retain_extract_causal_links: bool | None = Field(default=None, description="Has no effect.")
    retain_chunk_size: int | None = None
    entity_labels: list[dict[str, Any]] | None = None
    entities_allow_free_form: bool | None = None


@router.post("memories/dry-run-extract")
def dry_run_extract(request: HttpRequest, bank_id: str, body: ExtractRequest) -> Any:
    """The facts that a retain would store, under the bank's settings or those given. It costs what a retain does."""
    settings = body.given("agent_name")
    item = {name: settings.pop(name, None) for name in ("content", "context", "timestamp", "strategy")}
    preview = api.preview_extraction(bank_to_try(request, bank_id), item, **settings)
    unused = sorted(body.given().keys() & {"agent_name", "retain_extract_causal_links"})
    notes = [f"Accepted with no effect: {', '.join(unused)}."] if unused else []
    return {
        "facts": [
            {
                **attributes(fact, "text", "fact_type", "occurred_start", "occurred_end"),
                "tags": fact.label_tags,
                "entities": list(dict.fromkeys(name for name, _ in fact.entities)),
                "chunk_index": n,
            }
            for n, (_, facts) in enumerate(preview.passages)
            for fact in facts
        ],
        "chunks": [{"text": passage.text, "fact_count": len(facts)} for passage, facts in preview.passages],
        "usage": dict(TokenUsage.of(preview)),
        "notes": notes + ([] if conf.uses_llm else [f"{NO_LLM} passages are kept verbatim."]),
    }


class PromptRequest(In):
    operation: Literal["retain", "consolidation", "reflect"] = "retain"
    strategy: str | None = None


@router.post("prompts/preview")
def preview_prompt(request: HttpRequest, bank_id: str, body: PromptRequest | None = None) -> Any:
    """The instructions that the LLM is given for this bank. It calls no model, and shows no stored text."""
    prompt = learning.preview_prompt(bank_to_try(request, bank_id), **(body.given() if body else {}))
    messages = [
        {"role": "system", "blocks": [_block(text, field) for field, text in prompt.sections]},
        {"role": "user", "blocks": [_block("(The text to work on, as JSON.)")]},
    ]
    reply = {
        "messages": [] if prompt.skipped else messages,
        "skipped_reason": prompt.skipped or None,
        "response_schema": prompt.schema,
        "strategies": list(prompt.bank.retain_strategies),
        "run_settings": [],
        "notes": [] if conf.uses_llm else [f"{NO_LLM} this prompt waits for one."],
    }
    if recipe := prompt.recipe:
        mode = name_of_mode(recipe.mode)
        size = str(recipe.chunk_size or "") or None
        reply["strategy"] = recipe.strategy or None
        reply["run_settings"] = [
            {"field": "retain_extraction_mode", "value": mode, "kind": "choice", "editable": True},
            {"field": "retain_chunk_size", "value": size, "kind": "text", "editable": True},
        ]
    return reply


def _block(text: str, field: str = "") -> dict[str, Any]:
    source = "config" if field else "builtin"
    return {"text": text, "source": source, "field": field, "kind": "text", "active": True}


class StrategiesRequest(In):
    strategies: list[dict[str, Any]]
    sample_limit: int = Field(default=5, ge=0, le=100)


@router.post("consolidation-strategies/preview")
def preview_strategies(bank_id: str, body: StrategiesRequest) -> Any:
    """Which of the bank's scopes each draft strategy would take. The first that matches a scope takes it."""
    return learning.preview_strategies(bank_id, body.strategies, sample_limit=body.sample_limit)
