"""The triggers on followed tables. Their function, `hindsight_follow`, is in a migration."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from django.apps import apps
from django.core import checks
from django.db import router
from django.db.models.functions import Now

from memory.database import alias, atomic, connection, execute
from memory.errors import Misconfigured
from memory.host.followers import FOLLOWERS, watched_fields
from memory.host.renaming import relabel
from memory.models import FollowedRow

ROWS = {
    "INSERT": "REFERENCING NEW TABLE AS new_rows",
    "UPDATE": "REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows",
    "DELETE": "REFERENCING OLD TABLE AS old_rows",
    "TRUNCATE": "",
}
INSTALLED = """
SELECT tgname, tgrelid::regclass::text, string_to_array(encode(tgargs, 'escape'), '\\000')
FROM pg_trigger WHERE tgfoid = to_regproc('hindsight_follow')
"""
# A table and its partitions, since a statement fires only the triggers of the one that it names.
# A view takes no such trigger, and a table may wait for its migration.
TABLES = """
SELECT oid::regclass::text, oid <> to_regclass(%(table)s) FROM pg_class WHERE relkind IN ('r', 'p')
AND oid = ANY(ARRAY(SELECT relid FROM pg_partition_tree(to_regclass(%(table)s)) UNION SELECT to_regclass(%(table)s)))
"""
# The function finds our tables by a search path of its own, which a move to another schema leaves behind.
MISSING_PATH = """
SELECT path FROM pg_proc, pg_class, format('%s, %s', relnamespace::regnamespace, CASE
    WHEN pronamespace = relnamespace THEN 'pg_temp' ELSE pronamespace::regnamespace || ', pg_temp' END) path
WHERE pg_proc.oid = to_regproc('hindsight_follow') AND pg_class.oid = to_regclass('hindsight_followed_row')
    AND NOT proconfig @> ARRAY['search_path=' || path]
"""


def wanted(label: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each trigger's table, event and arguments."""
    model, _ = FOLLOWERS[label]
    if router.db_for_write(model) != alias():
        raise Misconfigured(f"{model.__name__} cannot be followed: it is not in the memories' database.")
    for holder in dict.fromkeys(field.model for field in model._meta.concrete_fields):
        for event in ROWS:
            yield holder._meta.db_table, event, [label, "", str(holder._meta.pk.column)]
    for path, fields in watched_fields(label).items():
        columns = defaultdict(set)
        for field in fields:
            columns[field.model].add(field.column)
        for holder, names in columns.items():
            yield holder._meta.db_table, "UPDATE", [label, path, holder._meta.pk.column, *sorted(names)]


@checks.register("hindsight")
def check_followers(**kwargs: Any) -> list[checks.CheckMessage]:
    try:
        for label in FOLLOWERS:
            list(wanted(label))
    except Misconfigured as error:
        return [checks.Error(str(error), "Correct the class that has @follow.", id="hindsight.E014")]
    return []


def install(*, remove_others: bool = False) -> None:
    """Create the triggers that are missing. A trigger is named by a hash of its definition."""
    with atomic():
        installed = {(name, table): arguments for name, table, arguments in execute(INSTALLED)}
        moved = execute(MISSING_PATH)
        if moved:
            execute(f"ALTER FUNCTION hindsight_follow() SET search_path = {moved[0][0]}")
        kept: set[tuple[str, str]] = set()
        for label in FOLLOWERS:
            for old in earlier_labels(label, installed) if remove_others else ():
                relabel(old, label)
            triggers = dict(definitions(label))
            for name, table in triggers.keys() - installed.keys():
                execute(f"CREATE OR REPLACE TRIGGER {name} {triggers[name, table]}")
            if (
                moved or triggers.keys() - installed.keys()
            ):  # Rows may have changed while nothing watched them.
                FollowedRow.objects.filter(model=label).update(due_at=Now())
            kept.update(triggers)
        for name, table in installed.keys() - kept if remove_others else ():
            execute(f"DROP TRIGGER IF EXISTS {name} ON {table}")


def tables_of(table: str) -> list[tuple[str, bool]]:
    """Each with whether it is a partition."""
    return execute(TABLES, {"table": connection.ops.quote_name(table)})


def definitions(label: str) -> Iterator[tuple[tuple[str, str], str]]:
    """Each trigger's name and table, and its definition."""
    tables = cache(tables_of)
    for parent, event, arguments in wanted(label):
        for table, is_partition in tables(parent):
            if (
                event == "TRUNCATE" and is_partition
            ):  # It would take every row's document. The tick finds these.
                continue
            on = table if is_partition else connection.ops.quote_name(parent)
            definition = connection.ops.compose_sql(  # type: ignore[attr-defined]
                f"AFTER {event} ON {on} {ROWS[event]} FOR EACH STATEMENT"
                f" EXECUTE FUNCTION hindsight_follow({', '.join(['%s'] * len(arguments))})",
                arguments,
            )
            yield (
                (f"hindsight_follow_{hashlib.sha256(definition.encode()).hexdigest()[:16]}", table),
                definition,
            )


def earlier_labels(label: str, installed: dict[tuple[str, str], list[str]]) -> set[str]:
    """A renamed model's table still has the triggers of a label that no model has any more."""
    own = {table for table, _ in tables_of(FOLLOWERS[label][0]._meta.db_table)}
    on_it = {old for (_, table), (old, path, *_) in installed.items() if table in own and not path}
    return on_it - {model._meta.label_lower for model in apps.get_models()} - FOLLOWERS.keys()


def install_after_migrate(using: str, **kwargs: Any) -> None:
    """Only `migrate` removes triggers: during a deployment, old workers do not know the new followers."""
    ours = using == alias() and connection.vendor == "postgresql"
    if ours and execute("SELECT to_regproc('hindsight_follow')")[0][0]:
        install(remove_others=True)
