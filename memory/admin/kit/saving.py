"""An object's form: its fields, and saving it through the API."""

from contextlib import nullcontext
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db import models
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from memory.admin.kit.fields import ProseField, TagsField
from memory.admin.kit.lists import column
from memory.admin.kit.resubmitting import AlreadySent, KeepsNewerEdits, only_once, refuse_if_sent
from memory.admin.kit.tenants import require_own_bank, visible
from memory.errors import HindsightError
from memory.models import Bank
from memory.templatetags.hindsight_admin import link, page_url


class FormAccepted(Exception):
    """Leaves the transaction in which Django has checked a form. Its arguments are those of `save`."""


class SavingAdmin(admin.ModelAdmin):
    formfield_overrides = {
        models.TextField: {"form_class": ProseField, "widget": forms.Textarea({"rows": 3})}
    }
    sent_again = "This form was already sent, so nothing was added a second time."
    # Read-only once the row has been added.
    fixed_fields: tuple[str, ...] = ()

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return list(self.fixed_fields) if obj else []

    def get_autocomplete_fields(self, request: HttpRequest) -> Any:
        """Django's picker asks the list of banks, which this user may not be allowed to read."""
        return [name for name in self.autocomplete_fields if name != "bank" or page_url("memory.bank")]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "tags":
            return TagsField(help_text=db_field.help_text)
        if db_field.related_model is Bank and not page_url("memory.bank"):
            kwargs["widget"] = forms.TextInput
        field: Any = super().formfield_for_dbfield(db_field, request, show_hidden_initial=False, **kwargs)
        if db_field.is_relation:
            field.queryset = visible(request, field.queryset)
        elif db_field is Bank._meta.pk:
            field.validators.append(partial(require_own_bank, request))
        return field

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        if obj:
            form = type(form.__name__, (KeepsNewerEdits, form), {})
        if not (refusal := getattr(request, "hindsight_refusal", None)):
            return form

        def clean(self: forms.Form) -> None:
            raise ValidationError(refusal)

        return type(form.__name__, (form,), {"clean": clean})

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        """Django links a read-only relation to its page, whether or not the user may open that."""
        shown = context["adminform"]
        relations = [field for field in self.opts.fields if field.is_relation]
        links = {
            f.name: column(f.name, link, f.verbose_name) for f in relations if f.name in shown.readonly_fields
        }
        shown.readonly_fields = [*shown.readonly_fields, *links.values()]
        shown.fieldsets = [
            (title, {**options, "fields": [links.get(name, name) for name in options["fields"]]})
            for title, options in shown.fieldsets
        ]
        return super().render_change_form(request, context, *args, **kwargs)

    def changeform_view(
        self, request: Any, object_id: str | None = None, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        try:
            if object_id is None and request.method == "POST" and self.has_add_permission(request):
                refuse_if_sent(request)  # Or its own first copy would make it invalid.
            return self.check_and_save(request, object_id, form_url, extra_context)
        except AlreadySent:
            self.message_user(request, self.sent_again, messages.WARNING)
            return HttpResponseRedirect(page_url(self.opts.label_lower) or request.path)

    def check_and_save(self, request: Any, *arguments: Any) -> HttpResponse:
        """Saves outside Django's transaction, which would stay open across a model call."""
        try:
            return super().changeform_view(request, *arguments)
        except FormAccepted as accepted:
            row, form, change = accepted.args
        try:
            with nullcontext() if change else only_once(request):
                return self.save(request, row, form, change)
        except HindsightError as error:
            request.hindsight_refusal = str(error)  # The form comes back as typed, with the reason.
        return super().changeform_view(request, *arguments)

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> Any:
        raise FormAccepted(super().save_form(request, form, change), form, change)

    def save(self, request: HttpRequest, row: Any, form: Any, change: bool) -> HttpResponse:
        self.save_model(request, row, form, change)
        message = self.construct_change_message(request, form, [], add=not change)
        if change:
            self.log_change(request, row, message)
            return self.response_change(request, row)
        self.log_addition(request, row, message)
        return self.response_add(request, row)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """The other fields hold what the form was opened with, which may be out of date."""
        obj.save(update_fields=form.changed_data if change else None)
