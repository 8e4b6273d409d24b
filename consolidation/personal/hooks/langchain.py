"""`create_agent(model, middleware=[MemoryMiddleware(memory)])`, where a function of the run's context may give it."""

from collections.abc import Awaitable, Callable
from typing import Any

from asgiref.sync import sync_to_async
from langchain.agents.middleware import AgentMiddleware, ModelRequest
from langchain_core.messages import SystemMessage, convert_to_openai_messages
from langgraph.config import get_config

from consolidation.personal.hooks import MemoryFor, last_turn, memory_of
from memory.host.threads import closing_own_connection


class MemoryMiddleware(AgentMiddleware[Any, Any]):
    def __init__(self, memory: MemoryFor, *, max_tokens: int = 1000) -> None:
        self.memory, self.max_tokens = memory, max_tokens

    @closing_own_connection
    def with_context(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        memory = memory_of(self.memory, request.runtime.context)
        known = memory.context(convert_to_openai_messages(request.messages), max_tokens=self.max_tokens)
        if not known.text:
            return request
        blocks = request.system_message.content_blocks if request.system_message else []
        content: list[Any] = [*blocks, {"type": "text", "text": known.text}]
        return request.override(system_message=SystemMessage(content))

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[Any], Any]) -> Any:
        return handler(self.with_context(request))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[Any], Awaitable[Any]]
    ) -> Any:
        return await handler(await sync_to_async(self.with_context)(request))

    @closing_own_connection
    def after_agent(self, state: Any, runtime: Any) -> None:
        messages = last_turn(convert_to_openai_messages(state["messages"], include_id=True))
        thread = get_config().get("configurable", {}).get("thread_id")
        memory_of(self.memory, runtime.context).remember(messages, chat_id=thread)

    async def aafter_agent(self, state: Any, runtime: Any) -> None:
        await sync_to_async(self.after_agent)(state, runtime)
