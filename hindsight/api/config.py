"""A bank's settings under Hindsight's names. Each is honoured, stored with a note, or refused."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, create_model

from hindsight.api.routing import Router
from hindsight.api.triggers import Trigger
from hindsight.api.wire import Count, In, ObservationScopes
from memory import api
from memory.conf import conf
from memory.errors import InvalidInput
from memory.inputs.scope import parse_observation_scopes
from memory.inputs.strategies import MODES, UNUSED_IN_CONSOLIDATION, UNUSED_IN_STRATEGIES
from memory.models import Bank

router = Router(tags=["Banks"])

TRAITS = ("skepticism", "literalism", "empathy")
ExtractionMode = Literal["concise", "verbose", "custom", "verbatim", "chunks"]
# These only tune Hindsight's engine. They are kept in `Bank.http_options`, to no effect.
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


def stored_as(field: str, **options: Any) -> Any:
    return Field(default=None, serialization_alias=field, **options)


class BankFields(In):
    # `daily_token_cap` is left out on purpose: a bank's own key must not lift its cap.
    reflect_mission: str | None = stored_as("mission")
    retain_mission: str | None = None
    observations_mission: str | None = None
    retain_extraction_mode: ExtractionMode | None = stored_as("extraction_mode")
    retain_custom_instructions: str | None = None
    retain_chunk_size: Count | None = None
    retain_strategies: dict[str, Any] | None = None
    retain_default_strategy: str | None = None
    entity_labels: list[dict[str, Any]] | None = None
    entities_allow_free_form: bool | None = None
    consolidation_strategies: list[dict[str, Any]] | None = None
    enable_observations: bool | None = None
    audit_log_enabled: bool | None = stored_as("log_reads", description="Record reads. Changes always are.")
    retention_days: Count | None = None
    disposition_skepticism: int | None = stored_as("skepticism", ge=1, le=5)
    disposition_literalism: int | None = stored_as("literalism", ge=1, le=5)
    disposition_empathy: int | None = stored_as("empathy", ge=1, le=5)


class HttpDefaults(In):
    """Honoured by the routes and tools that they name."""

    default_observation_scopes: ObservationScopes | None = None
    knowledge_page_default_trigger: Annotated[dict[str, Any], AfterValidator(checked_trigger)] | None = None
    mcp_enabled_tools: list[str] | None = None
    mental_model_min_refresh_interval_seconds: Count | None = None


FIELDS = {name: field.serialization_alias or name for name, field in BankFields.model_fields.items()}
HTTP_OPTIONS = (*HttpDefaults.model_fields, *TUNING)


class Config(HttpDefaults, BankFields, Unhonoured):
    null_clears = (*FIELDS, *HTTP_OPTIONS)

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
        options = {name: value for name, value in self.given().items() if name in HTTP_OPTIONS}
        if not options:
            return api.configure_bank(bank_id, **fields)

        def change() -> Bank:
            merged = api.get_bank(bank_id).http_options | options
            kept = {name: value for name, value in merged.items() if value is not None}
            return api.configure_bank(bank_id, **fields, http_options=kept)

        return api.change_bank(bank_id, change)


class ConfigUpdate(In):
    updates: Config


def name_of_mode(mode: str) -> str:
    return next(name for name, ours in MODES.items() if ours == mode)


def _values(bank: Bank) -> dict[str, Any]:
    own = {name: getattr(bank, field) for name, field in FIELDS.items()}
    mode = name_of_mode(bank.extraction_mode)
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


def config_of(bank: Bank) -> dict[str, Any]:
    server = {**FIXED, "enable_reranking": bool(conf.RERANKER_MODEL)}
    config = server | _values(bank) | bank.http_options
    return {"bank_id": bank.pk, "config": config, "overrides": overrides_of(bank), "notes": notes_on(bank)}


def http_options(bank_id: str) -> dict[str, Any]:
    return Bank.objects.filter(pk=bank_id).values_list("http_options", flat=True).first() or {}


def default_scopes(bank_id: str) -> Any:
    """The observation scopes of an item that names none."""
    return http_options(bank_id).get("default_observation_scopes")


@router.get("config")
def get_config(bank: Bank) -> dict[str, Any]:
    return config_of(bank)


@router.patch("config")
def update_config(bank_id: str, body: ConfigUpdate) -> dict[str, Any]:
    """Create the bank if need be. Null restores a default."""
    return config_of(body.updates.apply(bank_id))


@router.delete("config")
def reset_config(bank: Bank) -> dict[str, Any]:
    defaults = dict.fromkeys([*FIELDS.values(), "http_options"])
    return config_of(api.configure_bank(bank.pk, **defaults))
