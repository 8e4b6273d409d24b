"""The tools whose arguments or results differ from those of their route. A docstring is what the agent reads."""

from typing import Annotated, Any

from django.http import HttpRequest
from pydantic import Field

from hindsight.api import banks, config, memories, mental_models, pages
from hindsight.api.recall import RecallRequest, search
from hindsight.api.reflect import ReflectRequest, ask
from hindsight.api.retain import Described
from hindsight.api.wire import Count, In, TaggedPaging, TagsMatch, attributes
from memory import api
from memory.errors import InvalidInput
from memory.models import Bank

ModelId = Annotated[str, Field(description="An id from list_mental_models.")]
Automatic = Annotated[bool | None, Field(description="Whether it is refreshed by itself as memories change.")]
Folder = Annotated[str | None, Field(description="A folder's id, or `root` for the top.")]


def brief(memory: api.Recalled) -> dict[str, Any]:
    """Without empty fields and scores, which would only fill the agent's context."""
    names = ("id", "text", "fact_type", "context", "tags", "metadata", "document_id", "superseded_by")
    times = ("mentioned_at", "occurred_start", "occurred_end", "superseded_at")
    return {name: value for name in (*names, *times) if (value := getattr(memory, name))}


class Item(Described):
    content: str | list[dict[str, Any]] = Field(
        description="What to remember, in sentences that stand alone; or {role, content} messages."
    )


def retain(bank_id: str, item: Item) -> Any:
    """Store something in long-term memory. It can be recalled as soon as this returns."""
    done = api.retain(bank_id, **item.given(), observation_scopes=config.default_scopes(bank_id))
    return {"document_id": done.document_ids[0], "facts_added": done.facts_added}


def recall(bank_id: str, body: RecallRequest) -> Any:
    """Search long-term memory by meaning, keywords, names and time. The best matches come first."""
    return {"results": [brief(memory) for memory in search(bank_id, body).results]}


def reflect(request: HttpRequest, bank_id: str, body: ReflectRequest) -> Any:
    """Get one answer drawn from many memories, with its sources. Slower than recall."""
    answer = ask(request, bank_id, body)
    sources = [brief(memory) for memory in answer.based_on.memories]
    return {"text": answer.text, "extractive": answer.extractive, "based_on": sources}


def create_bank(bank_id: str, name: str | None = None, mission: str | None = None) -> Any:
    """Create a bank: a memory apart from all others. One that exists keeps its memories."""
    return banks.put_bank(bank_id, banks.BankRequest(name=name, mission=mission))


def get_bank(bank: Bank) -> Any:
    """Read a bank's name, mission and settings."""
    return {**banks.profile(bank), "config": config.overrides_of(bank)}


def update_bank(
    bank: Bank,
    name: str | None = None,
    mission: str | None = None,
    config_updates: Annotated[dict[str, Any] | None, Field(description="Such as retain_mission.")] = None,
) -> Any:
    """Change a bank's name, mission or settings."""
    updates = config_updates or {}
    if "mcp_enabled_tools" in updates:
        raise InvalidInput("mcp_enabled_tools limits these tools, so they cannot change it.")
    if updates.get("retention_days") is not None:
        raise InvalidInput("retention_days erases memories, so set it with PATCH config or in the admin.")
    return banks.update_bank(bank, banks.BankRequest(**{"name": name, "mission": mission, **updates}))


def invalidate_memory(bank: Bank, memory_id: str, reason: str | None = None, restore: bool = False) -> Any:
    """Hide a wrong fact from recall, or with `restore` bring it back."""
    body = (
        memories.MemoryUpdate(state="valid")
        if restore
        else memories.MemoryUpdate(state="invalidated", reason=reason)
    )
    return memories.MemoryDetail.model_validate(memories.update_memory(bank, memory_id, body))


def list_mental_models(
    bank: Bank,
    tags: Annotated[list[str] | None, Field(description="Only models with one of these tags.")] = None,
    offset: Annotated[Count, Field(description="A page holds 100.")] = 0,
) -> Any:
    """List the mental models: stored answers to standing questions."""
    page = mental_models.list_mental_models(bank, TaggedPaging(tags=tags or [], offset=offset), "content")
    items = [attributes(model, "id", "name", "source_query", "tags", "is_stale") for model in page["items"]]
    return {"items": items, "total": page["total"]}


def get_mental_model(bank: Bank, mental_model_id: ModelId) -> Any:
    """Read a mental model. If `is_stale` is true, memories have changed since it was written."""
    return mental_models.get_mental_model(bank, mental_model_id, "content").model_dump(exclude_none=True)


def get_knowledge_page(bank_id: str, page_id: str) -> Any:
    """Read a knowledge page as Markdown."""
    page = pages.get_page(bank_id, page_id)
    return {name: page[name] for name in ("id", "name", "is_stale", "markdown")}


class Definition(In):
    """A mental model's or a page's, with the commonest parts of its `trigger` as arguments of their own."""

    name: str | None = None
    source_query: str | None = None
    parent_id: Folder = None
    tags: list[str] | None = Field(
        default=None, description="It draws only on memories that match these tags."
    )
    tags_match: TagsMatch | None = None
    max_tokens: int | None = None
    refresh_after_consolidation: Automatic = None
    trigger: dict[str, Any] = Field(default={}, description="Such as fact_types or refresh_cron.")

    def body(self) -> dict[str, Any]:
        body = self.given()
        flat = {
            name: body.pop(name) for name in ("refresh_after_consolidation", "tags_match") if name in body
        }
        if self.parent_id in ("root", ""):
            body["parent_id"] = None
        return body | {"trigger": self.trigger | flat}


class NewDefinition(Definition):
    name: str
    source_query: str


def create_mental_model(bank_id: str, given: NewDefinition, mental_model_id: str | None = None) -> Any:
    """Keep a stored answer to the standing question `source_query`. It is written in the background."""
    return mental_models.create_mental_model(
        bank_id, mental_models.ModelCreate(id=mental_model_id, **given.body())
    )


def update_mental_model(bank: Bank, mental_model_id: ModelId, given: Definition) -> Any:
    """Change a mental model's definition. Its content follows at the next refresh."""
    mental_models.update_mental_model(bank, mental_model_id, mental_models.ModelUpdate(**given.body()))
    return get_mental_model(bank, mental_model_id)


def create_knowledge_page(bank_id: str, given: NewDefinition) -> Any:
    """Add a page that answers the question `source_query`. It is written in the background, and kept current."""
    return pages.create_page(bank_id, pages.PageCreate(**given.body()))


def create_knowledge_folder(bank_id: str, name: str, parent_id: Folder = None) -> Any:
    """Add a folder for knowledge pages."""
    parent_id = None if parent_id == "root" else parent_id
    return pages.create_folder(bank_id, pages.FolderCreate(name=name, parent_id=parent_id))


def update_knowledge_node(bank_id: str, node_id: str, given: Definition) -> Any:
    """Rename or move a page or folder, or change what a page answers."""
    return pages.update_node(bank_id, node_id, pages.NodeUpdate(**given.body()))
