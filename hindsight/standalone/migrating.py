"""Bringing the schema up to date, safely when several processes start at once."""

import contextlib
import time
from collections.abc import Iterator

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from memory.operations.exclusive import try_lock

LOCK = 0x48494E44


@contextlib.contextmanager
def setup_lock() -> Iterator[None]:
    """Poll for the lock: a query that blocked on it would stall a migration's CREATE INDEX CONCURRENTLY."""
    while True:
        with try_lock(LOCK) as held:
            if held:
                yield
                return
        time.sleep(0.1)


def migrate() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        with setup_lock():
            call_command("migrate", interactive=False, verbosity=0, skip_checks=False)
