"""Mental models: the list of all, the list of the stale, and one model with its evidence and history."""

from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import BadRequest, PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Exists, QuerySet
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.urls import URLPattern

from consolidation import api
from consolidation.admin import staleness
from consolidation.admin.forms import MentalModelForm, count_matches, cron_hint, scope_hint
from consolidation.mental_models.definitions import KEPT_VERSIONS
from consolidation.mental_models.schedule import ensure_refresh, lock_key, refreshes_in_flight
from consolidation.models import KnowledgeNode, MentalModel, MentalModelHistory, StaleMentalModel
from consolidation.models.mental_models import is_stale
from memory.admin.kit.base import ConsoleAdmin, ReadOnlyAdmin, api_action, changes, may
from memory.admin.kit.deleting import DeletingAdmin
from memory.admin.kit.lists import COUNT_LIMIT, BankFilter, ConsoleList, TagFilter, column, typed
from memory.admin.kit.sites import console_page
from memory.admin.pages.units import listed
from memory.errors import HindsightError
from memory.models import MemoryUnit
from memory.templatetags.hindsight_admin import link, link_to, page_url, when

VERSIONS_SHOWN = 10
# How a refresh is reported. A second click spends nothing.
REFRESHING: dict[str, Any] = {"done": "Refresh queued", "queues": True, "merged": "A refresh"}


def evidence_of(bank_id: str, ids: list[Any]) -> dict[str, Any]:
    """The units in the order in which the writer saw them, and how many have since gone."""
    found = listed(MemoryUnit.objects.filter(bank_id=bank_id)).in_bulk(ids)
    return {"evidence": [found[pk] for pk in ids if pk in found], "gone": len(set(ids)) - len(found)}


class MentalModelPages(ConsoleAdmin):
    list_defer = ("content", "evidence")
    list_filter = [BankFilter, TagFilter]
    search_fields = ["name", "slug", "source_query"]

    refresh = api_action("Refresh selected mental models", "operate", ensure_refresh, **REFRESHING)

    def rows(self, request: HttpRequest) -> QuerySet:
        return staleness.with_outlook().order_by(*self.get_ordering(request))


class StaleList(ConsoleList):
    def get_results(self, request: HttpRequest) -> None:
        """Staleness is tested on every model, so it is tested once, and not again for the count and the page."""
        ids = list(self.queryset.values_list("pk", flat=True))
        self.paginator = Paginator(ids, self.list_per_page)
        page = self.paginator.get_page(self.page_num)
        rows = staleness.with_outlook().defer(*MentalModelPages.list_defer).in_bulk(page.object_list)
        self.page_num, self.result_count, self.multi_page = page.number, len(ids), page.has_other_pages()
        self.result_list = [rows[pk] for pk in page if pk in rows]
        self.show_admin_actions, self.show_full_result_count = True, False
        self.full_result_count, self.can_show_all = None, False


@console_page(StaleMentalModel)
class StaleMentalModelAdmin(MentalModelPages, ReadOnlyAdmin):
    change_list_template = "hindsight/admin/stale_list.html"
    actions = ["refresh"]
    list_display = ["name", "bank_link", staleness.reasons, staleness.since, staleness.outlook]
    ordering = ["stale_since"]
    list_per_page = 25
    live_seconds = 5
    empty_text = "Every mental model is up to date."

    def rows(self, request: HttpRequest) -> QuerySet:
        return super().rows(request).filter(is_stale())

    def get_urls(self) -> list[URLPattern]:
        return [self.route("refresh-all/", self.refresh_all, "refresh_all"), *super().get_urls()]

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ConsoleList]:
        return StaleList

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"may_refresh": self.has_operate_permission(request)})

    def refresh_all(self, request: HttpRequest) -> HttpResponse:
        """All that the list's filters show, but for those about to be refreshed: a second click spends nothing."""
        if not self.has_operate_permission(request):
            raise PermissionDenied
        back = HttpResponseRedirect(f"../?{request.GET.urlencode()}")
        if request.method != "POST":
            return back
        try:
            shown = self.get_changelist_instance(request).queryset
        except IncorrectLookupParameters:
            raise BadRequest("The list has no such filter.") from None
        imminent = refreshes_in_flight().filter(available_at__lte=Now())
        models = list(shown.exclude(Exists(imminent))[: COUNT_LIMIT + 1])
        self.apply(request, models[:COUNT_LIMIT], ensure_refresh, **REFRESHING)
        if not models:
            self.message_user(request, "Every stale model already has a refresh pending or running.")
        elif len(models) > COUNT_LIMIT:
            self.message_user(request, "More are stale. Press it again to queue them.", messages.WARNING)
        return back


@console_page(MentalModel)
class MentalModelAdmin(MentalModelPages, DeletingAdmin):
    change_form_template = "hindsight/admin/mental_model.html"
    form = MentalModelForm
    actions = ["refresh", "delete_selected"]
    buttons = {"refresh": "Refresh now", "preview": "Preview a refresh"}
    autocomplete_fields = ["bank"]
    fixed_fields = ("bank", "slug")
    list_display = [
        "name",
        "bank_link",
        "tag_list",
        staleness.reasons,
        staleness.trigger,
        column("last_refreshed_at", when, "last refreshed"),
    ]
    ordering = ["bank_id", "name"]
    empty_text = "No mental models yet. A mental model is a stored answer to a standing question."
    fieldsets = [
        ("Definition", {"fields": ["bank", "name", "source_query"]}),
        ("Scope", {"classes": ["hs-scope"], "fields": ["tags", "tags_match", "fact_types"]}),
        (
            "Refresh",
            {"fields": ["refresh_after_consolidation", "refresh_cron", "min_refresh_interval_seconds"]},
        ),
        ("Advanced", {"classes": ["collapse"], "fields": ["slug", "tag_groups", "max_tokens", "mode"]}),
    ]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        if not obj:
            form.base_fields["slug"].initial = ""
        return form

    def get_urls(self) -> list[URLPattern]:
        return [self.route("hints/", self.hints, "hints"), *super().get_urls()]

    def hints(self, request: HttpRequest) -> JsonResponse:
        if not (self.has_add_permission(request) or self.has_change_permission(request)):
            raise PermissionDenied
        return JsonResponse({"scope": scope_hint(request), "cron": cron_hint(request)})

    def panels(self, request: HttpRequest, row: MentalModel) -> dict[str, Any]:
        model = self.get_object(request, str(row.pk)) or row  # A refused form has written on `row`.
        older = list(model.history.defer("evidence").order_by("-pk")[:VERSIONS_SHOWN])
        newer = [model.content, *(version.content for version in older)]
        return {
            "title": model.name,
            **staleness.panel(model),
            "since": staleness.since(model),
            "trigger": staleness.trigger(model),
            "first_content": (model.history.order_by("pk").first() or model).content,
            "first_label": "First content"
            if model.history.count() < KEPT_VERSIONS
            else "Earliest content kept",
            "matches": count_matches(model.bank_id, model.scope),
            "lock": lock_key(model),
            "versions": list(zip(older, newer, strict=False)),
            **evidence_of(model.bank_id, model.evidence),
        }

    @admin.action(permissions=["operate"])
    def preview(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        model = queryset.get()
        try:
            draft = api.preview_refresh(model)
        except HindsightError as error:
            self.message_user(request, str(error), messages.ERROR)
            return None
        self.log(request, model, "Previewed a refresh")
        evidence = evidence_of(model.bank_id, draft.evidence) if may(request, "view", MemoryUnit) else {}
        return self.page(
            request, "preview", title=f"Preview: {model}", original=model, draft=draft, **evidence
        )

    def save_model(self, request: HttpRequest, obj: MentalModel, form: Any, change: bool) -> None:
        if not change:
            fields = {name: value for name, value in form.cleaned_data.items() if name != "bank"}
            obj.pk = api.create_mental_model(obj.bank_id, **fields).pk
            self.warn_if_no_worker(request)
        elif form.changed_data:
            api.update_mental_model(obj, **changes(form))

    def response_add(self, request: HttpRequest, obj: MentalModel, post_url_continue: Any = None) -> Any:
        if "_save" not in request.POST or "_popup" in request.POST or not self.has_view_permission(request):
            return super().response_add(request, obj, post_url_continue)
        self.message_user(
            request, "The mental model is added, and its first refresh is queued.", messages.SUCCESS
        )
        return HttpResponseRedirect(page_url(self.opts.label_lower, "change", obj.pk))

    def remove(self, row: MentalModel) -> None:
        api.delete_mental_model(row)

    def contents(self, rows: list[Any]) -> list[QuerySet]:
        return [model.objects.filter(mental_model__in=rows) for model in (MentalModelHistory, KnowledgeNode)]


@console_page(MentalModelHistory)
class MentalModelHistoryAdmin(ReadOnlyAdmin):
    change_form_template = "hindsight/admin/version.html"
    panels_show_all = True
    list_display = [
        "__str__",
        column("mental_model", link, "mental model", "mental_model__name"),
        column("mental_model__bank_id", partial(link_to, "memory.bank"), "bank"),
    ]
    list_filter = [BankFilter, typed("of", "mental_model_id", "mental model")]
    nouns = ("earlier version", "earlier versions")
    list_select_related = ["mental_model"]
    list_defer = ("content", "evidence", "mental_model__content", "mental_model__evidence")
    ordering = ["-pk"]

    def panels(self, request: HttpRequest, row: MentalModelHistory) -> dict[str, Any]:
        model = row.mental_model
        following = model.history.filter(pk__gt=row.pk).order_by("pk").first() or model
        return {"model": model, "after": following.content, **evidence_of(model.bank_id, row.evidence)}
