"""Saving and deleting directives."""

from consolidation.models import Directive
from memory.banks.locking import under_lock
from memory.events.recording import record_setting


def save_directive(directive: Directive, fields: list[str] | None = None) -> None:
    """Of one that exists, only `fields` if they are given."""
    new = directive._state.adding

    def change() -> None:
        directive.save(update_fields=None if new or fields is None else [*fields, "updated_at"])
        record_setting(directive, "created" if new else "updated")

    under_lock(directive.bank_id, change)


def delete_directive(directive: Directive) -> None:
    def change() -> None:
        if Directive.objects.filter(pk=directive.pk).delete()[0]:
            record_setting(directive, "deleted")

    under_lock(directive.bank_id, change)
