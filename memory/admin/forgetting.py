"""The Forget actions: a dry run's counts, and then `forget` itself."""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import DELETION
from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from memory import api
from memory.admin.base import may
from memory.admin.deleting import IRREVERSIBLE, LARGE, Counts, DeletingAdmin, confirmed
from memory.admin.fields import TagsField
from memory.admin.reads import record_shown
from memory.editing.forget import LISTED_FACTS, PreviewOutdated
from memory.errors import HindsightError
from memory.models import Document, MemoryUnit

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
}
NOTE = f"Backups, and logs outside this database, are not reached. {IRREVERSIBLE}"
OUTDATED = "Nothing was forgotten from {}: what matches has changed since the preview. Check it again."


@dataclass(frozen=True)
class Choice:
    """One call of `forget`, and the selected rows that it covers."""

    bank_id: str
    arguments: dict[str, Any]
    rows: list[Any]

    def forget(self, **options: Any) -> api.ForgetResult:
        matched = api.forget(self.bank_id, **self.arguments, dry_run=True, background=True)
        return api.forget(self.bank_id, **self.arguments, **options, background=matched.facts > LARGE)


def totals(results: list[api.ForgetResult]) -> Counts:
    sums = {label: sum(getattr(result, name) for result in results) for name, label in LABELS.items()}
    return [(label, count) for label, count in sums.items() if count]


def previewed_fingerprints(request: HttpRequest) -> dict[str, str]:
    try:
        return dict(json.loads(request.POST.get("seen", "{}")))
    except (ValueError, TypeError):
        raise BadRequest("The confirmation is damaged.") from None


class TagsForm(forms.Form):
    tags = TagsField(required=True)
    tags_match = forms.ChoiceField(label="Carrying", choices=[("any", "any of them"), ("all", "all of them")])


class Forgetting(DeletingAdmin):
    actions: Any = ["delete_selected", "forget"]
    buttons = {"forget": "Forget…"}

    def has_forget_permission(self, request: HttpRequest) -> bool:
        return may(request, "delete", Document) and may(request, "delete", MemoryUnit)

    def selection(self, rows: list[Any]) -> dict[str, Any]:
        """The arguments of `forget` for these rows of one bank."""
        raise NotImplementedError

    @admin.action(description="Forget selected %(verbose_name_plural)s completely", permissions=["forget"])
    def forget(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        banks = defaultdict(list)
        for row in self.selected(request, queryset):
            banks[row.bank_id].append(row)
        choices = [Choice(pk, self.selection(rows), rows) for pk, rows in banks.items()]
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
        results = [choice.forget(dry_run=True) for choice in choices]
        shown = [pk for result in results for pk in result.first_fact_ids][:LISTED_FACTS]
        if may(request, "view", MemoryUnit):
            context["facts"] = MemoryUnit.objects.filter(pk__in=shown).order_by("created_at", "pk")
            record_shown(request, context["facts"], "forget_preview")
            context["more_facts"] = sum(result.facts for result in results) - len(shown)
        rows = [row for choice in choices for row in choice.rows]
        seen = {result.bank_id: result.fingerprint for result in results}
        return self.confirm(request, rows, verb, seen, counts=totals(results), note=NOTE, **context)

    def erase(self, request: HttpRequest, choices: list[Choice]) -> list[Choice]:
        """Returns the choices that no longer match what was previewed."""
        seen, results, outdated = previewed_fingerprints(request), [], []
        try:
            for choice in choices:
                try:
                    fingerprint = seen.get(choice.bank_id)
                    results.append(choice.forget(if_unchanged=fingerprint))
                    self.log_forgotten(request, choice.rows)
                except PreviewOutdated:
                    outdated.append(choice)
                    self.message_user(request, OUTDATED.format(choice.bank_id), messages.WARNING)
        finally:
            self.announce_erasures(
                request, [result.operation_id for result in results if result.operation_id]
            )
            if done := [result for result in results if not result.operation_id]:
                summary = " ".join(f"{label}: {count:,}." for label, count in totals(done))
                self.message_user(request, summary or "Nothing matched.", messages.SUCCESS)
        return outdated

    def log_forgotten(self, request: HttpRequest, rows: list[Any]) -> None:
        for row in rows:  # Even a document's id may be what had to go.
            name = f"{self.opts.verbose_name} {str(row.pk)[:8]}".capitalize()
            self.log(request, row, f"Forgotten from bank {row.bank_id}", DELETION, name=name)


class ForgettingTags(Forgetting):
    """For banks, where the choice is by tag."""

    actions = ["delete_selected"]
    buttons = {"forget": "Forget by tag…"}

    @admin.action(permissions=["forget"])
    def forget(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        bank = queryset.get()
        form = TagsForm(request.POST if "tags" in request.POST else None)
        if not form.is_valid():
            return self.page(request, "forget_tags", title="Forget by tag", original=bank, form=form)
        joined = (" or " if form.cleaned_data["tags_match"] == "any" else " and ").join(
            form.cleaned_data["tags"]
        )
        choice = Choice(bank.pk, form.cleaned_data, [bank])
        return self.run_forget(request, [choice], title=f"Forget all that is tagged {joined}?")

    def log_forgotten(self, request: HttpRequest, rows: list[Any]) -> None:
        self.log(request, rows[0], "Forgot by tag or name")
