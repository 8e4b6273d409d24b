"""Which banks a user of the admin may see. Every page starts its reads from `visible`."""

from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.module_loading import import_string

from memory.conf import conf
from memory.errors import Misconfigured
from memory.models import Bank

Rows = TypeVar("Rows", bound=QuerySet[Any])


def allowed_banks(request: HttpRequest) -> list[str] | None:
    """The answer of `HINDSIGHT_BANKS_FOR`, which is asked once a request. None stands for all banks."""
    if not conf.BANKS_FOR:
        return None
    if "hindsight_banks" not in vars(request):
        banks = import_string(conf.BANKS_FOR)(request)
        if isinstance(banks, str):
            raise Misconfigured(f"{conf.BANKS_FOR} must return a list of bank ids, not one string.")
        vars(request)["hindsight_banks"] = None if banks is None else [str(bank_id) for bank_id in banks]
    return vars(request)["hindsight_banks"]


def may_use(request: HttpRequest, bank_id: str) -> bool:
    banks = allowed_banks(request)
    return banks is None or bank_id in banks


def require_own_bank(request: HttpRequest, bank_id: str) -> None:
    if not may_use(request, bank_id):
        raise ValidationError(f"Your account has no access to a bank called {bank_id}.")


def visible(request: HttpRequest, rows: Rows) -> Rows:
    """Those of `rows` that are in the user's banks."""
    return in_banks(rows, allowed_banks(request))


def in_banks(rows: Rows, banks: list[str] | None) -> Rows:
    return rows if banks is None else rows.filter(**{f"{path_to_bank(rows.model)}__in": banks})


def path_to_bank(model: type[Model]) -> str:
    if issubclass(model, Bank):
        return "pk"
    fields = model._meta.concrete_fields
    if any(field.attname == "bank_id" for field in fields):
        return "bank_id"
    owner: Any = next(field for field in fields if field.is_relation and not field.null)
    return f"{owner.name}__{path_to_bank(owner.related_model)}"
