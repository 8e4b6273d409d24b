import gc

import pytest

from memory import testing


def pytest_collection_finish():
    """The ORM makes many short-lived objects, and each sweep of them would go through every imported library."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def offline():
    with testing.offline():
        yield


@pytest.fixture
def real_embeddings(offline, settings):
    settings.HINDSIGHT_EMBEDDING_MODEL = "english"
