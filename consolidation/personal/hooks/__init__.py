"""Hooks for agent frameworks. Each module imports its framework, and nothing else imports it."""

from collections.abc import Callable
from typing import Any

from consolidation.personal.person import Memory

Message = dict[str, Any]
# One person's memory, or a function that finds it from what the framework passes to each run.
MemoryFor = Memory | Callable[[Any], Memory]


def memory_of(source: MemoryFor, given: Any) -> Memory:
    return source if isinstance(source, Memory) else source(given)


def last_turn(messages: list[Message]) -> list[Message]:
    """From what the person said last. Frameworks trim, summarise and renumber what came before."""
    roles = [message["role"] for message in messages]
    starts = [n for n, role in enumerate(roles) if role == "user" and roles[n - 1 : n] != ["user"]]
    return messages[starts[-1] if starts else 0 :]
