"""Checking a bank's retain strategies, label groups and consolidation strategies, which are stored as given."""

from collections.abc import Collection, Mapping
from typing import Any

from memory.errors import InvalidInput
from memory.inputs.values import parse_choice, parse_count, parse_list, parse_text, quoted

MAX_STRATEGIES = 100
MAX_LABEL_GROUPS = 50
MAX_LABEL_VALUES = 500
MAX_NAME_LENGTH = 100
MAX_PROSE_LENGTH = 20_000
# A strategy's names for the extraction modes, and the bank's.
MODES = {
    "concise": "facts",
    "verbose": "verbose",
    "custom": "custom",
    "verbatim": "verbatim",
    "chunks": "verbatim",
}
LABEL_TYPES = ("value", "multi-values", "text", "multi-text", "map")
# These tune another engine. A strategy may hold them, to no effect.
UNUSED_IN_STRATEGIES = (
    "retain_chunk_batch_size",
    "retain_extract_causal_links",
    "retain_max_attachments_per_chunk",
    "retain_structured_chunk_size",
)
UNUSED_IN_CONSOLIDATION = (
    "consolidation_source_facts_max_tokens",
    "consolidation_source_facts_max_tokens_per_observation",
)


def _given(value: Any, name: str, keys: Collection[str] | None = None) -> dict[str, Any]:
    """An object's entries that are not null."""
    if not isinstance(value, Mapping):
        raise InvalidInput(f"{name} must be an object; got {quoted(value)}.")
    given = {key: item for key, item in value.items() if item is not None}
    for key in given if keys is not None else ():
        parse_choice(key, f"A field of {name[0].lower()}{name[1:]}", keys or ())
    return given


def _at_most(items: Collection[Any], limit: int, name: str) -> None:
    if len(items) > limit:
        raise InvalidInput(f"{name} has {len(items):,} entries; the limit is {limit}.")


def _check_prose(value: Any, name: str) -> None:
    parse_text(value, name, limit=MAX_PROSE_LENGTH, required=False)


def _check_flag(value: Any, name: str) -> None:
    if not isinstance(value, bool):
        raise InvalidInput(f"{name} must be true or false; got {quoted(value)}.")


def check_label_groups(groups: Any, name: str = "entity_labels") -> None:
    _at_most(groups := parse_list(groups, name), MAX_LABEL_GROUPS, name)
    keys = set()
    for group in groups:
        group = _given(group, "A label group")
        keys.add(parse_text(group.pop("key", None), "A label group's key", limit=MAX_NAME_LENGTH))
        for flag in ("optional", "tag"):
            _check_flag(group.pop(flag, False), f"A label group's {flag}")
        _check_label(group)
    if len(keys) < len(groups):
        raise InvalidInput("Two label groups have the same key.")


def _check_label(label: Any) -> None:
    label = _given(label, "A label", ("type", "description", "values", "fields"))
    parse_choice(label.get("type", "value"), "A label's type", LABEL_TYPES)
    _check_prose(label.get("description"), "A label's description")
    _at_most(values := parse_list(label.get("values"), "values"), MAX_LABEL_VALUES, "A label's values")
    for value in values:
        value = _given(value, "A label's value", ("value", "description"))
        parse_text(value.get("value"), "A label's value", limit=MAX_NAME_LENGTH)
        _check_prose(value.get("description"), "A value's description")
    _at_most(fields := _given(label.get("fields", {}), "A label's fields"), MAX_LABEL_GROUPS, "fields")
    for field in fields.values():
        _check_label(field)


STRATEGY_CHECKS: dict[str, Any] = {
    "retain_mission": _check_prose,
    "retain_custom_instructions": _check_prose,
    "retain_extraction_mode": lambda value, name: parse_choice(value, name, MODES),
    "retain_chunk_size": lambda value, name: parse_count(value, name, least=1),
    "entity_labels": check_label_groups,
    "entities_allow_free_form": _check_flag,
}


def check_strategy(settings: Any) -> None:
    for name, value in _given(
        settings, "A retain strategy", [*STRATEGY_CHECKS, *UNUSED_IN_STRATEGIES]
    ).items():
        if check := STRATEGY_CHECKS.get(name):
            check(value, name)


def check_retain_strategies(strategies: Any) -> None:
    _at_most(strategies := _given(strategies, "retain_strategies"), MAX_STRATEGIES, "retain_strategies")
    for name, settings in strategies.items():
        parse_text(name, "A strategy's name", limit=MAX_NAME_LENGTH)
        check_strategy(settings)


def check_consolidation_strategies(strategies: Any) -> None:
    name = "consolidation_strategies"
    _at_most(strategies := parse_list(strategies, name), MAX_STRATEGIES, name)
    fields = ("scopes", "observations_mission", "max_observations_per_scope", *UNUSED_IN_CONSOLIDATION)
    for strategy in strategies:
        strategy = _given(strategy, "A consolidation strategy", fields)
        if strategy.get("max_observations_per_scope", -1) != -1:
            raise InvalidInput("This server does not support max_observations_per_scope.")
        _check_prose(strategy.get("observations_mission"), "observations_mission")
        _at_most(rules := parse_list(strategy.get("scopes"), "scopes"), MAX_STRATEGIES, "scopes")
        for rule in rules:
            rule = _given(rule, "A scope rule", ("tags", "tags_match"))
            parse_choice(rule.get("tags_match", "all"), "A scope rule's tags_match", ("all", "exact"))
            for pattern in parse_list(rule.get("tags"), "tags"):
                parse_text(pattern, "A tag pattern", limit=256)
