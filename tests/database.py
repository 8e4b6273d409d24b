"""The test database: a copy of a template that is migrated once, and emptied cheaply after a test that commits."""

import hashlib
import subprocess
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import connection, transaction

from hindsight.embedded.binaries import bin_dir
from hindsight.embedded.server import Server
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


def embedded_server():
    """None with `DATABASE_URL`."""
    folder = connection.settings_dict.get("DATA_DIR")
    return folder and Server(Path(folder))


def skip_fsync(server):
    """`server` is a connection or cursor, of a server whose data may be lost."""
    server.execute("ALTER SYSTEM SET fsync = off")
    server.execute("ALTER SYSTEM SET full_page_writes = off")
    server.execute("SELECT pg_reload_conf()")


def use(name):
    connection.close()
    connection.settings_dict["NAME"] = name


def create(name, *, rebuild_template=False):
    template = template_name()
    with connection._nodb_cursor() as server:
        server.execute("SELECT pg_advisory_lock(%s)", [TEMPLATE_LOCK])
        if embedded_server():
            skip_fsync(server)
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


def copy_to(server):
    """Give another embedded server the test database's tables, which spares it the migrations."""
    given, programs = connection.settings_dict, bin_dir(for_another_user=False)
    login = {f"PG{name}": str(given[name]) for name in ("HOST", "PORT", "USER", "PASSWORD") if given[name]}
    dump = subprocess.check_output([programs / "pg_dump", "--no-owner", "--no-acl", given["NAME"]], env=login)
    load = [programs / "psql", "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1", "--file=-"]
    subprocess.run([*load, server.url], input=dump, stdout=subprocess.DEVNULL, check=True)


def data_tables():
    return [f'"{name}"' for name in connection.introspection.table_names() if name not in FILLED_BY_MIGRATE]


def empty():
    """Django's own flush writes a new file for every table and index, and makes every permission again."""
    tables = data_tables()
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")  # No triggers, and no foreign keys.
        cursor.execute(f"LOCK {', '.join(tables)} IN EXCLUSIVE MODE")
        cursor.execute("; ".join(f"DELETE FROM {table}" for table in tables))
    install_schedule()
    triggers.install_after_migrate("default")
