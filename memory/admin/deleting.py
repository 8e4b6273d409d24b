"""Deleting after a confirmation that gives counts. Django's own would load, and list, every row that goes."""

import json
import uuid
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.models import DELETION
from django.core.exceptions import BadRequest, PermissionDenied, ValidationError
from django.db.models import CASCADE, Model, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.utils.html import format_html

from memory.admin.base import ConsoleAdmin, may
from memory.errors import HindsightError
from memory.models import MemoryUnit, ObservationHistory, ObservationSource
from memory.templatetags.hindsight_admin import link_to, page_url

Counts = list[tuple[str, int]]
IRREVERSIBLE = "This cannot be undone."
# With more memories than this, a delete or a forget is left to an operation.
LARGE = 1000


def confirmed(request: HttpRequest) -> bool:
    return request.method == "POST" and request.POST.get("post") == "yes"


def resting_on(units: QuerySet[MemoryUnit]) -> QuerySet[MemoryUnit]:
    """The observations that are withdrawn when `units` go."""
    links = ObservationSource.objects.filter(fact__in=units)
    return MemoryUnit.objects.filter(pk__in=links.values("observation"))


class DeletingAdmin(ConsoleAdmin):
    actions: Any = ["delete_selected"]
    delete_note = ""

    def remove(self, row: Any) -> Any:
        """Delete one row through the API."""
        raise NotImplementedError

    def remove_in_background(self, rows: list[Any]) -> list[uuid.UUID]:
        """For rows that can hold many memories: queue their deletion, and return the operations."""
        raise NotImplementedError

    def delete_warning(self, rows: list[Any]) -> str:
        return f"{self.delete_note} {IRREVERSIBLE}"

    def contents(self, rows: list[Any]) -> list[QuerySet]:
        """What is deleted with the rows, because it is part of them."""
        return []

    def effects(self, rows: list[Any]) -> Counts:
        """What else changes, because it rested on them."""
        return []

    def unit_effects(self, units: QuerySet[MemoryUnit], banks: set[str]) -> Counts:
        withdrawn = resting_on(units)
        observations = withdrawn.values("pk").union(units.filter(fact_type="observation").values("pk"))
        survivors = ObservationSource.objects.filter(observation__in=observations).exclude(fact__in=units)
        history = ObservationHistory.objects.filter(observation__in=observations)
        return [
            ("Observations withdrawn", withdrawn.exclude(pk__in=units).count()),
            ("Observation history entries deleted", history.count()),
            ("Other facts consolidated again", survivors.values("fact").distinct().count()),
        ]

    def doomed(self, rows: list[Any]) -> list[QuerySet]:
        """Ours, and the rows of a host's models that cascade from them."""
        ours = [self.model.objects.filter(pk__in=[row.pk for row in rows]), *self.contents(rows)]
        return ours + [
            relation.related_model._base_manager.filter(**{f"{relation.field.name}__in": queryset})
            for queryset in ours
            for relation in queryset.model._meta.related_objects
            if relation.on_delete is CASCADE
            and not relation.related_model._meta.app_label.startswith("hindsight_")
        ]

    def needs_permission(self, model: type[Model]) -> bool:
        """As in Django, for models that have a page. Ours that cannot be deleted by hand need none."""
        if not self.admin_site.is_registered(model):
            return False
        ours = model._meta.app_label.startswith("hindsight_")
        return not ours or isinstance(self.admin_site.get_model_admin(model), DeletingAdmin)

    def selected(self, request: HttpRequest, queryset: QuerySet) -> list[Any]:
        """Once confirmed, the rows that were shown: "select all" would take in those that arrived since."""
        if confirmed(request) and "previewed" in request.POST:
            try:
                queryset = self.get_queryset(request).filter(pk__in=json.loads(request.POST["previewed"]))
            except (ValueError, TypeError, ValidationError):
                raise BadRequest("The list of confirmed rows is damaged.") from None
        return super().selected(request, queryset)

    def confirm(
        self, request: HttpRequest, rows: list[Any], verb: str, seen: Any = None, **context: Any
    ) -> TemplateResponse:
        """A page that sends the same request again, confirmed, with its rows and what was `seen` of them."""
        one = len(rows) == 1
        resend = [
            (name, value)
            for name, values in request.POST.lists()
            for value in values
            if name not in ("csrfmiddlewaretoken", "post", "previewed", "seen")
        ]
        resend += [("previewed", json.dumps([str(row.pk) for row in rows])), ("seen", json.dumps(seen))]
        what = f"this {self.opts.verbose_name}" if one else f"{len(rows):,} {self.opts.verbose_name_plural}"
        label = self.opts.label_lower
        back = page_url(label, "change", rows[0].pk) if one else request.get_full_path()
        shared = {"title": f"{verb} {what}?", "verb": verb, "rows": rows, "resend": resend, "back": back}
        return self.page(request, "confirm", **shared | context)

    @admin.action(description="Delete selected %(verbose_name_plural)s", permissions=["delete"])
    def delete_selected(self, request: HttpRequest, queryset: QuerySet) -> TemplateResponse | None:
        if not (rows := self.selected(request, queryset)):
            return None
        going = [(doomed.model, count) for doomed in self.doomed(rows) if (count := doomed.count())]
        lacking = [
            str(model._meta.verbose_name_plural)
            for model, _ in going
            if self.needs_permission(model) and not may(request, "delete", model)
        ]
        if not confirmed(request):
            counts = [(f"{model._meta.verbose_name_plural} deleted", count) for model, count in going]
            counts += self.effects(rows)
            return self.confirm(
                request, rows, "Delete", counts=counts, lacking=lacking, note=self.delete_warning(rows)
            )
        if lacking:
            raise PermissionDenied
        if dict(going).get(MemoryUnit, 0) > LARGE:
            self.delete_later(request, rows)
        else:
            self.apply(request, rows, self.remove, "Deleted", flag=DELETION)
        return None

    def delete_later(self, request: HttpRequest, rows: list[Any]) -> None:
        try:
            operations = self.remove_in_background(rows)
        except HindsightError as error:
            self.message_user(request, str(error), messages.ERROR)
            return
        for row in rows:
            self.log(request, row, "Deletion queued", DELETION)
        self.announce_erasures(request, operations)

    def announce_erasures(self, request: HttpRequest, operations: list[uuid.UUID]) -> None:
        for key in operations:
            follow = link_to("memory.asyncoperation", key, "Follow its progress")
            text = format_html(
                "The memories are out of recall, and an operation is erasing them. {}.", follow
            )
            self.message_user(request, text, messages.SUCCESS)
        if operations:
            self.warn_if_no_worker(request)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        row = self.viewable(request, object_id)
        if not self.has_delete_permission(request, row):
            raise PermissionDenied
        response = self.delete_selected(request, self.model.objects.filter(pk=row.pk))
        return response or HttpResponseRedirect(page_url(self.opts.label_lower))
