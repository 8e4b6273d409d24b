"""Claiming an operation, keeping the claim alive, and refusing the writes of whoever has lost it."""

import logging
import os
import random
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import TypeVar

from django.db import Error, IntegrityError
from django.db.models import F
from django.db.models.functions import Least, Now

from memory import signals
from memory.banks.locking import short_transaction, under_lock, wait_for_bank
from memory.conf import conf
from memory.database import atomic, connection, execute
from memory.errors import BankBusy, NotFound
from memory.events.actors import WORKER, Actor, acting, current_operation
from memory.models import AsyncOperation
from memory.models.operations import LARGE_RETAINS
from memory.operations import queue
from memory.operations.kinds import KINDS, kinds_in_threads

logger = logging.getLogger(__name__)
T = TypeVar("T")

BANK_BUSY = "Another transaction holds the bank."
SHORTEST_PATIENCE_SECONDS, UNPAID_PATIENCE_SECONDS, PAID_PATIENCE_SECONDS = 1, 2, 15
# Over all workers, so that one bank's slow receivers leave threads to the others.
MAX_THREADS_OF_BANK = 4
BRIEF_WAIT_SECONDS = 0.2

UNBLOCKED = """status = 'pending' AND available_at <= statement_timestamp() AND NOT EXISTS (
    SELECT FROM hindsight_operation
    WHERE status = 'processing' AND lock_key <> '' AND bank_id = head.bank_id AND lock_key = head.lock_key
)"""
# Each bank has one lane for each type, and the lane that was served longest ago goes first. A bank's small
# retains run strictly in order, as do its large ones, so one that is backing off holds up those behind it.
# Of the two, the one that has waited longer goes first. The query hops from lane to lane in the index, or
# every claim would read the whole queue.
DUE = f"""
WITH RECURSIVE live AS NOT MATERIALIZED (
    SELECT id, bank_id, operation_type, status, lock_key, available_at, created_at, error_message
    FROM hindsight_operation WHERE status IN ('pending', 'processing')
), lanes AS (
    (SELECT bank_id, operation_type FROM live ORDER BY 1, 2 LIMIT 1)
    UNION ALL
    SELECT following.* FROM lanes, LATERAL (
        SELECT bank_id, operation_type FROM live
        WHERE (bank_id, operation_type) > (lanes.bank_id, lanes.operation_type) ORDER BY 1, 2 LIMIT 1
    ) following
)
SELECT head.id, head.bank_id FROM lanes, LATERAL (
    (SELECT * FROM live head
    WHERE bank_id = lanes.bank_id AND operation_type = lanes.operation_type AND lock_key <> '{LARGE_RETAINS}'
        AND (operation_type = 'retain' OR {UNBLOCKED})
    ORDER BY created_at LIMIT 1)
    UNION ALL
    (SELECT * FROM live
    WHERE bank_id = lanes.bank_id AND lanes.operation_type = 'retain' AND lock_key = '{LARGE_RETAINS}'
    ORDER BY created_at LIMIT 1)
) head JOIN hindsight_bank bank ON bank.id = head.bank_id
WHERE lanes.operation_type = ANY(%(kinds)s) AND head.id <> ALL(%(tried)s::uuid[]) AND {UNBLOCKED}
    AND NOT (%(live)s AND head.operation_type = 'retain'
        AND (head.lock_key = '{LARGE_RETAINS}' OR head.error_message <> ''))
    AND (lanes.operation_type <> ALL(%(in_threads)s) OR {MAX_THREADS_OF_BANK} > (
        SELECT count(*) FROM hindsight_operation
        WHERE status = 'processing' AND lock_key <> '' AND bank_id = head.bank_id
            AND operation_type = head.operation_type
    ))
ORDER BY (
    SELECT max(started_at) FROM hindsight_operation
    WHERE bank_id = head.bank_id AND operation_type = head.operation_type
) NULLS FIRST, available_at
LIMIT %(limit)s
"""
# Most looks find nothing, and planning DUE takes ten times as long. The order makes it use an index.
ANY_PENDING = "SELECT 1 FROM hindsight_operation WHERE status = 'pending' ORDER BY finished_at LIMIT 1"


class LeaseLost(Exception):
    """The operation was cancelled, deleted or given to another worker."""


def due(
    kinds: Iterable[str] = KINDS,
    *,
    limit: int | None = 1,
    live: bool = False,
    tried: Sequence[uuid.UUID] = (),
    locking: bool = False,
) -> list[tuple[uuid.UUID, str]]:
    """The operations whose turn it is, fairest first, with their banks. `locking` passes over held banks.

    `live` is for work beside another job. It passes over large retains, and those that may end the process.
    """
    values = {"kinds": list(kinds), "limit": limit, "live": live, "tried": list(tried)}
    lock = "FOR NO KEY UPDATE OF bank SKIP LOCKED" if locking else ""
    return execute(DUE + lock, {**values, "in_threads": kinds_in_threads()}) if execute(ANY_PENDING) else []


def claim(
    kinds: Iterable[str] = KINDS, *, live: bool = False, patience: float = BRIEF_WAIT_SECONDS
) -> "Lease | None":
    """The fairest operation of a free bank. If only held banks have any, it waits for one of them."""
    signals.claiming.send(None)
    tried: list[uuid.UUID] = []
    while True:
        with short_transaction():
            if not (found := due(kinds, live=live, tried=tried, locking=True)):
                break
            tried.append(found[0][0])
            if lease := take(tried[-1]):
                return lease
    # Without its place among the waiters, a bank that is written all the time would never be seen free.
    if held := due(kinds, live=live, tried=tried, limit=None):
        operation_id, bank_id = random.choice(held)
        with suppress(BankBusy), short_transaction():
            wait_for_bank(bank_id, patience)
            return take(operation_id)
    return None


def take(operation_id: uuid.UUID) -> "Lease | None":
    row = AsyncOperation.objects.pending().filter(pk=operation_id, available_at__lte=Now())
    if not (operation := row.select_for_update(skip_locked=True).first()):
        return None
    try:
        with atomic():
            queue.update(
                operation,
                status=AsyncOperation.Status.PROCESSING,
                token=uuid.uuid4(),
                worker=f"{socket.gethostname()}:{os.getpid()}",
                attempts=operation.attempts + 1,
                waiting_reason="",
                started_at=Now(),
                lease_expires_at=Now() + timedelta(seconds=conf.LEASE_SECONDS),
                deadline_at=Now() + timedelta(seconds=KINDS[operation.operation_type].deadline),
            )
    except IntegrityError:  # Another worker has just taken its lock key.
        return None
    return Lease(operation)


class Lease:
    def __init__(self, operation: AsyncOperation) -> None:
        self.operation = operation
        self.error: BaseException | None = None  # What the attempt raised.
        self.last_write = time.monotonic()
        self.held = AsyncOperation.objects.processing().filter(pk=operation.pk, token=operation.token)

    def write(self, change: Callable[[AsyncOperation], T]) -> T:
        """Run `change` on the locked row, under the bank's lock, if the operation is still ours."""

        def fenced() -> T:
            if not (operation := self.held.select_for_update().first()):
                raise LeaseLost
            result = change(operation)
            self.renew()  # Our row lock kept the heartbeat out.
            self.operation = operation
            return result

        # Giving up loses the work since the last write, which may be paid for, so it is worth as long a wait.
        longest = PAID_PATIENCE_SECONDS if conf.uses_llm else UNPAID_PATIENCE_SECONDS
        patience = min(max(time.monotonic() - self.last_write, SHORTEST_PATIENCE_SECONDS), longest)
        try:
            return under_lock(self.operation.bank_id, fenced, patience=patience)
        except NotFound:
            if self.held.exists():
                raise
            raise LeaseLost from None
        finally:
            self.last_write = time.monotonic()

    def give_back(self) -> None:
        """Let go of the operation without the bank's lock, and without counting a failure."""
        with short_transaction():
            # If the bank's holder has this row too, it is ending our lease itself, or the lease will lapse.
            if not (operation := self.held.select_for_update(skip_locked=True).first()):
                return
            if operation.dedupe_key:  # Merging with a twin needs the bank. `recover` does it.
                queue.update(operation, waiting_reason=BANK_BUSY, **queue.RELEASED)
            else:
                queue.requeue(operation, reason=BANK_BUSY)

    def renew(self) -> bool:
        """Never past the deadline, so a hung attempt is recovered like a dead one."""
        until = Least(Now() + timedelta(seconds=conf.LEASE_SECONDS), F("deadline_at"))
        return bool(self.held.update(lease_expires_at=until))

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        done = threading.Event()
        threading.Thread(target=self._beat, args=[done], daemon=True, name="heartbeat").start()
        previous = current_operation.set(self.operation.pk)
        submitter = Actor(self.operation.actor, self.operation.transport)
        try:
            with acting(submitter if submitter.transport else WORKER):
                yield
        finally:
            current_operation.reset(previous)
            done.set()

    def _beat(self, done: threading.Event) -> None:
        while not done.wait(conf.LEASE_SECONDS / 3):
            try:
                if not self.renew():
                    return
            except Error as error:
                logger.warning("The heartbeat of %s failed: %s", self.operation, error)
            finally:
                connection.close()
