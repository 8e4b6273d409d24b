"""Trying settings out: what would be extracted, what the LLM is told, and which strategy takes which scope."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from pydantic import Field

from consolidation.observations import llm_planner, missions
from consolidation.reflect import reasoning
from consolidation.reflect.answers import Question
from consolidation.reflect.voice import directives_for, voice
from hindsight.api.gate import key_of
from hindsight.api.wire import BankRouter, In, Out, TokenUsage
from memory.banks.configuration import bank_or_draft, get_bank
from memory.conf import conf
from memory.inputs.scope import Scope
from memory.inputs.strategies import MODES, check_consolidation_strategies
from memory.models import Bank
from memory.providers.llm.calls import system_message
from memory.retain import prompt
from memory.retain.findings import reply_schema
from memory.retain.preview import preview_extraction
from memory.retain.recipes import recipe_for, require_strategy

router = BankRouter(tags=["Previews"])

MAX_SCOPES = 10_000
NO_LLM = "No LLM is set (HINDSIGHT_LLM_MODEL), so"


def bank_to_try(request: HttpRequest, bank_id: str) -> Bank:
    """One that does not exist yet has the default settings and no token cap, so it takes a key that may write."""
    return get_bank(bank_id) if key_of(request).read_only else bank_or_draft(bank_id)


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


class ExtractedFact(Out):
    text: str
    fact_type: str
    occurred_start: datetime | None
    occurred_end: datetime | None
    entities: list[str]
    tags: list[str] = Field(validation_alias="label_tags", description="Those that its labels give it.")
    chunk_index: int


class ExtractedChunk(Out):
    text: str
    fact_count: int


class Extracted(Out):
    facts: list[ExtractedFact]
    chunks: list[ExtractedChunk]
    usage: TokenUsage
    notes: list[str]


@router.post("/memories/dry-run-extract", response=Extracted)
def dry_run_extract(request: HttpRequest, bank_id: str, body: ExtractRequest) -> Any:
    """The facts that a retain would store, under the bank's settings or those given. It costs what a retain does."""
    settings = body.given("agent_name")
    item = {name: settings.pop(name, None) for name in ("content", "context", "timestamp", "strategy")}
    preview = preview_extraction(bank_to_try(request, bank_id), item, settings)
    unused = sorted(body.given().keys() & {"agent_name", "retain_extract_causal_links"})
    notes = [f"Accepted with no effect: {', '.join(unused)}."] if unused else []
    return {
        "facts": [
            {
                **vars(fact),
                "entities": list(dict.fromkeys(name for name, _ in fact.entities)),
                "chunk_index": n,
            }
            for n, (_, facts) in enumerate(preview.passages)
            for fact in facts
        ],
        "chunks": [{"text": passage.text, "fact_count": len(facts)} for passage, facts in preview.passages],
        "usage": TokenUsage.of(preview),
        "notes": notes + ([] if conf.uses_llm else [f"{NO_LLM} passages are kept verbatim."]),
    }


class PromptRequest(In):
    operation: Literal["retain", "consolidation", "reflect"] = "retain"
    strategy: str | None = None


@router.post("/prompts/preview")
def preview_prompt(request: HttpRequest, bank_id: str, body: PromptRequest | None = None) -> Any:
    """The instructions that the LLM is given for this bank. It calls no model, and shows no stored text."""
    bank, body = bank_to_try(request, bank_id), body or PromptRequest()
    require_strategy(bank, body.strategy)
    reply: dict[str, Any] = {"strategies": list(bank.retain_strategies), "run_settings": []}
    skipped = None
    if body.operation == "retain":
        recipe = recipe_for(bank, body.strategy)
        sections, form = [*prompt.sections(recipe)], prompt.form(recipe)
        mode = next(name for name, ours in MODES.items() if ours == recipe.mode)
        size = str(recipe.chunk_size or "") or None
        reply |= {"strategy": recipe.strategy or None, "response_schema": reply_schema(recipe)}
        reply["run_settings"] = [
            {"field": "retain_extraction_mode", "value": mode, "kind": "choice", "editable": True},
            {"field": "retain_chunk_size", "value": size, "kind": "text", "editable": True},
        ]
        if recipe.mode == Bank.Extraction.VERBATIM:
            skipped = "Passages are kept verbatim, with no call to an LLM."
    elif body.operation == "consolidation":
        sections = [prompt.Section("observations_mission", llm_planner.instructions(bank))]
        form, reply["response_schema"] = llm_planner.FORM, llm_planner.Proposal.wire_schema()
        skipped = None if bank.enable_observations else "Observations are turned off for this bank."
    else:
        question = Question(bank=bank, query="", scope=Scope(), max_tokens=4096, budget="low")
        manner = voice(question, directives_for(question))
        text = reasoning.instructions(question, manner, question.max_tokens, may_search=True)
        sections, form = [prompt.Section("reflect_mission", text)], ""
    blocks = [_block(text if n == 0 else f"\n\n{text}", field) for n, (field, text) in enumerate(sections)]
    own = "".join(block["text"] for block in blocks)
    blocks.append(_block(system_message(own, form).removeprefix(own)))
    messages = [
        {"role": "system", "blocks": blocks},
        {"role": "user", "blocks": [_block("(The text to work on, as JSON.)")]},
    ]
    notes = [] if conf.uses_llm else [f"{NO_LLM} this prompt waits for one."]
    return {**reply, "messages": [] if skipped else messages, "skipped_reason": skipped, "notes": notes}


def _block(text: str, field: str = "") -> dict[str, Any]:
    source = "config" if field else "builtin"
    return {"text": text, "source": source, "field": field, "kind": "text", "active": True}


class StrategiesRequest(In):
    strategies: list[dict[str, Any]]
    sample_limit: int = Field(default=5, ge=0, le=100)


@router.post("/consolidation-strategies/preview")
def preview_strategies(request: HttpRequest, bank_id: str, body: StrategiesRequest) -> Any:
    """Which of the bank's scopes each draft strategy would take. The first that matches a scope takes it."""
    check_consolidation_strategies(body.strategies)
    stored = get_bank(bank_id).scopes.filter(fact_type="observation", units__gt=0).order_by("-units", "tags")
    scopes: list[dict[str, Any]] = [
        {"tags": tags, "count": count, "handled_by": missions.claimed_by(body.strategies, tags)}
        for tags, count in stored.values_list("tags", "units")[:MAX_SCOPES]
    ]

    def summary(matches: list[dict[str, Any]]) -> dict[str, Any]:
        counts = {"match_count": len(matches), "observation_count": sum(scope["count"] for scope in matches)}
        return {**counts, "samples": matches[: body.sample_limit]}

    def of_rule(rule: dict[str, Any], position: int) -> dict[str, Any]:
        matches = [scope for scope in scopes if missions.rule_matches(rule, scope["tags"])]
        taken = sum(scope["handled_by"] not in (position, None) for scope in matches)
        return {**summary(matches), "taken_count": taken}

    return {
        "strategies": [
            {
                "active": missions.is_active(strategy),
                "claimed_count": sum(scope["handled_by"] == position for scope in scopes),
                "rules": [of_rule(rule, position) for rule in strategy.get("scopes") or []],
            }
            for position, strategy in enumerate(body.strategies)
        ],
        "default": summary([scope for scope in scopes if scope["handled_by"] is None]),
        "scopes_scanned": len(scopes),
        "complete": len(scopes) == stored.count(),
    }
