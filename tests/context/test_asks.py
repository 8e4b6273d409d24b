"""Small model-labelled cases of a person talking to an assistant, with the default models."""

import json
from pathlib import Path

import pytest

from consolidation.api import context
from memory.api import recall, retain
from memory.conf import Conf
from memory.testing import drain

CASES = sorted(Path(__file__).with_name("asks").glob("*.json"))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_each_ask_gets_what_it_needs(path, db, real_embeddings, settings):
    case = json.loads(path.read_text())
    if "change" in path.stem:
        settings.HINDSIGHT_NLI_MODEL = Conf.NLI_MODEL
    for arguments in case["retain"]:
        retain("b", **arguments)
    drain()
    for ask in case["asks"]:
        if ask["call"] == "context":
            texts = [context("b", ask["query"], **ask.get("kwargs", {})).text]
        else:
            texts = [found.text for found in recall("b", ask["query"], **ask.get("kwargs", {})).results[:10]]
        assert ask.get("first", "") in texts[0]
        assert [piece for piece in ask.get("has", []) if piece not in "\n".join(texts)] == []
        assert [piece for piece in ask.get("has_not", []) if piece in "\n".join(texts)] == []
