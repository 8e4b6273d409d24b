"""Finding, configuring and locking banks."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import OperationalError, connection, transaction
from psycopg.errors import DeadlockDetected, LockNotAvailable

from memory.conf import conf
from memory.errors import NotFound
from memory.inputs import assign, clean_text, parse_text, quoted
from memory.models import Bank

T = TypeVar("T")

SETTINGS = [field.name for field in Bank._meta.fields if field.editable and not field.primary_key]
LOCK_PATIENCE_SECONDS = 60
NESTED_PATIENCE_SECONDS = 2


def no_such_bank(bank_id: Any) -> NotFound:
    return NotFound(f"There is no bank {quoted(bank_id)}. Retaining to it creates it.")


def get_bank(bank_id: str) -> Bank:
    if isinstance(bank_id, str) and (bank := Bank.objects.filter(pk=clean_text(bank_id)).first()):
        return bank
    raise no_such_bank(bank_id)


def bank_or_draft(bank_id: str) -> Bank:
    """The bank, or a valid unsaved one for `ensure_saved`."""
    bank = Bank.objects.filter(pk=parse_text(bank_id, "The bank id")).first()
    if bank is None:
        assign(bank := Bank(), {"id": bank_id}, ["id"])
    return bank


def ensure_saved(bank: Bank) -> None:
    if bank._state.adding:
        Bank.objects.bulk_create([bank], ignore_conflicts=True)


def configure_bank(bank_id: str, **settings: Any) -> Bank:
    """Create the bank if need be, and set the given fields. None restores a default."""
    bank = bank_or_draft(bank_id)
    assign(bank, settings, SETTINGS)
    with transaction.atomic():
        ensure_saved(bank)
        bank.save(update_fields=[*settings, "updated_at"])
    return bank


def delete_bank(bank_id: str) -> None:
    bank = get_bank(bank_id)
    under_lock(bank.pk, Bank.objects.filter(pk=bank.pk).delete)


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
    lock = f"SELECT FROM hindsight_bank WHERE id = %s FOR NO KEY UPDATE {'' if wait else 'SKIP LOCKED'}"
    retried = DeadlockDetected if nested else (DeadlockDetected, LockNotAvailable)
    first_try = None
    while True:
        try:
            with short_transaction(), connection.cursor() as cursor:
                cursor.execute(lock, [bank_id])
                if not cursor.rowcount:
                    raise no_such_bank(bank_id)
                if not nested:
                    set_local("lock_timeout", "400ms")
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
