"""Bringing the schema up to date, safely when several processes start at once."""

import contextlib
import time
from collections.abc import Iterator

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

LOCK = 0x48494E44


@contextlib.contextmanager
def setup_lock() -> Iterator[None]:
    """Poll for the lock: a query that blocked on it would stall a migration's CREATE INDEX CONCURRENTLY."""
    with connection.cursor() as cursor:
        while not cursor.execute("SELECT pg_try_advisory_lock(%s)", [LOCK]).fetchone()[0]:
            time.sleep(0.1)
    try:
        yield
    finally:
        connection.close()


def migrate() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        with setup_lock():
            call_command("migrate", interactive=False, verbosity=0, skip_checks=False)
