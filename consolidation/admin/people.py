"""One page to find, export and erase all that a bank holds about a person."""

import tempfile
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponseBase

from consolidation import api
from consolidation.models import MentalModel
from memory.admin.kit.base import SHOWN, may
from memory.admin.kit.fields import TagsField
from memory.admin.kit.forgetting import Choice, totals
from memory.admin.kit.reads import record_shown
from memory.admin.pages.units import listed
from memory.erasing.forget import select_person
from memory.erasing.names import MAX_NAME
from memory.errors import InvalidInput
from memory.models import Bank

FILE_NAMES = {"archive": "person.jsonl.gz", "readable": "person.txt"}
TICKED = ("include_ids", "exclude_ids")
# Facts that can be ticked, in each list. Django refuses a form with over 1,000 fields.
OFFERED = 450


class PersonForm(forms.Form):
    tags = TagsField(
        label="Their tag", help_text="Finds what carries it, such as customer:7, or all of several."
    )
    entity = forms.CharField(
        label="Their name",
        required=False,
        max_length=MAX_NAME,
        help_text="Finds what mentions it, under the tag if one is given. To erase someone, do each in turn.",
    )

    def clean(self) -> dict[str, Any]:
        given = {name: value for name, value in self.cleaned_data.items() if value}
        if not given and not self.errors:
            raise ValidationError("Give either a tag or a name, or both.")
        return given | {"tags_match": "all"}


@admin.action(permissions=["find"])
def person(page: Any, request: HttpRequest, queryset: QuerySet) -> HttpResponseBase | None:
    """The form is posted, which keeps a name out of the browser's history and the server's log."""
    bank, step = queryset.get(), request.POST.get("step")
    form = PersonForm(request.POST if step else None)
    steps = ["find", *(FILE_NAMES if may(request, "view", MentalModel) else [])]
    steps += ["erase"] if page.has_forget_permission(request) else []
    found: dict[str, Any] = {}
    if form.is_valid():
        if step not in steps:
            raise PermissionDenied
        person = form.cleaned_data
        ticked: dict[str, Any] = {name: request.POST.getlist(name) for name in TICKED if step != "find"}
        try:
            if step in FILE_NAMES:
                return download(bank, step, person | ticked)
            choice = Choice(select_person(bank, **person, **ticked), [bank])
            found = {"who": described(person), **offered(request, bank, person), **ticked}
            if step == "erase":
                return page.run_forget(request, [choice], title=f"Forget {found['who']}?", **found)
            found |= findings(request, choice)
        except InvalidInput as error:
            form.add_error(None, str(error))
    return page.page(request, "person", title="One person", original=bank, form=form, steps=steps, **found)


def download(bank: Bank, kind: str, choice: dict[str, Any]) -> FileResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    api.export_bank(bank.pk, file, **choice, readable=kind == "readable")
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=FILE_NAMES[kind])


def described(person: dict[str, Any]) -> str:
    name, tags = person.get("entity"), " and ".join(person.get("tags", ()))
    parts = [name and f"mentions {name}", tags and f"is tagged {tags}"]
    return f"all that {' and '.join(filter(None, parts))}"


def offered(request: HttpRequest, bank: Bank, person: dict[str, Any]) -> dict[str, Any]:
    """For a name: the facts that can be left out, and the doubtful ones that can be added."""
    if "entity" not in person:
        return {}
    selection = select_person(bank, **person)
    lists = {"named": selection.match().facts, "doubtful": selection.doubtful()}
    shown = {name: list(facts.order_by("created_at", "pk")[:OFFERED]) for name, facts in lists.items()}
    record_shown(request, [*shown["named"], *shown["doubtful"]], "person")
    return shown | {"unlisted": sum(facts.count() - len(shown[name]) for name, facts in lists.items())}


def findings(request: HttpRequest, choice: Choice) -> dict[str, Any]:
    """The counts are those of Erase, from the same dry run."""
    result, matches = choice.erase(dry_run=True), choice.selection.match()
    counts = totals([result]) or ([("Ids and tags in the records", 1)] if result.fingerprint else [])
    units = (
        []
        if choice.selection.kind == "entity"
        else list(listed(matches.facts | matches.observations)[:SHOWN])
    )
    record_shown(request, units, "person")
    return {"units": units, "counts": counts}
