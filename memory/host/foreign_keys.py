"""Making a host's foreign keys follow the deletes that PostgreSQL does by itself.

Triggers withdraw an observation whose source is gone, drop an entity that nothing mentions, and delete the
document of a followed row. Django does not see those deletes, so a host's row that pointed at one would make
the whole transaction fail at commit.
"""

import re
from collections.abc import Iterator
from typing import Any

from django.db import models

from memory.conf import OUR_APPS
from memory.database import alias, connection, execute
from memory.models import Document, Entity, MemoryUnit

ACTIONS: dict[Any, str] = {
    models.CASCADE: " ON DELETE CASCADE",
    models.SET_NULL: " ON DELETE SET NULL",
    models.PROTECT: "",
    models.RESTRICT: "",
}
CONSTRAINTS = """
SELECT conname, pg_get_constraintdef(c.oid) FROM pg_constraint c
JOIN pg_attribute ON attrelid = conrelid AND conkey = ARRAY[attnum]
WHERE contype = 'f' AND conrelid = to_regclass(%s) AND attname = %s AND confrelid = to_regclass(%s)
"""
ACTION = re.compile(r"( ON DELETE (CASCADE|SET NULL))?(?= DEFERRABLE INITIALLY DEFERRED$)")


def copy_on_delete(using: str, **kwargs: Any) -> None:
    """After `migrate`, give each such constraint the action that its field declares."""
    if using != alias() or connection.vendor != "postgresql":
        return
    quote = connection.ops.quote_name
    for key in exposed_keys():
        table, target = quote(key.model._meta.db_table), quote(key.target_field.model._meta.db_table)
        for name, definition in execute(CONSTRAINTS, [table, key.column, target]):
            wanted = ACTION.sub(ACTIONS[key.remote_field.on_delete], definition, count=1)
            if wanted != definition:
                name = quote(name)
                execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}, ADD CONSTRAINT {name} {wanted}")


def exposed_keys() -> Iterator[Any]:
    """The constrained keys to documents, units and entities, and to whatever is deleted along with those."""
    doomed: list[Any] = [Document, MemoryUnit, Entity]
    for model in doomed:
        for relation in model._meta.get_fields(include_hidden=True):
            if not isinstance(relation, models.ManyToOneRel):
                continue
            key: Any = relation.field
            ours = key.model._meta.app_label in OUR_APPS
            if (ours or relation.on_delete is models.CASCADE) and relation.related_model not in doomed:
                doomed.append(relation.related_model)
            if not ours and key.db_constraint and key.model._meta.managed and relation.on_delete in ACTIONS:
                yield key
