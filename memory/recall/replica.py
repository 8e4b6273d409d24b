"""Searching on a streaming replica, whenever it holds all that the primary does of the banks in question."""

import logging
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

from django.db import InterfaceError, OperationalError, connections

from memory.conf import conf
from memory.database import connection, reading_from
from memory.recall.corpus import rows

logger = logging.getLogger(__name__)

T = TypeVar("T")
# A replica that failed is left alone for so long, or each search would first wait for it.
REST_SECONDS = 10
# A bank that was deleted and made again counts its revisions from the start.
STATE = """
    SELECT id, created_at, revision, indexed_units, indexed_terms, log_reads,
        (SELECT model FROM hindsight_embedding_space WHERE active)
    FROM hindsight_bank LEFT JOIN hindsight_bank_counter ON bank_id = id WHERE id = ANY(%(banks)s) ORDER BY id
"""

_failed_at = -float("inf")


def on_replica(bank_ids: Iterable[str], search: Callable[[], T]) -> T:
    """Or on the primary, if the replica is behind or fails. A caller's own transaction is on the primary too."""
    global _failed_at
    if not conf.REPLICA or connection.in_atomic_block or time.monotonic() < _failed_at + REST_SECONDS:
        return search()
    banks = {"banks": list(bank_ids)}
    wanted = rows(STATE, banks)
    try:
        with reading_from(conf.REPLICA):
            if rows(STATE, banks) == wanted:
                return search()
    except (OperationalError, InterfaceError) as error:
        _failed_at = time.monotonic()
        connections[conf.REPLICA].close()
        logger.warning("The replica failed, so the primary answers: %s", " ".join(str(error).split()))
    return search()
