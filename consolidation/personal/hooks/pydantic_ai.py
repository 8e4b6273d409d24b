"""`Agent(model, capabilities=[MemoryCapability(memory)])`, where a function of the run's deps may give the memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_ai import AgentRunResult, RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelMessage, TextPart, ToolCallPart, UserPromptPart

from consolidation.personal.hooks import MemoryFor, Message, memory_of


@dataclass
class MemoryCapability(AbstractCapability[Any]):
    memory: MemoryFor
    max_tokens: int = 1000

    def get_instructions(self) -> Any:
        async def recalled(run: RunContext[Any]) -> str:
            messages = list(as_messages(run.messages))
            return (
                await memory_of(self.memory, run.deps).acontext(messages, max_tokens=self.max_tokens)
            ).text

        return recalled

    async def after_run(self, ctx: RunContext[Any], *, result: AgentRunResult[Any]) -> AgentRunResult[Any]:
        messages = list(as_messages(result.new_messages()))
        await memory_of(self.memory, ctx.deps).aremember(messages, chat_id=ctx.conversation_id)
        return result


def as_messages(history: Sequence[ModelMessage]) -> Iterator[Message]:
    for part in (part for message in history for part in message.parts):
        if isinstance(part, UserPromptPart):
            blocks = [part.content] if isinstance(part.content, str) else part.content
            yield {"role": "user", "content": [block for block in blocks if isinstance(block, str)]}
        elif isinstance(part, TextPart):
            yield {"role": "assistant", "content": part.content}
        elif isinstance(part, ToolCallPart):
            yield {"role": "assistant", "tool_calls": [part.tool_name]}
