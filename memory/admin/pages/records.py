"""Read-only pages for what the pipeline records."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.text import Truncator

from memory.admin.kit.base import ReadOnlyAdmin
from memory.admin.kit.lists import BankFilter, column, typed
from memory.admin.kit.sites import console_page
from memory.models import LLMCall, ObservationHistory, ObservationSource, Passage
from memory.templatetags.hindsight_admin import badge, link, number, operation_link, when


@console_page(Passage)
class PassageAdmin(ReadOnlyAdmin):
    list_display = [
        column("text", lambda text: Truncator(text[:400]).chars(200), "passage"),
        column("document", link, ordering="document__external_id"),
        "bank_link",
        "tag_list",
        "extraction",
    ]
    list_filter = [BankFilter, "extracted", typed("document", "document_id")]
    list_select_related = ["document"]
    list_defer = ("metadata", "context")

    def get_ordering(self, request: HttpRequest) -> Any:
        return ["position"] if request.GET.get("document") else ["-document_id", "-position"]

    @admin.display(ordering="extracted")
    def extraction(self, passage: Passage) -> str:
        return badge(
            "completed" if passage.extracted else "failed" if passage.extraction_error else "waiting"
        )


@console_page(ObservationSource)
class ObservationSourceAdmin(ReadOnlyAdmin):
    list_display = ["id", column("observation", link), column("fact", link, "rests on the fact")]
    list_filter = [BankFilter]
    list_select_related = ["observation", "fact"]
    ordering = ["-pk"]


@console_page(ObservationHistory)
class ObservationHistoryAdmin(ReadOnlyAdmin):
    list_display = [
        column("text", lambda text: Truncator(text).chars(80), "it said"),
        column("changed_at", when, "until"),
        column("observation", link, "it now says"),
        "reason",
    ]
    list_filter = [BankFilter, typed("observation", "observation_id")]
    list_select_related = ["observation"]
    ordering = ["-pk"]
    nouns = ("change of an observation", "changes of observations")


def outcome_badge(outcome: str) -> str:
    return badge(outcome.replace("_", " "), {"ok": "good", "reserved": "info"}.get(outcome, "bad"))


@console_page(LLMCall)
class LLMCallAdmin(ReadOnlyAdmin):
    list_display = [
        "purpose",
        "bank_link",
        "model",
        column("outcome", outcome_badge),
        column("tokens", number),
        "latency_ms",
        column("created_at", when, "made"),
        column("operation_id", operation_link, "operation"),
    ]
    list_filter = [BankFilter, "outcome", "day", typed("operation", "operation_id")]
    ordering = ["-pk"]
    empty_text = "No LLM has been called."
