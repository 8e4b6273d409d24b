"""`Runner.run(agent, messages, **with_memory(memory, chat_id=...))`, for the OpenAI Agents SDK."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from agents import ModelResponse, RunConfig, RunHooks
from agents.run import CallModelData, ModelInputData

from consolidation.personal.hooks import Message, last_turn
from consolidation.personal.person import Memory


class MemoryHooks(RunHooks[Any]):
    """For one run. Subclass it if the run has hooks of its own."""

    def __init__(self, memory: Memory, *, chat_id: str | None = None, max_tokens: int = 1000) -> None:
        self.memory, self.chat_id, self.max_tokens = memory, chat_id, max_tokens
        self.messages: list[Message] = []

    async def add_context(self, call: CallModelData[Any]) -> ModelInputData:
        """The run's `call_model_input_filter`."""
        self.messages = list(as_messages(call.model_data.input))
        known = await self.memory.acontext(self.messages, max_tokens=self.max_tokens)
        instructions = "\n\n".join(filter(None, [call.model_data.instructions, known.text]))
        return replace(call.model_data, instructions=instructions or None)

    async def on_llm_end(self, context: Any, agent: Any, response: ModelResponse) -> None:
        self.messages += as_messages(response.to_input_items())

    async def on_agent_end(self, context: Any, agent: Any, output: Any) -> None:
        await self.memory.aremember(last_turn(self.messages), chat_id=self.chat_id)


def with_memory(memory: Memory, **options: Any) -> dict[str, Any]:
    """The `hooks` and `run_config` of one run. It takes the options of `MemoryHooks`."""
    hooks = MemoryHooks(memory, **options)
    return {"hooks": hooks, "run_config": RunConfig(call_model_input_filter=hooks.add_context)}


def as_messages(items: Sequence[Any]) -> Iterator[Message]:
    """Without their ids: some providers give every reply the same one."""
    for item in items:
        if "role" in item:
            yield {"role": item["role"], "content": item.get("content")}
        elif item.get("type") == "function_call":
            yield {"role": "assistant", "tool_calls": [item["name"]]}
