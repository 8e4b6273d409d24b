"""Other ids for a bank. Banks and aliases share one set of names."""

from django.db import IntegrityError

from memory.banks.configuration import get_bank, holding_bank
from memory.database import atomic, execute
from memory.errors import Conflict, NotFound
from memory.events.recording import record_setting
from memory.inputs.values import assign, clean_text, quoted
from memory.models.banks import Bank, BankAlias

ALIASED_BANK = """
    SELECT bank_id FROM hindsight_bank_alias
    WHERE alias = %(name)s AND NOT EXISTS (SELECT FROM hindsight_bank WHERE id = %(name)s)
"""


def resolve_alias(name: str) -> str:
    """The id of the bank that `name` leads to. Should a race give a bank and an alias one name, the bank wins."""
    name = clean_text(name)
    # Every request asks this, and the ORM would take longer over it than PostgreSQL does.
    return (execute(ALIASED_BANK, {"name": name}) or [[name]])[0][0]


@holding_bank
def add_alias(bank_id: str, alias: str, *, primary: bool = False) -> None:
    assign(row := BankAlias(bank_id=bank_id), {"alias": alias}, ["alias"])
    taken = Conflict(f"The name {quoted(row.alias)} belongs to a bank or to another alias.")
    if Bank.objects.filter(pk=row.alias).exists():
        raise taken
    try:
        with atomic():
            row.save(force_insert=True)
    except IntegrityError:
        raise taken from None
    _make_primary(row, primary)
    record_setting(row, "created")


@holding_bank
def set_primary_alias(bank_id: str, alias: str, primary: bool) -> None:
    row = _get_alias(bank_id, alias)
    _make_primary(row, primary)
    record_setting(row, "updated")


@holding_bank
def delete_alias(bank_id: str, alias: str) -> None:
    record_setting(row := _get_alias(bank_id, alias), "deleted")
    row.delete()


def _make_primary(row: BankAlias, primary: bool) -> None:
    if primary:
        BankAlias.objects.filter(bank=row.bank_id).update(primary=False)
    BankAlias.objects.filter(pk=row.pk).update(primary=primary)


def _get_alias(bank_id: str, alias: str) -> BankAlias:
    if row := get_bank(bank_id).aliases.filter(alias=alias).first():
        return row
    raise NotFound(f"Bank {quoted(bank_id)} has no alias {quoted(alias)}.")
