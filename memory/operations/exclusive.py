"""A lock for long commands of which only one may run."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from django.db import Error

from memory.database import connection


@contextmanager
def try_lock(key: int) -> Iterator[bool]:
    """Whether we hold it. An idle transaction on a second connection does, which a pooler too keeps for us."""
    with closing(connection.copy()) as holder:
        holder.set_autocommit(False)
        try:
            with holder.cursor() as cursor:
                cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
                cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [key])
                [held] = cursor.fetchone()
            yield held
        finally:
            with suppress(Error):  # A lost connection has released it.
                holder.rollback()
