"""Finding, configuring and deleting banks."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial, wraps
from inspect import signature
from typing import Any, ParamSpec, TypeVar

from django.db import IntegrityError
from psycopg.errors import ForeignKeyViolation

from memory.banks.locking import no_such_bank, under_lock, with_bounded_wait
from memory.banks.patience import busy
from memory.database import atomic
from memory.errors import Conflict, NoSuchBank
from memory.events.recording import record
from memory.inputs.values import assign, clean_text, parse_text, quoted
from memory.models import MemoryUnit
from memory.models.banks import Bank, BankAlias

P = ParamSpec("P")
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
    for _ in range(RECREATIONS):
        bank = bank_or_draft(bank_id)
        try:
            # Only a transaction that `under_lock` begins can give way to a host that holds one of its rows.
            with atomic() if bank._state.adding else nullcontext():
                ensure_saved(bank)
                return under_lock(bank.pk, change)
        except NoSuchBank as error:
            if error.args != no_such_bank(bank.pk).args:  # `change` itself asked for another bank.
                raise
    raise busy(bank.pk)


def holding_bank(function: Callable[P, T], *, create: bool = False) -> Callable[P, T]:
    """The function is one transaction under the bank's lock, and may run more than once.

    Its first argument is the bank's id, or a row that belongs to the bank.
    """
    parameters = signature(function)

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        bound = parameters.bind(*args, **kwargs)
        name, first = next(iter(bound.arguments.items()))
        if name == "bank_id":
            bound.arguments[name] = first = parse_text(first, "The bank id") if create else get_bank(first).pk
        change = partial(function, *bound.args, **bound.kwargs)
        return (change_bank if create else under_lock)(getattr(first, "bank_id", first), change)

    return call


def creating_bank(function: Callable[P, T]) -> Callable[P, T]:
    """As `holding_bank`, through `change_bank`."""
    return holding_bank(function, create=True)


@creating_bank
def configure_bank(bank_id: str, **settings: Any) -> Bank:
    """Create the bank if need be, and set the given fields. None restores a default."""
    assign(bank := get_bank(bank_id), settings, SETTINGS)
    bank.save(update_fields=[*settings, "updated_at"])
    numbers = {name: value for name in settings if isinstance(value := getattr(bank, name), int | None)}
    record(bank_id, "configure", kind="bank", fields=sorted(settings), values=numbers)
    return bank


@holding_bank
def delete_bank(bank_id: str) -> None:
    record(bank_id, "delete", change="bank_deleted", memories=MemoryUnit.objects.filter(bank=bank_id).count())
    Bank.objects.filter(pk=bank_id).delete()
