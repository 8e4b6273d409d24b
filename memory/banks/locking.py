"""The locking protocol: every write to a bank takes the bank's lock first, in a short transaction."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeVar

from django.db import OperationalError
from psycopg.errors import DeadlockDetected, LockNotAvailable, QueryCanceled

from memory.banks.patience import busy, usual_patience, waits
from memory.conf import conf
from memory.database import atomic, connection, execute
from memory.errors import NoSuchBank, NotFound
from memory.inputs.values import quoted
from memory.models import Bank

T = TypeVar("T")

NESTED_PATIENCE_SECONDS = 2
# Shorter than PostgreSQL's deadlock_timeout, so that we give way before it picks a victim.
ROW_LOCK_TIMEOUT = "400ms"
TIMEOUTS = {"lock_timeout": LockNotAvailable, "statement_timeout": QueryCanceled}


def no_such_bank(bank_id: Any) -> NotFound:
    return NoSuchBank(f"There is no bank {quoted(bank_id)}. Retaining to it creates it.")


@contextmanager
def short_transaction() -> Iterator[None]:
    """PostgreSQL ends it if we fall silent: a frozen or cut-off process loses its locks, as it does its lease."""
    nested = connection.in_atomic_block
    with atomic():
        if not nested:  # The setting would outlast our savepoint in a caller's transaction.
            set_local("idle_in_transaction_session_timeout", f"{max(conf.LEASE_SECONDS, 30)}s")
        yield


def set_local(name: str, value: str) -> None:
    execute("SELECT set_config(%s, %s, true)", [name, value])


def with_bounded_wait(
    bank_id: str, statement: Callable[[], T], patience: float | None = None, timeout: str = "lock_timeout"
) -> T:
    """Run a statement that may have to wait for the bank's row. Raises BankBusy after `patience` seconds."""
    with closing(waits(bank_id, patience or usual_patience())) as lengths:
        for seconds in lengths:
            try:
                with atomic():
                    [[before]] = execute("SELECT current_setting(%s)", [timeout])
                    set_local(timeout, f"{seconds * 1000:.0f}ms")
                    result = statement()
                    set_local(timeout, before)  # Ours would last as long as the transaction.
                    return result
            except OperationalError as error:
                if not isinstance(error.__cause__, TIMEOUTS[timeout]):
                    raise
    raise busy(bank_id)


def wait_for_bank(bank_id: str, patience: float | None) -> bool:
    """Under `lock_timeout`, a waiter's time would start again whenever the one ahead of it gave up."""
    return with_bounded_wait(bank_id, lambda: lock_bank(bank_id), patience, "statement_timeout")


def lock_bank(bank_id: str, *, skip_locked: bool = False) -> bool:
    """Whether the bank exists and is ours until the transaction ends."""
    bank = Bank.objects.filter(pk=bank_id).select_for_update(no_key=True, skip_locked=skip_locked)
    return bool(bank.values_list("pk"))


def under_lock(
    bank_id: str, change: Callable[[], T], *, wait: bool = True, patience: float | None = None
) -> T:
    """Run `change` in a transaction that holds the bank's lock. It may run more than once.

    The bank is always locked first. A host's raw statement cannot do that: it locks its rows, and its
    trigger then asks for the bank. So we give way on a row before PostgreSQL would pick a deadlock victim.
    A bank or row that stays locked for `patience` seconds raises BankBusy; without `wait`, NotFound at once.
    """
    nested = connection.in_atomic_block
    retried = DeadlockDetected if nested else (DeadlockDetected, LockNotAvailable)
    first_try = None
    while True:
        try:
            with short_transaction():
                if not (lock_bank(bank_id, skip_locked=True) or (wait and wait_for_bank(bank_id, patience))):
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
            waited = time.monotonic() - first_try
            # Our savepoint frees only our own locks. A deadlock over the caller's would recur for ever.
            if nested and waited > NESTED_PATIENCE_SECONDS:
                raise
            if waited > (patience or usual_patience()):
                raise busy(bank_id) from error
            time.sleep(random.uniform(0.01, 0.1))
