from urllib.parse import quote

import pytest
from django.db import connection

from hindsight.embedded.server import Server
from tests.platform.processes import Forked, Running, clean_env


def url_of(name):
    user, password, host, port = (
        quote(str(connection.settings_dict[key]), safe="") for key in ("USER", "PASSWORD", "HOST", "PORT")
    )
    return f"postgres://{user}:{password}@{host}:{port}/{name}"


@pytest.fixture
def background(tmp_path):
    """Start a command that will not outlive the test."""
    started = []

    def start(command, kind=Running, **options):
        started.append(kind(command, tmp_path / f"process-{len(started)}.log", **options))
        return started[-1]

    yield start
    for running in started:
        running.kill_all()
        print(running.output)


@pytest.fixture
def start(transactional_db, background):
    """Start a management command on the test database. Other options are settings."""
    ours = {"database": {"NAME": connection.settings_dict["NAME"]}}
    return lambda *arguments, **options: background(arguments, Forked, **ours | options)


@pytest.fixture
def migrated(transactional_db, tmp_path):
    """The environment of a standalone project on the test database, which spares it a server and migrations."""
    return clean_env(DATABASE_URL=url_of(connection.settings_dict["NAME"]), HINDSIGHT_DATA_DIR=tmp_path)


@pytest.fixture
def empty_database(transactional_db):
    """The name of another database on the tests' server."""
    name = f"{connection.settings_dict['NAME']}_empty"
    connection.cursor().execute(f'DROP DATABASE IF EXISTS "{name}"')
    connection.cursor().execute(f'CREATE DATABASE "{name}"')
    yield name
    connection.cursor().execute(f'DROP DATABASE "{name}" WITH (FORCE)')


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
