"""Finding, configuring and deleting banks."""

from typing import Any

from django.db import transaction

from memory.banks.locking import no_such_bank, under_lock
from memory.errors import Conflict
from memory.inputs.values import assign, clean_text, parse_text, quoted
from memory.models.banks import Bank, BankAlias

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
