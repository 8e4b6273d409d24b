"""The quirks of particular model services, each on the scripted server."""

import json
import os
import subprocess
import sys

import pytest

from consolidation.api import reflect
from memory.api import configure_bank, recall, retain
from memory.errors import BadReply, ProviderUnavailable
from memory.providers.llm.calls import LLM
from memory.providers.remote_embeddings import RemoteEmbedder
from tests.llm.server import KEY, Raw, fail

SCHEMA = {"type": "object", "properties": {}, "additionalProperties": False}


def vllm(reply, window=8192):
    def step(request):
        prompt, output = len(json.dumps(request["messages"])) // 3, request["max_tokens"]
        if prompt + output <= window:
            return reply
        return fail(
            400,
            f"This model's maximum context length is {window} tokens. However, you requested {output} output "
            f"tokens and your prompt contains at least {window - output + 1} input tokens.",
        )

    return step


def ask(bank_id="acme"):
    return LLM(bank_id, "extract").ask_json("Do it.", {}, lambda data: data, schema=SCHEMA, form="{}")


def formats(server):
    return [request.get("response_format", {}).get("type") for request in server.requests]


def test_retain_works_in_vllms_small_window(server):
    server.script(vllm({"facts": [{"text": "The depot shuts at six."}]}))
    assert retain("acme", "The depot shuts at six.").facts_added == 1


def test_reflect_leaves_out_the_memories_that_a_small_window_cannot_hold(server):
    configure_bank("acme", extraction_mode="verbatim")
    retain(
        "acme", [f"Depot {n} keeps {'spare pallets and ropes, ' * 25}and shuts at six." for n in range(70)]
    )
    server.script(vllm("At six [m1]."))

    answer = reflect("acme", "When do the depots shut?", budget="high")

    shown = [len(request.data["facts"]) for request in server.requests]
    assert answer.text == "At six [m1]." and shown[0] > shown[-1] == len(answer.based_on.memories) > 10


def test_a_passage_that_always_draws_prose_leaves_json_mode_on(server):
    server.script("I would rather not.")
    with pytest.raises(BadReply):
        ask()
    assert formats(server) == ["json_schema", "json_object", None]
    server.script({"a": 1})
    assert ask("other") == {"a": 1} and formats(server) == ["json_schema"]


def test_a_step_down_that_worked_is_kept(server):
    server.script(lambda r: "Prose." if r["response_format"]["type"] == "json_schema" else {"a": 1})
    assert [ask(), ask()] == [{"a": 1}] * 2
    assert formats(server) == ["json_schema", "json_object", "json_object"]


def test_an_azure_url_keeps_its_api_version(server, settings):
    settings.HINDSIGHT_LLM_BASE_URL = f"{server.url}/deployments/gpt?api-version=2024-10-21"
    server.script({"a": 1})
    ask()
    [request] = server.requests
    assert request.path == "/v1/deployments/gpt/chat/completions?api-version=2024-10-21"
    assert request.headers["api-key"] == KEY


@pytest.mark.parametrize("refusal", [fail(500), fail(413), fail(400, "The input is too long.")])
def test_only_the_text_that_an_embedder_refuses_is_cut(server, settings, refusal):
    settings.HINDSIGHT_LLM_MODEL, settings.HINDSIGHT_EMBEDDING_MODEL = "", "openai:small"

    def embed(request):
        if any(len(text) > 600 for text in request["input"]):
            return refusal
        return Raw(body={"data": [{"embedding": [len(text), 1]} for text in request["input"]]})

    server.script(embed)
    assert RemoteEmbedder("small").encode(["a" * 590, "b" * 2000, "c"])[:, 0].tolist() == [590, 500, 1]
    retain("acme", "The depot " + "really " * 100 + "shuts at six.")
    assert recall("acme", "When does the depot shut? " * 300).results


def test_an_embedders_outage_is_not_taken_for_long_input(server):
    server.script(fail(500))
    with pytest.raises(ProviderUnavailable):
        RemoteEmbedder("small").encode(["b" * 2000])
    ok = Raw(body={"data": [{"embedding": [1, 0]}]})
    server.script(fail(500), ok)
    RemoteEmbedder("small").encode(["b" * 2000])
    assert server.requests[-1]["input"] == ["b" * 2000]


def test_a_socket_folder_in_the_database_url_is_decoded():
    env = {**os.environ, "DATABASE_URL": "postgres://me@%2Fvar%2FRun%20dir:5433/db", "SECRET_KEY": "x"}
    code = "from hindsight.settings import DATABASES; print(DATABASES['default']['HOST'])"
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True) == "/var/Run dir\n"
