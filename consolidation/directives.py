"""Creating, changing and deleting directives."""

from typing import Any

from consolidation.models import Directive
from memory.banks.configuration import creating_bank, holding_bank
from memory.errors import NotFound
from memory.events.recording import record_setting
from memory.inputs.values import assign

EDITABLE = ("name", "content", "priority", "is_active", "tags")


@creating_bank
def create_directive(bank_id: str, **fields: Any) -> Directive:
    """Create the bank too, if need be."""
    assign(directive := Directive(bank_id=bank_id), fields, EDITABLE)
    directive.save(force_insert=True)
    record_setting(directive, "created")
    return directive


@holding_bank
def update_directive(directive: Directive, **fields: Any) -> Directive:
    if not (current := Directive.objects.filter(pk=directive.pk).select_for_update().first()):
        raise NotFound("The directive no longer exists.")
    assign(current, fields, EDITABLE)
    current.save()
    record_setting(current, "updated")
    return current


@holding_bank
def delete_directive(directive: Directive) -> None:
    if Directive.objects.filter(pk=directive.pk).delete()[0]:
        record_setting(directive, "deleted")
