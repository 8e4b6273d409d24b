"""How long a writer waits for a bank that another transaction holds."""

import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from memory.errors import BankBusy
from memory.inputs.values import quoted

CALL_SECONDS = 60
REQUEST_SECONDS = 5
# A request that is still waiting after BRIEF_SECONDS counts as held up. A process allows only so many, which
# leaves its other threads to other banks.
BRIEF_SECONDS = 1
MAX_HELD_UP = 16
NO_WAIT = 0.001  # To PostgreSQL, a timeout of 0 means none.


@dataclass
class Request:
    """A client's HTTP or MCP request, which can be told to come back later."""

    queue_checked: bool = False


current_request: ContextVar[Request | None] = ContextVar("current_request", default=None)
_held_up: list[str] = []  # The bank of each such request.
_guard = threading.Lock()


@contextmanager
def serving_request() -> Iterator[None]:
    previous = current_request.set(Request())
    try:
        yield
    finally:
        current_request.reset(previous)


def usual_patience() -> float:
    return REQUEST_SECONDS if current_request.get() else CALL_SECONDS


def waits(bank_id: str, seconds: float) -> Generator[float, None, None]:
    """The lengths of the waits to try, one after the other. Close it when one has succeeded."""
    if not current_request.get():
        yield seconds
        return
    yield NO_WAIT if len(_held_up) >= MAX_HELD_UP and bank_id in _held_up else BRIEF_SECONDS
    with _guard:
        if len(_held_up) >= MAX_HELD_UP:
            return
        _held_up.append(bank_id)
    try:
        yield max(seconds - BRIEF_SECONDS, NO_WAIT)
    finally:
        with _guard:
            _held_up.remove(bank_id)


def busy(bank_id: str) -> BankBusy:
    message = f"Another transaction holds bank {quoted(bank_id)}. Nothing was changed; try again."
    return BankBusy(message, retry_after=REQUEST_SECONDS)
