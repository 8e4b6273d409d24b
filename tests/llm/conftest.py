import pytest

from memory.providers.llm import transport
from tests.llm.server import KEY, ScriptedServer


@pytest.fixture
def server(settings, monkeypatch, transactional_db):
    """A scripted model service that the settings point at. The ledger needs real commits."""
    scripted = ScriptedServer()
    settings.HINDSIGHT_LLM_BASE_URL = scripted.url
    settings.HINDSIGHT_LLM_API_KEY = KEY
    settings.HINDSIGHT_LLM_MODEL = "scripted"
    monkeypatch.setattr(transport, "FIRST_PAUSE", 0.001)
    yield scripted
    scripted.close()
    assert not scripted.errors
