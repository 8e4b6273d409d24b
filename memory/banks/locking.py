"""The locking protocol: every write to a bank takes the bank's lock first, in a short transaction."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import OperationalError, connection, transaction
from psycopg.errors import DeadlockDetected, LockNotAvailable

from memory.conf import conf
from memory.errors import NotFound
from memory.inputs.values import quoted
from memory.models import Bank

T = TypeVar("T")

LOCK_PATIENCE_SECONDS = 60
NESTED_PATIENCE_SECONDS = 2
# Shorter than PostgreSQL's deadlock_timeout, so that we give way before it picks a victim.
ROW_LOCK_TIMEOUT = "400ms"


def no_such_bank(bank_id: Any) -> NotFound:
    return NotFound(f"There is no bank {quoted(bank_id)}. Retaining to it creates it.")


@contextmanager
def short_transaction() -> Iterator[None]:
    """PostgreSQL ends it if we fall silent: a frozen or cut-off process loses its locks, as it does its lease."""
    nested = connection.in_atomic_block
    with transaction.atomic():
        if not nested:  # The setting would outlast our savepoint in a caller's transaction.
            set_local("idle_in_transaction_session_timeout", f"{max(conf.LEASE_SECONDS, 30)}s")
        yield


def set_local(name: str, value: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT set_config(%s, %s, true)", [name, value])


def under_lock(bank_id: str, change: Callable[[], T], *, wait: bool = True) -> T:
    """Run `change` in a transaction that holds the bank's lock. It may run more than once.

    The bank is always locked first. A host's raw statement cannot do that: it locks its rows, and its
    trigger then asks for the bank. So we give way on a row before PostgreSQL would pick a deadlock victim.
    Without `wait`, a locked bank or row raises NotFound.
    """
    nested = connection.in_atomic_block
    locked_bank = Bank.objects.filter(pk=bank_id).select_for_update(no_key=True, skip_locked=not wait)
    retried = DeadlockDetected if nested else (DeadlockDetected, LockNotAvailable)
    first_try = None
    while True:
        try:
            with short_transaction():
                if not locked_bank.values_list("pk"):
                    raise no_such_bank(bank_id)
                if not nested:
                    set_local("lock_timeout", ROW_LOCK_TIMEOUT)
                return change()
        except OperationalError as error:
            if not isinstance(error.__cause__, retried):
                raise
            if not wait:
                raise no_such_bank(bank_id) from error
            first_try = first_try or time.monotonic()
            # Our savepoint frees only our own locks. A deadlock over the caller's would recur for ever.
            if time.monotonic() - first_try > (NESTED_PATIENCE_SECONDS if nested else LOCK_PATIENCE_SECONDS):
                raise
            time.sleep(random.uniform(0.01, 0.1))
