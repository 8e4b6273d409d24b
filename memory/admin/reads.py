"""The admin's part in the record of events: who its user is, and what they were shown."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.http import HttpRequest

from memory.admin.tenants import path_to_bank
from memory.events.actors import MAX_ACTOR, Actor, acting
from memory.events.reads import record_read
from memory.models import Bank


def actor_of(request: HttpRequest) -> Actor:
    return Actor(f"user:{request.user.get_username()}"[:MAX_ACTOR], "admin")


def record_shown(request: HttpRequest, rows: Iterable[Any], page: str) -> None:
    """One event for each bank that logs reads. The rows are of one model."""
    if not (rows := list(rows)):
        return
    model = type(rows[0])
    bank = path_to_bank(model)
    logged = {f"{bank}__in": Bank.objects.filter(log_reads=True).values("pk")}
    by_bank = defaultdict(list)
    for bank_id, pk in (
        model._base_manager.filter(**logged).filter(pk__in=[row.pk for row in rows]).values_list(bank, "pk")
    ):
        by_bank[bank_id].append(pk)
    with acting(actor_of(request)):
        for bank_id, ids in by_bank.items():
            record_read(bank_id, "read", ids, route=page)
