"""The copies of erased text and ids that no foreign key leads to. The caller holds the bank's lock."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.apps import apps
from django.db.models import CharField, Q, QuerySet
from django.db.models.functions import Cast

from memory.database import execute
from memory.events.actors import current_operation
from memory.models import (
    AsyncOperation,
    DeletedDocument,
    Document,
    Entity,
    MemoryUnit,
    ObservationHistory,
    Passage,
)
from memory.operations import queue
from memory.operations.kinds import kinds_in_threads
from memory.retain.parts import PART
from memory.retain.payload import edit_payloads, payload_of, retains

ERASED = "(erased by forget)"
# These read what they are about to write again, under the bank's lock, so an erasure need not stop them.
CHECK_THEMSELVES = ("retain", "reprocess", "reindex", "forget", "delete", "expire", "erase_rows")
QUOTED_WORDS = 3
IN_QUOTES = re.compile(r"""(?<!\w)['"]([^'"]{3,200})['"]""")
PARTS = """
SELECT DISTINCT name FROM hindsight_operation, jsonb_array_elements_text(task_payload -> 'document_ids') name
WHERE bank_id = %s AND operation_type = 'retain' AND regexp_replace(name, %s, '') = ANY(%s)
"""


def fence_operations(bank_id: str) -> None:
    """A running worker holds text in its memory. Requeued, it cannot write, and its successor reads afresh.

    Pending rows are locked too: a claim takes no bank lock, and its worker would read what is yet to be erased.
    """
    in_flight = (
        AsyncOperation.objects.in_flight().filter(bank_id=bank_id).exclude(Q(pk=current_operation.get()))
    )
    in_flight = in_flight.exclude(operation_type__in=[*CHECK_THEMSELVES, *kinds_in_threads()])
    locked = list(in_flight.select_for_update().values_list("pk", flat=True))
    for operation in in_flight.processing().filter(pk__in=locked):
        queue.restart(operation)


def runs_of_words(text: str, lengths: Iterable[int]) -> Iterator[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    for length in lengths:
        yield from zip(*(words[start:] for start in range(length)), strict=False)


class Quotations:
    """The bank's error messages that quote erased text: three words of it in a row, or fewer inside quotes."""

    def __init__(self, bank_id: str) -> None:
        operations = AsyncOperation.objects.filter(bank_id=bank_id).exclude(
            operation_type__in=kinds_in_threads()
        )
        self.operations = operations
        self.columns: list[tuple[QuerySet[Any], str]] = [
            (operations, "error_message"),
            (operations.exclude(error_message=""), "waiting_reason"),
            (MemoryUnit.objects.set_aside().filter(bank_id=bank_id), "consolidation_error"),
            (Passage.objects.filter(bank_id=bank_id, extracted=False), "extraction_error"),
        ]
        self.by_words: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self.found: set[str] = set()
        for rows, column in self.columns:
            for message in rows.exclude(**{column: ""}).values_list(column, flat=True).distinct():
                short = (tuple(re.findall(r"\w+", quote.casefold())) for quote in IN_QUOTES.findall(message))
                for words in (*runs_of_words(message, [QUOTED_WORDS]), *short):
                    self.by_words[words].add(message)

    def look_for(self, texts: Iterable[str]) -> None:
        """`texts` is not read if the bank has no message, as is usual."""
        for text in texts if self.by_words else ():
            for words in self.by_words.keys() & runs_of_words(text, range(1, QUOTED_WORDS + 1)):
                self.found |= self.by_words[words]

    def look_for_name(self, pattern: str) -> None:
        self.found |= {text for text in set().union(*self.by_words.values()) if re.search(pattern, text)}

    def add_retains_of(self, document_ids: Sequence[str]) -> None:
        """The text of a document that was deleted earlier is not there to compare."""
        own = self.operations.filter(task_payload__document_ids__has_any_keys=document_ids).exclude(
            error_message=""
        )
        self.found.update(*own.values_list("error_message", "waiting_reason"))
        self.found.discard("")

    def erase(self) -> None:
        for rows, column in reversed(self.columns) if self.found else ():
            rows.filter(**{f"{column}__in": self.found}).update(**{column: ERASED})


def drop_document_ids(bank_id: str, names: set[str]) -> int:
    """Take the ids of forgotten documents out of the records. Returns how many named one."""

    def drop(operation: AsyncOperation) -> bool:
        payload = payload_of(operation)
        queued = {entry["document_id"] for entry in payload.get("documents", ()) if entry["items"]}
        unnamed = names.intersection(payload["document_ids"]) - queued
        for entry in payload.get("documents", ()):
            if entry["document_id"] in unnamed:
                entry["document_id"] = ""
        payload["document_ids"] = [name for name in payload["document_ids"] if name not in unnamed]
        return True

    if not names:
        return 0
    naming = retains(bank_id).filter(task_payload__document_ids__has_any_keys=list(names))
    return edit_payloads(naming, drop) + DeletedDocument.objects.named(bank_id, names).delete()[0]


def parts_once_retained(bank_id: str, names: set[str]) -> set[str]:
    return {name for [name] in execute(PARTS, [bank_id, PART, list(names)])}


class AdminLog:
    """The admin notes the text of what it edits. Its entries name no bank, so their rows are found beforehand."""

    def __init__(self, bank_id: str, *, with_documents: bool) -> None:
        self.bank_id = bank_id
        banks: dict[Any, str] = {Entity: "bank", MemoryUnit: "bank", ObservationHistory: "observation__bank"}
        banks |= {Document: "bank"} if with_documents else {}
        self.logged = {}
        if not apps.is_installed("django.contrib.admin"):
            return
        entries = list(self.entries(*banks).values_list("content_type__model", "object_id").distinct())
        for model, bank in banks.items():
            if keys := {key for name, key in entries if name == model._meta.model_name}:
                self.logged[model] = stored(model.objects.filter(**{bank: bank_id}), keys)

    def entries(self, *models: Any) -> QuerySet[Any]:
        ours = apps.get_model("admin", "LogEntry").objects.filter(
            content_type__app_label=Document._meta.app_label,
            content_type__model__in=[model._meta.model_name for model in models],
        )
        return ours.exclude(object_repr=ERASED)

    def add_deleted(self, document_ids: Iterable[str]) -> None:
        """Documents of this bank that were deleted earlier are known by their ids alone."""
        if Document in self.logged:
            entries = self.entries(Document).filter(object_repr__in=document_ids)
            for key, name in entries.values_list("object_id", "object_repr"):
                if DeletedDocument.objects.named(self.bank_id, [name]).exists():
                    self.logged[Document].add(key)

    def erase(self) -> None:
        for model, keys in self.logged.items():
            gone = keys - stored(model.objects.all(), keys)
            self.entries(model).filter(object_id__in=gone).update(object_repr=ERASED, change_message="")


def stored(rows: QuerySet[Any], keys: set[str]) -> set[str]:
    as_text = rows.filter(pk__in=keys).annotate(logged_as=Cast("pk", CharField()))
    return set(as_text.values_list("logged_as", flat=True))
