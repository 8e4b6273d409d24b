"""The quirks of particular model services, each on the scripted server."""

import json
import os
import subprocess
import sys

import pytest

from consolidation.api import reflect
from memory.api import configure_bank, recall, retain
from memory.errors import BadReply, ProviderUnavailable
from memory.models import LLMCall
from memory.providers.llm.calls import LLM
from memory.providers.llm.contract import Declined, PromptTooLong
from memory.providers.remote_embeddings import RemoteEmbedder
from tests.llm.server import KEY, Raw, fail, say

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


def ask(bank_id="acme", text="", schema=SCHEMA):
    return LLM(bank_id, "extract").ask_json("Do it.", text, lambda data: data, schema=schema, form="{}")


def ask_with_tools():
    tool = {"name": "search", "parameters": SCHEMA}
    return LLM("acme", "reflect").ask_text("Answer.", {}, answer_tokens=50, tools=[tool]).text


def ollama(reply, tokens):
    answer = say(reply, usage=(tokens, 20))
    answer.body["system_fingerprint"] = "fp_ollama"
    return answer


def groq(status, code, message, **more):
    return Raw(status, {"error": {"message": message, "type": "invalid_request_error", "code": code, **more}})


def groq_minute(requested):
    message = (
        "Request too large for model `llama-3.1-8b-instant` in organization `org_1` service tier `on_demand` on "
        f"tokens per minute (TPM): Limit 6000, Requested {requested}, please reduce your message size and try again."
    )
    return groq(413, "rate_limit_exceeded", message, type="tokens")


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


def test_azures_embeddings_go_to_their_own_deployment(server, settings):
    settings.HINDSIGHT_LLM_BASE_URL = f"{server.url}/deployments/gpt?api-version=2024-10-21"
    server.script(Raw(body={"data": [{"embedding": [1, 0]}]}))
    RemoteEmbedder("vectors").encode(["a"])
    assert server.requests[0].path == "/v1/deployments/vectors/embeddings?api-version=2024-10-21"


def test_a_gateways_headers_are_sent_and_never_logged(server, settings, caplog):
    settings.HINDSIGHT_LLM_HEADERS = {"Helicone-Auth": "Bearer gateway-secret", "Authorization": "Key mine"}
    server.script(lambda request: fail(503, str(request.headers)), {"a": 1})
    ask()
    headers = server.requests[1].headers
    assert (headers["helicone-auth"], headers["authorization"]) == ("Bearer gateway-secret", "Key mine")
    assert "[redacted]" in caplog.text and "gateway-secret" not in caplog.text


@pytest.mark.parametrize(("words", "read"), [(9000, 4096), (4200, 4096), (4200, 2050), (9000, 5000)])
def test_a_reply_to_a_prompt_that_ollama_cut_is_paid_for_and_never_used(server, words, read):
    server.script(ollama({"a": 1}, read))
    with pytest.raises(PromptTooLong, match="OLLAMA_CONTEXT_LENGTH"):
        ask(text="word " * words)
    assert LLMCall.objects.tokens() == read + 20


@pytest.mark.parametrize("answer", [ollama({"a": 1}, 4060), say({"a": 1}, usage=(4096, 5)), say({"a": 1})])
def test_a_whole_or_cached_prompt_is_not_taken_for_a_cut_one(server, answer):
    server.script(answer)
    assert ask(text="word " * 4000) == {"a": 1}


def test_what_groq_finds_malformed_is_asked_again_and_teaches_nothing(server):
    echo = {"failed_generation": "this schema does not support tools"}
    server.script(groq(400, "tool_use_failed", "Failed to call a function.", **echo), "Yes.")
    assert ask_with_tools() == ask_with_tools() == "Yes."
    assert all("tools" in request for request in server.requests)
    server.script(
        groq(400, "json_validate_failed", "Generated JSON does not match the expected schema.", **echo)
    )
    with pytest.raises(BadReply):
        ask()
    assert formats(server) == ["json_schema"] * 3


def test_an_unclear_refusal_of_tools_changes_one_call_only(server):
    server.script(fail(400, "Error while running the function."), "Yes.")
    assert ask_with_tools() == ask_with_tools()
    assert ["tools" in request for request in server.requests] == [True, False, True]


@pytest.mark.parametrize("takes_none", [True, False])
def test_openais_refusal_of_tools_with_reasoning_leaves_other_calls_alone(server, settings, takes_none):
    settings.HINDSIGHT_LLM_OPTIONS = {"reasoning_effort": "high"}

    def openai(request):
        if request["reasoning_effort"] == "none":
            return {"a": 1} if takes_none else fail(400, "'reasoning_effort' does not support 'none'.")
        return (
            fail(400, "Function tools with reasoning_effort are not supported") if "tools" in request else {}
        )

    server.script(openai)
    ask_with_tools(), ask_with_tools(), ask()
    sent = [("tools" in request, request["reasoning_effort"]) for request in server.requests]
    assert sent[-2:] == [(True, "none") if takes_none else (False, "high"), (False, "high")]


def test_one_callers_schema_does_not_loosen_anothers(server):
    loose = {**SCHEMA, "properties": {"a": {"type": "object"}}, "required": ["a"]}
    server.script(fail(400, "Invalid schema for response_format 'reply'"), {"a": {}})
    ask(schema=loose), ask(), ask(schema=loose)
    assert formats(server) == ["json_schema", "json_object", "json_schema", "json_object"]
    assert [server.requests[n]["response_format"]["json_schema"]["strict"] for n in (0, 2)] == [False, True]


def test_groqs_tokens_a_minute_lower_the_limit_and_blame_only_a_prompt_that_can_never_fit(server):
    server.script(lambda r: groq_minute(r["max_tokens"] + 50) if r["max_tokens"] > 5950 else {"a": 1})
    assert ask() == {"a": 1}
    server.script(groq_minute(9000))
    with pytest.raises(PromptTooLong, match="6,000 tokens a minute"):
        ask(text="word " * 8000)
    with pytest.raises(ProviderUnavailable, match="6,000 tokens a minute"):
        ask()


def test_openrouter_with_no_endpoint_for_tools_is_asked_without(server):
    server.script(
        lambda r: fail(404, "No endpoints found that support tool use.") if "tools" in r else "Yes."
    )
    assert ask_with_tools() == ask_with_tools() == "Yes."
    assert len(server.requests) == 3


def test_openrouters_moderation_declines_one_text_and_blames_no_key(server, caplog):
    message = 'openai/gpt-5 requires moderation on OpenAI. Your input was flagged for "harassment"'
    metadata = {"reasons": ["harassment"], "flagged_input": "PLUM7 context window"}
    server.script(Raw(403, {"error": {"code": 403, "message": message, "metadata": metadata}}))
    with pytest.raises(Declined):
        ask()
    assert "PLUM7" not in caplog.text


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
