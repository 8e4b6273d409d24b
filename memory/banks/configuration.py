"""Finding, configuring and deleting banks."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, TypeVar

from django.db import IntegrityError
from psycopg.errors import ForeignKeyViolation

from memory.banks.locking import no_such_bank, under_lock, with_bounded_wait
from memory.banks.patience import busy
from memory.database import atomic
from memory.errors import Conflict, NoSuchBank
from memory.events.recording import record
from memory.inputs.values import assign, clean_text, parse_text, quoted
from memory.models.banks import Bank, BankAlias

T = TypeVar("T")

RECREATIONS = 5
SETTINGS = [field.name for field in Bank._meta.fields if field.editable and not field.primary_key]


def get_bank(bank_id: str) -> Bank:
    if isinstance(bank_id, str) and (bank := Bank.objects.filter(pk=clean_text(bank_id)).first()):
        return bank
    raise no_such_bank(bank_id)


def bank_or_draft(bank_id: str) -> Bank:
    """The bank, or a valid unsaved one for `ensure_saved`."""
    bank = Bank.objects.filter(pk=parse_text(bank_id, "The bank id")).first()
    if bank is None:
        assign(bank := Bank(), {"id": bank_id}, ["id"])
        if BankAlias.objects.filter(alias=bank.pk).exists():
            raise Conflict(f"{quoted(bank.pk)} is an alias of another bank. Use that bank's own id.")
    return bank


def ensure_saved(bank: Bank) -> None:
    if bank._state.adding:  # The insert waits for any open transaction that has just made the same bank.
        with_bounded_wait(bank.pk, lambda: Bank.objects.bulk_create([bank], ignore_conflicts=True))


def creating(bank: Bank, change: Callable[[], T]) -> T:
    """Run `change`, which is a transaction, on a bank that is made if it is new or has just been deleted."""
    for _ in range(RECREATIONS):
        ensure_saved(bank)
        try:
            return change()
        except (NoSuchBank, IntegrityError) as error:
            if isinstance(error, IntegrityError) and not isinstance(error.__cause__, ForeignKeyViolation):
                raise
        bank = Bank(pk=bank.pk)
    raise busy(bank.pk)


def change_bank(bank_id: str, change: Callable[[], T]) -> T:
    """Run `change` in one transaction that holds the bank. A new bank is made, and stays only if it succeeds."""
    bank = bank_or_draft(bank_id)
    # Only a transaction that `under_lock` begins can give way to a host that holds one of its rows.
    with atomic() if bank._state.adding else nullcontext():
        ensure_saved(bank)
        return under_lock(bank.pk, change)


def configure_bank(bank_id: str, **settings: Any) -> Bank:
    """Create the bank if need be, and set the given fields. None restores a default."""
    bank = bank_or_draft(bank_id)
    assign(bank, settings, SETTINGS)
    numbers = {name: value for name in settings if isinstance(value := getattr(bank, name), int | None)}

    def change() -> None:
        bank.save(update_fields=[*settings, "updated_at"])
        record(bank.pk, "configure", kind="bank", fields=sorted(settings), values=numbers)

    with atomic():
        ensure_saved(bank)
        under_lock(bank.pk, change)
    return bank


def delete_bank(bank_id: str) -> None:
    bank = get_bank(bank_id)

    def change() -> None:
        record(bank.pk, "delete", change="bank_deleted", memories=bank.units.count())
        Bank.objects.filter(pk=bank.pk).delete()

    under_lock(bank.pk, change)
