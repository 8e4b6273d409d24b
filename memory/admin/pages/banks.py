"""Banks: their counts and settings, and erasing from one by tag or by age."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import CharField, Func, OuterRef, QuerySet, Sum
from django.http import HttpRequest, HttpResponse

from memory import api
from memory.admin.kit.base import SHOWN, changes, may
from memory.admin.kit.deleting import confirmed
from memory.admin.kit.fields import TagsField
from memory.admin.kit.forgetting import LABELS, Choice, Forgetting
from memory.admin.kit.lists import CountOf, TotalOf
from memory.admin.kit.sites import console_page
from memory.admin.pages.graphs import graphs
from memory.admin.pages.overview import tile
from memory.admin.pages.playground import RECALL, RETAIN, Verb, playground
from memory.banks.locking import under_lock
from memory.erasing.background import expires_before
from memory.erasing.delete import WholeBank
from memory.erasing.erasure import ForgetResult
from memory.erasing.forget import select_person
from memory.erasing.selection import Before, Selection
from memory.errors import InvalidInput
from memory.index.suggestion import suggestions_by_bank
from memory.models import AsyncOperation, Bank, Document, Entity, LLMCall, MemoryUnit, Passage, ScopeRevision
from memory.models.ledger import utc_today
from memory.templatetags.hindsight_admin import anchor, count_link, page_url

UNITS = "memory.memoryunit"
STRATEGY_FIELDS = (
    "retain_custom_instructions",
    "retain_chunk_size",
    "retain_strategies",
    "retain_default_strategy",
    "entity_labels",
    "entities_allow_free_form",
    "consolidation_strategies",
)


class TagsForm(forms.Form):
    tags = TagsField(required=True)
    tags_match = forms.ChoiceField(label="Carrying", choices=[("all", "all of them"), ("any", "any of them")])


@console_page(Bank)
class BankAdmin(Forgetting):
    change_form_template = "hindsight/admin/bank.html"
    playground_template = "playground"
    actions = ["delete_selected"]
    buttons: dict[str, str] = {}
    subpages = {"playground": "Playground", "graphs": "Graphs", "forget": "Forget by tag…"}
    verbs = {"recall": RECALL, "retain": RETAIN}
    list_display = ["id", "name", "memories", "observations", "backlog", "in_flight"]
    fixed_fields = ("id",)
    ordering = ["id"]
    search_fields = ["id", "name"]
    empty_text = "No banks yet. Add one here, or retain to a new name from your code."
    counted_as_contents = tuple(LABELS)
    fieldsets = [
        ("Settings", {"fields": ["id", "name", "mission", "enable_observations", "daily_token_cap"]}),
        ("Facts that change", {"fields": ["label_prefixes"]}),
        ("Retention and audit", {"fields": ["retention_days", "log_reads"]}),
        (
            "What an LLM keeps",
            {
                "classes": ["collapse"],
                "fields": ["extraction_mode", "retain_mission", "observations_mission"],
            },
        ),
        ("Strategies and labels", {"classes": ["collapse"], "fields": STRATEGY_FIELDS}),
        ("How an LLM answers", {"classes": ["collapse"], "fields": ["skepticism", "literalism", "empathy"]}),
    ]

    playground = playground
    graphs = graphs

    def open_verbs(self, request: HttpRequest) -> dict[str, Verb]:
        return {name: verb for name, verb in self.verbs.items() if verb.allowed(request)}

    def has_play_permission(self, request: HttpRequest) -> bool:
        return bool(self.open_verbs(request))

    def has_draw_permission(self, request: HttpRequest) -> bool:
        return may(request, "view", MemoryUnit)

    def get_list_display(self, request: HttpRequest) -> Any:
        return [*self.list_display, "try_it"] if self.open_verbs(request) else self.list_display

    def rows(self, request: HttpRequest) -> QuerySet:
        here = {"bank": OuterRef("pk")}
        scopes = ScopeRevision.objects.filter(**here).values("units")
        return (
            super()
            .rows(request)
            .annotate(
                unit_count=TotalOf(scopes),
                observation_count=TotalOf(scopes.filter(fact_type="observation")),
                backlog_count=CountOf(MemoryUnit.objects.backlog().filter(**here).values("bank")),
                in_flight_count=CountOf(AsyncOperation.objects.in_flight().filter(**here).values("bank")),
            )
        )

    @admin.display(ordering="unit_count")
    def memories(self, bank: Any) -> str:
        return count_link(bank.unit_count, UNITS, bank=bank.pk)

    @admin.display(ordering="observation_count")
    def observations(self, bank: Any) -> str:
        return count_link(bank.observation_count, UNITS, bank=bank.pk, fact_type__exact="observation")

    @admin.display(ordering="backlog_count")
    def backlog(self, bank: Any) -> str:
        if not bank.enable_observations:
            return "off"
        return count_link(bank.backlog_count, UNITS, bank=bank.pk, state="waiting")

    @admin.display(ordering="in_flight_count")
    def in_flight(self, bank: Any) -> str:
        return count_link(bank.in_flight_count, "memory.inflightoperation", bank=bank.pk)

    @admin.display(description="")
    def try_it(self, bank: Bank) -> str:
        return anchor(page_url("memory.bank", "playground", bank.pk), "Playground")

    def panels(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        own = partial(tile, bank=row.pk)
        calls = LLMCall.objects.today().filter(bank_id=row.pk)
        set_aside = MemoryUnit.objects.set_aside().filter(bank=row).count()
        tagged = row.scopes.filter(units__gt=0).values(
            tag=Func("tags", function="unnest", output_field=CharField())
        )
        tags = tagged.annotate(n=Sum("units")).order_by("-n", "tag")[:30]
        return {
            "tiles": [
                own("Memories", row.unit_count, UNITS),
                own("Observations", row.observation_count, UNITS, fact_type__exact="observation"),
                own("Documents", row.documents.count(), "memory.document"),
                own("Entities", row.entities.count(), "memory.entity"),
                own("Backlog", row.backlog_count, UNITS, state="waiting"),
                own("Set aside", set_aside, UNITS, "bad", state="set aside"),
                own("In flight", row.in_flight_count, "memory.inflightoperation", "info"),
                own("Tokens today", calls.tokens(), "memory.llmcall", day=utc_today())
                | {"cap": row.daily_token_cap},
            ],
            "waiting": [name.replace("_", " ") for name in row.waiting_for_an_llm()],
            "suggestion": suggestions_by_bank([row.pk]).get(row.pk),
            "aliases": row.aliases.order_by("-primary", "pk")[:SHOWN],
            "tags": tags if may(request, "view", MemoryUnit) else None,
        }

    def save(self, request: HttpRequest, row: Any, form: Any, change: bool) -> HttpResponse:
        if "retention_days" in form.changed_data and (days := row.retention_days):
            if not self.has_forget_permission(request):
                raise InvalidInput(
                    "A retention erases text, so it needs the right to delete documents and memories."
                )
            if change and not confirmed(request):
                moment = expires_before(days)
                return self.preview(
                    request,
                    [Choice(Before(row, moment), [row])],
                    title=f"Keep text for {days:,} days, and erase what was said before {moment:%Y-%m-%d}?",
                    verb="Save and erase",
                )
        return super().save(request, row, form, change)

    def save_model(self, request: HttpRequest, obj: Bank, form: Any, change: bool) -> None:
        api.configure_bank(obj.pk, **{name: value for name, value in changes(form).items() if name != "id"})

    def to_delete(self, bank: Bank, rows: list[Any]) -> Selection:
        return WholeBank(bank)

    def carry_out(self, choice: Choice, fingerprint: str | None) -> ForgetResult:
        def change() -> ForgetResult:
            result = choice.erase(if_unchanged=fingerprint)
            if not result.operation_id:
                api.delete_bank(result.bank_id)
            return result

        if choice.selection.forgets:
            return super().carry_out(choice, fingerprint)
        return under_lock(choice.selection.bank.pk, change)

    def contents(self, rows: list[Any]) -> list[QuerySet]:
        parts = (Document, Passage, MemoryUnit, Entity, AsyncOperation)
        return [model._base_manager.filter(bank__in=rows) for model in parts]

    @admin.action(permissions=["forget"])
    def forget(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        bank = queryset.get()
        form = TagsForm(request.POST if "tags" in request.POST else None)
        if not form.is_valid():
            return self.page(request, "forget_tags", title="Forget by tag", original=bank, form=form)
        joined = (" or " if form.cleaned_data["tags_match"] == "any" else " and ").join(
            form.cleaned_data["tags"]
        )
        choice = Choice(select_person(bank, **form.cleaned_data), [bank])
        return self.run_forget(request, [choice], title=f"Forget all that is tagged {joined}?")

    def log_forgotten(self, request: HttpRequest, rows: list[Any]) -> None:
        self.log(request, rows[0], "Forgot by tag or name")
