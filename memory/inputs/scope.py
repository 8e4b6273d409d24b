"""Which units a read may see, and in which scopes a fact is consolidated.

The SQL function `hindsight_scope_matches` says the same as `Scope` for filters stored in rows.
"""

import operator
from dataclasses import dataclass, field
from functools import reduce
from itertools import combinations
from typing import Any

from django.db.models import Q

from memory.errors import InvalidInput
from memory.inputs.values import parse_choice, parse_list, parse_tags, quoted

TAG_MODES = ("any", "all", "any_strict", "all_strict", "exact")
DEFAULT_TAG_MODE = "all_strict"
FACT_TYPES = ("world", "experience", "observation")
OBSERVATION_MODES = ("combined", "shared", "per_tag", "all_combinations")
MAX_GROUP_DEPTH = 8
MAX_GROUP_NODES = 200
MAX_COMBINED_TAGS = 6
MAX_OBSERVATION_SCOPES = 100


def tag_filter(tags: list[str], match: str) -> Q:
    if match == "exact":
        return Q(tags__contains=tags, tags__contained_by=tags) if tags else Q(tags=[])
    # Every array contains the empty one, but none overlaps it: an empty list must match nothing.
    found = Q(tags__contains=tags) if tags and match.startswith("all") else Q(tags__overlap=tags)
    return found if match.endswith("_strict") else found | Q(tags=[])


def group_filter(node: dict[str, Any]) -> Q:
    if "tags" in node:
        return tag_filter(node["tags"], node.get("match", "any_strict"))
    if "not" in node:
        return ~group_filter(node["not"])
    [(kind, children)] = node.items()
    return reduce(operator.and_ if kind == "and" else operator.or_, map(group_filter, children))


def parse_tag_groups(groups: Any) -> list[dict[str, Any]]:
    nodes = 0

    def parse(node: Any, depth: int) -> dict[str, Any]:
        nonlocal nodes
        nodes += 1
        if depth > MAX_GROUP_DEPTH or nodes > MAX_GROUP_NODES:
            raise InvalidInput(
                f"tag_groups is limited to {MAX_GROUP_DEPTH} levels and {MAX_GROUP_NODES} nodes."
            )
        keys = set(node) if isinstance(node, dict) else set()
        if keys in ({"tags"}, {"tags", "match"}):
            match = parse_choice(node.get("match", "any_strict"), "A tag group's match", TAG_MODES)
            return {"tags": parse_tags(node["tags"]), "match": match}
        if keys == {"not"}:
            return {"not": parse(node["not"], depth + 1)}
        if keys in ({"and"}, {"or"}):
            [(kind, children)] = node.items()
            if children := parse_list(children, f"A tag group's `{kind}`"):
                return {kind: [parse(child, depth + 1) for child in children]}
        raise InvalidInput(
            f"A tag group is {{tags, match}}, {{not}}, or a non-empty {{and}} or {{or}}; got {quoted(node)}."
        )

    return [parse(group, 1) for group in parse_list(groups, "tag_groups")]


@dataclass(frozen=True)
class Scope:
    """Here, as on a mental model, no `tags` means no filter. `parse` turns a caller's empty list into a group."""

    tags: list[str] = field(default_factory=list)
    tags_match: str = DEFAULT_TAG_MODE
    tag_groups: list[dict[str, Any]] = field(default_factory=list)
    types: list[str] = field(default_factory=list)

    @classmethod
    def parse(
        cls, tags: Any = None, tags_match: Any = DEFAULT_TAG_MODE, tag_groups: Any = None, types: Any = None
    ) -> "Scope":
        wanted, match = parse_tags(tags), parse_choice(tags_match, "tags_match", TAG_MODES)
        groups = parse_tag_groups(tag_groups)
        if tags is not None and not wanted:
            groups.append({"tags": [], "match": match})
        elif not wanted and match != "exact":
            match = DEFAULT_TAG_MODE  # It has no effect, and scopes that see the same should be equal.
        names = [parse_choice(name, "A fact type", FACT_TYPES) for name in parse_list(types, "types")]
        return cls(wanted, match, groups, names)

    def tagged(self) -> Q:
        """For any model with a `tags` array."""
        own = tag_filter(self.tags, self.tags_match) if self.tags or self.tags_match == "exact" else Q()
        return reduce(operator.and_, map(group_filter, self.tag_groups), own)

    def units(self) -> Q:
        """For a model with `tags` and `fact_type`."""
        return self.tagged() & Q(fact_type__in=self.types) if self.types else self.tagged()


def parse_scope_list(value: Any) -> list[list[str]]:
    scopes = {
        tuple(parse_tags(tags, "An observation scope")) for tags in parse_list(value, "observation_scopes")
    }
    if not 1 <= len(scopes) <= MAX_OBSERVATION_SCOPES:
        raise InvalidInput(f"observation_scopes must list from 1 to {MAX_OBSERVATION_SCOPES} tag lists.")
    return [list(scope) for scope in sorted(scopes)]


def parse_observation_scopes(value: Any, tags: list[str]) -> str | list[list[str]] | None:
    """The stored form, in which None stands for `combined`."""
    if value is None or value == "combined":
        return None
    if not isinstance(value, str):
        return parse_scope_list(value)
    if value == "all_combinations" and len(tags) > MAX_COMBINED_TAGS:
        raise InvalidInput(f"all_combinations takes at most {MAX_COMBINED_TAGS} tags; got {len(tags)}.")
    return parse_choice(value, "observation_scopes", OBSERVATION_MODES)


def observation_scopes(mode: Any, tags: list[str]) -> tuple[tuple[str, ...], ...]:
    """The tag sets under which a fact's observations are kept."""
    own = tuple(sorted(set(tags)))
    if isinstance(mode, list):
        return tuple(sorted({tuple(sorted(set(scope))) for scope in mode}))
    if mode == "shared" or not own:
        return ((),)
    if mode == "per_tag":
        return tuple((tag,) for tag in own)
    if mode == "all_combinations":
        if len(own) > MAX_COMBINED_TAGS:  # Only a raw update gets past the check on input.
            return (own, *((tag,) for tag in own))
        return tuple(scope for size in range(1, len(own) + 1) for scope in combinations(own, size))
    return (own,)
