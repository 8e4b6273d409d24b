from types import SimpleNamespace

import pytest

from consolidation.changes.comparing import Comparer
from consolidation.changes.pairing import Pairing
from consolidation.changes.verdicts import Judgement, Verdict
from consolidation.observations import rounds
from memory.models import LLMCall
from memory.providers.llm import spending, transport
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
    spending.in_thread(LLMCall.objects.all().delete).result()
    assert not scripted.errors


@pytest.fixture
def judge_finds_changes(monkeypatch):
    """A judge that calls every pair a replacement, and takes none of the scripted replies."""
    judge = SimpleNamespace(judge=lambda pairs: [Judgement(Verdict.REPLACES, 1)] * len(pairs))
    monkeypatch.setattr(rounds, "get_comparers", lambda bank: ([Comparer(judge, "llm", Pairing(bank))], ""))
