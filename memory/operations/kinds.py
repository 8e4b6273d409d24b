"""What each type of operation runs, and its limits. The apps register theirs when they are ready."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memory.models import AsyncOperation
    from memory.operations.leases import Lease

LONGEST_DEADLINE = 1800


@dataclass(frozen=True)
class Kind:
    # Ends or requeues the operation in its last write.
    run: Callable[["Lease"], None]
    # Seconds for one attempt. Long jobs work in slices well inside it.
    deadline: int = LONGEST_DEADLINE
    # Attempts while a model service is down. Ten span about an hour.
    outage_attempts: int = 10
    on_failure: Callable[["AsyncOperation"], None] | None = None
    on_retry: Callable[["AsyncOperation"], None] | None = None


KINDS: dict[str, Kind] = {}
