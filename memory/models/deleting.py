"""Deleting any number of rows in one statement, unless a host project has a part in it."""

from typing import Any

from django.db.models import DO_NOTHING, QuerySet
from django.db.models.signals import post_delete, pre_delete

from memory.conf import OUR_APPS


def delete_rows(rows: QuerySet[Any]) -> int:
    """PostgreSQL cascades through our own tables. Django would load each row, and delete 100 a statement."""
    if host_takes_part(rows.model):
        return rows.delete()[1].get(rows.model._meta.label, 0)
    return rows._raw_delete(rows.db) or 0


def host_takes_part(model: Any) -> bool:
    """Whether a host's foreign key or delete signal depends on this model, or on one that goes with it."""
    reached = [model]
    for current in reached:
        if pre_delete.has_listeners(current) or post_delete.has_listeners(current):
            return True
        for relation in current._meta.get_fields(include_hidden=True):
            if getattr(relation, "on_delete", None) in (None, DO_NOTHING):
                continue
            if relation.related_model._meta.app_label not in OUR_APPS:
                return True
            if relation.related_model not in reached:
                reached.append(relation.related_model)
    return False
