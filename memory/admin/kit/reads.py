"""The admin's part in the record of events: who its user is, and what they were shown."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db.models.functions import Now
from django.http import HttpRequest

from memory.admin.kit.tenants import path_to_bank
from memory.events.actors import MAX_ACTOR, Actor, acting
from memory.events.reads import record_read
from memory.events.recording import listed
from memory.models import Bank, Event

# Sent by a page that updates itself.
POLL_HEADER = "X-Hindsight-Poll"
POLLS_RECORDED_EVERY = timedelta(minutes=15)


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
            if not repeats_a_read(request, bank_id, ids, page):
                record_read(bank_id, "read", ids, route=page)


def repeats_a_read(request: HttpRequest, bank_id: str, ids: list[Any], page: str) -> bool:
    """Anyone can send the header, so it only spares an event that would say the same as a recent one."""
    if POLL_HEADER not in request.headers:
        return False
    recent = Event.objects.filter(bank_id=bank_id, created_at__gt=Now() - POLLS_RECORDED_EVERY)
    same = {"route": page, "ids": listed(ids)}
    return recent.filter(action="read", actor=actor_of(request).name, details__contains=same).exists()
