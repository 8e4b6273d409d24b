"""Knowledge pages, read like a wiki: the tree beside a page, and its sources below it."""

import io
import zipfile
from collections import defaultdict
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Prefetch, QuerySet
from django.http import FileResponse, HttpRequest, HttpResponseRedirect

from consolidation import api
from consolidation.admin import staleness
from consolidation.admin.mental_models import REFRESHING, evidence_of
from consolidation.mental_models.schedule import ensure_refresh
from consolidation.models import KnowledgeNode, MentalModel
from consolidation.pages.tree import folders_above, read_tree, walk, within
from memory.admin.kit.deleting import Counts, DeletingAdmin
from memory.admin.kit.fields import ProseField, TagsField
from memory.admin.kit.lists import BankFilter
from memory.admin.kit.sites import console_page
from memory.inputs.values import clean_text
from memory.templatetags.hindsight_admin import badge, page_url


class NodeForm(forms.ModelForm):
    source_query = ProseField(
        label="Question",
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="What the page answers. Leave it empty to add a folder.",
    )
    tags = TagsField(help_text="It draws only on memories that have all of these.")


def folder_choices(folders: QuerySet[KnowledgeNode]) -> list[tuple[str, list[tuple[Any, str]]]]:
    """By bank, each folder with its path."""
    by_id, banks = folders.in_bulk(), defaultdict(list)

    def path(folder: KnowledgeNode) -> str:
        return f"{path(by_id[folder.parent_id])} / {folder.name}" if folder.parent_id else folder.name

    for folder in sorted(by_id.values(), key=lambda folder: (folder.bank_id, path(folder).casefold())):
        banks[folder.bank_id].append((folder.pk, path(folder)))
    return list(banks.items())


@console_page(KnowledgeNode)
class KnowledgeNodeAdmin(DeletingAdmin):
    change_form_template = "hindsight/admin/wiki.html"
    actions = ["refresh", "delete_selected"]
    buttons = {"refresh": "Refresh now", "download": "Download all as Markdown"}
    autocomplete_fields = ["bank"]
    list_display = ["name", "question", "parent", "bank_link", "state"]
    list_filter = [BankFilter]
    ordering = ["bank_id", "name"]
    search_fields = ["name", "mental_model__source_query", "mental_model__content"]
    empty_text = "No knowledge pages yet. A page answers one question from a bank, and keeps itself current."
    delete_note = "The memories stay."

    def rows(self, request: HttpRequest) -> QuerySet:
        models = MentalModel.objects.with_staleness().defer("content", "evidence")
        return (
            super().rows(request).select_related("parent").prefetch_related(Prefetch("mental_model", models))
        )

    @admin.display(ordering="mental_model__source_query")
    def question(self, node: KnowledgeNode) -> str:
        return node.mental_model.source_query[:200] if node.mental_model else ""

    def state(self, node: KnowledgeNode) -> str:
        return staleness.reasons(node.mental_model) if node.mental_model else badge("folder")

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if not obj:
            return [(None, {"fields": ["bank", "parent", "name", "source_query", "tags"]})]
        moving = ("Rename or move", {"classes": ["collapse"], "fields": ["name", "parent"]})
        return [moving] if self.has_change_permission(request, obj) else []

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs | ({} if obj else {"form": NodeForm}))
        if folder := form.base_fields.get("parent"):
            folders = folder.queryset.filter(mental_model=None)
            bank_id = obj.bank_id if obj else clean_text(request.GET.get("bank", ""))
            folder.queryset = folders.filter(bank=bank_id) if bank_id else folders
            folder.choices = [("", "At the top"), *folder_choices(folder.queryset)]
        return form

    def offers(self, row: KnowledgeNode, action: str) -> bool:
        return action != "refresh" or not row.is_folder

    def panels(self, request: HttpRequest, row: KnowledgeNode) -> dict[str, Any]:
        node = self.get_object(request, str(row.pk)) or row  # A refused form has written on `row`.
        tree = read_tree(node.bank_id)
        page = {"title": node.name, "node": node, "tree": tree, "above": folders_above(node)}
        if not (model := staleness.with_outlook().filter(page=node).first()):
            return {**page, "inside": next((b.children for b in walk(tree) if b.node == node), [])}
        return {**page, **staleness.panel(model), **evidence_of(node.bank_id, model.evidence)}

    @admin.action(description="Refresh selected pages", permissions=["change"])
    def refresh(self, request: HttpRequest, queryset: QuerySet) -> None:
        pages = self.selected(request, queryset.exclude(mental_model=None))
        self.apply(request, pages, lambda page: ensure_refresh(page.mental_model), **REFRESHING)

    @admin.action(permissions=["view"])
    def download(self, request: HttpRequest, queryset: QuerySet) -> FileResponse:
        with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for path, text in api.export_pages(queryset.get().bank_id).items():
                archive.writestr(path, text)
        stream.seek(0)
        return FileResponse(stream, as_attachment=True, filename="knowledge-pages.zip")

    def save_model(self, request: HttpRequest, obj: KnowledgeNode, form: Any, change: bool) -> None:
        place: dict[str, Any] = {"name": obj.name, "parent_id": obj.parent_id}
        if change:
            moved = {"parent_id": obj.parent_id} if "parent" in form.changed_data else {}
            api.update_node(obj, **({"name": obj.name} if "name" in form.changed_data else {}), **moved)
        elif question := form.cleaned_data["source_query"]:
            obj.pk = api.create_page(
                obj.bank_id, source_query=question, tags=form.cleaned_data["tags"], **place
            ).pk
            self.warn_if_no_worker(request)
        else:
            obj.pk = api.create_folder(obj.bank_id, **place).pk

    def response_post_save_add(self, request: HttpRequest, obj: KnowledgeNode) -> HttpResponseRedirect:
        return HttpResponseRedirect(page_url(self.opts.label_lower, "change", obj.pk))

    response_post_save_change = response_post_save_add

    def remove(self, row: KnowledgeNode) -> None:
        if KnowledgeNode.objects.filter(pk=row.pk).exists():  # It may have gone with a selected folder.
            api.delete_node(row)

    def contents(self, rows: list[Any]) -> list[QuerySet]:
        return [MentalModel.objects.filter(page__in=[pk for row in rows for pk in within(row)])]

    def effects(self, rows: list[Any]) -> tuple[Counts, Any]:
        inside = {pk for row in rows for pk in within(row)} - {row.pk for row in rows}
        return [("Pages and folders inside them deleted", len(inside))], None
