"""How an LLM reads a passage: the bank's settings, overridden by those of the passage's strategy."""

from dataclasses import dataclass
from typing import Any

from memory.errors import InvalidInput
from memory.inputs.strategies import MODES
from memory.inputs.values import quoted
from memory.models import Bank
from memory.retain.labels import Labels


@dataclass(frozen=True)
class Recipe:
    strategy: str  # Empty for the bank's own settings.
    mode: str  # One of Bank.Extraction.
    mission: str
    custom_instructions: str
    chunk_size: int | None
    labels: Labels
    free_form_entities: bool


def strategy_in_force(bank: Bank, name: str | None) -> str:
    """A strategy that was removed while its passages waited gives way to the default one."""
    known = (each for each in (name, bank.retain_default_strategy) if each in bank.retain_strategies)
    return next(known, None) or ""


def recipe_for(bank: Bank, strategy: str | None = None) -> Recipe:
    name = strategy_in_force(bank, strategy)
    own = bank.retain_strategies.get(name) or {}

    def setting(field: str) -> Any:
        return getattr(bank, field) if own.get(field) is None else own[field]

    return Recipe(
        strategy=name,
        mode=MODES.get(own.get("retain_extraction_mode") or "", bank.extraction_mode),
        mission=setting("retain_mission") or bank.mission,
        custom_instructions=setting("retain_custom_instructions"),
        chunk_size=setting("retain_chunk_size"),
        labels=Labels(setting("entity_labels")),
        free_form_entities=setting("entities_allow_free_form"),
    )


def require_strategy(bank: Bank, name: str | None) -> None:
    """A mistyped name would otherwise have the text read under other instructions, unnoticed."""
    if name and name not in bank.retain_strategies:
        known = ", ".join(bank.retain_strategies) or "none"
        raise InvalidInput(f"{quoted(name)} cannot be the 'strategy'. The bank's retain_strategies: {known}.")
