"""What `memory.testing` gives a host's tests."""

import pytest

from consolidation.api import reflect
from memory import testing
from memory.api import recall, retain
from memory.conf import conf
from memory.errors import ProviderError
from memory.models import AsyncOperation, LLMCall


class Broken(testing.HashEmbedder):
    def encode(self, texts):
        if any("breaks" in text for text in texts):
            raise ZeroDivisionError("from the embedder")
        return super().encode(texts)


def test_offline_turns_off_a_hosts_planner_and_queue(settings):
    settings.HINDSIGHT_PLANNER, settings.HINDSIGHT_WAKE = "shop.Planner", "shop.wake"
    with testing.offline():
        assert (conf.PLANNER, conf.WAKE) == ("", "")


def test_drain_raises_what_an_operation_raised_if_asked(db, settings):
    settings.HINDSIGHT_EMBEDDING_MODEL = f"python:{__name__}.Broken"
    retain("a", "This breaks.", background=True)
    retain("b", "This breaks.", background=True)

    assert testing.run_next()
    with pytest.raises(ZeroDivisionError, match="from the embedder"):
        testing.drain(raise_errors=True)
    assert AsyncOperation.objects.filter(failures=1).count() == 2


def test_scripted_llm_answers_in_turn_and_leaves_no_ledger_row(db):
    retain("acme", "The depot shuts at six.")

    with testing.scripted_llm("At six.", ProviderError("No credit.")) as requests:
        assert reflect("acme", "When does the depot shut?").text == "At six."
        with pytest.raises(ProviderError, match="No credit"):
            reflect("acme", "When does the depot shut?")

    assert "The depot shuts at six." in requests[0].messages[-1]["content"]
    assert not LLMCall.objects.exists()
    assert recall("acme", "depot").results
