"""The database that holds the memories: `default`, unless a router says otherwise.

Django's own `connection` and `transaction` mean `default`, so the apps use these in their place.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, cast

from django.apps import apps
from django.db import DEFAULT_DB_ALIAS, connections, router, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

_reading_from: ContextVar[str] = ContextVar("reading_from", default="")


def alias() -> str:
    return (
        router.db_for_write(apps.get_model("hindsight_memory", "Bank"))
        if router.routers
        else DEFAULT_DB_ALIAS
    )


def current() -> BaseDatabaseWrapper:
    return connections[_reading_from.get() or alias()]


class _Connection:
    def __getattr__(self, name: str) -> Any:
        return getattr(current(), name)


connection = cast(BaseDatabaseWrapper, _Connection())


def execute(sql: str, params: Any = None) -> list[Any]:
    """Returns the statement's rows, if it has any."""
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return [] if cursor.description is None else cursor.fetchall()


def copy_rows(target: str, rows: Iterable[Sequence[Any]], binary_types: Sequence[str] = ()) -> None:
    """`target` is a table with its columns. Given their types, the rows are sent in binary."""
    statement = f"COPY {target} FROM STDIN {'(FORMAT binary)' if binary_types else ''}"
    # Django does not wrap `copy`, whose errors would otherwise be psycopg's own.
    with connection.wrap_database_errors, connection.cursor() as cursor, cursor.copy(statement) as copy:
        if binary_types:
            copy.set_types(binary_types)
        for row in rows:
            copy.write_row(row)


def atomic(**options: bool) -> transaction.Atomic:
    return transaction.atomic(using=current().alias, **options)


def on_commit(function: Callable[[], object], robust: bool = False) -> None:
    transaction.on_commit(function, using=alias(), robust=robust)


@contextmanager
def telling_triggers(flag: str) -> Iterator[None]:
    """Meanwhile our triggers find `hindsight.<flag>` on. It needs a transaction, whose rollback ends it too."""
    execute(f"SET LOCAL hindsight.{flag} = 'on'")
    yield
    execute(f"SET LOCAL hindsight.{flag} = 'off'")


@contextmanager
def reading_from(name: str) -> Iterator[None]:
    """Meanwhile `connection` and `atomic` go to that database. Querysets do not."""
    previous = _reading_from.set(name)
    try:
        yield
    finally:
        _reading_from.reset(previous)
