"""Writing events. The caller is inside the transaction of the change."""

import uuid
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import islice
from typing import Any

from django.db.models import Exists, Func, OuterRef
from django.db.models.functions import Now

from memory import signals
from memory.conf import conf
from memory.events.actors import current_actor, current_operation
from memory.models import Document, Event
from memory.models.events import HASH_IN_SQL, HASHED

# An event names this many rows at most, beside their count.
LISTED_IDS = 100
PRUNED_AT_ONCE = 20_000


def event(
    bank_id: str, action: str, *, document_id: str = "", operation_id: uuid.UUID | None = None, **details: Any
) -> Event:
    """An unsaved one, for `record_all`."""
    actor = current_actor.get()
    return Event(
        bank_id=bank_id,
        action=action,
        actor=actor.name,
        transport=actor.transport,
        operation_id=operation_id or current_operation.get(),
        document_id=document_id,
        details=details,
    )


def record(bank_id: str, action: str, **fields: Any) -> Event:
    return record_all([event(bank_id, action, **fields)])[0]


def record_all(events: list[Event]) -> list[Event]:
    """Of one bank and one action."""
    if events:
        Event.objects.bulk_create(events, batch_size=1000)
        signals.recorded.send(None, events=events)
    return events


def record_setting(row: Any, change: str) -> None:
    """That a mental model, a directive or the like was created, updated or deleted."""
    record(row.bank_id, "configure", kind=row._meta.verbose_name, change=change, id=str(row.pk))


def record_links(bank_id: str, pairs: Sequence[tuple[uuid.UUID, uuid.UUID]], decider: str) -> None:
    if pairs:
        olds, news = map(listed, zip(*pairs, strict=True))
        details = {"decided_by": str(decider), "count": len(pairs), "ids": olds, "replaced_by": news}
        record(bank_id, "supersede", change="linked", **details)


def listed(ids: Iterable[Any]) -> list[str]:
    return [str(pk) for pk in islice(ids, LISTED_IDS)]


def hash_ids_of_missing_documents(bank_id: str) -> None:
    """For `forget`. A document that was deleted earlier may be one of those meant, so this covers them all."""
    stored = Document.objects.filter(bank=bank_id, external_id=OuterRef("document_id"))
    named = (
        Event.objects.filter(bank_id=bank_id).exclude(document_id="").exclude(document_id__startswith=HASHED)
    )
    named.exclude(Exists(stored)).update(document_id=Func("document_id", template=HASH_IN_SQL))


def prune_events() -> None:
    if conf.EVENT_RETENTION_DAYS:
        old = Event.objects.filter(created_at__lt=Now() - timedelta(days=conf.EVENT_RETENTION_DAYS))
        Event.objects.filter(pk__in=old.values("pk")[:PRUNED_AT_ONCE]).delete()
