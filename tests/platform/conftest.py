import os
from urllib.parse import quote

import pytest
from django.db import connection

from hindsight.embedded.server import Server
from tests.platform.processes import MANAGE, ROOT, Running, clean_env


@pytest.fixture
def background(tmp_path):
    """Start a command that will not outlive the test."""
    started = []

    def start(command, **options):
        started.append(Running(command, tmp_path / f"process-{len(started)}.log", **options))
        return started[-1]

    yield start
    for running in started:
        running.kill_all()
        print(running.output)


@pytest.fixture
def start(transactional_db, background):
    """Start a management command on the test database."""
    env = {
        **os.environ,
        "DJANGO_SETTINGS_MODULE": "tests.platform.settings",
        "TEST_DATABASE": connection.settings_dict["NAME"],
    }
    return lambda *arguments, **more: background([*MANAGE, *arguments], env=env | more, cwd=ROOT)


@pytest.fixture
def migrated(transactional_db, tmp_path):
    """The environment of a standalone project on the test database, which spares it a server and migrations."""
    user, password, host, port, name = (
        quote(str(connection.settings_dict[key]), safe="")
        for key in ("USER", "PASSWORD", "HOST", "PORT", "NAME")
    )
    return clean_env(
        DATABASE_URL=f"postgres://{user}:{password}@{host}:{port}/{name}", HINDSIGHT_DATA_DIR=tmp_path
    )


@pytest.fixture
def new_server():
    """Make embedded servers that are stopped after the test."""
    servers = []

    def make(data_dir):
        servers.append(Server(data_dir))
        return servers[-1]

    yield make
    for server in servers:
        server.stop()


@pytest.fixture
def server(new_server, tmp_path):
    return new_server(tmp_path / "data")


@pytest.fixture
def fresh(server):
    """The environment of a standalone project that has never run."""
    return clean_env(HINDSIGHT_DATA_DIR=server.data_dir)
