"""What this app adds to the memory app's pages, which must also work without it."""

import re
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Case, OuterRef, Q, QuerySet, Subquery, UUIDField, When
from django.db.models.functions import Cast, Substr
from django.http import HttpRequest

from consolidation import api
from consolidation.admin import staleness
from consolidation.admin.mental_models import evidence_of
from consolidation.admin.people import People
from consolidation.models import Directive, KnowledgeNode, MentalModel
from consolidation.pages.tree import read_tree
from consolidation.reflect.answers import CITATION
from memory.admin import banks, documents, operations, overview, units
from memory.admin.base import SHOWN, may
from memory.admin.deleting import resting_on
from memory.admin.playground import QuestionForm
from memory.admin.sites import console_page
from memory.admin.tenants import visible
from memory.models import AsyncOperation, Bank, Document, InFlightOperation, MemoryUnit, Overview
from memory.templatetags.hindsight_admin import page_url

LEFT_OUT_SHOWN = 20


class ContextForm(QuestionForm):
    budget = None  # type: ignore[assignment]
    max_tokens = forms.IntegerField(initial=1000, min_value=1, max_value=100_000)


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


def with_linked_citations(answer: api.Answer) -> str:
    """Markdown in which each of an LLM's citations, such as [m1], leads to what it cites."""
    memories, models = enumerate(answer.based_on.memories, 1), enumerate(answer.based_on.mental_models, 1)
    urls = {f"m{n}": page_url("memory.memoryunit", "change", memory.id) for n, memory in memories}
    urls |= {f"p{n}": page_url("consolidation.mentalmodel", "change", model.pk) for n, model in models}

    def linked(match: re.Match[str]) -> str:
        links = (
            f"[{label}]({urls[label]})" if urls.get(label) else label
            for label in re.findall(r"\w+", match[2])
        )
        return rf"{match[1]}\[{', '.join(links)}\]"

    return answer.text if answer.extractive else CITATION.sub(linked, answer.text)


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
class BankAdmin(banks.BankAdmin, People):
    change_form_template = "hindsight/admin/bank_with_models.html"
    playground_template = "playground_with_reflect"
    actions = ["consolidate", "retry_set_aside", *banks.BankAdmin.actions]
    buttons = {
        "consolidate": "Consolidate now",
        "retry_set_aside": "Retry set-aside facts",
        "person": "One person…",
        **banks.BankAdmin.buttons,
    }
    verbs = {"recall": QuestionForm, "context": ContextForm, "reflect": QuestionForm, **banks.BankAdmin.verbs}

    def offers(self, row: Bank, action: str) -> bool:
        if action == "retry_set_aside":
            return MemoryUnit.objects.set_aside().filter(bank=row).exists()
        return action != "consolidate" or row.enable_observations

    @admin.action(description="Consolidate selected banks", permissions=["change"])
    def consolidate(self, request: HttpRequest, queryset: QuerySet) -> None:
        rows = self.selected(request, queryset)
        self.queue(request, rows, lambda bank: api.consolidate(bank.pk), "Consolidation queued")

    @admin.action(description="Retry the set-aside facts of selected banks", permissions=["change"])
    def retry_set_aside(self, request: HttpRequest, queryset: QuerySet) -> None:
        rows = self.selected(request, queryset)
        self.queue(request, rows, lambda bank: api.retry_set_aside(bank.pk), "Set-aside facts queued")

    def has_context_permission(self, request: HttpRequest) -> bool:
        return self.has_recall_permission(request) and may(request, "view", MentalModel)

    def play_context(self, request: HttpRequest, bank: Bank, **question: Any) -> dict[str, Any]:
        written = api.context(bank.pk, explain=True, **question)
        included = [decision for decision in written.explanation if decision.included]
        left_out = [decision for decision in written.explanation if not decision.included][:LEFT_OUT_SHOWN]
        return {"written": written, "decisions": {"Included": included, "Left out": left_out}}

    def has_reflect_permission(self, request: HttpRequest) -> bool:
        return may(request, "change", Bank) and may(request, "view", MemoryUnit)

    def play_reflect(self, request: HttpRequest, bank: Bank, **question: Any) -> dict[str, Any]:
        answer = api.reflect(bank.pk, **question)
        self.log(request, bank, "Reflected in the playground")
        evidence = evidence_of(bank.pk, [memory.id for memory in answer.based_on.memories])
        return {"answer": answer, "text": with_linked_citations(answer), **evidence}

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


def with_model_names(refreshes: QuerySet) -> QuerySet:
    key = Cast(Substr("lock_key", len("refresh:") + 1), UUIDField())
    rows = refreshes.annotate(model_id=Case(When(lock_key__regex=r"^refresh:[0-9a-f-]{36}$", then=key)))
    return rows.annotate(
        model_name=Subquery(MentalModel.objects.filter(pk=OuterRef("model_id")).values("name"))
    )


class NamesModels(operations.OperationPages):
    """A refresh is shown with the name of its model."""

    def rows(self, request: HttpRequest) -> QuerySet:
        return with_model_names(super().rows(request))

    @admin.display(ordering="operation_type")
    def operation(self, operation: Any) -> str:
        return f"Refresh of {operation.model_name}" if operation.model_name else str(operation)


@console_page(AsyncOperation)
class AsyncOperationAdmin(NamesModels, operations.AsyncOperationAdmin):
    pass


@console_page(InFlightOperation)
class InFlightOperationAdmin(NamesModels, operations.InFlightOperationAdmin):
    pass


@console_page(Overview)
class OverviewAdmin(overview.OverviewAdmin):
    template = "overview_with_models"

    def figures(self, request: HttpRequest) -> dict[str, Any]:
        page = super().figures(request)
        if "failures" in page:
            page["failures"] = with_model_names(page["failures"])
        if may(request, "view", MentalModel):
            models = visible(request, MentalModel.objects.all())
            stale = list(models.stale().order_by("stale_since").values_list("pk", flat=True))
            page["tiles"].insert(
                0, overview.tile("Stale mental models", len(stale), "consolidation.stalementalmodel", "warn")
            )
            page["models"] = summaries(request, Q(pk__in=stale[: overview.TOP]), order="stale_since")
            page["model_count"] = models.count()
        return page
