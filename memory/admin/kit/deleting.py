"""Deleting after a confirmation that gives counts. Django's own would load, and list, every row that goes."""

import json
from typing import Any

from django.contrib import admin
from django.contrib.admin.models import DELETION
from django.core.exceptions import BadRequest, PermissionDenied, ValidationError
from django.db.models import CASCADE, Model, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse

from memory.admin.kit.base import ConsoleAdmin, may
from memory.models import MemoryUnit, ObservationSource
from memory.templatetags.hindsight_admin import page_url

Counts = list[tuple[str, int]]
IRREVERSIBLE = "This cannot be undone."
# What a confirmation page asks for itself.
NOT_RESENT = ("csrfmiddlewaretoken", "post", "previewed", "seen", "include_ids", "exclude_ids")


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

    def remove_all(self, request: HttpRequest, rows: list[Any]) -> list[Any]:
        """Returns the rows that have changed since they were shown, and so need confirming again."""
        self.apply(request, rows, self.remove, "Deleted", flag=DELETION)
        return []

    def delete_warning(self, rows: list[Any]) -> str:
        return f"{self.delete_note} {IRREVERSIBLE}"

    def contents(self, rows: list[Any]) -> list[QuerySet]:
        """What is deleted with the rows, because it is part of them."""
        return []

    def effects(self, rows: list[Any]) -> tuple[Counts, Any]:
        """What else changes, because it rested on them, and what the confirmation is to send back as `seen`."""
        return [], None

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
            if name not in NOT_RESENT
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
        if confirmed(request):
            if self.lacking(request, rows):
                raise PermissionDenied
            if not (rows := self.remove_all(request, rows)):
                return None
        going = [
            (f"{part.model._meta.verbose_name_plural} deleted", part.count()) for part in self.doomed(rows)
        ]
        effects, seen = self.effects(rows)
        shown = {
            "counts": going + effects,
            "lacking": self.lacking(request, rows),
            "note": self.delete_warning(rows),
        }
        return self.confirm(request, rows, "Delete", seen, **shown)

    def lacking(self, request: HttpRequest, rows: list[Any]) -> list[str]:
        return [
            str(part.model._meta.verbose_name_plural)
            for part in self.doomed(rows)
            if self.needs_permission(part.model) and not may(request, "delete", part.model) and part.exists()
        ]

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        row = self.viewable(request, object_id)
        if not self.has_delete_permission(request, row):
            raise PermissionDenied
        response = self.delete_selected(request, self.model.objects.filter(pk=row.pk))
        return response or HttpResponseRedirect(page_url(self.opts.label_lower))
