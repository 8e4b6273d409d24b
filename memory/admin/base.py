"""What all our admin pages share: bounded lists, writes through the API, and a log that holds no stored text."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial, wraps
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import ADDITION, CHANGE, LogEntry
from django.contrib.admin.options import get_content_type_for_model
from django.contrib.admin.utils import unquote
from django.contrib.auth import get_permission_codename
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import models
from django.db.models import Model, ProtectedError, QuerySet, RestrictedError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.text import capfirst
from django.views.decorators.http import require_POST

from memory.admin.fields import ProseField, TagsField
from memory.admin.lists import COUNT_LIMIT, BoundedPaginator, ConsoleList
from memory.admin.reads import actor_of, record_shown
from memory.admin.tenants import require_own_bank, visible
from memory.errors import HindsightError
from memory.events.actors import acting
from memory.inputs.values import clean_text
from memory.models import Bank, WorkerPulse
from memory.templatetags.hindsight_admin import current_request, link_to, page_url, tag_list

# How many related rows a page shows before it links to their list.
SHOWN = 25


def may(request: HttpRequest, action: str, model: type[Model]) -> bool:
    opts = (model._meta.concrete_model or model)._meta
    actions = ["view", "change"] if action == "view" else [action]
    return any(request.user.has_perm(f"{opts.app_label}.{get_permission_codename(a, opts)}") for a in actions)


def changes(form: forms.Form) -> dict[str, Any]:
    return {name: form.cleaned_data[name] for name in form.changed_data}


class FormAccepted(Exception):
    """Leaves the transaction in which Django has checked a form. Its arguments are those of `save`."""


class ConsoleAdmin(admin.ModelAdmin):
    change_list_template = "hindsight/admin/list.html"
    change_form_template = "hindsight/admin/detail.html"
    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    sortable_by = ()  # Only an indexed column sorts in time.
    formfield_overrides = {
        models.TextField: {"form_class": ProseField, "widget": forms.Textarea({"rows": 3})}
    }

    # Wide columns that the list does not show.
    list_defer: tuple[str, ...] = ()
    # What an empty list says.
    empty_text = ""
    # Seconds between a list's updates of itself.
    live_seconds = 0
    # Actions that an object's page offers as buttons, with their labels.
    buttons: dict[str, str] = {}

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return may(request, "view", self.model)

    def has_operate_permission(self, request: HttpRequest) -> bool:
        """The right to change, for a row that has actions but no form."""
        return may(request, "change", self.model)

    def rows(self, request: HttpRequest) -> QuerySet:
        """The rows of all banks. A page overrides this, and leaves `get_queryset` to keep tenants apart."""
        return super().get_queryset(request)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return visible(request, self.rows(request))

    @property
    def urls(self) -> list[URLPattern]:
        return [
            URLPattern(url.pattern, self.as_console_view(url.callback), url.default_args, url.name)
            for url in self.get_urls()
        ]

    def as_console_view(self, view: Callable[..., Any]) -> Callable[..., Any]:
        """Its links stay on this site, and its events name the user."""

        @wraps(view)
        def wrapper(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            request.current_app = self.admin_site.name
            token = current_request.set(request)
            try:
                with acting(actor_of(request)):
                    response = view(request, *args, **kwargs)
                return response.render() if isinstance(response, TemplateResponse) else response
            finally:
                current_request.reset(token)

        return wrapper

    # Lists

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ConsoleList]:
        return ConsoleList

    def get_paginator(self, request: HttpRequest, queryset: Any, per_page: int, *args: Any, **kw: Any) -> Any:
        paginator = BoundedPaginator(queryset, per_page, *args, **kw)
        page = request.GET.get("p", request.GET.get("page", ""))[:9]
        if page.isdecimal():  # The count keeps ahead of the reader, so every row can be reached.
            paginator.limit = max(COUNT_LIMIT, (int(page) + 10) * per_page)
        return paginator

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        title = capfirst(self.opts.verbose_name_plural)
        response = super().changelist_view(request, {"title": title, **(extra_context or {})})
        if not self.live_seconds and (shown := (getattr(response, "context_data", None) or {}).get("cl")):
            record_shown(request, shown.result_list, f"{self.opts.model_name}_list")
        return response

    @admin.display(description="bank")
    def bank_link(self, row: Any) -> str:
        return link_to("memory.bank", row.bank_id)

    @admin.display(description="tags")
    def tag_list(self, row: Any) -> str:
        return tag_list(row.tags)

    # An object's page

    def panels(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        """The context of what stands above the form."""
        return {}

    def offers(self, row: Any, action: str) -> bool:
        return True

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        return super().get_object(request, clean_text(object_id), from_field)

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        if row := kwargs.get("obj"):
            record_shown(request, [row], str(self.opts.model_name))
            buttons = [
                (label, page_url(self.opts.label_lower, name, row.pk))
                for name, label in self.buttons.items()
                if self.offers(row, name) and self.allows(request, name)
            ]
            context |= {"title": str(row), "subtitle": None, "buttons": buttons, **self.panels(request, row)}
        return super().render_change_form(request, context, *args, **kwargs)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "tags":
            return TagsField(help_text=db_field.help_text)
        field: Any = super().formfield_for_dbfield(db_field, request, show_hidden_initial=False, **kwargs)
        if db_field.is_relation:
            field.queryset = visible(request, field.queryset)
        elif db_field is Bank._meta.pk:
            field.validators.append(partial(require_own_bank, request))
        return field

    def changeform_view(
        self, request: Any, object_id: str | None = None, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        """Saves outside Django's transaction, which would stay open across a model call."""
        try:
            return super().changeform_view(request, object_id, form_url, extra_context)
        except FormAccepted as accepted:
            row, form, change = accepted.args
        try:
            return self.save(request, row, form, change)
        except HindsightError as error:
            request.hindsight_refusal = str(error)  # The form comes back as typed, with the reason.
        return super().changeform_view(request, object_id, form_url, extra_context)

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

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        if not (refusal := getattr(request, "hindsight_refusal", None)):
            return form

        def clean(self: forms.Form) -> None:
            raise ValidationError(refusal)

        return type(form.__name__, (form,), {"clean": clean})

    # Actions

    def route(self, pattern: str, view: Callable[..., Any], name: str, **kwargs: Any) -> URLPattern:
        name = f"{self.opts.app_label}_{self.opts.model_name}_{name}"
        return path(pattern, self.admin_site.admin_view(view), kwargs, name=name)

    def get_urls(self) -> list[URLPattern]:
        view = require_POST(self.button_view)
        own = [self.route(f"<path:object_id>/{name}/", view, name, action=name) for name in self.buttons]
        return own + super().get_urls()

    def allows(self, request: HttpRequest, action: str) -> bool:
        needed = getattr(self, action).allowed_permissions
        return any(getattr(self, f"has_{name}_permission")(request) for name in needed)

    def viewable(self, request: HttpRequest, object_id: str) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if not (row := self.get_object(request, unquote(object_id))):
            raise Http404(f"The {self.opts.verbose_name} no longer exists.")
        return row

    def button_view(self, request: HttpRequest, object_id: str, action: str) -> HttpResponse:
        """Run a list's action on one object, and come back to it if it is still there."""
        if not self.allows(request, action):
            raise PermissionDenied
        row = self.viewable(request, object_id)
        rows = self.get_queryset(request).filter(pk=row.pk)
        if response := getattr(self, action)(request, rows):
            return response
        label = self.opts.label_lower
        return HttpResponseRedirect(page_url(label, "change", row.pk) if rows.exists() else page_url(label))

    def selected(self, request: HttpRequest, queryset: QuerySet) -> list[Any]:
        """A list's count stops at the limit, so "select all" must not reach further than it said."""
        rows = list(queryset.defer(*self.list_defer)[: COUNT_LIMIT + 1])
        if len(rows) > COUNT_LIMIT:
            self.message_user(request, f"Select at most {COUNT_LIMIT:,} at a time.", messages.ERROR)
            return []
        return rows

    def apply(
        self,
        request: HttpRequest,
        rows: Iterable[Any],
        call: Callable[[Any], Any],
        done: str,
        *,
        flag: int = CHANGE,
    ) -> int:
        """Call the API for each row, log what it accepts, and report what it refuses."""
        accepted = 0
        refusals: Counter[str] = Counter()
        for row in rows:
            if refusal := attempt(call, row):
                refusals[refusal] += 1
            else:
                accepted += 1
                self.log(request, row, done, flag)
        if accepted:
            opts = self.opts.concrete_model._meta  # type: ignore[union-attr]
            noun = opts.verbose_name if accepted == 1 else opts.verbose_name_plural
            self.message_user(request, f"{done}: {accepted:,} {noun}.", messages.SUCCESS)
        for refusal in list(refusals)[:3]:
            self.message_user(request, refusal, messages.ERROR)
        if len(refusals) > 3:
            self.message_user(request, f"{refusals.total():,} were refused in all.", messages.ERROR)
        return accepted

    def queue(self, request: HttpRequest, rows: Iterable[Any], call: Callable[[Any], Any], done: str) -> None:
        if self.apply(request, rows, call, done):
            self.warn_if_no_worker(request)

    def warn_if_no_worker(self, request: HttpRequest) -> None:
        if not WorkerPulse.objects.alive().exists():
            text = "No worker is running, so this will wait. Start one with the hindsight_worker command."
            self.message_user(request, text, messages.WARNING)

    def page(self, request: HttpRequest, template: str, **context: Any) -> TemplateResponse:
        shared = {**self.admin_site.each_context(request), "opts": self.opts}
        return TemplateResponse(request, f"hindsight/admin/{template}.html", shared | context)

    # The log

    def log_name(self, row: Any) -> str:
        """The log outlives `forget`, so a row that is named by its text must be named otherwise here."""
        return str(row)

    def log(self, request: Any, row: Model, message: Any, flag: int = CHANGE, name: str = "") -> LogEntry:
        return LogEntry.objects.create(
            user_id=request.user.pk,
            content_type=get_content_type_for_model(row),
            object_id=str(row.pk),
            object_repr=(name or self.log_name(row))[:200],
            action_flag=flag,
            change_message=message if isinstance(message, str) else json.dumps(message),
        )

    def log_addition(self, request: HttpRequest, obj: Model, message: Any) -> LogEntry:
        return self.log(request, obj, message, ADDITION)

    def log_change(self, request: HttpRequest, obj: Model, message: Any) -> LogEntry:
        return self.log(request, obj, message)


def attempt(call: Callable[[Any], Any], argument: Any) -> str:
    """Why the call was refused, or nothing."""
    try:
        call(argument)
    except HindsightError as error:
        return str(error)
    except (ProtectedError, RestrictedError) as error:
        return error.args[0]
    return ""


class ReadOnlyAdmin(ConsoleAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
