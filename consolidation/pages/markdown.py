"""Knowledge pages as Markdown files."""

import json
from collections.abc import Iterator
from itertools import count

from django.utils.text import slugify

from consolidation.context.wording import MARKDOWN
from consolidation.models import KnowledgeNode, MentalModel
from consolidation.pages.tree import Branch, read_tree
from memory.events.recording import record

INDEX = "index.md"


def page_type(model: MentalModel) -> str:
    return next((tag[5:] for tag in model.tags if tag.startswith("type:")), "knowledge-page")


def as_markdown(node: KnowledgeNode, model: MentalModel, if_empty: str = "") -> str:
    """With front matter. Its values are JSON, which is also YAML, so no name can break out of it."""
    front = {
        "id": str(node.pk),
        "type": page_type(model),
        "title": node.name,
        "description": model.source_query,
        "tags": model.tags,
        "timestamp": (model.last_refreshed_at or model.created_at).isoformat(),
        "stale": model.is_stale,
    }
    lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in front.items()]
    return "\n".join(["---", *lines, "---", "", model.content or if_empty]).rstrip() + "\n"


def export_pages(bank_id: str) -> dict[str, str]:
    """Each page's Markdown by a relative path that mirrors the folders, and an `index.md` that links to them."""
    files, index = {}, [f"# {as_text(bank_id)}", ""]
    for path, branch in _paths(read_tree(bank_id, with_content=True), ""):
        bullet, name = "  " * path.count("/") + "-", as_text(branch.node.name)
        if branch.model:
            files[f"{path}.md"] = as_markdown(branch.node, branch.model)
            name = name.replace("]", r"\]")
            index.append(f"{bullet} [{name}]({path}.md): {as_text(branch.model.source_query)}")
        else:
            index.append(f"{bullet} **{name}**")
    record(bank_id, "export", by="pages", counts={"pages": len(files)})
    return {INDEX: "\n".join(index) + "\n", **files}


def as_text(text: str) -> str:
    return MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))


def _paths(branches: list[Branch], folder: str) -> Iterator[tuple[str, Branch]]:
    taken = {INDEX.removesuffix(".md")}
    for branch in branches:
        slug = slugify(branch.node.name, allow_unicode=True)[:60] or "page"
        names = (slug if n == 1 else f"{slug}-{n}" for n in count(1))
        taken.add(name := next(name for name in names if name not in taken))
        yield folder + name, branch
        yield from _paths(branch.children, f"{folder}{name}/")
