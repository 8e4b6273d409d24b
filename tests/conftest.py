import gc
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, connections
from django.test import TransactionTestCase

from memory import testing
from memory.providers.cores import usable_cores
from memory.providers.llm import spending
from tests import database
from tests.slow import SlowTests


def pytest_addoption(parser):
    parser.addoption(
        "--record-slow", action="store_true", help="Update tests/slow.txt for the files that run."
    )


def pytest_configure(config):
    config.pluginmanager.register(SlowTests())
    # Without bytecode, each of the processes that the tests start compiles the whole project again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    # A server that is already running may be another run's.
    if not hasattr(config, "workerinput") and (server := database.embedded_server()) and not server.pid():
        config.add_cleanup(server.stop)


def pytest_collection_finish():
    gc.freeze()  # What has been imported is no garbage.


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since the tests of real workers spend half their time waiting."""
    return usable_cores() + 1


@pytest.fixture(scope="session")
def django_db_setup(
    django_test_environment, django_db_modify_db_settings, django_db_blocker, django_db_createdb
):
    """The database stays after the run, and the next run replaces it."""
    with django_db_blocker.unblock():
        database.create(connection.creation._get_test_db_name(), rebuild_template=django_db_createdb)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TransactionTestCase, "_fixture_teardown", lambda test: database.empty())
        yield


@pytest.fixture(scope="module", autouse=True)
def shared_ledger_connection():
    """Inside a transaction, as most tests are, each write to the ledger would open a connection of its own."""
    with ThreadPoolExecutor(1) as thread, pytest.MonkeyPatch.context() as patch:
        patch.setattr(spending, "in_thread", thread.submit)
        yield
        thread.submit(connections.close_all)


@pytest.fixture(autouse=True)
def offline():
    with testing.offline():
        yield


@pytest.fixture
def real_embeddings(offline, settings):
    settings.HINDSIGHT_EMBEDDING_MODEL = "english"
