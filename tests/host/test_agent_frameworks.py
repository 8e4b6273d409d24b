"""The tools, run by the frameworks' own test models."""

import pytest
from django.db import connection

from consolidation.api import memory_tools
from memory.api import retain
from memory.models import MemoryUnit
from tests.platform.processes import wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def tools(transactional_db):
    retain("acme", "The plan is Team.", tags=["ada"])
    retain("acme", "The plan is Enterprise.", tags=["bo"])
    earlier = idle_connections()
    yield memory_tools("acme", tags=["ada"])
    wait_for(lambda: idle_connections() <= earlier, 5)  # A server process ends a little after it is told to.


def idle_connections():
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle'"
        )
        return set(cursor.fetchall())


def test_pydantic_ai(tools):
    from pydantic_ai import Agent
    from pydantic_ai.models.test import TestModel

    model = TestModel()

    assert '"save_memory":"Saved."' in Agent(model, tools=tools).run_sync("Go.").output

    offered = model.last_model_request_parameters.function_tools
    assert [list(tool.parameters_json_schema["properties"]) for tool in offered] == [["query"], ["text"]]
    assert MemoryUnit.objects.latest("created_at").tags == ["ada"]


def test_langgraph(tools):
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode

    calls = [
        {"id": "1", "name": "search_memory", "args": {"query": "plan", "tags": ["bo"], "bank_id": "other"}},
        {"id": "2", "name": "save_memory", "args": {"text": "Invoices go by post."}},
    ]
    model = GenericFakeChatModel(messages=iter([AIMessage("", tool_calls=calls)]))
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", ToolNode(tools)).add_edge(START, "model").add_edge("model", "tools")

    *_, searched, saved = graph.compile().invoke({"messages": ["Which plan?"]})["messages"]

    assert "Team" in searched.content and "Enterprise" not in searched.content
    assert saved.content == "Saved."
    assert MemoryUnit.objects.get(text="Invoices go by post.").tags == ["ada"]
