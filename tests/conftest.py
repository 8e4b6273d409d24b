import pytest

from memory import testing


@pytest.fixture(autouse=True)
def offline():
    with testing.offline():
        yield


@pytest.fixture
def real_embeddings(offline, settings):
    settings.HINDSIGHT_EMBEDDING_MODEL = "english"
