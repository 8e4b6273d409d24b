"""The Forget and Delete actions on stored text: a dry run's counts, and then the erasure that it showed."""

import json
import uuid
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.models import DELETION
from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html

from memory.admin.kit.base import may
from memory.admin.kit.deleting import IRREVERSIBLE, Counts, DeletingAdmin, confirmed
from memory.admin.kit.reads import record_shown
from memory.banks.configuration import get_bank
from memory.erasing.erasure import LISTED_FACTS, ForgetResult, PreviewOutdated, erase
from memory.erasing.selection import Selection
from memory.errors import HindsightError
from memory.models import Bank, Document, MemoryUnit
from memory.templatetags.hindsight_admin import link_to

LABELS = {
    "documents": "Documents erased",
    "passages": "Passages erased",
    "passages_rewritten": "Passages rewritten without it",
    "facts": "Facts erased",
    "entities": "Entities erased",
    "observations": "Observations erased",
    "observation_history": "Observation history entries erased",
    "mental_models": "Mental models emptied and rebuilt",
    "mental_model_history": "Mental model versions erased",
    "queued_items": "Queued items erased",
    "facts_unnamed": "Other facts that lose the name",
}
# With more facts than this, their erasure is left to an operation.
LARGE = 1000
NOTE = f"Backups, and logs outside this database, are not reached. {IRREVERSIBLE}"
OUTDATED = "Nothing was erased from {}: what matches has changed since the preview. Check it again."


@dataclass(frozen=True)
class Choice:
    """One erasure, and the selected rows that it covers."""

    selection: Selection
    rows: list[Any]

    def erase(self, **options: Any) -> ForgetResult:
        return erase(self.selection, **options, background=self.selection.match().facts[LARGE:].exists())


def totals(results: list[ForgetResult], *left_out: str) -> Counts:
    sums = {name: sum(getattr(result, name) for result in results) for name in LABELS if name not in left_out}
    return [(LABELS[name], count) for name, count in sums.items() if count]


def by_bank(rows: list[Any], choose: Callable[[Bank, list[Any]], Selection]) -> list[Choice]:
    banks = defaultdict(list)
    for row in rows:
        banks[row.pk if isinstance(row, Bank) else row.bank_id].append(row)
    return [Choice(choose(get_bank(pk), own), own) for pk, own in banks.items()]


def previewed_fingerprints(request: HttpRequest) -> dict[str, str]:
    try:
        return dict(json.loads(request.POST.get("seen", "{}")) or {})
    except (ValueError, TypeError):
        raise BadRequest("The confirmation is damaged.") from None


class Forgetting(DeletingAdmin):
    actions: Any = ["delete_selected", "forget"]
    buttons = {"forget": "Forget…"}

    def has_forget_permission(self, request: HttpRequest) -> bool:
        return may(request, "delete", Document) and may(request, "delete", MemoryUnit)

    # The counts of a Delete that its `contents` already give.
    counted_as_contents: tuple[str, ...] = ()

    def to_forget(self, bank: Bank, rows: list[Any]) -> Selection:
        raise NotImplementedError

    def to_delete(self, bank: Bank, rows: list[Any]) -> Selection:
        raise NotImplementedError

    def effects(self, rows: list[Any]) -> tuple[Counts, Any]:
        results = [choice.erase(dry_run=True) for choice in by_bank(rows, self.to_delete)]
        return totals(results, *self.counted_as_contents), {
            each.bank_id: each.fingerprint for each in results
        }

    def remove_all(self, request: HttpRequest, rows: list[Any]) -> list[Any]:
        try:
            outdated = self.erase(request, by_bank(rows, self.to_delete))
        except HindsightError as error:
            self.message_user(request, str(error), messages.ERROR)
            return []
        return [row for choice in outdated for row in choice.rows]

    @admin.action(description="Forget selected %(verbose_name_plural)s completely", permissions=["forget"])
    def forget(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        choices = by_bank(self.selected(request, queryset), self.to_forget)
        return self.run_forget(request, choices) if choices else None

    def run_forget(self, request: HttpRequest, choices: list[Choice], **context: Any) -> HttpResponse | None:
        try:
            if confirmed(request):
                choices = self.erase(request, choices)
            return self.preview(request, choices, **context) if choices else None
        except HindsightError as error:
            self.message_user(request, str(error), messages.ERROR)
            return None

    def preview(
        self, request: HttpRequest, choices: list[Choice], verb: str = "Forget", **context: Any
    ) -> HttpResponse:
        results = [choice.erase(dry_run=True) for choice in choices]
        shown = [pk for result in results for pk in result.first_fact_ids][:LISTED_FACTS]
        if may(request, "view", MemoryUnit) and "named" not in context:
            context["facts"] = MemoryUnit.objects.filter(pk__in=shown).order_by("created_at", "pk")
            record_shown(request, context["facts"], "forget_preview")
            context["more_facts"] = sum(result.facts for result in results) - len(shown)
        rows = [row for choice in choices for row in choice.rows]
        seen = {result.bank_id: result.fingerprint for result in results}
        return self.confirm(request, rows, verb, seen, counts=totals(results), note=NOTE, **context)

    def erase(self, request: HttpRequest, choices: list[Choice]) -> list[Choice]:
        """Returns the choices that no longer match what was previewed."""
        seen, outdated = previewed_fingerprints(request), []
        forgotten: list[ForgetResult] = []
        try:
            for choice in choices:
                try:
                    result = self.carry_out(choice, seen.get(choice.selection.bank.pk))
                except PreviewOutdated:
                    outdated.append(choice)
                    self.message_user(request, OUTDATED.format(choice.selection.bank.pk), messages.WARNING)
                    continue
                if result.operation_id:
                    self.announce_erasure(request, result.operation_id)
                if choice.selection.forgets:
                    self.log_forgotten(request, choice.rows)
                    forgotten += [] if result.operation_id else [result]
                else:
                    done = "Deletion queued" if result.operation_id else "Deleted"
                    self.apply(request, choice.rows, lambda row: None, done, flag=DELETION)
        finally:
            if forgotten:
                summary = " ".join(f"{label}: {count:,}." for label, count in totals(forgotten))
                self.message_user(request, summary or "Nothing matched.", messages.SUCCESS)
        return outdated

    def carry_out(self, choice: Choice, fingerprint: str | None) -> ForgetResult:
        return choice.erase(if_unchanged=fingerprint)

    def announce_erasure(self, request: HttpRequest, operation_id: uuid.UUID) -> None:
        follow = link_to("memory.asyncoperation", operation_id, "Follow its progress")
        text = format_html("The memories are out of recall, and an operation is erasing them. {}.", follow)
        self.message_user(request, text, messages.SUCCESS)
        self.warn_if_no_worker(request)

    def log_forgotten(self, request: HttpRequest, rows: list[Any]) -> None:
        for row in rows:  # Even a document's id may be what had to go.
            name = f"{self.opts.verbose_name} {str(row.pk)[:8]}".capitalize()
            self.log(request, row, f"Forgotten from bank {row.bank_id}", DELETION, name=name)
