"""Making `pytest --nomigrations` work. Our tables need the triggers and functions that migrations create."""

from typing import Any

from django.apps import apps
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from memory.checks import create_pgvector
from memory.conf import OUR_APPS
from memory.database import alias, connection


def migrate_anyway(using: str, **kwargs: Any) -> None:
    """Before `migrate` creates the other apps' tables straight from their models, and skips those that exist."""
    if using != alias() or MigrationLoader.migrations_module("hindsight_memory")[0] is not None:
        return
    from django.test import override_settings

    ours = {app.label: f"{app.name}.migrations" for app in apps.get_app_configs() if app.label in OUR_APPS}
    modules = {app.label: ours.get(app.label) for app in apps.get_app_configs()}
    with override_settings(MIGRATION_MODULES=modules):
        executor = MigrationExecutor(connection)
        targets = executor.loader.graph.leaf_nodes()
        create_pgvector(using, executor.migration_plan(targets))
        executor.migrate(targets)
