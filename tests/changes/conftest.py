import pytest

from memory.conf import Conf
from memory.providers.entailment import Inference


class ScriptedEntailment:
    """Sentences that name the same town say the same, and all others contradict each other."""

    def infer(self, premise, hypothesis):
        same = any(town in premise and town in hypothesis for town in ("Porto", "Berlin", "Oslo"))
        return Inference(entailment=float(same), contradiction=float(not same))


@pytest.fixture
def scripted_model(real_embeddings, settings):
    settings.HINDSIGHT_NLI_MODEL = "python:tests.changes.conftest.ScriptedEntailment"


@pytest.fixture
def real_model(real_embeddings, settings):
    settings.HINDSIGHT_NLI_MODEL = Conf.NLI_MODEL
