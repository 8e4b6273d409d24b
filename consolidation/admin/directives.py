from typing import Any

from django.http import HttpRequest

from consolidation.directives import EDITABLE, create_directive, delete_directive, update_directive
from consolidation.models import Directive
from memory.admin.kit.base import changes
from memory.admin.kit.deleting import DeletingAdmin
from memory.admin.kit.lists import BankFilter, TagFilter
from memory.admin.kit.sites import console_page


@console_page(Directive)
class DirectiveAdmin(DeletingAdmin):
    autocomplete_fields = ["bank"]
    fixed_fields = ("bank",)
    fields = ["bank", "name", "content", "tags", "priority", "is_active"]
    list_display = ["name", "bank_link", "tag_list", "priority", "is_active"]
    list_filter = [BankFilter, TagFilter, "is_active"]
    ordering = ["bank_id", "-priority"]
    search_fields = ["name", "content"]
    empty_text = "No directives yet. A directive is a standing instruction for an LLM's answers from a bank."

    def save_model(self, request: HttpRequest, obj: Directive, form: Any, change: bool) -> None:
        if change:
            update_directive(obj, **changes(form))
        else:
            obj.pk = create_directive(obj.bank_id, **{name: getattr(obj, name) for name in EDITABLE}).pk

    def remove(self, row: Directive) -> None:
        delete_directive(row)
