"""The triggers on followed tables. Their function, `hindsight_follow`, is in a migration."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.core import checks
from django.db import DEFAULT_DB_ALIAS, connection, router, transaction
from django.db.models.functions import Now

from memory.errors import Misconfigured
from memory.host.followers import FOLLOWERS, watched_fields
from memory.models import FollowedRow

ROWS = {
    "INSERT": "REFERENCING NEW TABLE AS new_rows",
    "UPDATE": "REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows",
    "DELETE": "REFERENCING OLD TABLE AS old_rows",
    "TRUNCATE": "",
}
INSTALLED = (
    "SELECT tgname, tgrelid::regclass::text FROM pg_trigger WHERE tgfoid = to_regproc('hindsight_follow')"
)
# A view takes no such trigger, and a table may wait for its migration.
IS_TABLE = "SELECT FROM pg_class WHERE oid = to_regclass(%s) AND relkind IN ('r', 'p')"


def wanted(label: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each trigger's table, event and arguments."""
    model, _ = FOLLOWERS[label]
    if router.db_for_write(model) != DEFAULT_DB_ALIAS:
        raise Misconfigured(f"{model.__name__} cannot be followed: it is not in the default database.")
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
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(INSTALLED)
        installed, kept = dict(cursor.fetchall()), set()
        for label in FOLLOWERS:
            created = False
            for table, event, arguments in wanted(label):
                table = connection.ops.quote_name(table)
                definition = connection.ops.compose_sql(  # type: ignore[attr-defined]
                    f"AFTER {event} ON {table} {ROWS[event]} FOR EACH STATEMENT"
                    f" EXECUTE FUNCTION hindsight_follow({', '.join(['%s'] * len(arguments))})",
                    arguments,
                )
                name = f"hindsight_follow_{hashlib.sha256(definition.encode()).hexdigest()[:16]}"
                kept.add(name)
                if name not in installed and cursor.execute(IS_TABLE, [table]).rowcount:
                    cursor.execute(f"CREATE OR REPLACE TRIGGER {name} {definition}")
                    created = True
            if created:  # Rows may have changed while nothing watched them.
                FollowedRow.objects.filter(model=label).update(due_at=Now())
        for name in installed.keys() - kept if remove_others else ():
            cursor.execute(f"DROP TRIGGER IF EXISTS {name} ON {installed[name]}")


def install_after_migrate(using: str = DEFAULT_DB_ALIAS, **kwargs: Any) -> None:
    """Only `migrate` removes triggers: during a deployment, old workers do not know the new followers."""
    if using == DEFAULT_DB_ALIAS and connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            ready = cursor.execute("SELECT FROM pg_proc WHERE oid = to_regproc('hindsight_follow')").rowcount
        if ready:
            install(remove_others=True)
