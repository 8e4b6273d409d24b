"""Labels such as `knowledge:decision`: what the LLM is told about a bank's groups, and which answers count."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from memory.inputs.strategies import MAX_NAME_LENGTH
from memory.inputs.values import MAX_TAG_LENGTH

MAX_LABELS = 20  # of one fact


@dataclass(frozen=True)
class Group:
    key: str  # A field of a `map` has the key `group:field`.
    description: str
    values: dict[str, str] | None  # With their descriptions. None admits any short text.
    several: bool
    optional: bool
    as_tag: bool

    def spelling(self, value: str) -> str | None:
        """The value as the group spells it, if it admits it."""
        value = " ".join(value.split())
        if self.values is None:
            return value.lower() if 0 < len(value) <= MAX_NAME_LENGTH else None
        return next((known for known in self.values if known.casefold() == value.casefold()), None)

    def described(self) -> str:
        count = {
            (False, True): "at most one",
            (False, False): "exactly one",
            (True, True): "all that apply",
            (True, False): "one or more",
        }[self.several, self.optional]
        values = self.values or {"VALUE": "VALUE is a few words from the passage"}
        lines = [
            f"  {self.key}:{value}" + (f" ({about})" if about else "") for value, about in values.items()
        ]
        return "\n".join([f"- {self.key}, {count}. {self.description}".rstrip(), *lines])


def _groups(key: str, label: Mapping[str, Any], optional: bool, as_tag: bool) -> Iterator[Group]:
    kind = label.get("type") or "value"
    if kind == "map":
        for name, field in (label.get("fields") or {}).items():
            yield from _groups(f"{key}:{name}", field or {}, True, as_tag)
        return
    listed = {entry["value"]: entry.get("description") or "" for entry in label.get("values") or ()}
    if kind.endswith("text") or listed:
        values = None if kind.endswith("text") else listed
        yield Group(key, label.get("description") or "", values, kind.startswith("multi"), optional, as_tag)


def _as_strings(answer: Any, prefix: str = "") -> Iterator[str]:
    """Models also answer with an object: {"knowledge": ["decision"]}."""
    if isinstance(answer, Mapping):
        for key, value in answer.items():
            yield from _as_strings(value, f"{prefix}{key}:")
    elif isinstance(answer, list):
        for value in answer:
            yield from _as_strings(value, prefix)
    elif answer is not None:
        yield f"{prefix}{answer}"


class Labels:
    def __init__(self, settings: Sequence[Mapping[str, Any]] | None) -> None:
        self.groups = [
            group
            for each in settings or ()
            for group in _groups(each["key"], each, each.get("optional") is not False, bool(each.get("tag")))
        ]

    def __bool__(self) -> bool:
        return bool(self.groups)

    def instructions(self) -> str:
        opening = "labels: those of the labels below that fit the fact, each spelled as it is here."
        return "\n".join([opening, *(group.described() for group in self.groups)])

    def schema(self) -> dict[str, Any]:
        label: dict[str, Any] = {"type": "string"}
        if all(group.values for group in self.groups):
            label["enum"] = [f"{group.key}:{value}" for group in self.groups for value in group.values or ()]
        return {"type": "array", "items": label}

    def admitted(self, answer: Iterable[Any]) -> dict[str, bool]:
        """The labels that the groups allow, each with whether it becomes a tag. Tags decide who sees a fact."""
        given, labels = list(_as_strings(list(answer))), {}
        for group in self.groups:
            prefix = f"{group.key}:".lower()
            values = [
                group.spelling(text[len(prefix) :]) for text in given if text.lower().startswith(prefix)
            ]
            for value in [value for value in values if value][: None if group.several else 1]:
                labels[f"{group.key}:{value}"] = group.as_tag
        fitting = [label for label in labels if len(label) <= MAX_TAG_LENGTH]
        return {label: labels[label] for label in fitting[:MAX_LABELS]}
