"""What a consolidation planner is shown and what it answers. Here so that `memory.testing` can script one."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field

from memory.models import Bank, MemoryUnit

__all__ = ["Batch", "Create", "Delete", "Plan", "Planner", "Update"]


@dataclass(frozen=True)
class Batch:
    bank: Bank
    scope: tuple[str, ...]
    # Oldest event first. Of facts that say the same, only the latest is here, and citing it cites them all.
    facts: list[MemoryUnit]
    # Existing observations of exactly this scope that are close to the facts.
    observations: list[MemoryUnit]
    # By a fact's id, the other facts of the scope that say the same, new or already consolidated.
    repeats: dict[uuid.UUID, list[MemoryUnit]]


@dataclass(frozen=True)
class Create:
    text: str
    source_ids: Sequence[uuid.UUID]


@dataclass(frozen=True)
class Update:
    observation_id: uuid.UUID
    text: str | None  # None keeps the wording and only adds the sources.
    source_ids: Sequence[uuid.UUID]
    reason: str = ""


@dataclass(frozen=True)
class Delete:
    """A create or update that cites one of the same facts takes over the observation's sources and wording history."""

    observation_id: uuid.UUID
    source_ids: Sequence[uuid.UUID] = ()


@dataclass(frozen=True)
class Plan:
    creates: Sequence[Create] = field(default_factory=list)
    updates: Sequence[Update] = field(default_factory=list)
    deletes: Sequence[Delete] = field(default_factory=list)


class Planner:
    """Subclasses implement `plan`, which runs outside any transaction and writes nothing."""

    batch_size = 8
    related_observations = 12  # How many it is shown.
    # For a planner that costs little: this many batches of different scopes share their reads and one commit.
    batches_per_commit = 1

    def plan(self, batch: Batch) -> Plan:
        """Raise BadReply to have the batch halved, or ProviderUnavailable to try again later."""
        raise NotImplementedError
