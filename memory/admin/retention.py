"""A bank's retention is saved only after a look at what it would erase."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from memory.admin.deleting import confirmed
from memory.admin.forgetting import Choice, Forgetting
from memory.erasing.background import expires_before
from memory.erasing.selection import Before
from memory.errors import InvalidInput


class Retention(Forgetting):
    def save(self, request: HttpRequest, row: Any, form: Any, change: bool) -> HttpResponse:
        if "retention_days" in form.changed_data and (days := row.retention_days):
            if not self.has_forget_permission(request):
                raise InvalidInput(
                    "A retention erases text, so it needs the right to delete documents and memories."
                )
            if change and not confirmed(request):
                moment = expires_before(days)
                return self.preview(
                    request,
                    [Choice(Before(row, moment), [row])],
                    title=f"Keep text for {days:,} days, and erase what was said before {moment:%Y-%m-%d}?",
                    verb="Save and erase",
                )
        return super().save(request, row, form, change)
