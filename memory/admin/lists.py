"""Lists whose cost does not grow with the table: bounded counts, and filters that are typed, not listed."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import BigIntegerField, QuerySet, Subquery
from django.http import HttpRequest
from django.utils import timezone
from django.utils.functional import cached_property

from memory.inputs.values import clean_text
from memory.templatetags.hindsight_admin import page_url

COUNT_LIMIT = 1000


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
    lookup = ""
    input_type = "text"
    # False for a filter that only links set. It shows while it is in use, so that it can be cleared.
    always_shown = True

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return []

    def has_output(self) -> bool:
        return self.always_shown or bool(self.value())

    def choices(self, changelist: Any) -> Iterator[Any]:
        params = changelist.filter_params.items()
        yield {
            "others": [(name, v) for name, values in params if name != self.parameter_name for v in values],
            "clear": changelist.get_query_string({self.parameter_name: None}),
        }

    def parse(self, text: str) -> Any:
        return text

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if not (text := clean_text(self.value() or "")):
            return queryset
        try:
            return queryset.filter(**{self.lookup: self.parse(text)})
        except (ValueError, OverflowError, ValidationError) as error:
            raise IncorrectLookupParameters(error) from error


def typed(name: str, lookup: str, *, always_shown: bool = False) -> type[TypedFilter]:
    options = {"title": name.replace("_", " "), "parameter_name": name, "lookup": lookup}
    return type("Filter", (TypedFilter,), {**options, "always_shown": always_shown})


def bank_filter(lookup: str = "bank_id") -> type[TypedFilter]:
    return typed("bank", lookup, always_shown=True)


class TagFilter(TypedFilter):
    title = parameter_name = "tag"
    lookup = "tags__contains"

    def parse(self, text: str) -> list[str]:
        return [text]


class FromFilter(TypedFilter):
    title, parameter_name, lookup, input_type = "date, from", "from", "event_time__gte", "date"
    days_after = 0

    def parse(self, text: str) -> datetime:
        moment = datetime.combine(date.fromisoformat(text) + timedelta(self.days_after), time())
        return timezone.make_aware(moment) if settings.USE_TZ else moment


class UntilFilter(FromFilter):
    title, parameter_name, lookup = "date, until", "until", "event_time__lt"
    days_after = 1
