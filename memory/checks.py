"""System checks. Each names its fix."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.auth import get_user_model
from django.core import checks
from django.core.checks import CheckMessage, Error, Warning
from django.core.management.base import CommandError
from django.db import DEFAULT_DB_ALIAS, DatabaseError, router
from django.utils.module_loading import import_string

from memory.conf import OUR_APPS, conf
from memory.database import alias, atomic, connection, execute

MIN_PGVECTOR = (0, 8)
MIN_POSTGRES = 15
PGVECTOR_VERSIONS = (
    "SELECT default_version, installed_version FROM pg_available_extensions WHERE name = 'vector'"
)
PGVECTOR_OUT_OF_REACH = """
SELECT quote_ident(nspname), quote_ident(current_user), quote_ident(current_database()), current_setting('search_path')
FROM pg_extension JOIN pg_namespace ON pg_namespace.oid = extnamespace
WHERE extname = 'vector' AND nspname <> ALL(current_schemas(true))
"""


@checks.register("hindsight")
def check_settings(**kwargs: Any) -> list[CheckMessage]:
    uses_cluster = apps.is_installed("django_q") and not conf.WAKE
    return [*_project(), *_database_settings(), *_named_functions(), *(_cluster() if uses_cluster else [])]


@checks.register(checks.Tags.database)
def check_server(databases: Sequence[str] | None = None, **kwargs: Any) -> list[CheckMessage]:
    """Django runs this before `migrate`, and for `check --database default`."""
    if alias() not in (databases or []) or connection.vendor != "postgresql":
        return []
    return [*_pgvector(), *_server()]


def create_pgvector(using: str, plan: Sequence[tuple[Any, bool]] = (), **kwargs: Any) -> None:
    """Before our migrations, which can run with the checks skipped: explain what would fail in them."""
    if using != alias() or connection.vendor != "postgresql":
        return
    if not any(migration.app_label in OUR_APPS and not backwards for migration, backwards in plan):
        return
    for problem in _pgvector():
        raise CommandError(f"{problem.msg} {problem.hint}")
    try:
        with atomic():
            if not execute("SELECT 1 FROM pg_extension WHERE extname = 'vector'"):
                execute("CREATE EXTENSION IF NOT EXISTS vector")
    except DatabaseError as error:
        raise CommandError(
            f"Could not enable pgvector: {str(error).splitlines()[0]}. As a PostgreSQL superuser, run "
            f"`CREATE EXTENSION vector;` in the database {connection.settings_dict['NAME']}."
        ) from error


def _project() -> Iterator[CheckMessage]:
    if not apps.is_installed("django_q"):
        yield Error(
            "Background work needs django-q2.", "Add 'django_q' to INSTALLED_APPS.", id="hindsight.E001"
        )
    if not settings.USE_TZ:
        yield Error("Leases and dates need time zones.", "Set USE_TZ = True.", id="hindsight.E002")
    for name in ["LEASE_SECONDS", "CONSOLIDATION_ROUND_SIZE"]:
        value = getattr(conf, name)
        if not isinstance(value, int | float) or value <= 0:
            yield Error(f"HINDSIGHT_{name} is {value!r}.", "Set it to a number above 0.", id="hindsight.E003")


def _named_functions() -> Iterator[CheckMessage]:
    for name, arguments in [
        ("WAKE", "no arguments"),
        ("BANKS_FOR", "a request"),
        ("MEMORY_FOR", "a request"),
    ]:
        try:
            if (path := getattr(conf, name)) and not callable(import_string(path)):
                raise ImportError(f"{path} is not a function")
        except (ImportError, AttributeError) as error:
            yield Error(
                f"HINDSIGHT_{name} cannot be called: {error}.",
                f"Set it to the dotted path of a function that takes {arguments}.",
                id="hindsight.E013",
            )


def _database_settings() -> Iterator[CheckMessage]:
    if connection.vendor != "postgresql":
        yield Error(
            f"Memories are kept in PostgreSQL, but the {alias()} database is {connection.display_name}.",
            f"Point DATABASES[{alias()!r}] at a PostgreSQL server that has pgvector.",
            id="hindsight.E004",
        )
        return
    options = connection.settings_dict["OPTIONS"]
    if options.get("isolation_level") not in (None, 1, 2) or not connection.settings_dict["AUTOCOMMIT"]:
        yield Error(
            "A worker that has waited for a lock must see what was committed meanwhile.",
            f"Remove AUTOCOMMIT and OPTIONS['isolation_level'] from DATABASES[{alias()!r}].",
            id="hindsight.E005",
        )
    models = [model for model in apps.get_models() if model._meta.app_label.startswith("hindsight_")]
    models += [get_user_model()] if apps.is_installed("hindsight") else []  # Its tables refer to users.
    if any({router.db_for_read(model), router.db_for_write(model)} != {alias()} for model in models):
        yield Error(
            f"A database router sends some reads or writes of memories away from {alias()!r}, which has their locks.",
            "Have DATABASE_ROUTERS name one database for every app whose label starts with 'hindsight_', and for the "
            "user model too if the app `hindsight` is installed.",
            id="hindsight.E006",
        )
    if conf.REPLICA and conf.REPLICA not in settings.DATABASES:
        yield Error(
            f"HINDSIGHT_REPLICA is {conf.REPLICA!r}, but DATABASES has no such entry.",
            "Set it to the alias of a streaming replica.",
            id="hindsight.E016",
        )
    if options.get("pool"):
        yield Warning(
            "The workers of `qcluster` are forked, and would share the connection pool's sockets.",
            "Run `hindsight_worker`, which turns the pool off for itself, and silence this check.",
            id="hindsight.W001",
        )


def _cluster() -> Iterator[CheckMessage]:
    cluster = getattr(settings, "Q_CLUSTER", {})
    if cluster.get("orm") and cluster["orm"] != DEFAULT_DB_ALIAS:
        yield Error(
            "With its queue in another database, django-q2 closes the default connection in mid-transaction.",
            "Set Q_CLUSTER['orm'] to 'default'.",
            id="hindsight.E007",
        )
    if not cluster.get("orm"):
        yield Warning(
            "This broker cannot commit a wake-up with its operation, so work may wait for the next tick.",
            "Set Q_CLUSTER['orm'] to 'default'.",
            id="hindsight.W002",
        )
    if cluster.get("sync"):
        yield Warning(
            "Background work would run inside the caller's transaction.",
            "Remove Q_CLUSTER['sync']. In tests, use memory.testing.",
            id="hindsight.W003",
        )
    if not cluster.get("timeout") or cluster.get("retry", 60) <= cluster["timeout"]:
        yield Warning(
            "django-q2 would hand a task that is still running to a second worker.",
            "Set Q_CLUSTER['timeout'], and a larger Q_CLUSTER['retry']: for example 600 and 1900.",
            id="hindsight.W004",
        )
    if not cluster.get("scheduler", True):
        yield Warning(
            "Without its scheduler, `qcluster` recovers no dead worker's operation and runs no cron.",
            "Remove Q_CLUSTER['scheduler'], or run `hindsight_worker` and silence this check.",
            id="hindsight.W005",
        )


def _pgvector() -> Iterator[CheckMessage]:
    def too_old(version: str) -> bool:
        return tuple(int(part) for part in version.split(".")[:2]) < MIN_PGVECTOR

    [(offered, installed)] = execute(PGVECTOR_VERSIONS) or [(None, None)]
    needed = "{}.{} or later".format(*MIN_PGVECTOR)
    update = "run `ALTER EXTENSION vector UPDATE;` in this database"
    if not offered:
        yield Error(
            "This PostgreSQL server does not have the pgvector extension.",
            f"Install pgvector {needed} on the server: https://github.com/pgvector/pgvector#installation",
            id="hindsight.E008",
        )
    elif too_old(installed or offered):
        yield Error(
            f"pgvector is at {installed or offered}, and {needed} is needed.",
            f"Upgrade pgvector on the server{f', then {update}' if installed else ''}."
            if too_old(offered)
            else f"As the extension's owner, {update}.",
            id="hindsight.E009",
        )
    for schema, role, database, path in execute(PGVECTOR_OUT_OF_REACH):
        yield Error(
            f"pgvector is in the schema {schema}, which is not on this connection's search path.",
            f"Run `GRANT USAGE ON SCHEMA {schema} TO {role};` and "
            f"`ALTER ROLE {role} IN DATABASE {database} SET search_path = {path}, {schema};`.",
            id="hindsight.E015",
        )


def _server() -> Iterator[CheckMessage]:
    [(version, encoding, isolation)] = execute(
        "SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding'),"
        " current_setting('transaction_isolation')"
    )
    if version < MIN_POSTGRES:
        yield Error(f"PostgreSQL {version} is too old.", f"Use {MIN_POSTGRES} or later.", id="hindsight.E010")
    if encoding != "UTF8":
        yield Error(
            f"The database's encoding is {encoding}, which cannot hold all text.",
            "Create it with `CREATE DATABASE ... ENCODING 'UTF8' LOCALE 'C.UTF-8' TEMPLATE template0`.",
            id="hindsight.E011",
        )
    if isolation not in ("read committed", "read uncommitted"):
        yield Error(
            f"Transactions run at {isolation}, so a worker would not see what was committed while it waited.",
            "Run `ALTER DATABASE ... SET default_transaction_isolation = 'read committed'`.",
            id="hindsight.E012",
        )
