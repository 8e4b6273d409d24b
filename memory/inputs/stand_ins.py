"""With no LLM, only a fact that is repeated becomes an observation. So facts stand in for the missing ones."""

from collections.abc import Sequence
from typing import Any

from memory.conf import conf


def facts_stand_in(types: Sequence[str] | None) -> bool:
    return set(types or ()) == {"observation"} and not conf.uses_llm


def with_stand_ins(options: dict[str, Any]) -> dict[str, Any]:
    """Recall's options, widened so that a fact is returned unless an observation is returned in its place."""
    if facts_stand_in(options.get("types")):
        return {**options, "types": [], "prefer_observations": True}
    return options
