"""Comparing followed rows with what was last queued for them, and queueing the difference.

Whoever reads a row holds its `FollowedRow` locked, so that its writes are queued in order.
"""

import hashlib
import json
import logging
import traceback
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from django.apps import apps
from django.db import DatabaseError, models
from django.db.models import QuerySet
from django.db.models.functions import Now

from memory.banks.locking import ROW_LOCK_TIMEOUT, set_local, short_transaction
from memory.database import alias, atomic, execute
from memory.errors import HindsightError, InvalidInput
from memory.events.actors import WORKER, acting
from memory.host import triggers
from memory.host.erasing import erase_later, remove_now
from memory.host.followers import FOLLOWERS, parents
from memory.host.vanished import mark_vanished
from memory.inputs.values import parse_text, parse_timestamp
from memory.models import FollowedRow
from memory.models.batches import in_batches
from memory.models.documents import CONVERSATION
from memory.operations import queue
from memory.operations.leases import due
from memory.recall.rows import label_of
from memory.retain.items import parse_documents
from memory.retain.submit import retain

logger = logging.getLogger(__name__)

BATCH = 500
RETRY_SOON = timedelta(seconds=10)
RETRY_AFTER = timedelta(minutes=5)
STATE = ["due_at", "bank_id", "digest", "text_digest", "queued_at", "forgotten", "error"]
MARK_DUE = """
    INSERT INTO hindsight_followed_row (model, key, due_at) SELECT %s, unnest(%s::text[]), statement_timestamp()
    ON CONFLICT (model, path, key) DO UPDATE SET due_at = excluded.due_at
"""


class Queued(NamedTuple):
    state: FollowedRow
    digest: str
    text_digest: str
    items: list[dict[str, Any]]


def due_rows() -> QuerySet[FollowedRow]:
    return FollowedRow.objects.due().filter(model__in=list(FOLLOWERS))


def has_changes() -> bool:
    return bool(FOLLOWERS) and due_rows().exists()


def sweep(**kwargs: Any) -> None:
    """For the tick. A trigger sends no wake-up, and a new follower may have no triggers yet."""
    if not FOLLOWERS:
        return
    try:
        with short_transaction():
            set_local("lock_timeout", ROW_LOCK_TIMEOUT)
            triggers.install()
        for label in FOLLOWERS:
            with short_transaction():
                set_local("lock_timeout", ROW_LOCK_TIMEOUT)
                mark_vanished(label)
    except DatabaseError as error:
        logger.warning("A followed table cannot be checked yet: %s", str(error).partition("\n")[0])
    if has_changes() and not queue.waiting_tasks():
        queue.wake()


def queue_until_work_is_due(**kwargs: Any) -> None:
    """Before each claim, so that a large import is queued no faster than it is stored."""
    while queue_changes() and not due():
        pass


def queue_changes() -> bool:
    """Handle one batch of what the triggers noted. False if there was none."""
    if not has_changes():
        return False
    with acting(WORKER), short_transaction():
        states = list(locked(due_rows().order_by("due_at"), skip_locked=True)[:BATCH])
        groups = defaultdict(list)
        for state in states:
            groups[state.model, state.path].append(state)
        set_local("lock_timeout", ROW_LOCK_TIMEOUT)
        for (label, path), group in groups.items():
            try:
                with atomic():
                    if path:
                        mark_children(label, path, group)
                    else:
                        Comparison(label, group).queue().save()
            except DatabaseError as error:  # A row is locked, or the table waits for its migration.
                logger.warning("Changes to %s wait: %s", label, str(error).partition("\n")[0])
                FollowedRow.objects.filter(pk__in=[s.pk for s in group]).update(due_at=Now() + RETRY_SOON)
    return bool(states)


def row_saved(sender: type[models.Model], instance: Any, raw: bool, using: str, **kwargs: Any) -> None:
    """The row stays due, so a worker sees what the rest of the transaction adds, such as its many-to-many."""
    if (
        (label := label_of(sender)) in FOLLOWERS
        and sender._meta.apps is apps
        and not raw
        and using == alias()
    ):
        with atomic():
            comparison = Comparison(label, mark_due(label, [sender._meta.pk.to_python(instance.pk)])).queue()
            comparison.save(still_due=True)
            for bank_id, document_ids in comparison.left.items():
                remove_now(bank_id, document_ids)


def locked(states: QuerySet[FollowedRow], *, skip_locked: bool = False) -> QuerySet[FollowedRow]:
    return states.annotate(now=Now()).select_for_update(skip_locked=skip_locked)


def mark_due(label: str, keys: Iterable[Any]) -> QuerySet[FollowedRow]:
    """Returns the states of these rows, to be read with a lock."""
    names = sorted(map(str, keys))
    execute(MARK_DUE, [label, names])
    return locked(FollowedRow.objects.filter(model=label, path="", key__in=names))


def mark_children(label: str, path: str, changed: list[FollowedRow]) -> None:
    model, _ = FOLLOWERS[label]
    if path in dict(parents(model)):
        children = model._base_manager.using(alias()).filter(
            **{f"{path}__pk__in": [parent.key for parent in changed]}
        )
        for some in in_batches(children, BATCH):
            mark_due(label, some)
    FollowedRow.objects.filter(pk__in=[parent.pk for parent in changed]).delete()


class Comparison:
    """Some rows of one model, whose states the caller has locked."""

    def __init__(self, label: str, states: Iterable[FollowedRow]) -> None:
        model, self.follower = FOLLOWERS[label]
        # In the order of their keys, which a conversation keeps where its rows have no times.
        self.states = sorted(states, key=lambda state: model._meta.pk.to_python(state.key))
        rows = model._base_manager.using(alias()).filter(pk__in=[state.key for state in self.states])
        if paths := dict(parents(model)):
            rows = rows.select_related(*paths)
        by_pk = {row.pk: row for row in rows}
        self.rows = {state.key: by_pk.get(model._meta.pk.to_python(state.key)) for state in self.states}
        self.left: dict[str, list[str]] = defaultdict(list)  # By bank, the documents that have left it.
        self.counts: Counter[str] = Counter()
        self.errors: dict[str, str] = {}

    def queue(self) -> "Comparison":
        changed: dict[str, list[Queued]] = defaultdict(list)
        for state in self.states:
            state.due_at, state.error = None, ""
            try:
                bank_id, items = self.wanted(state)
                digest = digest_of(items)
                known = digest == state.digest and state.text_digest
                text_digest = state.text_digest if known or not items else text_digest_of(state, items)
            except Exception as error:
                self.report(state, error)
                continue
            if state.bank_id and state.bank_id != bank_id:
                self.left[state.bank_id].append(state.document_id)
                self.counts["removed"] += not items
                state.bank_id = ""
            # An earlier release noted no digest of the text, and a forgotten row must not return for that.
            same_text = state.text_digest in ("", text_digest)
            if not items:
                state.digest = ""
            elif same_text if state.forgotten else digest == state.digest and state.bank_id:
                state.digest, state.text_digest = digest, text_digest
                self.counts["unchanged"] += 1
            else:
                changed[bank_id].append(Queued(state, digest, text_digest, items))
        for bank_id, document_ids in self.left.items():
            erase_later(bank_id, document_ids)
        for bank_id, rows in changed.items():
            self.submit(bank_id, rows)
        return self

    def wanted(self, state: FollowedRow) -> tuple[str, list[dict[str, Any]]]:
        """The row's bank and items, or nothing if it is gone or blank."""
        if (row := self.rows[state.key]) is None:
            return "", []
        with atomic():  # A query of the host's that fails must not end our transaction.
            given = self.follower.item(row)
            items = [
                {**item, "document_id": state.document_id, "update_mode": "replace"}
                for item in map(as_item, given if isinstance(given, list | tuple) else [given])
                if not is_blank(item) and not has_expired(item, state)
            ]
            if items and (key := self.follower.conversation(row)) is not None:
                joined = {CONVERSATION: digest_of([state.model, str(key)])}
                items = [item | {"metadata": {**(item.get("metadata") or {}), **joined}} for item in items]
            return parse_text(self.follower.bank(row), "The result of bank()") if items else "", items

    def submit(self, bank_id: str, rows: list[Queued]) -> None:
        """A batch that is refused is halved, until the row that is to blame is alone."""
        try:
            with atomic():
                retain(bank_id, [item for row in rows for item in row.items], background=True)
        except (HindsightError, DatabaseError) as error:
            if isinstance(error, InvalidInput) and (half := len(rows) // 2):
                self.submit(bank_id, rows[:half])
                self.submit(bank_id, rows[half:])
            else:
                for row in rows:
                    self.report(row.state, error)
            return
        for state, digest, text_digest, _ in rows:
            state.bank_id, state.digest, state.text_digest, state.forgotten = (
                bank_id,
                digest,
                text_digest,
                False,
            )
            state.queued_at = state.now  # type: ignore[attr-defined]
        self.counts["queued"] += len(rows)

    def report(self, state: FollowedRow, error: Exception) -> None:
        """The message may quote the row, so only the log gets it."""
        logger.error("%s could not be remembered.", state.document_id, exc_info=error)
        place = traceback.extract_tb(error.__traceback__)[-1]
        state.error = f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"
        state.due_at = state.now + RETRY_AFTER  # type: ignore[attr-defined]
        self.errors[state.document_id] = f"{type(error).__name__}: {error}"

    def save(self, *, still_due: bool = False) -> None:
        kept = [state for state in self.states if self.rows[state.key] is not None]
        for state in kept if still_due else ():
            state.due_at = state.now  # type: ignore[attr-defined]
        # An upsert is many times quicker than bulk_update.
        FollowedRow.objects.bulk_create(
            kept, update_conflicts=True, unique_fields=["id"], update_fields=STATE
        )
        if gone := [state.pk for state in self.states if self.rows[state.key] is None]:
            FollowedRow.objects.filter(pk__in=gone).delete()


def as_item(given: Any) -> Mapping[str, Any]:
    return given if isinstance(given, Mapping) else {"content": given}


def is_blank(item: Mapping[str, Any]) -> bool:
    content = item.get("content", "missing")  # Retain refuses that, and names the cause.
    return content is None or (isinstance(content, str) and not content.strip())


def has_expired(item: Mapping[str, Any], state: FollowedRow) -> bool:
    """An item with no timestamp is said anew whenever it changes."""
    if not state.expired_before:
        return False
    said_at = parse_timestamp(item.get("timestamp"), "timestamp")
    return said_at is not None and said_at < state.expired_before


def text_digest_of(state: FollowedRow, items: list[dict[str, Any]]) -> str:
    """Of the words alone. The key is hashed with them, so that equal rows cannot be told."""
    [document] = parse_documents(items, {"tags": None})
    return digest_of([state.key, *(word for item in document["items"] for word in item["content"].split())])


def digest_of(items: list[Any]) -> str:
    def plain(value: Any) -> Any:
        return sorted(value) if isinstance(value, set | frozenset) else str(value)

    return hashlib.sha256(json.dumps(items, sort_keys=True, default=plain).encode()).hexdigest()[:32]
