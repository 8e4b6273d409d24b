import gc

import pytest
from django.db import connection
from django.test import TransactionTestCase

from memory import testing
from tests import database
from tests.slow import SlowTests


def pytest_addoption(parser):
    parser.addoption(
        "--record-slow", action="store_true", help="Update tests/slow.txt for the files that run."
    )


def pytest_configure(config):
    config.pluginmanager.register(SlowTests())


def pytest_collection_finish():
    """The ORM makes many short-lived objects, and each sweep of them would go through every imported library."""
    gc.freeze()
    gc.set_threshold(20_000)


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


@pytest.fixture(autouse=True)
def offline():
    with testing.offline():
        yield


@pytest.fixture
def real_embeddings(offline, settings):
    settings.HINDSIGHT_EMBEDDING_MODEL = "english"
