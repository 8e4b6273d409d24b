"""Each framework's real package runs an agent whose model is scripted."""

import asyncio

import pytest

from consolidation.api import Memory
from tests.personal.chats import chat, stored

pytestmark = pytest.mark.slow

FIRST, SECOND, FORGET = "Do I keep bees?", "I row on Sundays.", "Forget my bees."
REPLY = "Noted."


def memory_of(name):
    return Memory("acme", tags=[name])


@pytest.fixture(autouse=True)
def people(transactional_db):
    memory_of("ana").add("I keep bees in Porto.")
    memory_of("ben").add("I keep bees in Ghent.")


def check(prompts):
    """After FIRST, SECOND and FORGET, in which the model calls the forget tool."""
    assert "Be brief." in prompts[0] and "Porto" in prompts[0]
    assert all(prompt.count("<hindsight_memories>") == 1 and "Ghent" not in prompt for prompt in prompts)
    assert stored(memory_of("ana")) == ["I keep bees in Porto.", FIRST, REPLY, SECOND, REPLY]
    assert memory_of("ana").owner.facts().values("document").distinct().count() == 2


def test_pydantic_ai():
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from consolidation.personal.hooks.pydantic_ai import MemoryCapability

    prompts, history = [], []

    def model(messages, info):
        prompts.append(info.instructions)
        call = ToolCallPart("forget_memory", {"subject": "bees"})
        return ModelResponse([call if len(prompts) == 3 else TextPart(REPLY)])

    agent = Agent(
        FunctionModel(model),
        instructions="Be brief.",
        capabilities=[MemoryCapability(memory_of)],
        tools=memory_of("ana").tools(),
    )
    for text in (FIRST, SECOND, FORGET):
        history = agent.run_sync(text, deps="ana", message_history=history).all_messages()

    check(prompts)


def test_openai_agents():
    from agents import Agent, Model, ModelResponse, Runner, Usage, function_tool, set_tracing_disabled
    from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage

    from consolidation.personal.hooks.openai_agents import with_memory

    set_tracing_disabled(True)
    prompts, history, mine = [], [], memory_of("ana")
    content = [{"type": "output_text", "text": REPLY, "annotations": []}]
    reply = ResponseOutputMessage(
        id="same", type="message", role="assistant", status="completed", content=content
    )
    call = ResponseFunctionToolCall(
        type="function_call", call_id="1", name="forget_memory", arguments='{"subject": "bees"}'
    )

    class Scripted(Model):
        stream_response = None

        async def get_response(self, system_instructions, *args, **kwargs):
            prompts.append(system_instructions)
            return ModelResponse([call if len(prompts) == 3 else reply], Usage(), None)

    agent = Agent(
        "helper", instructions="Be brief.", model=Scripted(), tools=[*map(function_tool, mine.tools())]
    )
    for text in (FIRST, SECOND, FORGET):
        run = Runner.run(agent, [*history, *chat(text)], **with_memory(mine, chat_id="c1"))
        history = asyncio.run(run).to_input_list()

    check(prompts)
    assert "Nothing was erased yet" in history[-2]["output"]


@pytest.mark.parametrize("asynchronous", [False, True])
def test_langchain(asynchronous):
    from langchain.agents import create_agent
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langgraph.checkpoint.memory import InMemorySaver

    from consolidation.personal.hooks.langchain import MemoryMiddleware

    prompts = []

    class Scripted(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

        def _generate(self, messages, *args, **kwargs):
            prompts.append(messages[0].text)
            return super()._generate(messages, *args, **kwargs)

    call = AIMessage("", tool_calls=[{"id": "1", "name": "forget_memory", "args": {"subject": "bees"}}])
    agent = create_agent(
        Scripted(messages=iter([REPLY, REPLY, call, REPLY])),
        tools=memory_of("ana").tools(),
        system_prompt="Be brief.",
        middleware=[MemoryMiddleware(memory_of)],
        checkpointer=InMemorySaver(),
    )
    for text in (FIRST, SECOND, FORGET):
        run = (agent.ainvoke if asynchronous else agent.invoke)(
            {"messages": chat(text)}, {"configurable": {"thread_id": "c1"}}, context="ana"
        )
        if asynchronous:
            asyncio.run(run)

    check(prompts)


def test_google_adk():
    pytest.importorskip("google.adk", reason="google-adk needs other versions than requirements.txt pins.")
    from google.adk import Agent, Runner
    from google.adk.models import BaseLlm, LlmResponse
    from google.adk.sessions import InMemorySessionService
    from google.adk.tools import preload_memory
    from google.genai.types import ModelContent, Part, UserContent

    from consolidation.personal.hooks.google_adk import MemoryService

    prompts = []

    class Scripted(BaseLlm):
        async def generate_content_async(self, llm_request, stream=False):
            prompts.append(f"{llm_request.config.system_instruction}{llm_request.contents}")
            call = Part.from_function_call(name="forget_memory", args={"subject": "bees"})
            yield LlmResponse(content=ModelContent(call if len(prompts) == 3 else REPLY))

    async def store(callback_context):
        await callback_context.add_session_to_memory()

    async def talk():
        agent = Agent(
            name="helper",
            model=Scripted(model="scripted"),
            instruction="Be brief.",
            tools=[preload_memory, *await memory_of("ana").atools()],
            after_agent_callback=store,
        )
        sessions, service = InMemorySessionService(), MemoryService(lambda app, user: memory_of(user))
        runner = Runner(app_name="app", agent=agent, session_service=sessions, memory_service=service)
        await sessions.create_session(app_name="app", user_id="ana", session_id="c1")
        for text in (FIRST, SECOND, FORGET):
            async for _ in runner.run_async(user_id="ana", session_id="c1", new_message=UserContent(text)):
                pass

    asyncio.run(talk())

    check(prompts)
