"""Memory in the host's own admin pages."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from django.contrib import admin, messages
from django.contrib.admin.views.main import ORDER_VAR
from django.db.models import Case, QuerySet, TextField, Value, When
from django.db.models.functions import Cast, Concat
from django.http import HttpRequest
from django.template.loader import render_to_string

from memory.admin.kit.base import may
from memory.admin.kit.reads import actor_of, record_shown
from memory.admin.kit.search import is_match
from memory.admin.kit.tenants import visible
from memory.admin.pages.units import with_marks
from memory.errors import HindsightError
from memory.events.actors import acting
from memory.host.followers import FOLLOWERS, parents
from memory.models import Bank, FollowedRow, MemoryUnit
from memory.recall.rows import keys_in, label_of
from memory.recall.search import recall

# Each bank is searched by itself.
MAX_BANKS = 20
MAX_RESULTS = 100
PANEL_ROWS = 20
PANEL = "remembered"

Base = admin.ModelAdmin if TYPE_CHECKING else object


class MemoryAdminMixin(Base):  # type: ignore[misc,valid-type]
    """For the admin of a followed model or of a parent of one: search by meaning, and a panel of memories.

    Only rows of the admin's own queryset are found, through models and banks that the user may view.
    """

    def get_search_fields(self, request: HttpRequest) -> Any:
        return super().get_search_fields(request) or ["pk__iexact"]

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        found, may_repeat = super().get_search_results(request, queryset, search_term)
        try:
            with acting(actor_of(request)):
                best = self._search_by_meaning(request, queryset, search_term) if search_term.strip() else []
        except HindsightError as error:
            self.message_user(request, f"Not searched by meaning: {error}", messages.WARNING)
            best = []
        if best:
            found = queryset.filter(pk__in=best) | queryset.filter(pk__in=found.values("pk"))
            if ORDER_VAR not in request.GET:
                places = [When(pk=pk, then=place) for place, pk in enumerate(best)]
                found = found.order_by(Case(*places, default=len(best)), "-pk")
        return found, may_repeat

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return [*super().get_readonly_fields(request, obj), PANEL]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        fieldsets = [
            (name, {**options, "fields": [field for field in options["fields"] if field != PANEL]})
            for name, options in super().get_fieldsets(request, obj)
        ]
        if obj is None:
            return fieldsets
        obj._hindsight_request = request  # A read-only field is given the row alone.
        return [*fieldsets, ("Memory", {"fields": [PANEL]})]

    @admin.display(description="Remembered")
    def remembered(self, obj: Any) -> str:
        request = obj._hindsight_request
        facts: list[MemoryUnit] = []
        failing: list[FollowedRow] = []
        for _, _, states in self._followed_rows(request, self.model._base_manager.filter(pk=obj.pk)):
            documents = states.values(name=Concat("model", Value(":"), "key", output_field=TextField()))
            units = MemoryUnit.objects.filter(
                bank__in=states.values("bank_id"), document__external_id__in=documents, invalidated_at=None
            )
            facts += with_marks(units).order_by("-mentioned_at", "position")[: PANEL_ROWS + 1]
            failing += states.exclude(error="")[:PANEL_ROWS]
        facts.sort(key=lambda fact: fact.mentioned_at, reverse=True)
        record_shown(request, facts[:PANEL_ROWS], PANEL)
        shown = {"facts": facts[:PANEL_ROWS], "more": len(facts) > PANEL_ROWS, "failing": failing}
        return render_to_string("hindsight/admin/remembered.html", shown)

    def _followed_rows(
        self, request: HttpRequest, queryset: QuerySet[Any]
    ) -> Iterator[tuple[Any, str, QuerySet[FollowedRow]]]:
        """Each followed model that leads here, the path by which it does, and its rows under `queryset`."""
        for label, (model, _) in FOLLOWERS.items():
            for path, reached in [("pk", model), *parents(model)]:
                if label_of(reached) == label_of(self.model) and may(request, "view", model):
                    rows = model._base_manager.filter(**{f"{path}__in": queryset.order_by().values("pk")})
                    keys = rows.values(key=Cast("pk", TextField()))
                    states = FollowedRow.objects.filter(model=label, path="", key__in=keys)
                    yield model, path, visible(request, states)

    def _search_by_meaning(self, request: HttpRequest, queryset: QuerySet[Any], query: str) -> list[Any]:
        scored = []
        for model, path, states in self._followed_rows(request, queryset):
            banks = Bank.objects.filter(pk__in=states.values("bank_id")).values_list("pk", flat=True)
            if len(bank_ids := list(banks[: MAX_BANKS + 1])) > MAX_BANKS:
                raise HindsightError(f"These rows are in more than {MAX_BANKS} banks. Filter the list first.")
            matches = [
                (match.score, key)
                for bank_id in bank_ids
                for match in recall(bank_id, query, limit=MAX_RESULTS, max_tokens=10**6).results
                if is_match(match)
                for key in keys_in([match], model)
            ]
            rows = model._base_manager.filter(pk__in=[key for _, key in matches])
            ours = dict(rows.values_list("pk", "pk" if path == "pk" else f"{path}__pk"))
            scored += [(score, ours[key]) for score, key in matches if key in ours]
        scored.sort(key=lambda pair: -pair[0])
        return list(dict.fromkeys(pk for _, pk in scored))
