"""What the benchmarks share. Run one with `python -m benchmarks.NAME`.

Importing this sets Django up on an embedded PostgreSQL in a temporary folder, whatever `DATABASE_URL`
says, so import it before the apps:

    from benchmarks import harness
    from memory.api import retain

    with harness.scratch_database(EMBEDDING_MODEL=harness.HASH_EMBEDDER):
        seconds = harness.timed(lambda: retain("bank", "The depot shuts at six."))
        harness.report("Retain", [{"items": 1, "seconds": seconds}])

With `BENCHMARK_DIR` set, the database lies in that folder and is kept.
"""

import os
import platform
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import django
import psutil
from django.apps import apps
from django.conf import settings
from django.db import connection, connections
from django.test import override_settings

ROOT = Path(__file__).resolve().parent.parent
HASH_EMBEDDER = "python:memory.testing.HashEmbedder"
KEPT_DIR = os.environ.get("BENCHMARK_DIR")
DATA_DIR = Path(KEPT_DIR or f"{tempfile.gettempdir()}/hindsight-benchmark-{secrets.token_hex(6)}").resolve()

# A test or a worker that imports a benchmark's module keeps its own database.
if not apps.app_configs:
    os.environ.update(
        DJANGO_SETTINGS_MODULE="hindsight.settings",
        DATABASE_URL="",
        HINDSIGHT_DATA_DIR=str(DATA_DIR),
        SECRET_KEY=secrets.token_urlsafe(50),
    )
    django.setup()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the scratch server is stopped.


@contextmanager
def scratch_database(**options: Any) -> Iterator[None]:
    """A migrated, empty database that is removed afterwards. `options` are `HINDSIGHT_*` settings, unprefixed."""
    from hindsight.embedded.server import Server
    from hindsight.standalone.migrating import migrate

    if settings.HINDSIGHT_DATA_DIR != DATA_DIR:
        raise RuntimeError("Import benchmarks.harness before Django is set up.")
    named = {f"HINDSIGHT_{name}": value for name, value in options.items()}
    before = dict(os.environ)
    os.environ.update({name: str(value) for name, value in named.items()})  # For `manage`.
    try:
        with override_settings(**named):
            migrate()
            yield
    finally:
        os.environ.clear()
        os.environ.update(before)
        connections.close_all()
        Server(DATA_DIR).stop()
        if not KEPT_DIR:
            shutil.rmtree(DATA_DIR, ignore_errors=True)


def manage(*arguments: str, **options: Any) -> "subprocess.Popen[Any]":
    """Start a management command on the scratch database. `options` go to Popen."""
    return subprocess.Popen([sys.executable, "manage.py", *arguments], cwd=ROOT, **options)


def family(process: "subprocess.Popen[Any]") -> list[psutil.Process]:
    """The process and its descendants."""
    try:
        parent = psutil.Process(process.pid)
        return [parent, *parent.children(recursive=True)] if process.poll() is None else []
    except psutil.NoSuchProcess:
        return []


def kill(process: "subprocess.Popen[Any]") -> None:
    for member in family(process):
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()


def analyze() -> None:
    """After a bulk load, give the planner the statistics that autovacuum would soon."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


def timed(function: Callable[[], Any]) -> float:
    """Seconds on the wall clock."""
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def wait_until(condition: Callable[[], Any], seconds: float, step: float = 0.05) -> bool:
    give_up = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > give_up:
            return False
        time.sleep(step)
    return True


def machine() -> str:
    return (
        f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GB, {platform.system()} "
        f"{platform.machine()}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}"
    )


def report(title: str, rows: Sequence[Mapping[str, Any]]) -> None:
    """Print a Markdown table, with the machine and its load."""

    def cell(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
        return f"{value:,}" if type(value) is int else str(value)

    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, ["---"] * len(names), *([cell(row.get(name, "")) for name in names] for row in rows)]
    print(f"\n{title} ({machine()})\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)
