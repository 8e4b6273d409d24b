"""Knowledge pages and their folders."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from ninja import Query
from pydantic import Field

from consolidation import api
from consolidation.pages import search
from consolidation.pages.markdown import as_markdown, page_type
from consolidation.pages.tree import Branch, get_node, read_tree, walk
from hindsight.api.config import http_options
from hindsight.api.mental_models import ModelUpdate, first_refresh, model_defaults
from hindsight.api.routing import Router
from hindsight.api.triggers import Trigger, trigger_of
from hindsight.api.wire import Done, In, Out, Tagged, attributes
from memory.errors import NotFound

router = Router(tags=["Knowledge pages"])


class FolderCreate(In):
    name: str
    parent_id: str | None = None


class NodeUpdate(ModelUpdate):
    null_clears = ("parent_id",)
    parent_id: str | None = Field(default=None, description="Null moves it to the top.")


class PageCreate(NodeUpdate):
    name: str
    source_query: str


class Node(Out):
    id: UUID
    kind: Literal["folder", "page"]
    name: str
    parent_id: UUID | None
    timestamp: datetime
    mental_model_id: str | None = None
    managed: bool = False
    description: str | None = None
    tags: list[str] = []
    is_stale: bool | None = None
    last_refresh_failed_at: datetime | None = None
    trigger: dict[str, Any] | None = None
    children: list["Node"] = []


class ChangedNode(Node):
    notes: list[str] = []


class Tree(Out):
    roots: list[Node]


class PageSearch(Tagged):
    q: str
    limit: int = Field(default=10, ge=1, le=50)


def shown(branch: Branch) -> dict[str, Any]:
    node, model = branch.node, branch.model
    shared = {"id": node.pk, "name": node.name, "parent_id": node.parent_id}
    if not model:
        children = [shown(child) for child in branch.children]
        return {**shared, "kind": "folder", "timestamp": node.created_at, "children": children}
    return {
        **shared,
        "kind": "page",
        "timestamp": model.last_refreshed_at or node.created_at,
        "mental_model_id": model.slug,
        "description": model.source_query,
        **attributes(model, "tags", "is_stale", "last_refresh_failed_at"),
        "trigger": trigger_of(model),
    }


@router.get("knowledge-base/tree", response=Tree)
def get_tree(bank_id: str, query: Query[Tagged]) -> Any:
    """List the folders and knowledge pages: a wiki that is written from the memories."""
    return {"roots": [shown(branch) for branch in read_tree(bank_id, query.scope())]}


@router.post("knowledge-base/folders", response={201: Node})
def create_folder(bank_id: str, body: FolderCreate) -> Any:
    """A name that its parent already holds gets 409."""
    return shown(Branch(api.create_folder(bank_id, body.name, parent_id=body.parent_id), None))


@router.post("knowledge-base/pages", response={201: dict})
def create_page(bank_id: str, body: PageCreate) -> Any:
    """Create it, and the bank if need be, and queue its first refresh. A name that is taken gets 409."""
    trigger = Trigger.model_validate(http_options(bank_id).get("knowledge_page_default_trigger", {}))
    node = api.create_page(bank_id, **model_defaults(bank_id) | trigger.as_fields() | body.as_fields())
    assert node.mental_model
    ids = {"mental_model_id": node.mental_model.slug, "operation_id": first_refresh(node.mental_model)}
    return {"page_id": node.pk, **ids, "notes": body.trigger.notes()}


@router.get("knowledge-base/pages/{page_id}")
def get_page(bank_id: str, page_id: str) -> Any:
    node = get_node(bank_id, page_id)
    if not (model := node.mental_model):
        raise NotFound(f"{node.name!r} is a folder, not a page.")
    fields = shown(Branch(node, model))
    return {
        **{name: value for name, value in fields.items() if name not in ("kind", "trigger")},
        "type": page_type(model),
        "body": model.content,
        "markdown": as_markdown(node, model, if_empty=model.note or "No content yet."),
    }


@router.patch("knowledge-base/nodes/{node_id}", response=ChangedNode)
def update_node(bank_id: str, node_id: str, body: NodeUpdate) -> Any:
    """Only what is given changes. A page whose question or scope changes is stale until it is refreshed."""
    node = api.update_node(get_node(bank_id, node_id), **body.as_fields())
    branch = next((b for b in walk(read_tree(bank_id)) if b.node == node), Branch(node, node.mental_model))
    return {**shown(branch), "notes": body.trigger.notes()}


@router.delete("knowledge-base/nodes/{node_id}", response=Done)
def delete_node(bank_id: str, node_id: str) -> Done:
    """Delete a page, or a folder with all that is in it. The memories stay."""
    api.delete_node(get_node(bank_id, node_id))
    return Done()


@router.get("knowledge-base/search")
def search_pages(bank_id: str, query: Query[PageSearch]) -> Any:
    """Find knowledge pages by words or meaning. A result's `id` is that of its page."""
    results = [
        {
            "id": hit.node.pk,
            "name": hit.node.name,
            "mental_model_id": hit.model.slug,
            "source_query": hit.model.source_query,
            "snippet": hit.snippet,
            "score": hit.score,
            "updated_at": hit.model.last_refreshed_at,
            "is_stale": hit.model.is_stale,
        }
        for hit in search.search_pages(bank_id, query.q, scope=query.scope(), limit=query.limit)
    ]
    return {"results": results, "total": len(results)}


@router.get("knowledge-base/export")
def export_pages(bank_id: str) -> Any:
    """Every page as a Markdown file, and an index."""
    return {"files": [{"path": path, "content": text} for path, text in api.export_pages(bank_id).items()]}
