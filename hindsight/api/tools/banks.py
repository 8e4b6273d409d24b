"""The MCP tools for a bank and its contents. Each calls the view of the HTTP route that does the same."""

from typing import Annotated, Any, Literal

from django.http import HttpRequest as Request
from pydantic import Field

from hindsight.api import banks, directives, documents, entities, memories, operations, retain
from hindsight.api.config import config_of
from hindsight.api.tools.registry import Tags, given, tool
from hindsight.api.wire import Count, FactType, Page, Paging, TaggedPaging, TagsMatch
from memory.banks import configuration
from memory.errors import InvalidInput

Limit = Annotated[int, Field(ge=1, le=1000)]


@tool(across_banks=True)
def list_banks(request: Request, query: str = "", limit: Limit = 100, offset: Count = 0) -> Any:
    """List the memory banks that you may use, the last written first."""
    return banks.BankList.model_validate(banks.list_banks(request, Paging(limit=limit, offset=offset), query))


@tool("writes", across_banks=True)
def create_bank(request: Request, bank_id: str, name: str | None = None, mission: str | None = None) -> Any:
    """Create a bank: a memory apart from all others. One that exists keeps its memories."""
    return banks.SavedBank.model_validate(
        banks.put_bank(request, bank_id, banks.BankRequest(**given(locals())))
    )


@tool()
def get_bank(request: Request, bank_id: str) -> Any:
    """Read a bank's name, mission and settings."""
    bank = configuration.get_bank(bank_id)
    return {
        **dict(banks.BankProfile.model_validate(banks.profile(bank))),
        "config": config_of(bank).overrides,
    }


@tool()
def get_bank_stats(request: Request, bank_id: str) -> Any:
    """Count a bank's memories, documents and pending work."""
    return banks.get_stats(request, bank_id)


@tool("writes")
def update_bank(
    request: Request,
    bank_id: str,
    name: str | None = None,
    mission: str | None = None,
    config_updates: Annotated[dict[str, Any] | None, Field(description="Such as retain_mission.")] = None,
) -> Any:
    """Change a bank's name, mission or settings."""
    if "mcp_enabled_tools" in (config_updates or {}):
        raise InvalidInput("mcp_enabled_tools limits these tools, so they cannot change it.")
    if (config_updates or {}).get("retention_days") is not None:
        raise InvalidInput("retention_days erases memories, so set it with PATCH config or in the admin.")
    body = banks.BankRequest.model_validate({"name": name, "mission": mission, **(config_updates or {})})
    return banks.SavedBank.model_validate(banks.update_bank(request, bank_id, body))


@tool("destroys")
def delete_bank(request: Request, bank_id: str) -> Any:
    """Delete a bank and all that is in it, for good."""
    return banks.delete_bank(request, bank_id)


@tool("destroys")
def clear_memories(request: Request, bank_id: str, type: FactType | None = None) -> Any:
    """Delete all of a bank's memories and documents, or all memories of one type, for good."""
    return retain.clear_memories(request, bank_id, type)


@tool()
def list_memories(
    request: Request,
    bank_id: str,
    type: FactType | None = None,
    q: Annotated[str, Field(description="Part of the text.")] = "",
    tags: Tags = None,
    tags_match: TagsMatch = "any",
    limit: Limit = 100,
    offset: Count = 0,
) -> Any:
    """Page through memories, the latest first. To search by meaning, use recall."""
    query = memories.MemoryQuery(**given(locals(), "tags"), tags=tags or [])
    page = Page[memories.MemoryListItem].model_validate(memories.list_memories(request, bank_id, query))
    return page.model_dump(exclude_none=True)


@tool()
def get_memory(request: Request, bank_id: str, memory_id: str) -> Any:
    """Read one memory, with its entities and sources."""
    return memories.MemoryDetail.model_validate(memories.get_memory(request, bank_id, memory_id))


@tool("destroys")
def update_memory(
    request: Request,
    bank_id: str,
    memory_id: str,
    text: str | None = None,
    context: str | None = None,
    occurred_start: str | None = None,
    occurred_end: str | None = None,
    fact_type: Literal["world", "experience"] | None = None,
    entities: list[str] | None = None,
) -> Any:
    """Correct a fact, overwriting what it said. Times are in ISO 8601."""
    memories.update_memory(request, bank_id, memory_id, memories.MemoryUpdate(**given(locals(), "memory_id")))
    return get_memory(request, bank_id, memory_id)


@tool("destroys")
def invalidate_memory(
    request: Request, bank_id: str, memory_id: str, reason: str | None = None, restore: bool = False
) -> Any:
    """Hide a wrong fact from recall, or with `restore` bring it back."""
    body = memories.MemoryUpdate(
        state="valid" if restore else "invalidated", reason=None if restore else reason
    )
    memories.update_memory(request, bank_id, memory_id, body)
    return get_memory(request, bank_id, memory_id)


@tool()
def list_documents(request: Request, bank_id: str, q: str = "", limit: Limit = 100, offset: Count = 0) -> Any:
    """Page through the texts that were retained. `q` is part of an id or a text."""
    page = documents.list_documents(request, bank_id, documents.DocumentQuery(**given(locals())))
    return Page[documents.DocumentListItem].model_validate(page)


@tool()
def get_document(request: Request, bank_id: str, document_id: str) -> Any:
    """Read a document's whole text."""
    return documents.DocumentDetail.model_validate(documents.get_document(request, bank_id, document_id))


@tool("destroys")
def delete_document(request: Request, bank_id: str, document_id: str) -> Any:
    """Delete a document and its memories, for good."""
    return documents.delete_document(request, bank_id, document_id)


@tool()
def list_tags(request: Request, bank_id: str, q: str = "", limit: Limit = 100, offset: Count = 0) -> Any:
    """List tags, the most used first. In `q`, * stands for any text."""
    return entities.list_tags(request, bank_id, Paging(limit=limit, offset=offset), q)


@tool()
def list_operations(
    request: Request, bank_id: str, status: str | None = None, limit: Limit = 20, offset: Count = 0
) -> Any:
    """List background work, the newest first. A status is pending, processing, completed, failed or cancelled."""
    return operations.list_operations(request, bank_id, operations.OperationQuery(**given(locals())))


@tool()
def get_operation(request: Request, bank_id: str, operation_id: str) -> Any:
    """See how far a piece of background work has come."""
    return operations.get_operation(request, bank_id, operation_id)


@tool("destroys")
def cancel_operation(request: Request, bank_id: str, operation_id: str) -> Any:
    """Stop background work that has not ended."""
    return operations.cancel_operation(request, bank_id, operation_id)


@tool()
def list_directives(request: Request, bank_id: str, tags: Tags = None, active_only: bool = True) -> Any:
    """List the standing instructions that reflect follows."""
    page = directives.list_directives(request, bank_id, TaggedPaging(tags=tags or []), active_only)
    return Page[directives.DirectiveResponse].model_validate(page)


@tool("writes")
def create_directive(
    request: Request,
    bank_id: str,
    name: str,
    content: str,
    priority: int = 0,
    is_active: bool = True,
    tags: Tags = None,
) -> Any:
    """Add a standing instruction for reflect. A higher priority wins a conflict."""
    directive = directives.create_directive(request, bank_id, directives.DirectiveCreate(**given(locals())))
    return directives.DirectiveResponse.model_validate(directive)


@tool("destroys")
def delete_directive(request: Request, bank_id: str, directive_id: str) -> Any:
    """Delete a standing instruction."""
    return directives.delete_directive(request, bank_id, directive_id)
