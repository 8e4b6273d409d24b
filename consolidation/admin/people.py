"""One page to find, export and erase all that a bank holds about a person."""

import tempfile
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponseBase

from consolidation import api
from consolidation.archive.person import Person
from consolidation.models import MentalModel
from memory.admin.base import SHOWN, may
from memory.admin.fields import TagsField
from memory.admin.forgetting import Choice, Forgetting
from memory.admin.reads import record_shown
from memory.admin.units import listed
from memory.editing.selection import MAX_NAME, select
from memory.errors import InvalidInput
from memory.models import Bank, Document, MemoryUnit

FILE_NAMES = {"archive": "person.jsonl.gz", "readable": "person.txt"}


class PersonForm(forms.Form):
    tags = TagsField(label="Their tag", help_text="Finds what carries it, such as customer:7.")
    entity = forms.CharField(
        label="Or their name",
        required=False,
        max_length=MAX_NAME,
        help_text="Finds what mentions it, under anyone's tags. To erase someone, do both in turn.",
    )

    def clean(self) -> dict[str, Any]:
        given = {name: value for name, value in self.cleaned_data.items() if value}
        if len(given) != 1 and not self.errors:
            raise ValidationError("Give either a tag or a name.")
        return given


class People(Forgetting):
    """The form is posted, which keeps a name out of the browser's history and the server's log."""

    def has_find_permission(self, request: HttpRequest) -> bool:
        return may(request, "view", MemoryUnit) and may(request, "view", Document)

    @admin.action(permissions=["find"])
    def person(self, request: HttpRequest, queryset: QuerySet) -> HttpResponseBase | None:
        bank, step = queryset.get(), request.POST.get("step")
        form = PersonForm(request.POST if step else None)
        steps = ["find", *(FILE_NAMES if may(request, "view", MentalModel) else [])]
        steps += ["erase"] if self.has_forget_permission(request) else []
        found: dict[str, Any] = {}
        if form.is_valid():
            if step not in steps:
                raise PermissionDenied
            try:
                if step == "erase":
                    choice = Choice(bank.pk, form.cleaned_data, [bank])
                    return self.run_forget(request, [choice], title="Forget all of this?")
                if step in FILE_NAMES:
                    return download(bank, step, form.cleaned_data)
                found = findings(request, Person(select(bank, **form.cleaned_data)))
            except InvalidInput as error:
                form.add_error(None, str(error))
        return self.page(
            request, "person", title="One person", original=bank, form=form, steps=steps, **found
        )


def download(bank: Bank, kind: str, choice: dict[str, Any]) -> FileResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    api.export_bank(bank.pk, file, **choice, readable=kind == "readable")
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=FILE_NAMES[kind])


def findings(request: HttpRequest, person: Person) -> dict[str, Any]:
    units = list(listed(person.units)[:SHOWN])
    record_shown(request, units, "person")
    counts = {
        "Passages": person.passages.count(),
        "Facts": person.facts.count(),
        "Observations": person.observations.count(),
        "Mental models": person.models().count(),
        "Mental models that are about others too": person.shared_models().count(),
        "Queued items": sum(len(document["items"]) for _, queued in person.queued() for document in queued),
    }
    return {"units": units, "counts": [(label, count) for label, count in counts.items() if count]}
