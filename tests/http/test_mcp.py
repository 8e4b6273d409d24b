"""The official MCP client against a live server."""

import asyncio
import ssl

import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from hindsight.models import APIKey
from memory import testing
from memory.models import AsyncOperation, MemoryUnit
from tests.http.conftest import Caller, fill

TOOLS = {
    "retain": {"content": "The kiln is hot."},
    "recall": {"query": "depot"},
    "reflect": {"query": "depot"},
    "list_mental_models": {},
    "get_mental_model": {"mental_model_id": "hours"},
    "refresh_mental_model": {"mental_model_id": "hours"},
}
WRITING = {"retain", "refresh_mental_model"}
# The server speaks plain HTTP, and each client would load all of the system's.
NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@pytest.fixture
def session(live_server, transactional_db):
    def run(secret, use, path="/mcp/acme/", **options):
        async def main():
            async with httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {secret}"}, trust_env=False, verify=NO_CERTIFICATES
            ) as http:
                transport = streamable_http_client(f"{live_server.url}{path}", http_client=http)
                async with Client(transport, **options) as client:
                    try:
                        return await use(client)
                    except MCPError as error:
                        return error

        return asyncio.run(main())

    return run


@pytest.mark.parametrize("options", [{}, {"mode": "legacy", "path": "/mcp/acme"}])
def test_an_agent_uses_every_tool(session, secret, options):
    def call(name, **arguments):
        result = session(secret, lambda client: client.call_tool(name, arguments), **options)
        assert not result.is_error, result.content
        return result.structured_content

    fill("acme")
    assert {tool.name for tool in session(secret, lambda c: c.list_tools(), **options).tools} > set(TOOLS)
    assert (
        call("retain", content="The depot has a new roof.", tags=["roof"], document_id="roof")["facts_added"]
        == 1
    )
    [hit] = call("recall", query="depot", tags=["roof"])["results"]
    assert (hit["text"], hit["document_id"]) == ("The depot has a new roof.", "roof")
    assert "new roof" in call("reflect", query="What about the depot's roof?")["text"]
    assert ("hours", True) in [(m["id"], m["is_stale"]) for m in call("list_mental_models")["items"]]
    call("refresh_mental_model", mental_model_id="hours")
    testing.drain()
    model = call("get_mental_model", mental_model_id="hours")
    assert "shuts at six" in model["content"] and model["is_stale"] is False


@pytest.mark.parametrize("path", ["/mcp", "/mcp/"])
def test_an_agent_reaches_all_its_banks_at_one_url(session, secret, path):
    async def use(client):
        await client.call_tool("sync_retain", {"content": "The kiln is hot."})
        await client.call_tool("retain", {"content": "The forge is cold.", "bank_id": "forge"})
        return (await client.call_tool("list_banks", {})).structured_content["banks"]

    banks = session(secret, use, path=path)
    assert [(bank["bank_id"], bank["fact_count"]) for bank in banks] == [("forge", 1), ("default", 1)]


def test_a_mistake_comes_back_as_a_message_that_the_agent_can_act_on(session, secret):
    for name, arguments, message in [
        ("recall", {"query": "depot"}, "There is no bank 'acme'"),
        ("retain", {"content": "Text.", "timestamp": "soon"}, "ISO 8601"),
        ("retain", {"content": "Text.", "bank_id": "other"}, "unknown field `bank_id`"),
    ]:
        result = session(secret, lambda client, n=name, a=arguments: client.call_tool(n, a))
        assert result.is_error and message in result.content[0].text


def test_a_read_only_key_neither_sees_nor_calls_a_tool_that_writes(session):
    fill("acme")
    secret = APIKey.objects.issue(read_only=True)[1]
    before = MemoryUnit.objects.count(), AsyncOperation.objects.count()

    listed = {tool.name for tool in session(secret, lambda c: c.list_tools()).tools}
    assert listed & set(TOOLS) == set(TOOLS) - WRITING
    for name in TOOLS:
        result = session(secret, lambda client, name=name: client.call_tool(name, TOOLS[name]))
        assert isinstance(result, MCPError) if name in WRITING else not result.is_error
    assert (MemoryUnit.objects.count(), AsyncOperation.objects.count()) == before


@pytest.mark.parametrize("name", TOOLS)
def test_every_tool_refuses_no_key_a_revoked_key_and_another_banks_key(acme, name):
    revoked = APIKey.objects.issue()[1]
    APIKey.objects.revoke()
    other, own = (APIKey.objects.issue(banks=[bank])[1] for bank in ("other", "acme"))
    message = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": name, "arguments": TOOLS[name]},
    }

    replies = [Caller(secret)("POST", "/mcp/acme/", message) for secret in (None, revoked, other, own)]

    assert [reply.status_code for reply in replies] == [401, 401, 403, 200]
    assert replies[-1].json()["result"]["isError"] is False


def test_text_in_the_place_of_a_list_is_told_how_to_be_one(session, secret):
    result = session(secret, lambda client: client.call_tool("recall", {"query": "depot", "tags": "a"}))
    assert result.is_error and '`tags` must be a list, such as ["a"]' in result.content[0].text
