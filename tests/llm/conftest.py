import pytest

from memory.models import LLMCall
from memory.providers.llm import transport
from tests.llm.server import KEY, ScriptedServer


@pytest.fixture
def server(settings, monkeypatch, db):
    """A scripted model service that the settings point at."""
    scripted = ScriptedServer()
    settings.HINDSIGHT_LLM_BASE_URL = scripted.url
    settings.HINDSIGHT_LLM_API_KEY = KEY
    settings.HINDSIGHT_LLM_MODEL = "scripted"
    monkeypatch.setattr(transport, "FIRST_PAUSE", 0.001)
    yield scripted
    scripted.close()
    # The ledger commits on a connection of its own, which the test's rollback does not reach.
    transport.in_thread(LLMCall.objects.all().delete).result()
    assert not scripted.errors
