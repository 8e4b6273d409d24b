"""The MCP tools for mental models and knowledge pages."""

from typing import Annotated, Any

from django.http import HttpRequest as Request
from pydantic import Field

from hindsight.api import mental_models, pages
from hindsight.api.tools.registry import Tags, given, tool
from hindsight.api.wire import Count, TagsMatch

ModelId = Annotated[str, Field(description="An id from list_mental_models.")]
ScopeTags = Annotated[Tags, Field(description="It draws only on memories that match these tags.")]
Automatic = Annotated[bool | None, Field(description="Whether it is refreshed by itself as memories change.")]
Trigger = Annotated[dict[str, Any] | None, Field(description="Such as fact_types or refresh_cron.")]
Folder = Annotated[str | None, Field(description="A folder's id, or `root` for the top.")]


def body_of(arguments: dict[str, Any], *but: str) -> dict[str, Any]:
    """A tool's flat arguments as a request's body, which has a `trigger`."""
    body = {name: value for name, value in given(arguments, *but).items() if value is not None}
    trigger = body.pop("trigger", {})
    for name in ("trigger_refresh_after_consolidation", "refresh_after_consolidation", "tags_match"):
        if name in body:
            trigger[name.removeprefix("trigger_")] = body.pop(name)
    if body.get("parent_id") in ("root", ""):
        body["parent_id"] = None
    return body | ({"trigger": trigger} if trigger else {})


@tool()
def list_mental_models(
    request: Request,
    bank_id: str,
    tags: Annotated[Tags, Field(description="Only models with one of these tags.")] = None,
    offset: Annotated[Count, Field(description="A page holds 100.")] = 0,
) -> Any:
    """List the mental models: stored answers to standing questions."""
    models = mental_models.models_of(bank_id, tags)
    items = [
        {"id": m.slug, "name": m.name, "source_query": m.source_query, "tags": m.tags, "is_stale": m.is_stale}
        for m in models[offset : offset + 100]
    ]
    return {"items": items, "total": models.count()}


@tool()
def get_mental_model(request: Request, bank_id: str, mental_model_id: ModelId) -> Any:
    """Read a mental model. If `is_stale` is true, memories have changed since it was written."""
    model = mental_models.get_mental_model(request, bank_id, mental_model_id, "content")
    return model.model_dump(exclude_none=True)


@tool("writes")
def create_mental_model(
    request: Request,
    bank_id: str,
    name: str,
    source_query: str,
    mental_model_id: str | None = None,
    tags: ScopeTags = None,
    tags_match: TagsMatch | None = None,
    max_tokens: int | None = None,
    trigger_refresh_after_consolidation: Automatic = None,
    trigger: Trigger = None,
) -> Any:
    """Keep a stored answer to the standing question `source_query`. It is written in the background."""
    body = mental_models.ModelCreate(id=mental_model_id, **body_of(locals(), "mental_model_id"))
    return mental_models.create_mental_model(request, bank_id, body)


@tool("writes")
def update_mental_model(
    request: Request,
    bank_id: str,
    mental_model_id: ModelId,
    name: str | None = None,
    source_query: str | None = None,
    tags: ScopeTags = None,
    tags_match: TagsMatch | None = None,
    max_tokens: int | None = None,
    trigger_refresh_after_consolidation: Automatic = None,
    trigger: Trigger = None,
) -> Any:
    """Change a mental model's definition. Its content follows at the next refresh."""
    body = mental_models.ModelUpdate(**body_of(locals(), "mental_model_id"))
    mental_models.update_mental_model(request, bank_id, mental_model_id, body)
    return get_mental_model(request, bank_id, mental_model_id)


@tool("destroys")
def delete_mental_model(request: Request, bank_id: str, mental_model_id: ModelId) -> Any:
    """Delete a mental model and its history. The memories stay."""
    return mental_models.delete_mental_model(request, bank_id, mental_model_id)


@tool("writes")
def refresh_mental_model(request: Request, bank_id: str, mental_model_id: ModelId) -> Any:
    """Rewrite a mental model in the background. Read it again shortly."""
    return mental_models.refresh_mental_model(request, bank_id, mental_model_id)


@tool("destroys")
def clear_mental_model(request: Request, bank_id: str, mental_model_id: ModelId) -> Any:
    """Empty a mental model, so that its next refresh starts from nothing."""
    return mental_models.clear_mental_model(request, bank_id, mental_model_id)


@tool()
def get_knowledge_base_tree(
    request: Request, bank_id: str, tags: Tags = None, tags_match: TagsMatch = "any"
) -> Any:
    """List the folders and knowledge pages: a wiki that is written from the memories."""
    tree = pages.Tree.model_validate(pages.get_tree(request, bank_id, tags, tags_match))
    return tree.model_dump(exclude_defaults=True)


@tool()
def search_knowledge_base(
    request: Request,
    bank_id: str,
    query: str,
    limit: Annotated[int, Field(ge=1, le=50)] = 10,
    tags: Tags = None,
    tags_match: TagsMatch = "any",
) -> Any:
    """Find knowledge pages by words or meaning. Read one with get_knowledge_page."""
    return pages.search_pages(request, bank_id, query, limit, tags, tags_match)


@tool()
def get_knowledge_page(request: Request, bank_id: str, page_id: str) -> Any:
    """Read a knowledge page as Markdown."""
    page = pages.get_page(request, bank_id, page_id)
    return {name: page[name] for name in ("id", "name", "is_stale", "markdown")}


@tool("writes")
def create_knowledge_page(
    request: Request,
    bank_id: str,
    name: str,
    source_query: str,
    parent_id: Folder = None,
    tags: ScopeTags = None,
    max_tokens: int | None = None,
    refresh_after_consolidation: Automatic = None,
    trigger: Trigger = None,
) -> Any:
    """Add a page that answers the question `source_query`. It is written in the background, and kept current."""
    return pages.create_page(request, bank_id, pages.PageCreate(**body_of(locals()))).value


@tool("writes")
def create_knowledge_folder(request: Request, bank_id: str, name: str, parent_id: Folder = None) -> Any:
    """Add a folder for knowledge pages."""
    return pages.create_folder(request, bank_id, pages.FolderCreate(**body_of(locals()))).value


@tool("writes")
def update_knowledge_node(
    request: Request,
    bank_id: str,
    node_id: str,
    name: str | None = None,
    parent_id: Folder = None,
    source_query: str | None = None,
    tags: ScopeTags = None,
    max_tokens: int | None = None,
    refresh_after_consolidation: Automatic = None,
    trigger: Trigger = None,
) -> Any:
    """Rename or move a page or folder, or change what a page answers."""
    return pages.update_node(request, bank_id, node_id, pages.NodeUpdate(**body_of(locals(), "node_id")))


@tool("destroys")
def delete_knowledge_node(request: Request, bank_id: str, node_id: str) -> Any:
    """Delete a page, or a folder with all that is in it. The memories stay."""
    return pages.delete_node(request, bank_id, node_id)
