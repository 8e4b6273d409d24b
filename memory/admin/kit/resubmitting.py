"""Forms that are safe to send late or twice."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.functional import cached_property
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from memory.database import connection
from memory.models import FormSubmission

SAVE_BUTTONS = ("_save", "_continue", "_addanother")
CONFLICT = "This was changed to “{}” after you opened the form. Save again to replace that with yours."


class AlreadySent(Exception):
    pass


def _digest(request: HttpRequest) -> str:
    """Django masks the CSRF token anew for each page, so a form that was opened again has another digest."""
    typed = sorted((name, values) for name, values in request.POST.lists() if name not in SAVE_BUTTONS)
    return hashlib.sha256(json.dumps([str(request.user.pk), request.path, typed]).encode()).hexdigest()


def refuse_if_sent(request: HttpRequest) -> None:
    if FormSubmission.objects.filter(pk=_digest(request)).exists():
        raise AlreadySent


@contextmanager
def only_once(request: HttpRequest) -> Iterator[None]:
    """Raises AlreadySent if this very form, filled in like this, is being or has been accepted."""
    submission, is_first = FormSubmission.objects.get_or_create(pk=_digest(request))
    if not is_first:
        raise AlreadySent
    try:
        yield
    except Exception:
        if not connection.needs_rollback:  # Otherwise it goes with the request's transaction.
            submission.delete()
        raise


class OpenedField(forms.BoundField):
    """A field with a hidden copy of the value that its form was opened with."""

    in_conflict = False

    @property
    def opened(self) -> Any:
        form = self.form
        return self.field.hidden_widget().value_from_datadict(form.data, form.files, self.html_initial_name)

    def as_hidden(self, attrs: Any = None, **kwargs: Any) -> SafeString:
        """In a form that comes back with errors, Django's own would hold what was typed into a date or a list."""
        if not kwargs.get("only_initial"):
            return super().as_hidden(attrs, **kwargs)
        unchanged = self.form.is_bound and not self.in_conflict
        value = self.opened if unchanged else self.field.prepare_value(self.initial)
        return self.field.hidden_widget().render(self.html_initial_name, value)


class KeepsNewerEdits(forms.BaseForm):
    """Its `changed_data` is only what its user changed.

    A field that someone else has also changed meanwhile is refused once, with their value.
    """

    bound_field_class = OpenedField

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # A script may post the fields alone. They are then compared with the stored values.
        self.knows_opened = not self.is_bound or any(name.startswith("initial-") for name in self.data)
        for field in self.fields.values():
            field.show_hidden_initial = self.knows_opened

    @cached_property
    def changed_data(self) -> list[str]:
        edited = super().changed_data
        return [name for name in edited if self.fields[name].has_changed(self[name].initial, self[name].data)]

    def clean(self) -> Any:
        cleaned = super().clean()
        for name in self.changed_data if self.knows_opened else ():
            bound: Any = self[name]
            if bound.field.has_changed(bound.initial, bound.opened):
                bound.in_conflict = True
                self.add_error(name, CONFLICT.format(_in_words(bound.field.prepare_value(bound.initial))))
        return cleaned


def _in_words(value: Any) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
    return Truncator(text).chars(1000)
