"""What this app adds to the memory app's pages, which must also work without it."""

from typing import Any

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from consolidation import api
from consolidation.admin import staleness
from consolidation.admin.people import person
from consolidation.admin.playground import CONTEXT, REFLECT
from consolidation.models import Directive, KnowledgeNode, MentalModel
from consolidation.pages.tree import read_tree
from memory.admin.kit.base import SHOWN, api_action, may
from memory.admin.kit.deleting import resting_on
from memory.admin.kit.sites import console_page
from memory.admin.kit.tenants import visible
from memory.admin.pages import banks, documents, operations, overview, units
from memory.admin.pages.playground import RECALL, RETAIN
from memory.models import Bank, Document, MemoryUnit, Overview

operations.SUBJECTS["refresh_mental_model"] = MentalModel


def citing(memories: QuerySet[MemoryUnit], bank_ids: set[str]) -> Q:
    """Matches the mental models that were written from `memories`, or from observations that rest on them."""
    direct = Q(evidence__overlap=ArraySubquery(memories.values("pk")))
    indirect = Q(evidence__overlap=ArraySubquery(resting_on(memories).values("pk")))
    return Q(direct | indirect, bank_id__in=bank_ids)


def summaries(request: HttpRequest, which: Q, order: str = "name") -> list[dict[str, Any]]:
    if not may(request, "view", MentalModel):
        return []
    models = staleness.with_outlook().filter(which).defer("content", "evidence").order_by(order, "pk")
    return [
        {"model": model, "reasons": staleness.reasons(model), "outlook": staleness.outlook(model)}
        for model in models[:SHOWN]
    ]


@console_page(MemoryUnit)
class MemoryUnitAdmin(units.MemoryUnitAdmin):
    def panels(self, request: HttpRequest, row: MemoryUnit) -> dict[str, Any]:
        which = citing(MemoryUnit.objects.filter(pk=row.pk), {row.bank_id})
        return {**super().panels(request, row), "models": summaries(request, which)}


@console_page(Document)
class DocumentAdmin(documents.DocumentAdmin):
    def panels(self, request: HttpRequest, row: Document) -> dict[str, Any]:
        which = citing(row.units.all(), {row.bank_id})
        return {**super().panels(request, row), "models": summaries(request, which)}


@console_page(Bank)
class BankAdmin(banks.BankAdmin):
    change_form_template = "hindsight/admin/bank_with_models.html"
    playground_template = "playground_with_reflect"
    actions = ["consolidate", "retry_set_aside", *banks.BankAdmin.actions]
    buttons = {"consolidate": "Consolidate now", "retry_set_aside": "Retry set-aside facts"}
    subpages = {**banks.BankAdmin.subpages, "person": "One person…"}
    verbs = {"recall": RECALL, "context": CONTEXT, "reflect": REFLECT, "retain": RETAIN}

    person = person
    consolidate = api_action(
        "Consolidate selected banks",
        "change",
        lambda bank: api.consolidate(bank.pk),
        "Consolidation queued",
        queues=True,
    )
    retry_set_aside = api_action(
        "Retry the set-aside facts of selected banks",
        "change",
        lambda bank: api.retry_set_aside(bank.pk),
        "Set-aside facts queued",
        queues=True,
    )

    def offers(self, row: Bank, action: str) -> bool:
        if action == "retry_set_aside":
            return MemoryUnit.objects.set_aside().filter(bank=row).exists()
        return action != "consolidate" or row.enable_observations

    def has_find_permission(self, request: HttpRequest) -> bool:
        return may(request, "view", MemoryUnit) and may(request, "view", Document)

    def panels(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        directives = row.directives.order_by("-priority", "name")[:SHOWN]
        return {
            **super().panels(request, row),
            "models": summaries(request, Q(bank=row)),
            "tree": read_tree(row.pk) if may(request, "view", KnowledgeNode) else None,
            "directives": directives if may(request, "view", Directive) else [],
        }

    def contents(self, rows: list[Any]) -> list[QuerySet]:
        parts: list[Any] = [MentalModel, KnowledgeNode, Directive]
        ours = [model.objects.filter(bank__in=rows) for model in parts]
        return [*super().contents(rows), *ours]


@console_page(Overview)
class OverviewAdmin(overview.OverviewAdmin):
    template = "overview_with_models"

    def figures(self, request: HttpRequest) -> dict[str, Any]:
        page = super().figures(request)
        if may(request, "view", MentalModel):
            models = visible(request, MentalModel.objects.all())
            stale = list(models.stale().order_by("stale_since").values_list("pk", flat=True))
            page["tiles"].insert(
                0, overview.tile("Stale mental models", len(stale), "consolidation.stalementalmodel", "warn")
            )
            page["models"] = summaries(request, Q(pk__in=stale[: overview.TOP]), order="stale_since")
            page["model_count"] = models.count()
        return page
