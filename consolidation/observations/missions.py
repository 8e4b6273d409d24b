"""Which mission steers the consolidation of a scope: that of the first strategy to claim it, or the bank's."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from memory.models import Bank

Strategy = dict[str, Any]


def rule_matches(rule: dict[str, Any], scope: Sequence[str]) -> bool:
    """Every pattern must match a tag. With `exact`, every tag must match a pattern too."""
    patterns = rule.get("tags") or []
    found = bool(patterns) and all(any(fnmatchcase(tag, p) for tag in scope) for p in patterns)
    if rule.get("tags_match") == "exact":
        return found and all(any(fnmatchcase(tag, p) for p in patterns) for tag in scope)
    return found


def is_active(strategy: Strategy) -> bool:
    sets_something = any(value not in (None, "") for name, value in strategy.items() if name != "scopes")
    return sets_something and any(rule.get("tags") for rule in strategy.get("scopes") or [])


def claimed_by(strategies: Sequence[Strategy], scope: Sequence[str]) -> int | None:
    for position, strategy in enumerate(strategies):
        if is_active(strategy) and any(rule_matches(rule, scope) for rule in strategy["scopes"]):
            return position
    return None


def mission_for(bank: Bank, scope: Sequence[str]) -> str:
    position = claimed_by(bank.consolidation_strategies, scope)
    own = None if position is None else bank.consolidation_strategies[position].get("observations_mission")
    return own or bank.observations_mission or bank.mission
