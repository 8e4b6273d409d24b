"""Form fields that give back what they were given. A false change to a fact would withdraw its observations."""

import csv
import io
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.text import normalize_newlines

from memory.errors import InvalidInput
from memory.inputs.values import parse_tags


class ProseField(forms.CharField):
    """Browsers send every line break as CRLF."""

    def to_python(self, value: Any) -> str:
        return normalize_newlines(super().to_python(value) or "")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


class TagsField(forms.Field):
    """Tags between commas. One that holds a comma stands in double quotes."""

    def __init__(self, *, required: bool = False, **options: Any) -> None:
        widget = forms.TextInput({"class": "vTextField", "placeholder": "tag, another tag"})
        super().__init__(required=required, widget=widget, **options)

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return ", ".join('"{}"'.format(t.replace('"', '""')) if {",", '"'} & set(t) else t for t in value)

    def to_python(self, value: Any) -> list[str]:
        try:
            rows = csv.reader(io.StringIO(value or ""), skipinitialspace=True)
            return parse_tags([tag.strip() for row in rows for tag in row if tag.strip()])
        except (InvalidInput, csv.Error) as error:
            raise ValidationError(str(error)) from None

    def has_changed(self, initial: Any, data: Any) -> bool:
        try:
            return set(self.to_python(self.prepare_value(initial))) != set(self.to_python(data))
        except ValidationError:
            return True
