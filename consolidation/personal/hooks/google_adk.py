"""`Runner(..., memory_service=MemoryService(memory_for))`, for Google's Agent Development Kit."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from google.adk.events import Event
from google.adk.memory.base_memory_service import BaseMemoryService, SearchMemoryResponse
from google.adk.memory.memory_entry import MemoryEntry
from google.adk.sessions import Session
from google.genai.types import Content, Part

from consolidation.personal.hooks import Message
from consolidation.personal.person import Memory


class MemoryService(BaseMemoryService):
    def __init__(self, memory_for: Callable[[str, str], Memory], *, max_tokens: int = 1000) -> None:
        """`memory_for` takes the app's name and the user's id."""
        self.memory_for, self.max_tokens = memory_for, max_tokens

    async def add_session_to_memory(self, session: Session) -> None:
        await self.add_events_to_memory(
            app_name=session.app_name, user_id=session.user_id, events=session.events, session_id=session.id
        )

    async def add_events_to_memory(
        self, *, app_name: str, user_id: str, events: Sequence[Event], session_id: str | None = None, **_: Any
    ) -> None:
        await self.memory_for(app_name, user_id).aremember(list(as_messages(events)), chat_id=session_id)

    async def search_memory(self, *, app_name: str, user_id: str, query: str) -> SearchMemoryResponse:
        """The whole block is one entry, so that an old value stays under what replaced it."""
        known = await self.memory_for(app_name, user_id).acontext(query, max_tokens=self.max_tokens)
        entry = MemoryEntry(content=Content(parts=[Part(text=known.text)]))
        return SearchMemoryResponse(memories=[entry] if known.text else [])


def as_messages(events: Sequence[Event]) -> Iterator[Message]:
    for event in events:
        if event.content and not event.partial:
            yield {
                "id": event.id,
                "role": "user" if event.author == "user" else "assistant",
                "content": [part.text for part in event.content.parts or () if not part.thought],
                "tool_calls": [call.name for call in event.get_function_calls()],
                "timestamp": event.timestamp,
            }
