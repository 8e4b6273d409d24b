"""Documents: the text as it was handed in, beside the facts that came from it."""

from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import OuterRef, QuerySet
from django.http import HttpRequest

from memory import api
from memory.admin.kit.base import SHOWN, api_action, never
from memory.admin.kit.deleting import resting_on
from memory.admin.kit.forgetting import Forgetting
from memory.admin.kit.lists import BankFilter, CountOf, TagFilter, column
from memory.admin.kit.sites import console_page
from memory.admin.pages.units import listed, with_marks
from memory.erasing.delete import Documents
from memory.erasing.selection import ByDocuments, Selection
from memory.models import Bank, Document, MemoryUnit, Passage
from memory.templatetags.hindsight_admin import count_link, when

PASSAGES_PER_PAGE = 100


def page_number(request: HttpRequest, document: Document) -> int | str | None:
    """The one that is asked for, or that holds the passage at the position `passage`."""
    if (position := request.GET.get("passage", "")[:9]).isdecimal():
        return document.passages.filter(position__lt=int(position)).count() // PASSAGES_PER_PAGE + 1
    return request.GET.get("passages")


@console_page(Document)
class DocumentAdmin(Forgetting):
    change_form_template = "hindsight/admin/document.html"
    panels_show_all = True
    actions = ["reprocess", *Forgetting.actions]
    buttons = {"reprocess": "Reprocess", **Forgetting.buttons}
    list_display = ["external_id", "bank_link", "tag_list", "facts", column("updated_at", when, "updated")]
    list_filter = [BankFilter, TagFilter]
    ordering = ["-pk"]
    search_fields = ["external_id"]
    search_help_text = "By document id. To search the text, search the memory units."
    empty_text = "No documents yet. Retain some text in a bank's playground."
    delete_note = "The record of events keeps its id. To erase that too, use Forget."
    counted_as_contents = ("documents", "passages", "facts")
    fieldsets = [
        (
            "Retag",
            {
                "description": "Its passages and facts gain the tags that you add, and lose those you remove.",
                "fields": ["tags"],
            },
        )
    ]

    has_add_permission = never  # Retain makes them.
    reprocess = api_action(
        "Reprocess selected documents",
        "change",
        lambda row: api.reprocess_document(row.bank_id, row.external_id, skip_if_in_flight=True),
        "Reprocessing queued",
        queues=True,
        merged="Reprocessing",
    )

    def rows(self, request: HttpRequest) -> QuerySet:
        facts = MemoryUnit.objects.filter(document=OuterRef("pk")).values("document")
        return super().rows(request).annotate(fact_count=CountOf(facts))

    @admin.display(ordering="fact_count")
    def facts(self, document: Any) -> str:
        return count_link(document.fact_count, "memory.memoryunit", document=document.pk)

    def panels(self, request: HttpRequest, row: Document) -> dict[str, Any]:
        paginator = Paginator(row.passages.order_by("position"), PASSAGES_PER_PAGE)
        page = paginator.get_page(page_number(request, row))
        passages: list[Any] = list(page)
        facts = list(with_marks(row.units.filter(passage__in=passages)).order_by("created_at"))
        for passage in passages:
            passage.facts = [fact for fact in facts if fact.passage_id == passage.pk]
        return {
            "passages": passages,
            "page": page,
            "page_range": paginator.get_elided_page_range(page.number),
            "observations": listed(resting_on(row.units.all()))[:SHOWN],
        }

    def save_model(self, request: HttpRequest, obj: Document, form: Any, change: bool) -> None:
        if form.changed_data:
            api.update_document(obj.bank_id, obj.external_id, tags=obj.tags)

    def to_forget(self, bank: Bank, rows: list[Any]) -> Selection:
        return ByDocuments(bank, [document.external_id for document in rows])

    def to_delete(self, bank: Bank, rows: list[Any]) -> Selection:
        return Documents(bank, [document.external_id for document in rows])

    def contents(self, rows: list[Any]) -> list[QuerySet]:
        return [Passage.objects.filter(document__in=rows), MemoryUnit.objects.filter(document__in=rows)]
