"""Events for reads, in the banks that ask for them. They name what was shown, and never the query."""

import json
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from memory.database import connection, execute
from memory.events.actors import current_actor, current_operation
from memory.events.recording import listed

# By hand and in one statement, since a recall takes only milliseconds. For the same reason it does not wait
# for the disk, unless the transaction is the caller's.
INSERT = """
    INSERT INTO hindsight_event (id, bank_id, action, actor, transport, document_id, details)
    SELECT %s, id, %s, %s, %s, %s, %s FROM hindsight_bank WHERE id = %s AND log_reads
        AND CASE WHEN %s THEN true ELSE set_config('synchronous_commit', 'off', true) = 'off' END
"""

_inside_a_read: ContextVar[bool] = ContextVar("inside_a_read", default=False)


def record_read(
    bank_id: str, action: str, ids: Iterable[Any] = (), *, document_id: str = "", **details: Any
) -> None:
    """Does nothing unless the bank has `log_reads`. What a worker reads for its own work is left out."""
    if _inside_a_read.get() or current_operation.get():
        return
    if ids := list(ids):
        details |= {"count": len(ids), "ids": listed(ids)}
    values: list[Any] = [
        uuid.uuid4(),
        action,
        *current_actor.get(),
        document_id,
        json.dumps(details),
        bank_id,
    ]
    execute(INSERT, [*values, connection.in_atomic_block])


@contextmanager
def one_read() -> Iterator[None]:
    """The recalls in the block are steps of a larger read, which the caller records."""
    previous = _inside_a_read.set(True)
    try:
        yield
    finally:
        _inside_a_read.reset(previous)
