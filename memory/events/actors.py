"""Who is acting. Each entry point names its caller, and a queued operation carries the name to its worker."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from memory.inputs.values import parse_text
from memory.models.fields import MAX_ACTOR


class Actor(NamedTuple):
    name: str
    # The way in: python, admin, http, mcp, command or worker. A trigger's events have `database`.
    transport: str


NOBODY, WORKER = Actor("", "python"), Actor("worker", "worker")
current_actor: ContextVar[Actor] = ContextVar("current_actor", default=NOBODY)
current_operation: ContextVar[uuid.UUID | None] = ContextVar("current_operation", default=None)


@contextmanager
def acting(actor: Actor) -> Iterator[None]:
    previous = current_actor.set(actor)
    try:
        yield
    finally:
        current_actor.reset(previous)


@contextmanager
def acting_as(name: str) -> Iterator[None]:
    """Record `name` as the actor of the calls in the block, and of the background work that they queue."""
    with acting(current_actor.get()._replace(name=parse_text(name, "The actor", limit=MAX_ACTOR))):
        yield
