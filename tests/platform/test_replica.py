"""Recall from a real streaming replica."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from tests import database
from tests.platform.processes import ROOT, clean_env, run

pytestmark = pytest.mark.slow

SCENARIO = """
import logging, os, pathlib
import django
django.setup()
from django.db import connections
from django.test.utils import CaptureQueriesContext
from consolidation.api import context
from hindsight.embedded.server import Server
from memory.api import forget, recall, retain
from tests.platform.processes import wait_for

replica = connections["replica"]

def ask(name, sql):
    with connections[name].cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchone()[0]

def catch_up():
    position = ask("default", "SELECT pg_current_wal_lsn()")
    wait_for(lambda: ask("replica", f"SELECT pg_last_wal_replay_lsn() >= '{position}'"))

def found():
    with CaptureQueriesContext(replica) as queries:
        texts = sorted(result.text for result in recall("b", "gate").results)
    assert all(text in context("b", "gate").text for text in texts)
    return texts, any("hindsight_unit" in query["sql"] for query in queries)

retain("b", "The gate is blue.", document_id="colour")
catch_up()
assert found() == (["The gate is blue."], True)

def pause():
    catch_up()
    ask("replica", "SELECT pg_wal_replay_pause()")
    wait_for(lambda: ask("replica", "SELECT pg_get_wal_replay_pause_state()") == "paused")

pause()
retain("other", "The gate is elsewhere.")
assert found() == (["The gate is blue."], True)
retain("b", "The gate is open.")
assert found() == (["The gate is blue.", "The gate is open."], False)
assert recall("other", "gate").results
ask("replica", "SELECT pg_wal_replay_resume()")

pause()
forget("b", document_id="colour")
assert found() == (["The gate is open."], False)
ask("replica", "SELECT pg_wal_replay_resume()")
catch_up()
assert found() == (["The gate is open."], True)

Server(pathlib.Path(os.environ["REPLICA_DIR"])).stop()
assert [result.text for result in recall("b", "gate").results] == ["The gate is open."]
"""


@pytest.fixture
def folder():
    """Unlike `tmp_path`, PostgreSQL's own user can reach it, as the replica must reach the primary's socket."""
    path = Path(tempfile.mkdtemp())
    path.chmod(0o755)
    yield path
    shutil.rmtree(path)


def test_a_paused_replica_never_serves_an_older_state(django_db_setup, folder, new_server):
    primary, replica = new_server(folder / "a"), new_server(folder / "b")
    for server in (primary, replica):
        server.data_dir.mkdir(mode=0o755)
    env = clean_env(
        DJANGO_SETTINGS_MODULE="hindsight.settings",
        HINDSIGHT_DATA_DIR=primary.data_dir,
        HINDSIGHT_EMBEDDING_MODEL="python:memory.testing.HashEmbedder",
    )
    primary.start()
    database.copy_to(primary)
    replica.cluster.mkdir(mode=0o700)
    owner = primary.cluster.stat()
    os.chown(replica.cluster, owner.st_uid, owner.st_gid)
    source = [f"--host={primary.socket_dir}", "--username=hindsight", "--checkpoint=fast", "--no-sync"]
    replica._run(replica.cluster, "pg_basebackup", "--pgdata=.", "--write-recovery-conf", *source)
    replica.start()

    env |= {"REPLICA_DATABASE_URL": replica.url, "REPLICA_DIR": str(replica.data_dir)}
    assert "The replica failed" in run([sys.executable, "-c", SCENARIO], env=env, cwd=ROOT).stderr
