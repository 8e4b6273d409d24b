"""The host's `Follow` classes, and which tables and columns each depends on."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from django.core.exceptions import FieldDoesNotExist
from django.db import models

from memory.errors import Misconfigured
from memory.recall.rows import label_of

# How many foreign keys away a row's parents are loaded with it.
PARENT_DEPTH = 3


class Follow:
    """Says where each row of a model is remembered, and what of it."""

    # Fields of the row's parents that `bank` or `item` reads, such as "ticket__is_private".
    # The parents' foreign keys are always watched.
    watch: Sequence[str] = ()

    def bank(self, row: Any) -> str:
        raise NotImplementedError

    def item(self, row: Any) -> Any:
        """What `retain` takes: text, an item or a list of them. None keeps nothing of the row."""
        raise NotImplementedError

    def conversation(self, row: Any) -> Any:
        """Rows that give the same key, such as their chat's, are recalled as the turns of one conversation."""
        return None


F = TypeVar("F", bound=type[Follow])
FOLLOWERS: dict[str, tuple[type[models.Model], Follow]] = {}


def follow(model: type[models.Model]) -> Callable[[F], F]:
    """A class decorator. The module that uses it must be imported by every process, as `models.py` is."""
    if model._meta.abstract or model._meta.is_composite_pk:
        raise Misconfigured(f"To be followed, {model.__name__} needs a table with one primary key column.")

    def register(follower: F) -> F:
        for method in ("bank", "item"):
            if getattr(follower, method, None) in (None, getattr(Follow, method)):
                raise Misconfigured(f"{follower.__name__} must subclass Follow and define {method}().")
        if known := FOLLOWERS.get(label_of(model)):
            raise Misconfigured(f"{model.__name__} is already followed by {type(known[1]).__name__}.")
        FOLLOWERS[label_of(model)] = (model, follower())
        return follower

    return register


def foreign_keys(model: type[models.Model]) -> list[Any]:
    return [field for field in model._meta.concrete_fields if field.is_relation and not field.auto_created]


def parents(*lineage: type[models.Model]) -> Iterator[tuple[str, type[models.Model]]]:
    """The path to each model that the last of `lineage` leads to by foreign keys, and that model."""
    for key in foreign_keys(lineage[-1]) if len(lineage) <= PARENT_DEPTH else ():
        if key.related_model not in lineage and key.db_constraint:
            yield key.name, key.related_model
            for path, parent in parents(*lineage, key.related_model):
                yield f"{key.name}__{path}", parent


def watched_fields(label: str) -> dict[str, list[Any]]:
    """By the path to a parent, the fields whose change may change a row's bank or item."""
    model, follower = FOLLOWERS[label]
    reached = dict(parents(model))
    watched = defaultdict(list, {path: foreign_keys(parent) for path, parent in reached.items()})
    for name in follower.watch:
        path, _, field = name.rpartition("__")
        try:
            watched[path].append(reached[path]._meta.get_field(field))
        except (KeyError, FieldDoesNotExist):
            raise Misconfigured(
                f"{type(follower).__name__}.watch: {name!r} is no field of a parent of {model.__name__}."
            ) from None
    return {path: fields for path, fields in watched.items() if fields}
