"""What each type of operation runs, and its limits. The apps register theirs when they are ready."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.db.models import Q

if TYPE_CHECKING:
    from memory.models import AsyncOperation
    from memory.operations.leases import Lease

LONGEST_DEADLINE = 1800
ATTEMPTS = 5


def keep_pending(pending: Any, twin: Any) -> Any:
    return pending


@dataclass(frozen=True)
class Kind:
    # Ends or requeues the operation in its last write.
    run: Callable[["Lease"], None]
    # Its name in the admin.
    label: str = ""
    # Seconds for one attempt. Long jobs work in slices well inside it.
    deadline: int = LONGEST_DEADLINE
    # Failed attempts in a row, lost workers included, after which it is given up.
    attempts: int = ATTEMPTS
    # Attempts while a model service is down. Ten span about an hour.
    outage_attempts: int = 10
    # It only waits for another server, and runs in a thread beside the worker's other work.
    in_thread: bool = False
    on_failure: Callable[["AsyncOperation"], None] | None = None
    on_retry: Callable[["AsyncOperation"], None] | None = None
    # Matches its failed operations that no longer need attention.
    resolved: Callable[[], Q] | None = None
    # Given the payload of a pending operation and that of its twin, the one that does the work of both.
    merge: Callable[[Any, Any], Any] = keep_pending


KINDS: dict[str, Kind] = {}


def kinds_in_threads() -> list[str]:
    return [name for name, kind in KINDS.items() if kind.in_thread]


def operation_types() -> list[tuple[str, str]]:
    """The choices of `operation_type`. They are a function, so that a new kind needs no migration."""
    return [(name, kind.label or name) for name, kind in KINDS.items()]
