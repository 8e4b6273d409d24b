"""The test database: a copy of a template that is migrated once, and emptied cheaply after a test that commits."""

import hashlib
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import connection, transaction

from memory.host import triggers
from memory.operations.tick import install_schedule

TEMPLATE_PREFIX = "test_hindsight_template_"
TEMPLATE_LOCK = 0x54455354
FILLED_BY_MIGRATE = {"django_migrations", "django_content_type", "auth_permission"}


def template_name():
    """Changes with any migration, and with the models of an app that has none."""
    digest = hashlib.sha256()
    for app in apps.get_app_configs():
        folder = Path(app.path)
        for path in sorted(folder.glob("migrations/**/*.py")) or folder.glob("models.py"):
            digest.update(f"{app.label}/{path.name}".encode() + path.read_bytes())
    return TEMPLATE_PREFIX + digest.hexdigest()[:16]


def use(name):
    connection.close()
    connection.settings_dict["NAME"] = name


def create(name, *, rebuild_template=False):
    template = template_name()
    with connection._nodb_cursor() as server:
        server.execute("SELECT pg_advisory_lock(%s)", [TEMPLATE_LOCK])
        server.execute("SELECT datname FROM pg_database WHERE starts_with(datname, %s)", [TEMPLATE_PREFIX])
        templates = [row[0] for row in server.fetchall()]
        server.execute(f'DROP DATABASE IF EXISTS "{name}" WITH (FORCE)')
        if template in templates and not rebuild_template:
            server.execute(f'CREATE DATABASE "{name}" TEMPLATE "{template}"')
        else:
            for outdated in templates:
                server.execute(f'DROP DATABASE "{outdated}"')
            server.execute(f'CREATE DATABASE "{name}"')
            use(name)
            call_command("migrate", run_syncdb=True, interactive=False, verbosity=0)
            connection.close()
            server.execute(f'CREATE DATABASE "{template}" TEMPLATE "{name}"')
        server.execute(f'ALTER DATABASE "{name}" SET synchronous_commit = off')
    use(name)
    empty()


def empty():
    """Django's own flush writes a new file for every table and index, and makes every permission again."""
    tables = [f'"{name}"' for name in connection.introspection.table_names() if name not in FILLED_BY_MIGRATE]
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")  # No triggers, and no foreign keys.
        cursor.execute(f"LOCK {', '.join(tables)} IN EXCLUSIVE MODE")
        cursor.execute("; ".join(f"DELETE FROM {table}" for table in tables))
    install_schedule()
    triggers.install_after_migrate("default")
