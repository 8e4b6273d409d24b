"""The Forget actions: a dry run's counts, and then `forget` itself."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import DELETION
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from memory import api
from memory.admin.base import attempt, may
from memory.admin.deleting import Counts, DeletingAdmin, confirmed
from memory.admin.fields import TagsField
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
NOTE = "Backups, and logs outside this database, are not reached."


class TagsForm(forms.Form):
    tags = TagsField(required=True)
    tags_match = forms.ChoiceField(label="Carrying", choices=[("any", "any of them"), ("all", "all of them")])


class Forgetting(DeletingAdmin):
    actions: Any = ["delete_selected", "forget"]
    buttons = {"forget": "Forget…"}

    def has_forget_permission(self, request: HttpRequest) -> bool:
        return may(request, "delete", Document) and may(request, "delete", MemoryUnit)

    def selections(self, rows: list[Any]) -> list[tuple[dict[str, Any], list[Any]]]:
        """The arguments of each call of `forget`, with the rows that it covers."""
        raise NotImplementedError

    @admin.action(description="Forget selected %(verbose_name_plural)s completely", permissions=["forget"])
    def forget(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        rows = self.selected(request, queryset)
        return self.run_forget(request, rows, self.selections(rows)) if rows else None

    def run_forget(
        self, request: HttpRequest, rows: list[Any], selections: list[Any], **context: Any
    ) -> HttpResponse | None:
        dry_run = not confirmed(request)
        totals: Counter[str] = Counter()

        def call(arguments: dict[str, Any]) -> None:
            result = api.forget(**arguments, dry_run=dry_run)
            totals.update({name: getattr(result, name) for name in LABELS})

        refusal = ""
        for arguments, covered in selections:
            if refusal := attempt(call, arguments):
                self.message_user(request, refusal, messages.ERROR)
                break
            if not dry_run:
                self.log_forgotten(request, covered)
        counts: Counts = [(label, totals[name]) for name, label in LABELS.items() if totals[name]]
        if dry_run and not refusal:
            shared = " What several of them share is counted for each." * (len(selections) > 1)
            return self.confirm(request, rows, "Forget", counts=counts, note=NOTE + shared, **context)
        if not dry_run and (counts or not refusal):
            summary = " ".join(f"{label}: {count:,}." for label, count in counts)
            self.message_user(request, summary or "Nothing matched.", messages.SUCCESS)
        return None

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
        selections = [({"bank_id": bank.pk, **form.cleaned_data}, [bank])]
        return self.run_forget(request, [bank], selections, title=f"Forget all that is tagged {joined}?")

    def log_forgotten(self, request: HttpRequest, rows: list[Any]) -> None:
        self.log(request, rows[0], "Forgot by tag")
