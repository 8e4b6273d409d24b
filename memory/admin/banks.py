"""Banks: their counts and settings."""

from typing import Any

from django.contrib import admin
from django.db.models import CharField, Func, OuterRef, QuerySet, Sum
from django.http import HttpRequest

from memory import api
from memory.admin.base import SHOWN, changes, may
from memory.admin.forgetting import LABELS, Choice, ForgettingTags
from memory.admin.graphs import Graphs
from memory.admin.lists import CountOf, TotalOf
from memory.admin.playground import Playground
from memory.admin.retention import Retention
from memory.admin.sites import console_page
from memory.banks.locking import under_lock
from memory.erasing.delete import WholeBank
from memory.erasing.erasure import ForgetResult
from memory.erasing.selection import Selection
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


@console_page(Bank)
class BankAdmin(Playground, Graphs, ForgettingTags, Retention):
    change_form_template = "hindsight/admin/bank.html"
    list_display = ["id", "name", "memories", "observations", "backlog", "in_flight"]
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

    def get_list_display(self, request: HttpRequest) -> Any:
        return [*self.list_display, "try_it"] if self.open_verbs(request) else self.list_display

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["id"] if obj else []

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
        def tile(label: str, count: int, model: str, tone: str = "", **query: Any) -> dict[str, Any]:
            return {
                "label": label,
                "count": count,
                "url": page_url(model, bank=row.pk, **query),
                "tone": tone,
            }

        calls = LLMCall.objects.today().filter(bank_id=row.pk)
        set_aside = MemoryUnit.objects.set_aside().filter(bank=row).count()
        tagged = row.scopes.filter(units__gt=0).values(
            tag=Func("tags", function="unnest", output_field=CharField())
        )
        tags = tagged.annotate(n=Sum("units")).order_by("-n", "tag")[:30]
        return {
            "tiles": [
                tile("Memories", row.unit_count, UNITS),
                tile("Observations", row.observation_count, UNITS, fact_type__exact="observation"),
                tile("Documents", row.documents.count(), "memory.document"),
                tile("Entities", row.entities.count(), "memory.entity"),
                tile("Backlog", row.backlog_count, UNITS, state="waiting"),
                tile("Set aside", set_aside, UNITS, "bad", state="set aside"),
                tile("In flight", row.in_flight_count, "memory.inflightoperation", "info"),
                tile("Tokens today", calls.tokens(), "memory.llmcall", day=utc_today())
                | {"cap": row.daily_token_cap},
            ],
            "waiting": [name.replace("_", " ") for name in row.waiting_for_an_llm()],
            "suggestion": suggestions_by_bank([row.pk]).get(row.pk),
            "aliases": row.aliases.order_by("-primary", "pk")[:SHOWN],
            "may_play": bool(self.open_verbs(request)),
            "tags": tags if may(request, "view", MemoryUnit) else None,
        }

    def save_model(self, request: HttpRequest, obj: Bank, form: Any, change: bool) -> None:
        api.configure_bank(obj.pk, **{name: value for name, value in changes(form).items() if name != "id"})

    def to_delete(self, bank: Bank, rows: list[Any]) -> Selection:
        return WholeBank(bank)

    def carry_out(self, choice: Choice, fingerprint: str | None) -> ForgetResult:
        bank_id = choice.selection.bank.pk

        def delete() -> ForgetResult:
            result = choice.erase(if_unchanged=fingerprint)
            if not result.operation_id:
                api.delete_bank(bank_id)
            return result

        return (
            choice.erase(if_unchanged=fingerprint)
            if choice.selection.forgets
            else under_lock(bank_id, delete)
        )

    def contents(self, rows: list[Any]) -> list[QuerySet]:
        parts = (Document, Passage, MemoryUnit, Entity, AsyncOperation)
        return [model._base_manager.filter(bank__in=rows) for model in parts]
