"""Lists whose cost does not grow with the table: bounded counts, and filters that are typed, not listed."""

from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta
from functools import partial
from operator import attrgetter
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.paginator import Paginator
from django.db.models import BigIntegerField, Q, QuerySet, Subquery
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.utils.functional import cached_property

from memory.admin.kit import matching
from memory.admin.kit.tenants import in_banks
from memory.inputs.values import clean_text
from memory.templatetags.hindsight_admin import page_url

COUNT_LIMIT = 1000
SUGGESTED = 20


def column(field: str, render: Callable[[Any], Any], description: Any = "", ordering: str = "") -> Any:
    """For `list_display`: one field, which may be a relation's, as `render` shows it."""

    def cell(row: Any) -> Any:
        return render(attrgetter(field.replace("__", "."))(row))

    cell.__name__ = field
    return admin.display(cell, description=description or field, ordering=ordering or field)


class CountOf(Subquery):
    template = "(SELECT count(*) FROM (%(subquery)s) counted)"
    output_field = BigIntegerField()


class TotalOf(Subquery):
    """The sum of a queryset's `units`."""

    template = "(SELECT coalesce(sum(units), 0)::bigint FROM (%(subquery)s) summed)"
    output_field = BigIntegerField()


class BoundedPaginator(Paginator):
    """Counts no further than `limit`, and sets `more` if there are rows past it."""

    object_list: Any
    limit = COUNT_LIMIT
    more = False

    @cached_property
    def count(self) -> int:
        found = self.object_list.order_by().values("pk")[: self.limit + 1].count()
        self.more = found > self.limit
        return min(found, self.limit)


class ConsoleList(ChangeList):
    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet:
        rows = super().get_queryset(request, exclude_parameters)
        return rows.defer(*getattr(self.model_admin, "list_defer", ()))

    def page_range(self) -> Any:
        return self.paginator.get_elided_page_range(self.page_num) if self.multi_page else []

    def url_for_result(self, result: Any) -> str:
        if self.opts.proxy:
            return page_url(result._meta.label_lower, "change", result.pk)
        return super().url_for_result(result)


class TypedFilter(admin.SimpleListFilter):
    template = "hindsight/admin/typed_filter.html"
    matching: Callable[[str], Q]
    input_type = "text"
    # False for a filter that only links set. It shows while it is in use, so that it can be cleared.
    always_shown = True
    # For a filter that takes part of a name: it offers names, and says which ones it matched.
    suggests = False
    matched: list[str] = []

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return []

    def has_output(self) -> bool:
        return self.always_shown or bool(self.value())

    def choices(self, changelist: Any) -> Iterator[Any]:
        """The first of a list's boxes draws them all, in one form, so that none discards what the others hold."""
        boxes = [spec for spec in changelist.filter_specs if isinstance(spec, TypedFilter)]
        if self is not boxes[0]:
            return
        typed_names = {box.parameter_name for box in boxes}
        params = changelist.filter_params.items()
        yield {
            "others": [(name, v) for name, values in params if name not in typed_names for v in values],
            "boxes": [(box, changelist.get_query_string({box.parameter_name: None})) for box in boxes],
            "suggestions": page_url(changelist.opts.label_lower, "suggestions"),
        }

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if not (text := clean_text(self.value() or "")):
            return queryset
        try:
            return queryset.filter(self.matching(text))
        except (ValueError, OverflowError, ValidationError) as error:
            raise IncorrectLookupParameters(error) from error


def typed(name: str, match: str | Callable[[str], Q], title: str = "", **options: Any) -> type[TypedFilter]:
    """`match` makes the condition from the typed text. A plain lookup is for a filter that only links set."""
    matching = staticmethod(match if callable(match) else lambda text: Q((match, text)))
    own = {"title": title or name, "parameter_name": name, "always_shown": callable(match)}
    return type("Filter", (TypedFilter,), {**own, "matching": matching, **options})


def date_filters(field: str) -> list[type[TypedFilter]]:
    def bound(lookup: str, days_after: int, text: str) -> Q:
        moment = datetime.combine(date.fromisoformat(text) + timedelta(days_after), time())
        return Q((f"{field}__{lookup}", timezone.make_aware(moment) if settings.USE_TZ else moment))

    return [
        typed("from", partial(bound, "gte", 0), "date, from", input_type="date"),
        typed("until", partial(bound, "lt", 1), "date, until", input_type="date"),
    ]


def one_of(name: str, heading: str, conditions: dict[str, Q]) -> type[admin.SimpleListFilter]:
    """A filter with fixed choices. Django's own would read the whole table for them."""

    class Filter(admin.SimpleListFilter):
        title, parameter_name = heading, name

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [(value, value) for value in conditions]

        def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
            return queryset.filter(conditions.get(self.value() or "", Q()))

    return Filter


class BankFilter(TypedFilter):
    title = parameter_name = "bank"
    suggests = True

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        self.matched = matching.chosen_banks(request)
        return in_banks(queryset, self.matched or None)


class TagFilter(TypedFilter):
    title = parameter_name = "tag"
    suggests = True

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        self.matched = matching.chosen_tags(request, queryset.model)
        return queryset.filter(tags__overlap=self.matched) if self.matched else queryset


def suggestions(request: HttpRequest, page: admin.ModelAdmin) -> JsonResponse:
    """For the box `filter` of the page's list, the names that hold what has been typed so far."""
    if not page.has_view_permission(request):
        raise PermissionDenied
    text = clean_text(request.GET.get("term", "")).strip()
    if request.GET.get("filter") == "tag" and TagFilter in page.list_filter:
        names: Any = matching.tags_like(request, page.model, text)
    else:
        names = matching.banks_like(request, text)
    return JsonResponse({"names": list(names[:SUGGESTED])})
