"""From recalled memories back to the host's rows."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)


def label_of(model: type[Model]) -> str:
    """A proxy shares the rows of its model, and so their documents."""
    return (model._meta.concrete_model or model)._meta.label_lower


def keys_in(results: Iterable[Any], model: type[Model]) -> list[Any]:
    """The primary keys of the rows that the results come from, in order and without repeats."""
    keys = []
    for result in results:
        for document_id in filter(None, [result.document_id, *result.source_document_ids]):
            label, _, key = document_id.partition(":")
            if label == label_of(model):
                with suppress(ValidationError):  # Anyone may retain a document under such an id.
                    keys.append(model._meta.pk.to_python(key))
    return list(dict.fromkeys(keys))


def rows_of(results: Iterable[Any], among: type[M] | QuerySet[M]) -> list[M]:
    rows = among._default_manager.all() if isinstance(among, type) else among.all()
    keys = keys_in(results, rows.model)
    found = {row.pk: row for row in rows.filter(pk__in=keys)}
    return [found[key] for key in keys if key in found]
