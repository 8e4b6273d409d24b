"""Every MCP tool at `/mcp/`. The tables come from the server's own list, so a new tool cannot be left out."""

import io
import json

import pytest
from django.db import transaction

from consolidation.api import export_bank
from memory import api, testing
from memory.models import Bank
from tests.http.conftest import caller, fill

DESTROYING = {
    *("delete_bank", "clear_memories", "update_memory", "invalidate_memory", "delete_document"),
    *("cancel_operation", "delete_directive", "delete_mental_model", "clear_mental_model"),
    "delete_knowledge_node",
}
TEXTS = {"content": "The kiln is hot.", "query": "depot", "name": "Kiln", "source_query": "How is the kiln?"}


def send(call, method, params=None, **headers):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
    return call("POST", "/mcp", message, headers=headers).json()


def listed(call):
    return {tool["name"]: tool for tool in send(call, "tools/list")["result"]["tools"]}


def use(call, tool, arguments, **headers):
    """The tool's data, or the text of its error."""
    reply = send(call, "tools/call", {"name": tool, "arguments": arguments}, **headers)
    if "error" in reply:
        return reply["error"]["message"]
    result = reply["result"]
    return result["content"][0]["text"] if result["isError"] else result["structuredContent"]


def required(tool, ids):
    return {name: str((TEXTS | ids)[name]) for name in tool["inputSchema"].get("required", [])}


def contents(bank_id):
    export_bank(bank_id, stream := io.BytesIO())
    operations = Bank.objects.get(pk=bank_id).operations.order_by("pk")
    return stream.getvalue().splitlines()[1:], list(operations.values_list("pk", "status"))


@pytest.fixture
def ids(acme):
    return {**acme, "operation_id": api.retain("acme", "It waits.", background=True).operation_id}


def test_every_tool_works_with_extra_arguments_and_says_whether_it_destroys(call, ids):
    tools = listed(call)
    assert len(tools) == 39
    assert {name for name, tool in tools.items() if tool["annotations"]["destructiveHint"]} == DESTROYING
    for name, tool in tools.items():
        with transaction.atomic():
            result = use(call, name, {**required(tool, ids), "bank_id": "acme-old", "explanation": "Needed."})
            assert isinstance(result, dict), (name, result)
            transaction.set_rollback(True)


def test_a_read_only_key_is_shown_only_the_tools_that_change_nothing(call, ids):
    reader, before = caller(read_only=True), contents("acme")
    shown = listed(reader)
    for name, tool in listed(call).items():
        result = use(reader, name, {**required(tool, ids), "bank_id": "acme"})
        assert (name in shown) == tool["annotations"]["readOnlyHint"] == isinstance(result, dict), name
    assert "no bank" in use(reader, "reflect", {"query": "depot", "bank_id": "new"})
    assert contents("acme") == before and Bank.objects.count() == 1


def test_no_tool_reaches_another_bank_by_argument_header_alias_or_id(ids):
    api.configure_bank("other")
    call, before = caller(banks=["other"]), contents("acme")
    tools = listed(call)
    assert [bank["bank_id"] for bank in use(call, "list_banks", {})["banks"]] == ["other"]
    for name in tools.keys() - {"list_banks"}:
        arguments = required(tools[name], ids)
        for bank_id in ("acme", "acme-old", "nowhere"):
            assert "not for this bank" in use(call, name, {**arguments, "bank_id": bank_id}), name
            assert "not for this bank" in use(call, name, arguments, **{"X-Bank-Id": bank_id}), name
        assert "not for this bank" in use(call, name, arguments), name
        with transaction.atomic():
            result = use(call, name, {**arguments, "bank_id": "other"})
            assert "shuts at six" not in json.dumps(result) and contents("acme") == before, name
            if arguments.keys() & ids.keys():
                assert isinstance(result, str) or result["status"] == "not_found", name
            transaction.set_rollback(True)


def test_the_argument_wins_over_the_header(call):
    use(call, "retain", {"content": "The kiln is hot."}, **{"X-Bank-Id": "kiln"})
    use(call, "retain", {"content": "The forge is cold.", "bank_id": "forge"}, **{"X-Bank-Id": "kiln"})
    assert dict(Bank.objects.values_list("pk", "units__text")) == {
        "kiln": "The kiln is hot.",
        "forge": "The forge is cold.",
    }


def test_lists_and_objects_may_be_json_text_but_text_stays_text(call):
    use(call, "retain", {"content": '["kiln", "forge"]', "tags": '["a"]', "metadata": '{"room": "7"}'})
    use(call, "retain", {"content": "The kiln is hot.", "tags": ["b"]})
    testing.drain()

    [hit] = use(call, "recall", {"query": "kiln", "tags": '["a"]', "types": '["observation"]'})["results"]
    assert (hit["text"], hit["tags"], hit["metadata"]) == ('["kiln", "forge"]', ["a"], {"room": "7"})
    assert "tags is not JSON" in use(call, "recall", {"query": "kiln", "tags": "[a"})


@pytest.mark.parametrize(
    ("tool", "extra"), [("clear_memories", {"tags": ["old"]}), ("delete_bank", {"bank": "scratch"})]
)
def test_a_filter_that_a_destroying_tool_lacks_is_refused_not_dropped(call, tool, extra):
    fill("default")
    before = contents("default")
    assert "nothing was changed" in use(call, tool, extra)
    assert contents("default") == before


def test_a_bank_can_turn_tools_off_and_no_tool_turns_them_on_again(call):
    allowed = ["recall", "update_bank"]
    call.ok("PATCH", "/v1/default/banks/default/config", {"updates": {"mcp_enabled_tools": allowed}})

    assert list(listed(call)) == allowed
    assert "turned off" in use(call, "delete_bank", {"bank_id": "default"}, **{"X-Bank-Id": "other"})
    assert "cannot change" in use(call, "update_bank", {"config_updates": {"mcp_enabled_tools": None}})


def test_a_tool_that_is_not_marked_as_destroying_sets_no_retention(call):
    api.configure_bank("default")
    assert "erases" in use(call, "update_bank", {"config_updates": {"retention_days": 1}})
    assert Bank.objects.get().retention_days is None


def test_flat_and_renamed_arguments_reach_the_view(call):
    fill("default")
    definition = {
        "name": "Kiln",
        "source_query": "How is it?",
        "mental_model_id": "kiln",
        "tags_match": "any",
    }
    automatic = {"trigger_refresh_after_consolidation": True, "trigger": '{"mode": "delta"}'}
    use(call, "create_mental_model", definition | automatic)
    trigger = use(call, "update_mental_model", {"mental_model_id": "kiln", "name": "Oven"})["trigger"]
    assert (trigger["tags_match"], trigger["refresh_after_consolidation"], trigger["mode"]) == (
        "any",
        True,
        "delta",
    )

    folder = use(call, "create_knowledge_folder", {"name": "Sites", "parent_id": "root"})["id"]
    page = use(call, "create_knowledge_page", {"name": "N", "source_query": "Q", "parent_id": folder})[
        "page_id"
    ]
    assert use(call, "update_knowledge_node", {"node_id": page, "name": "M"})["parent_id"] == folder
    assert use(call, "update_knowledge_node", {"node_id": page, "parent_id": "root"})["parent_id"] is None
    assert use(call, "update_knowledge_node", {"node_id": folder, "name": "Places"})["name"] == "Places"

    assert use(call, "list_banks", {"query": "nothing"})["banks"] == []
    assert use(call, "reflect", {"query": "depot", "types": ["experience"], "tags": "null"})["based_on"] == []
    assert use(call, "list_memories", {"type": "world", "limit": 1, "state": "invalidated"})["total"] == 2


def test_the_short_lists_keep_their_keys_and_their_times(call, acme):
    [page] = use(call, "get_knowledge_base_tree", {"bank_id": "acme"})["roots"]
    assert page["parent_id"] is None and "children" not in page
    memory = use(call, "list_memories", {"bank_id": "acme"})["items"][0]
    assert memory["mentioned_at"].endswith("Z") and None not in memory.values()


def test_every_optional_list_or_object_may_be_null_by_its_schema(call):
    for name, tool in listed(call).items():
        schema = tool["inputSchema"]
        for argument in schema["properties"].keys() - schema.get("required", []):
            assert schema["properties"][argument].get("type") not in ("array", "object"), (name, argument)


@pytest.mark.parametrize("max_tokens", [1, 20])
def test_reflect_quotes_the_best_memory_however_few_tokens_it_has(call, max_tokens):
    api.retain("default", "The depot shuts at six.")
    assert "shuts at six" in use(call, "reflect", {"query": "depot shuts", "max_tokens": max_tokens})["text"]
