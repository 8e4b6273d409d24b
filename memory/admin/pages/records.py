"""Read-only pages for what the pipeline records."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.text import Truncator

from memory.admin.kit.base import ReadOnlyAdmin
from memory.admin.kit.lists import bank_filter, typed
from memory.admin.kit.sites import console_page
from memory.models import LLMCall, ObservationHistory, ObservationSource, Passage
from memory.templatetags.hindsight_admin import badge, link, link_to, number, when


@console_page(Passage)
class PassageAdmin(ReadOnlyAdmin):
    list_display = ["passage", "source", "bank_link", "tag_list", "extraction"]
    list_filter = [bank_filter(), "extracted", typed("document", "document_id")]
    list_select_related = ["document"]
    list_defer = ("metadata", "context")

    def get_ordering(self, request: HttpRequest) -> Any:
        return ["position"] if request.GET.get("document") else ["-document_id", "-position"]

    @admin.display(ordering="text")
    def passage(self, passage: Passage) -> str:
        return Truncator(passage.text[:400]).chars(200)

    @admin.display(description="document", ordering="document__external_id")
    def source(self, passage: Passage) -> str:
        return link(passage.document)

    @admin.display(ordering="extracted")
    def extraction(self, passage: Passage) -> str:
        return badge(
            "completed" if passage.extracted else "failed" if passage.extraction_error else "waiting"
        )


@console_page(ObservationSource)
class ObservationSourceAdmin(ReadOnlyAdmin):
    list_display = ["id", "belief", "source"]
    list_filter = [bank_filter("observation__bank_id")]
    list_select_related = ["observation", "fact"]
    ordering = ["-pk"]

    @admin.display(description="observation")
    def belief(self, row: ObservationSource) -> str:
        return link(row.observation)

    @admin.display(description="rests on the fact")
    def source(self, row: ObservationSource) -> str:
        return link(row.fact)


@console_page(ObservationHistory)
class ObservationHistoryAdmin(ReadOnlyAdmin):
    list_display = ["said", "until", "now", "reason"]
    list_filter = [bank_filter("observation__bank_id"), typed("observation", "observation_id")]
    list_select_related = ["observation"]
    ordering = ["-pk"]
    nouns = ("change of an observation", "changes of observations")

    @admin.display(description="it said")
    def said(self, entry: ObservationHistory) -> str:
        return str(entry)

    @admin.display(ordering="changed_at")
    def until(self, entry: ObservationHistory) -> str:
        return when(entry.changed_at)

    @admin.display(description="it now says")
    def now(self, entry: ObservationHistory) -> str:
        return link(entry.observation)


@console_page(LLMCall)
class LLMCallAdmin(ReadOnlyAdmin):
    list_display = [
        "purpose",
        "bank_link",
        "model_name",
        "result",
        "spent",
        "latency_ms",
        "made",
        "operation",
    ]
    list_filter = [bank_filter(), "outcome", "day", typed("operation", "operation_id")]
    ordering = ["-pk"]
    empty_text = "No LLM has been called."

    @admin.display(description="model", ordering="model")
    def model_name(self, call: LLMCall) -> str:
        return call.model

    @admin.display(description="outcome", ordering="outcome")
    def result(self, call: LLMCall) -> str:
        tone = {"ok": "good", "reserved": "info"}.get(call.outcome, "bad")
        return badge(call.outcome.replace("_", " "), tone)

    @admin.display(description="tokens", ordering="tokens")
    def spent(self, call: LLMCall) -> str:
        return number(call.tokens)

    @admin.display(ordering="created_at")
    def made(self, call: LLMCall) -> str:
        return when(call.created_at)

    def operation(self, call: LLMCall) -> str:
        return link_to("memory.asyncoperation", key, str(key)[:8]) if (key := call.operation_id) else "-"
