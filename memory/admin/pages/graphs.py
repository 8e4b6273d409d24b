"""A bank's graphs: of entities, of memories, and of memories over time."""

import math
from collections import Counter
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator

from memory.admin.kit import matching
from memory.admin.kit.base import may
from memory.admin.kit.drawing import Node, drawing
from memory.admin.kit.reads import record_shown
from memory.admin.pages import charts
from memory.inputs.scope import FACT_TYPES
from memory.insight.graphs import entity_graph, memory_graph
from memory.insight.periods import PERIODS, Period, memories_by_step
from memory.models import Entity, MemoryUnit
from memory.templatetags.hindsight_admin import page_url

NODES, PAIRS = 40, 120
LATEST_FACTS = 5000  # The entity graph reads no more, so that a large bank's page opens as fast.
LABEL_LENGTH = 22
UNITS = "memory.memoryunit"
TONES = {"world": "plain", "experience": "good", "observation": "info"}


class GraphFilter(forms.Form):
    q = forms.CharField(label="Only memories with this text", required=False)
    tag = forms.CharField(required=False)
    period = forms.ChoiceField(
        label="Period of the charts", choices=[(p, p) for p in PERIODS], required=False
    )


@admin.action(permissions=["draw"])
def graphs(page: Any, request: HttpRequest, queryset: QuerySet) -> HttpResponse:
    bank, form = queryset.get(), GraphFilter({"period": "30d", **request.GET.dict()})
    context: dict[str, Any] = {"title": f"Graphs: {bank}", "original": bank, "form": form}
    if form.is_valid():
        # The lists that it links to are given the same filters.
        units, query = MemoryUnit.objects.visible(bank.pk), {"bank": bank.pk, "state": "valid"}
        if text := form.cleaned_data["q"]:
            units, query["text"] = units.filter(text__icontains=text), text
        if tags := matching.chosen_tags(request, MemoryUnit, [bank.pk]):
            units, query["tag"] = units.filter(tags__overlap=tags), request.GET["tag"]
        context["charts"] = _over_time(units, form.cleaned_data["period"] or "30d", query)
        context["memories"] = _memories(request, units)
        context["entities"] = _entities(units, query) if may(request, "view", Entity) else None
    return page.page(request, "graphs", latest=LATEST_FACTS, **context)


def _entities(units: QuerySet[MemoryUnit], query: dict[str, str]) -> dict[str, Any]:
    facts = units.exclude(fact_type="observation").order_by("-created_at")
    if since := facts.values_list("created_at", flat=True)[LATEST_FACTS:].first():
        query = query | {"created_at__gte": since.isoformat()}
    latest = facts.filter(created_at__gte=since).order_by() if since else facts.order_by()
    entities, edges = entity_graph(latest, PAIRS, entities=NODES)
    nodes = [
        Node(
            entity.pk,
            label=Truncator(entity.name).chars(LABEL_LENGTH),
            title=f"{entity.name}: {entity.mention_count:,}",
            url=page_url(UNITS, entity=entity.pk, **query),
            tone="info",
            radius=round(4 + 9 * math.sqrt(entity.mention_count / entities[0].mention_count)),
        )
        for entity in entities
    ]
    return drawing(nodes, edges)


def _memories(request: HttpRequest, units: QuerySet[MemoryUnit]) -> dict[str, Any]:
    latest, edges = memory_graph(units, NODES)
    record_shown(request, latest, "graphs")
    nodes = [
        Node(
            unit.pk,
            label=Truncator(unit.text.removeprefix(f"{unit.speaker}: ")).chars(LABEL_LENGTH),
            title=Truncator(unit.text).chars(300),
            url=page_url(UNITS, "change", unit.pk),
            tone=TONES[unit.fact_type],
            radius=9 if unit.fact_type == "observation" else 6,
        )
        for unit in latest
    ]
    return drawing(nodes, edges)


def _over_time(units: QuerySet[MemoryUnit], name: str, query: dict[str, Any]) -> list[dict[str, Any]]:
    period = Period.parse(name)
    steps = memories_by_step(units, period, "created_at").values()

    def chart(kind: str) -> dict[str, Any]:
        title = "Observations" if kind == "observation" else f"{kind.capitalize()} facts"
        counts = (Counter(stored=step[kind]) for step in steps)
        return charts.over_time(title, period, counts, UNITS, "created_at", **query, fact_type__exact=kind)

    return [chart(kind) for kind in FACT_TYPES]
