"""A bank's settings under Hindsight's names. Each is honoured, stored with a note, or refused."""

from typing import Annotated, Any, Literal

from django.http import HttpRequest
from pydantic import AfterValidator, Field, create_model

from hindsight.api.triggers import Trigger
from hindsight.api.wire import BankRouter, Count, In, ObservationScopes, Out
from memory import api
from memory.banks.configuration import bank_or_draft, ensure_saved, get_bank
from memory.banks.locking import under_lock
from memory.conf import conf
from memory.database import atomic
from memory.errors import InvalidInput
from memory.inputs.scope import parse_observation_scopes
from memory.inputs.strategies import MODES, UNUSED_IN_CONSOLIDATION, UNUSED_IN_STRATEGIES
from memory.models import Bank

router = BankRouter(tags=["Banks"])

TRAITS = ("skepticism", "literalism", "empathy")
# By their names on the wire. `daily_token_cap` is left out on purpose: a bank's own key must not lift its cap.
FIELDS = {
    "reflect_mission": "mission",
    "retain_mission": "retain_mission",
    "observations_mission": "observations_mission",
    "retain_extraction_mode": "extraction_mode",
    "retain_custom_instructions": "retain_custom_instructions",
    "retain_chunk_size": "retain_chunk_size",
    "retain_strategies": "retain_strategies",
    "retain_default_strategy": "retain_default_strategy",
    "entity_labels": "entity_labels",
    "entities_allow_free_form": "entities_allow_free_form",
    "consolidation_strategies": "consolidation_strategies",
    "enable_observations": "enable_observations",
    "audit_log_enabled": "log_reads",
    "retention_days": "retention_days",
    **{f"disposition_{trait}": trait for trait in TRAITS},
}
# Kept in `Bank.http_options`, and honoured by the routes and tools that they name.
HTTP_DEFAULTS = (
    "default_observation_scopes",
    "knowledge_page_default_trigger",
    "mcp_enabled_tools",
    "mental_model_min_refresh_interval_seconds",
)
# These only tune Hindsight's engine. They too are kept in `Bank.http_options`, to no effect.
TUNING: dict[str, Any] = {
    **dict.fromkeys(["enable_reranking", "recall_include_chunks", "recall_prefer_observations"], bool),
    **dict.fromkeys(
        ["recall_max_tokens", "recall_chunks_max_tokens", "reflect_source_facts_max_tokens"], int
    ),
    **dict.fromkeys([*UNUSED_IN_STRATEGIES, *UNUSED_IN_CONSOLIDATION], int),
    **{
        f"consolidation_{name}": int
        for name in ("llm_batch_size", "llm_parallelism", "max_memories_per_round")
    },
    **{f"recall_budget_{name}": int for name in ("fixed_low", "fixed_mid", "fixed_high", "min", "max")},
    **{f"recall_budget_adaptive_{name}": float for name in ("low", "mid", "high")},
    **{
        f"{step}_use_decision_model": bool
        for step in ("consolidation", "mental_model_delta", "mental_model_refresh", "reflect")
    },
    "llm_gemini_safety_settings": list[Any],
    "recall_budget_function": str,
    "reflect_default_options": dict[str, Any],
    "retain_extract_causal_links": bool,
}
# Any other value would change what is kept or seen, in a way that this server lacks.
FIXED: dict[str, Any] = {
    "enable_auto_consolidation": True,
    "enable_graph_retrieval": True,
    "enable_temporal_retrieval": True,
    "enable_text_search": True,
    "max_observations_per_scope": -1,
    "memory_defense": {},
    "observation_scope_limits": [],
    "store_document_text": True,
}


def checked_trigger(trigger: dict[str, Any]) -> dict[str, Any]:
    Trigger.model_validate(trigger).as_fields()
    return trigger


Unhonoured: Any = create_model(
    "Unhonoured",
    __base__=In,
    **{  # type: ignore[call-overload]
        name: (kind | None, None) for name, kind in (TUNING | {n: type(v) for n, v in FIXED.items()}).items()
    },
)


class Config(Unhonoured):
    null_clears = (*FIELDS, *HTTP_DEFAULTS, *TUNING)
    reflect_mission: str | None = None
    retain_mission: str | None = None
    observations_mission: str | None = None
    retain_extraction_mode: Literal["concise", "verbose", "custom", "verbatim", "chunks"] | None = None
    retain_custom_instructions: str | None = None
    retain_chunk_size: Count | None = None
    retain_strategies: dict[str, Any] | None = None
    retain_default_strategy: str | None = None
    entity_labels: list[dict[str, Any]] | None = None
    entities_allow_free_form: bool | None = None
    consolidation_strategies: list[dict[str, Any]] | None = None
    enable_observations: bool | None = None
    audit_log_enabled: bool | None = Field(default=None, description="Record reads. Changes always are.")
    retention_days: Count | None = None
    disposition_skepticism: int | None = Field(default=None, ge=1, le=5)
    disposition_literalism: int | None = Field(default=None, ge=1, le=5)
    disposition_empathy: int | None = Field(default=None, ge=1, le=5)
    default_observation_scopes: ObservationScopes | None = None
    knowledge_page_default_trigger: Annotated[dict[str, Any], AfterValidator(checked_trigger)] | None = None
    mcp_enabled_tools: list[str] | None = None
    mental_model_min_refresh_interval_seconds: Count | None = None

    def as_fields(self) -> dict[str, Any]:
        given = self.given()
        for name, value in FIXED.items():
            if given.get(name, value) != value:
                raise InvalidInput(f"{name} is {str(value).lower()} for every bank on this server.")
        parse_observation_scopes(self.default_observation_scopes, [])
        if mode := self.retain_extraction_mode:
            given["retain_extraction_mode"] = MODES[mode]
        return {field: given[name] for name, field in FIELDS.items() if name in given}

    def apply(self, bank_id: str) -> Bank:
        """Create the bank if need be. What is not given stays."""
        fields = self.as_fields()
        options = {name: value for name, value in self.given().items() if name in (*HTTP_DEFAULTS, *TUNING)}
        if not options:
            return api.configure_bank(bank_id, **fields)

        def change() -> Bank:
            merged = get_bank(bank_id).http_options | options
            kept = {name: value for name, value in merged.items() if value is not None}
            return api.configure_bank(bank_id, **fields, http_options=kept)

        with atomic():  # A refusal leaves no new bank behind.
            ensure_saved(bank_or_draft(bank_id))
            return under_lock(bank_id, change)


class ConfigUpdate(In):
    updates: Config


class BankConfig(Out):
    bank_id: str
    config: dict[str, Any]
    overrides: dict[str, Any]
    notes: list[str] = Field(description="Which settings have no effect, and why.")


def _values(bank: Bank) -> dict[str, Any]:
    own = {name: getattr(bank, field) for name, field in FIELDS.items()}
    mode = next(name for name, ours in MODES.items() if ours == bank.extraction_mode)
    return {**{k: None if v in ("", [], {}) else v for k, v in own.items()}, "retain_extraction_mode": mode}


def overrides_of(bank: Bank) -> dict[str, Any]:
    defaults = _values(Bank())
    return {
        name: value for name, value in _values(bank).items() if value != defaults[name]
    } | bank.http_options


def notes_on(bank: Bank) -> list[str]:
    overrides, notes = overrides_of(bank), []
    if waiting := [name for name, field in FIELDS.items() if field in bank.waiting_for_an_llm()]:
        notes.append(f"Stored, and waiting for an LLM (HINDSIGHT_LLM_MODEL): {', '.join(waiting)}.")
    strategies = [*bank.retain_strategies.values(), *bank.consolidation_strategies]
    if unused := sorted(TUNING.keys() & set(overrides).union(*filter(None, strategies))):
        notes.append(f"Stored with no effect, since they tune Hindsight's own engine: {', '.join(unused)}.")
    if bank.retain_default_strategy and bank.retain_default_strategy not in bank.retain_strategies:
        notes.append("retain_default_strategy names none of retain_strategies, so the bank's settings apply.")
    return notes


def config_of(bank: Bank) -> BankConfig:
    server = {**FIXED, "enable_reranking": bool(conf.RERANKER_MODEL)}
    config = server | _values(bank) | bank.http_options
    return BankConfig(bank_id=bank.pk, config=config, overrides=overrides_of(bank), notes=notes_on(bank))


def http_options(bank_id: str) -> dict[str, Any]:
    return Bank.objects.filter(pk=bank_id).values_list("http_options", flat=True).first() or {}


def default_scopes(bank_id: str) -> Any:
    """The observation scopes of an item that names none."""
    return http_options(bank_id).get("default_observation_scopes")


@router.get("/config", response=BankConfig)
def get_config(request: HttpRequest, bank_id: str) -> BankConfig:
    return config_of(get_bank(bank_id))


@router.patch("/config", response=BankConfig)
def update_config(request: HttpRequest, bank_id: str, body: ConfigUpdate) -> BankConfig:
    """Create the bank if need be. Null restores a default."""
    return config_of(body.updates.apply(bank_id))


@router.delete("/config", response=BankConfig)
def reset_config(request: HttpRequest, bank_id: str) -> BankConfig:
    defaults = dict.fromkeys([*FIELDS.values(), "http_options"])
    return config_of(api.configure_bank(get_bank(bank_id).pk, **defaults))
