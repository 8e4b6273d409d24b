"""Memory units: finding them, correcting facts, and what each rests on or supports."""

from itertools import pairwise
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.views.main import ORDER_VAR
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.timezone import template_localtime  # type: ignore[attr-defined]

from memory import api
from memory.admin.kit import search
from memory.admin.kit.base import SHOWN, api_action, changes, never
from memory.admin.kit.forgetting import Forgetting
from memory.admin.kit.lists import BankFilter, ConsoleList, TagFilter, date_filters, one_of, typed
from memory.admin.kit.sites import console_page
from memory.admin.pages.timelines import succession, timeline
from memory.editing.superseding import said_order
from memory.erasing.delete import Memories
from memory.erasing.selection import ByIds, Selection
from memory.errors import HindsightError, InvalidInput
from memory.models import Bank, MemoryUnit, Supersession
from memory.models.units import BACKLOG, EVENT_TIME, SET_ASIDE
from memory.templatetags.hindsight_admin import badge, marks, tag_list

STATES = {
    "waiting": BACKLOG & Q(bank__enable_observations=True),
    "consolidated": Q(consolidated_at__isnull=False, invalidated_at=None) & ~Q(fact_type="observation"),
    "set aside": SET_ASIDE,
    "invalidated": Q(invalidated_at__isnull=False),
    "valid": Q(invalidated_at=None),
}
OBSERVATIONS_RETURN = (
    "A deleted observation is drawn again from its facts, usually within seconds. "
    "To be rid of it, correct, invalidate or delete those facts."
)


def state(unit: Any) -> str:
    """How far consolidation has got with a row of `MemoryUnitAdmin.rows`."""
    if unit.invalidated_at:
        return ""
    if unit.fact_type == "observation":
        return f"{unit.proof_count:,} source{'s' * (unit.proof_count != 1)}"
    if unit.search_only:
        return "for search only"
    if unit.consolidated_at:
        return "consolidated"
    if unit.consolidation_failed_at:
        return "set aside"
    return "waiting" if unit.observed else "observations off"


def with_marks(units: QuerySet[MemoryUnit]) -> QuerySet[MemoryUnit]:
    """With what the `marks` filter reads."""
    links = Supersession.objects.filter(old=OuterRef("pk"))
    return units.annotate(replaced=Exists(links.whole()), replaced_in_part=Exists(links.in_force()))


def listed(units: QuerySet[MemoryUnit]) -> QuerySet[MemoryUnit]:
    """With what a page needs to show each unit and its document."""
    return with_marks(units).select_related("document").order_by("-mentioned_at", "pk")


def undo(fact: MemoryUnit) -> None:
    if not api.undo_supersession(fact.bank_id, fact.pk):
        raise InvalidInput("A fact that nothing has replaced was left as it is.")


class UnitList(ConsoleList):
    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet:
        units = super().get_queryset(request, exclude_parameters)
        if not self.query.strip():
            return units
        if not hasattr(self, "found"):  # An action asks for the queryset a second time.
            try:
                self.found = search.search(request, units, self.query)
            except HindsightError as error:
                messages.warning(request, str(error))
                self.found = []
        units = units.filter(pk__in=self.found)
        return units if ORDER_VAR in self.params else units.order_by(search.rank(self.found))


class FactForm(forms.ModelForm):
    fact_type = forms.ChoiceField(label="Type", choices=MemoryUnit.FactType.choices[:2])
    invalidated = forms.BooleanField(required=False, help_text="Hide it from recall without deleting it.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["invalidated"] = bool(self.instance.invalidated_at)

    def clean(self) -> Any:
        cleaned = super().clean() or {}
        hidden = (
            cleaned.get("invalidated") if "invalidated" in self.changed_data else self.initial["invalidated"]
        )
        if "invalidation_reason" in self.changed_data and cleaned.get("invalidation_reason") and not hidden:
            self.add_error("invalidated", "Tick this to invalidate the fact, or clear the reason.")
        return cleaned


@console_page(MemoryUnit)
class MemoryUnitAdmin(Forgetting):
    change_form_template = "hindsight/admin/unit.html"
    panels_show_all = True
    form = FactForm
    actions = [*Forgetting.actions, "mark_replaced", "mark_current"]
    buttons = {"mark_current": "It still holds", **Forgetting.buttons}
    list_display = ["memory", "kinds", "bank_link", "date"]
    list_filter = [
        BankFilter,
        "fact_type",
        TagFilter,
        one_of("state", "consolidation state", STATES),
        *date_filters("event_time"),
        typed("text", "text__icontains", "text held"),
        typed("document", "document_id"),
        typed("entity", "mentions__entity_id"),
        typed("supports", "observation_links__observation_id", "observation supported"),
        typed("rests_on", "source_links__fact_id", "source fact"),
    ]
    list_defer = ("metadata", "context")
    search_fields = ["text"]
    search_help_text = (
        "What holds the text comes first, then matches by meaning and keyword. An id finds that memory."
    )
    empty_text = "No memories yet. Retain some text in a bank's playground."
    delete_note = "A fact's text leaves its document too."
    counted_as_contents = ("facts",)
    fieldsets = [
        (
            "Correct this fact",
            {
                "description": "Saving a change embeds the fact again and withdraws the observations that "
                "rest on it. They are drawn again from the corrected facts.",
                "fields": ["text", "fact_type", "tags"],
            },
        ),
        (
            "Context and dates",
            {
                "classes": ["collapse"],
                "fields": ["context", "mentioned_at", "occurred_start", "occurred_end"],
            },
        ),
        ("Invalidate", {"classes": ["collapse"], "fields": ["invalidated", "invalidation_reason"]}),
    ]

    has_add_permission = never  # Retain makes them.

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request) and not (obj and obj.fact_type == "observation")

    def rows(self, request: HttpRequest) -> QuerySet:
        observed = Subquery(Bank.objects.filter(pk=OuterRef("bank")).values("enable_observations"))
        return with_marks(MemoryUnit.objects.all()).alias(event_time=EVENT_TIME).annotate(observed=observed)

    def get_ordering(self, request: HttpRequest) -> Any:
        """A range of dates is read in the order of its own index."""
        return ["-event_time" if request.GET.get("from") or request.GET.get("until") else "-created_at"]

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ConsoleList]:
        return UnitList

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> Any:
        if request.GET.get("term"):  # A host's autocomplete field, which has no list to do the search.
            return super().get_search_results(request, queryset.order_by("-created_at"), search_term)
        return queryset, False

    @admin.display(ordering="text")
    def memory(self, unit: MemoryUnit) -> str:
        return format_html("{}<div>{}</div>", Truncator(unit.text[:400]).chars(200), tag_list(unit.tags))

    @admin.display(description="type and state", ordering="fact_type")
    def kinds(self, unit: MemoryUnit) -> str:
        return format_html("{} {} {}", badge(unit.fact_type), badge(state(unit)), marks(unit))

    @admin.display(ordering="event_time")
    def date(self, unit: MemoryUnit) -> str:
        return f"{template_localtime(unit.occurred_start or unit.mentioned_at):%Y-%m-%d}"

    def panels(self, request: HttpRequest, row: MemoryUnit) -> dict[str, Any]:
        unit = listed(self.get_queryset(request).filter(pk=row.pk)).select_related("passage").first() or row
        shared = {"unit": unit, "state": state(unit), "entities": unit.entities.order_by("key")[:SHOWN]}
        if unit.fact_type == "observation":
            sources = listed(unit.sources.all())[:SHOWN]
            return {**shared, "title": "Observation", "sources": sources, "timeline": timeline(unit)}
        return {
            **shared,
            "title": "Fact",
            "succession": succession(unit),
            "observations": listed(unit.observations.all())[:SHOWN],
            "causes": listed(MemoryUnit.objects.filter(effect_links__effect=unit))[:SHOWN],
            "results": listed(MemoryUnit.objects.filter(cause_links__cause=unit))[:SHOWN],
        }

    def offers(self, row: Any, action: str) -> bool:
        return action != "mark_current" or row.successor_links.in_force().exists()

    @admin.action(description="Mark each selected fact as replaced by the next", permissions=["change"])
    def mark_replaced(self, request: HttpRequest, queryset: QuerySet) -> None:
        successors = dict(pairwise(sorted(self.selected(request, queryset), key=said_order)))
        if not successors:
            self.message_user(request, "Select a fact and the later one that replaces it.", messages.ERROR)

        def replace(fact: MemoryUnit) -> None:
            api.supersede(fact.bank_id, fact.pk, by=successors[fact].pk)

        self.apply(request, successors, replace, "Marked as replaced")

    mark_current = api_action("Mark selected facts as still true", "change", undo, "Marked as still true")

    def save_model(self, request: HttpRequest, obj: MemoryUnit, form: Any, change: bool) -> None:
        if form.changed_data:
            api.update_memory(obj.bank_id, obj.pk, **changes(form))

    def delete_warning(self, rows: list[Any]) -> str:
        observations = [row.fact_type == "observation" for row in rows]
        notes = [] if all(observations) else [super().delete_warning(rows)]
        return " ".join([*notes, OBSERVATIONS_RETURN] if any(observations) else notes)

    def to_forget(self, bank: Bank, rows: list[Any]) -> Selection:
        return ByIds(bank, [unit.pk for unit in rows])

    def to_delete(self, bank: Bank, rows: list[Any]) -> Selection:
        return Memories(bank, [unit.pk for unit in rows])

    def log_name(self, row: MemoryUnit) -> str:
        return f"{'Observation' if row.fact_type == 'observation' else 'Fact'} {str(row.pk)[:8]}"
