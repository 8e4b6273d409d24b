"""What all our admin pages share: bounded lists, writes through the API, and a log that holds no stored text."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import ADDITION, CHANGE, LogEntry
from django.contrib.admin.options import get_content_type_for_model
from django.contrib.admin.utils import unquote
from django.contrib.auth import get_permission_codename
from django.core.exceptions import PermissionDenied, RequestDataTooBig, TooManyFieldsSent
from django.db.models import Model, ProtectedError, QuerySet, RestrictedError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.text import capfirst
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from memory.admin.kit.lists import COUNT_LIMIT, BoundedPaginator, ConsoleList, suggestions
from memory.admin.kit.reads import actor_of, record_shown
from memory.admin.kit.saving import SavingAdmin
from memory.admin.kit.tenants import visible
from memory.errors import HindsightError
from memory.events.actors import acting
from memory.inputs.values import clean_text
from memory.models import WorkerPulse
from memory.templatetags.hindsight_admin import current_request, link_to, page_url, size_limit, tag_list

# How many related rows a page shows before it links to their list.
SHOWN = 25


def may(request: HttpRequest, action: str, model: type[Model]) -> bool:
    opts = (model._meta.concrete_model or model)._meta
    actions = ["view", "change"] if action == "view" else [action]
    return any(request.user.has_perm(f"{opts.app_label}.{get_permission_codename(a, opts)}") for a in actions)


def changes(form: forms.Form) -> dict[str, Any]:
    return {name: form.cleaned_data[name] for name in form.changed_data}


def never(*args: Any, **kwargs: Any) -> bool:
    """As a page's `has_add_permission`, or the like."""
    return False


def api_action(
    description: str, permission: str, call: Callable[[Any], Any], done: str, **options: Any
) -> Any:
    """An action that calls the API for each selected row. The options are those of `ConsoleAdmin.apply`."""

    def action(page: "ConsoleAdmin", request: HttpRequest, queryset: QuerySet) -> None:
        page.apply(request, page.selected(request, queryset), call, done, **options)

    return admin.action(action, description=description, permissions=[permission])


class ConsoleAdmin(SavingAdmin):
    change_list_template = "hindsight/admin/list.html"
    change_form_template = "hindsight/admin/detail.html"
    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    # Wide columns that the list does not show.
    list_defer: tuple[str, ...] = ()
    # What an empty list says.
    empty_text = ""
    # What its list counts, for one and for many, where the model's names do not serve.
    nouns: tuple[str, ...] = ()
    # Seconds between a list's updates of itself.
    live_seconds = 0
    # Then a look at a row is a read of its bank, which that bank may log.
    belongs_to_bank = True
    # Then a row that cannot be changed has no form below its panels.
    panels_show_all = False
    # Actions that an object's page offers as buttons, with their labels.
    buttons: dict[str, str] = {}
    # And those that it offers as links. They show a form or a result, so a GET may run them.
    subpages: dict[str, str] = {}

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
        """Its links stay on this site, its events name the user, and it ends in no bare 400 or 404."""

        # The CSRF check reads the body, so it is moved from the middleware to where a refusal can be caught.
        @csrf_exempt
        @wraps(view)
        def wrapper(request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
            request.current_app, request.hindsight_site = self.admin_site.name, self.admin_site
            token = current_request.set(request)
            try:
                with acting(actor_of(request)):
                    response = csrf_protect(view)(request, *args, **kwargs)
                return response.render() if isinstance(response, TemplateResponse) else response
            except (RequestDataTooBig, TooManyFieldsSent):
                self.message_user(request, size_limit()["message"], messages.ERROR)
                return HttpResponseRedirect(request.get_full_path())
            except Http404 as error:
                self.message_user(request, str(error), messages.WARNING)
                return HttpResponseRedirect(page_url(self.opts.label_lower))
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
        shown = (getattr(response, "context_data", None) or {}).get("cl")
        if shown and self.belongs_to_bank and not self.live_seconds:
            record_shown(request, shown.result_list, f"{self.opts.model_name}_list")
        return response

    @admin.display(description="bank", ordering="bank_id")
    def bank_link(self, row: Any) -> str:
        return link_to("memory.bank", row.bank_id)

    @admin.display(description="tags", ordering="tags")
    def tag_list(self, row: Any) -> str:
        return tag_list(row.tags)

    # An object's page

    def panels(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        """The context of what stands above the form."""
        return {}

    def offers(self, row: Any, action: str) -> bool:
        return True

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj and self.panels_show_all and not self.has_change_permission(request, obj):
            return []
        return super().get_fieldsets(request, obj)

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        return super().get_object(request, clean_text(object_id), from_field)

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        if row := kwargs.get("obj"):
            if self.belongs_to_bank:
                record_shown(request, [row], str(self.opts.model_name))
            buttons = [
                (name, label, page_url(self.opts.label_lower, name, row.pk))
                for name, label in (self.subpages | self.buttons).items()
                if self.offers(row, name) and self.allows(request, name)
            ]
            context |= {"title": str(row), "subtitle": None, "buttons": buttons, **self.panels(request, row)}
        return super().render_change_form(request, context, *args, **kwargs)

    # Actions

    def route(self, pattern: str, view: Callable[..., Any], name: str, **kwargs: Any) -> URLPattern:
        name = f"{self.opts.app_label}_{self.opts.model_name}_{name}"
        return path(pattern, self.admin_site.admin_view(view), kwargs, name=name)

    def get_urls(self) -> list[URLPattern]:
        own = [
            self.route(f"<path:object_id>/{name}/", self.button_view, name, action=name)
            for name in self.subpages | self.buttons
        ]
        own.append(self.route("suggestions/", suggestions, "suggestions", page=self))
        return own + super().get_urls()

    def allows(self, request: HttpRequest, action: str) -> bool:
        needed = getattr(self, action).allowed_permissions
        return any(getattr(self, f"has_{name}_permission")(request) for name in needed)

    def viewable(self, request: HttpRequest, object_id: str) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if not (row := self.get_object(request, unquote(object_id))):
            raise Http404(f"The {self.opts.verbose_name} no longer exists. Perhaps it was deleted?")
        return row

    def button_view(self, request: HttpRequest, object_id: str, action: str) -> HttpResponse:
        """Run a list's action on one object, and come back to it if it is still there.

        Signing in again, or going back, asks for a button's address with a GET. That only leads to the object.
        """
        if not self.allows(request, action):
            raise PermissionDenied
        row = self.viewable(request, object_id)
        rows = self.get_queryset(request).filter(pk=row.pk)
        runs = request.method == "POST" or action in self.subpages
        if runs and (response := getattr(self, action)(request, rows)):
            return response
        label = self.opts.label_lower
        return HttpResponseRedirect(page_url(label, "change", row.pk) if rows.exists() else page_url(label))

    def selected(self, request: HttpRequest, queryset: QuerySet) -> list[Any]:
        """A list's count stops at the limit, so "select all" must not reach further than it said."""
        rows = list(queryset.defer(*self.list_defer)[: COUNT_LIMIT + 1])
        if len(rows) > COUNT_LIMIT:
            self.message_user(request, f"Select at most {COUNT_LIMIT:,} at a time.", messages.ERROR)
            return []
        if not rows:
            self.message_user(request, "What you selected is no longer in this list.", messages.WARNING)
        return rows

    def apply(
        self,
        request: HttpRequest,
        rows: Iterable[Any],
        call: Callable[[Any], Any],
        done: str,
        *,
        flag: int = CHANGE,
        queues: bool = False,
        merged: str = "",
    ) -> None:
        """Call the API for each row, log what it accepts, and report what it refuses.

        `merged` names the work, for a call that may find it already queued.
        """
        accepted = unneeded = 0
        refusals: Counter[str] = Counter()
        for row in rows:
            try:
                result = call(row)
            except (HindsightError, ProtectedError, RestrictedError) as error:
                refusals[error.args[0]] += 1
                continue
            if merged and result.deduplicated:
                unneeded += 1
            else:
                accepted += 1
                self.log(request, row, done, flag)
        if accepted:
            self.message_user(request, f"{done}: {self.counted(accepted)}.", messages.SUCCESS)
        if accepted and queues:
            self.warn_if_no_worker(request)
        if unneeded:
            text = f"{merged} is already pending or running, so no other was queued"
            self.message_user(request, f"{text}: {self.counted(unneeded)}.")
        for refusal in list(refusals)[:3]:
            self.message_user(request, refusal, messages.ERROR)
        if len(refusals) > 3:
            self.message_user(request, f"{refusals.total():,} were refused in all.", messages.ERROR)

    def counted(self, count: int) -> str:
        opts = self.opts.concrete_model._meta  # type: ignore[union-attr]
        return f"{count:,} {opts.verbose_name if count == 1 else opts.verbose_name_plural}"

    def warn_if_no_worker(self, request: HttpRequest) -> None:
        if not WorkerPulse.objects.alive().exists():
            text = "No worker is running, so this will wait. Start one with the hindsight_worker command."
            self.message_user(request, text, messages.WARNING)

    def page(self, request: HttpRequest, template: str, **context: Any) -> TemplateResponse:
        shared = {**self.admin_site.each_context(request), "opts": self.opts}
        if request.method == "POST":  # A browser cannot go back to a POST, so it is given an address to keep.
            shared["address"] = request.get_full_path()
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


class ReadOnlyAdmin(ConsoleAdmin):
    has_add_permission = has_change_permission = has_delete_permission = never
