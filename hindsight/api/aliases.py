"""Other ids for a bank."""

from typing import Any

from django.http import HttpRequest
from ninja.errors import HttpError

from hindsight.api.gate import key_of
from hindsight.api.routing import Router
from hindsight.api.wire import In
from memory.banks import aliases
from memory.models import Bank

router = Router(tags=["Banks"])


class AliasCreate(In):
    alias: str
    primary: bool = False


class AliasUpdate(In):
    primary: bool


@router.get("aliases")
def list_aliases(bank: Bank) -> Any:
    return {
        "bank_id": bank.pk,
        "aliases": list(bank.aliases.order_by("-primary", "pk").values("alias", "primary")),
    }


@router.post("aliases", response={201: dict})
def create_alias(request: HttpRequest, bank: Bank, body: AliasCreate) -> Any:
    """Any key for the bank can then use the alias in place of its id."""
    # Or one tenant could take the id of a later one, and be handed whatever is retained to it.
    if not key_of(request).opens(body.alias):
        raise HttpError(403, "Adding an alias needs a key for all banks, or one that also names the alias.")
    aliases.add_alias(bank.pk, body.alias, primary=body.primary)
    return list_aliases(bank)


@router.patch("aliases/{alias}")
def update_alias(bank: Bank, alias: str, body: AliasUpdate) -> Any:
    aliases.set_primary_alias(bank.pk, alias, body.primary)
    return list_aliases(bank)


@router.delete("aliases/{alias}")
def delete_alias(bank: Bank, alias: str) -> Any:
    aliases.delete_alias(bank.pk, alias)
    return list_aliases(bank)
