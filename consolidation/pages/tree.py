"""Creating, moving and deleting knowledge pages and their folders. A page's text is its mental model's."""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from consolidation.mental_models import definitions
from consolidation.models import KnowledgeNode, MentalModel
from memory.banks.configuration import creating_bank, get_bank, holding_bank
from memory.errors import InvalidInput, NotFound
from memory.events.recording import record_setting
from memory.inputs.scope import Scope
from memory.inputs.values import assign, parse_text, quoted

MAX_DEPTH = 16
PAGE_DEFAULTS = {"max_tokens": 4096, "refresh_after_consolidation": True}

NodeId = uuid.UUID | str


def create_folder(bank_id: str, name: str, *, parent_id: NodeId | None = None) -> KnowledgeNode:
    """Create it, and the bank if need be. A name that its parent already holds is a Conflict."""
    return _create(bank_id, name, parent_id, None)


def create_page(
    bank_id: str, name: str, *, source_query: str, parent_id: NodeId | None = None, **options: Any
) -> KnowledgeNode:
    """Create a page and queue its first refresh. `options` are those of `create_mental_model`."""
    defaults = PAGE_DEFAULTS | ({"refresh_after_consolidation": False} if options.get("refresh_cron") else {})
    return _create(bank_id, name, parent_id, {**defaults, **options, "source_query": source_query})


@creating_bank
def _create(bank_id: str, name: str, parent_id: NodeId | None, model: dict[str, Any] | None) -> KnowledgeNode:
    node = KnowledgeNode(bank_id=bank_id)
    _place(node, name, parent_id)
    if model is not None:
        node.mental_model = definitions.create_mental_model(bank_id, name=node.name, **model)
    node.save(force_insert=True)
    record_setting(node, "created")
    return node


@holding_bank
def update_node(node: KnowledgeNode, **changes: Any) -> KnowledgeNode:
    """Set `name`, `parent_id` (None is the top) and, for a page, its mental model's fields."""
    current, fields = get_node(node.bank_id, node.pk), dict(changes)
    _place(current, fields.pop("name", current.name), fields.pop("parent_id", current.parent_id))
    current.save(update_fields=["name", "parent"])
    record_setting(current, "updated")
    if current.mental_model:
        fields |= {"name": current.name} if "name" in changes else {}
        current.mental_model = definitions.update_mental_model(current.mental_model, **fields)
    elif fields:
        raise InvalidInput(f"{quoted(current.name)} is a folder, and has no {min(fields)}.")
    return current


@holding_bank
def delete_node(node: KnowledgeNode) -> None:
    """Delete a page, or a folder with all that is in it. The memories stay."""
    doomed = within(get_node(node.bank_id, node.pk))
    for model in MentalModel.objects.filter(page__in=doomed).defer("content", "evidence"):
        definitions.delete_mental_model(model)
    KnowledgeNode.objects.filter(pk=node.pk).delete()
    record_setting(node, "deleted")


def get_node(bank_id: str, node_id: NodeId) -> KnowledgeNode:
    try:
        return get_bank(bank_id).knowledge_nodes.get(pk=uuid.UUID(str(node_id)))
    except (ValueError, KnowledgeNode.DoesNotExist):
        raise NotFound(f"Bank {quoted(bank_id)} has no page or folder {quoted(str(node_id))}.") from None


def _place(node: KnowledgeNode, name: str, parent_id: NodeId | None) -> None:
    assign(node, {"name": parse_text(name, "name").strip()}, ["name"])
    node.parent = get_node(node.bank_id, parent_id) if parent_id else None
    if node.parent and not node.parent.is_folder:
        raise InvalidInput(f"{quoted(node.parent.name)} is a page, and only a folder can hold others.")
    above = folders_above(node)
    if node in above:
        raise InvalidInput("A folder cannot be moved into itself.")
    if len(above) + len(_levels(node)) > MAX_DEPTH:
        raise InvalidInput(f"The tree is limited to {MAX_DEPTH} levels.")
    definitions.refuse_taken_name(node)


def folders_above(node: KnowledgeNode) -> list[KnowledgeNode]:
    """From the top down."""
    folders: list[KnowledgeNode] = []
    while node.parent and len(folders) < MAX_DEPTH:
        folders.insert(0, node := node.parent)
    return folders


def _levels(node: KnowledgeNode) -> list[list[uuid.UUID]]:
    levels = [[node.pk]]
    while len(levels) <= MAX_DEPTH and (
        children := list(KnowledgeNode.objects.filter(parent__in=levels[-1]).values_list("pk", flat=True))
    ):
        levels.append(children)
    return levels


def within(node: KnowledgeNode) -> list[uuid.UUID]:
    """The ids of a node and of all that is under it."""
    return [pk for level in _levels(node) for pk in level]


@dataclass
class Branch:
    node: KnowledgeNode
    model: MentalModel | None
    children: list["Branch"] = field(default_factory=list)


def read_tree(bank_id: str, scope: Scope | None = None, *, with_content: bool = False) -> list[Branch]:
    """Folders first, then by name. With a filter, only the pages that match and the folders that lead to them."""
    bank, matching = get_bank(bank_id), (scope or Scope()).tagged()
    pages = MentalModel.objects.with_staleness().filter(matching, bank=bank, page__isnull=False)
    models: dict[Any, MentalModel] = {
        model.pk: model for model in (pages if with_content else pages.defer("content", "evidence"))
    }
    children = defaultdict(list)
    for node in sorted(bank.knowledge_nodes.all(), key=lambda n: (not n.is_folder, n.name.casefold())):
        children[node.parent_id].append(node)

    def branches(parent_id: uuid.UUID | None) -> list[Branch]:
        found = (Branch(n, models.get(n.mental_model_id), branches(n.pk)) for n in children[parent_id])
        return [b for b in found if b.model or b.children or (b.node.is_folder and not matching)]

    return branches(None)


def walk(branches: list[Branch]) -> Iterator[Branch]:
    for branch in branches:
        yield branch
        yield from walk(branch.children)
