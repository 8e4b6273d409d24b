"""Which mission steers the consolidation of a scope: that of the first strategy to claim it, or the bank's."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from memory.banks.configuration import get_bank
from memory.inputs.strategies import check_consolidation_strategies
from memory.models import Bank

MAX_PREVIEWED_SCOPES = 10_000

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


def preview_strategies(
    bank_id: str, strategies: Sequence[Strategy], *, sample_limit: int = 5
) -> dict[str, Any]:
    """Which of the bank's scopes each draft strategy would take."""
    check_consolidation_strategies(strategies)
    stored = get_bank(bank_id).scopes.filter(fact_type="observation", units__gt=0).order_by("-units", "tags")
    scopes: list[dict[str, Any]] = [
        {"tags": tags, "count": count, "handled_by": claimed_by(strategies, tags)}
        for tags, count in stored.values_list("tags", "units")[:MAX_PREVIEWED_SCOPES]
    ]

    def summary(matches: list[dict[str, Any]]) -> dict[str, Any]:
        counts = {"match_count": len(matches), "observation_count": sum(scope["count"] for scope in matches)}
        return {**counts, "samples": matches[:sample_limit]}

    def of_rule(rule: dict[str, Any], position: int) -> dict[str, Any]:
        matches = [scope for scope in scopes if rule_matches(rule, scope["tags"])]
        taken = sum(scope["handled_by"] not in (position, None) for scope in matches)
        return {**summary(matches), "taken_count": taken}

    return {
        "strategies": [
            {
                "active": is_active(strategy),
                "claimed_count": sum(scope["handled_by"] == position for scope in scopes),
                "rules": [of_rule(rule, position) for rule in strategy.get("scopes") or []],
            }
            for position, strategy in enumerate(strategies)
        ],
        "default": summary([scope for scope in scopes if scope["handled_by"] is None]),
        "scopes_scanned": len(scopes),
        "complete": len(scopes) == stored.count(),
    }
