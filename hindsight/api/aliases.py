"""Other ids for a bank."""

from typing import Any

from django.http import HttpRequest
from ninja import Status
from ninja.errors import HttpError

from hindsight.api.gate import key_of
from hindsight.api.wire import BankRouter, In, Out
from memory.banks import aliases
from memory.banks.configuration import get_bank

router = BankRouter(tags=["Banks"])


class AliasCreate(In):
    alias: str
    primary: bool = False


class AliasUpdate(In):
    primary: bool


class Alias(Out):
    alias: str
    primary: bool


class AliasList(Out):
    bank_id: str
    aliases: list[Alias]


@router.get("/aliases", response=AliasList)
def list_aliases(request: HttpRequest, bank_id: str) -> Any:
    return {"bank_id": bank_id, "aliases": list(get_bank(bank_id).aliases.order_by("-primary", "pk"))}


@router.post("/aliases", response={201: AliasList})
def create_alias(request: HttpRequest, bank_id: str, body: AliasCreate) -> Any:
    """Any key for the bank can then use the alias in place of its id."""
    # Or one tenant could take the id of a later one, and be handed whatever is retained to it.
    if not key_of(request).opens(body.alias):
        raise HttpError(403, "Adding an alias needs a key for all banks, or one that also names the alias.")
    aliases.add_alias(bank_id, body.alias, primary=body.primary)
    return Status(201, list_aliases(request, bank_id))


@router.patch("/aliases/{alias}", response=AliasList)
def update_alias(request: HttpRequest, bank_id: str, alias: str, body: AliasUpdate) -> Any:
    aliases.set_primary_alias(bank_id, alias, body.primary)
    return list_aliases(request, bank_id)


@router.delete("/aliases/{alias}", response=AliasList)
def delete_alias(request: HttpRequest, bank_id: str, alias: str) -> Any:
    aliases.delete_alias(bank_id, alias)
    return list_aliases(request, bank_id)
