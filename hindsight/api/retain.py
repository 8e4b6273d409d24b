"""Retain."""

from collections.abc import Sequence
from typing import Any, Literal
from uuid import UUID

from pydantic import Field, field_validator

from hindsight.api.config import default_scopes
from hindsight.api.routing import Router
from hindsight.api.wire import Done, FactType, In, ObservationScopes, Out
from memory import api
from memory.conf import conf

router = Router(tags=["Retain, recall, reflect"])


class EntityInput(In):
    text: str
    type: str = ""


class Described(In):
    document_id: str | None = Field(default=None, description="An id in use replaces that document.")
    tags: list[str] = []
    metadata: dict[str, Any] = {}
    context: str | None = Field(default=None, description="Where it comes from, in a few words.")
    timestamp: str | None = Field(default=None, description="When it was said, in ISO 8601. Default: now.")
    observation_scopes: ObservationScopes | None = None
    key: str | None = Field(
        default=None, description="It replaces the last item with this key and these tags."
    )
    strategy: str | None = Field(default=None, description="One of the bank's `retain_strategies`.")
    update_mode: str | None = Field(default=None, description="`replace` (the default) or `append`.")

    @field_validator("timestamp")
    @classmethod
    def undated(cls, timestamp: str) -> str | None:
        return None if timestamp.lower() in ("unset", "") else timestamp


class MemoryItem(Described):
    content: str | list[dict[str, Any]] | None = Field(
        default=None,
        description="Text, a whole conversation as text, content blocks, or a list of chat messages.",
    )
    role: str | None = Field(
        default=None, description="Makes the item a chat message: `user`, `assistant`, ..."
    )
    name: str | None = Field(default=None, description="The speaker of that message.")
    tool_calls: list[dict[str, Any]] | None = None
    fact_type: Literal["world", "experience"] | None = None
    title: str | None = Field(default=None, description="The subject, which each of its facts then names.")
    entities: list[EntityInput] = []
    resolve_entities: bool = Field(
        default=True, description="Either way, only equal names become one entity."
    )


class RetainRequest(In):
    items: list[MemoryItem] = Field(min_length=1)
    background: bool = Field(default=False, alias="async")
    document_tags: list[str] = []
    operation_id: str | None = Field(default=None, description="A UUID. Sending it again does nothing.")


class RetainResponse(Out):
    success: bool = True
    bank_id: str
    items_count: int
    background: bool = Field(serialization_alias="async")
    operation_id: UUID | None
    document_ids: list[str]
    notes: list[str]


def strategy_notes(items: Sequence[Described]) -> list[str]:
    waits = not conf.uses_llm and any(item.strategy for item in items)
    return ["The text is kept verbatim: its strategy is stored, and waits for an LLM."] if waits else []


@router.post("memories", response=RetainResponse, by_alias=True)
def retain(bank_id: str, body: RetainRequest) -> Any:
    """Store the items, creating the bank if need be."""
    done = api.retain(
        bank_id,
        [item.given("resolve_entities") for item in body.items],
        tags=body.document_tags,
        observation_scopes=default_scopes(bank_id),
        background=body.background,
        operation_id=body.operation_id,
    )
    notes = strategy_notes(body.items)
    return {**vars(done), "items_count": done.items, "background": body.background, "notes": notes}


# django-ninja needs all the methods of a path on one router.
@router.delete("memories", response=Done, tags=["Memories"])
def clear_memories(bank_id: str, type: FactType | None = None) -> Done:
    """Delete all of a bank's memories and documents, or all memories of one type, for good."""
    return Done(
        deleted_count=api.delete_memories(bank_id, types=[type] if type else None, everything=not type)
    )
