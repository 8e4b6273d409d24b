import re

import pytest

from consolidation.changes.verdicts import Judgement, Verdict
from memory.conf import Conf


class ScriptedJudge:
    """Statements that name the same town are the same, and another town replaces it, unless it is a "maybe"."""

    def judge(self, pairs):
        return [self.judge_pair(*pair) for pair in pairs]

    def judge_pair(self, old, new):
        before, after = (re.findall("Porto|Berlin|Oslo", text) for text in (old, new))
        if not (before and after) or old.startswith("Ben") != new.startswith("Ben"):
            return Judgement(Verdict.BOTH_HOLD, 0.99)
        if before == after:
            return Judgement(Verdict.TAKES_BACK if "left" in new else Verdict.SAME, 0.99)
        return Judgement(Verdict.REPLACES, 0.3 if "hardly" in new else 0.7 if "maybe" in new else 0.99)


@pytest.fixture
def scripted_model(real_embeddings, settings):
    settings.HINDSIGHT_NLI_MODEL = "python:tests.changes.conftest.ScriptedJudge"


@pytest.fixture
def real_model(real_embeddings, settings):
    settings.HINDSIGHT_NLI_MODEL = Conf.NLI_MODEL
