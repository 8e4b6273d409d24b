"""Knowledge pages, through the published client where it has a call."""

import pytest
import yaml

from consolidation.api import create_folder, create_page, export_pages, update_node
from consolidation.models import KnowledgeNode, MentalModel
from consolidation.pages.search import search_pages
from memory import api, testing
from memory.errors import Conflict, InvalidInput

PAGES, TREE = "knowledge-base/pages", "knowledge-base/tree"


def test_the_client_builds_reads_searches_and_deletes_a_tree(hs):
    hs.retain("acme", "We chose PostgreSQL for the queue.", tags=["decision"])
    hs.retain("acme", "Lunch is at noon.", tags=["office"])
    folder = hs.create_knowledge_folder("acme", "Engineering")
    page = hs.create_knowledge_page(
        "acme", "Decisions", "What did we choose?", parent_id=folder.id, tags=["decision"]
    )
    hs.create_knowledge_page("acme", "Office", "When is lunch?", tags=["office"])
    assert "No content yet" in hs.get_knowledge_page("acme", page.page_id).markdown
    testing.drain()

    engineering, office = hs.get_knowledge_base_tree("acme").roots
    [node] = engineering.children
    assert (node.description, node.is_stale, office.kind) == ("What did we choose?", False, "page")
    assert "PostgreSQL" in hs.get_knowledge_page("acme", page.page_id).body
    [hit] = hs.search_knowledge_base("acme", "postgresql").results
    assert hit.id == page.page_id and "We chose PostgreSQL" in hit.snippet
    paths = [file.path for file in hs.export_knowledge_base("acme").files]
    assert paths == ["index.md", "engineering/decisions.md", "office.md"]
    assert hs.update_knowledge_node("acme", page.page_id, source_query="Why?").description == "Why?"

    hs.delete_knowledge_node("acme", folder.id)
    assert [model.name for model in MentalModel.objects.all()] == ["Office"]


def test_a_page_follows_new_facts_and_forgetting(call):
    api.retain("acme", "The codeword is PLUM7.", document_id="secret")
    body = {
        "name": "Codes",
        "source_query": "What is the codeword?",
        "trigger": {"fact_types": ["observation"]},
    }
    page = f"{PAGES}/{call.ok('POST', PAGES, body)['page_id']}"
    testing.drain()
    assert "PLUM7" in call.ok("GET", page)["body"]

    api.retain("acme", "The spare codeword is FIG2.")
    assert call.ok("GET", page)["is_stale"]
    testing.drain()
    assert "FIG2" in call.ok("GET", page)["body"] and not call.ok("GET", page)["is_stale"]

    api.forget("acme", document_id="secret")
    for path in (page, "knowledge-base/export", "knowledge-base/search?q=codeword"):
        assert "PLUM7" not in call("GET", path).text


def test_a_name_is_taken_once_in_a_folder_and_a_refusal_leaves_no_model(call):
    body = {"name": "Notes", "source_query": "What?"}
    folder = call.ok("POST", "knowledge-base/folders", {"name": "Old"})["id"]
    moved = call.ok("POST", PAGES, {**body, "parent_id": folder})["page_id"]
    call.ok("POST", PAGES, body)

    assert call("POST", PAGES, {**body, "name": " notes"}).status_code == 409
    assert call("PATCH", f"knowledge-base/nodes/{moved}", {"parent_id": None}).status_code == 409
    top = call.ok("PATCH", f"knowledge-base/nodes/{moved}", {"parent_id": None, "name": "More"})
    assert top["parent_id"] is None and MentalModel.objects.get(page=moved).name == "More"
    assert call.ok("GET", "mental-models")["total"] == 2
    assert call.ok("GET", "mental-models?exclude_knowledge_pages=true")["total"] == 0


def test_the_tree_stays_a_tree_inside_its_bank(call):
    outer = create_folder("acme", "Outer")
    inner = create_folder("acme", "Inner", parent_id=outer.pk)
    page = create_page("acme", "Page", source_query="What?", parent_id=inner.pk, tags=["a"])
    foreign = create_folder("other", "Theirs")
    for parent, message in [(inner, "into itself"), (outer, "into itself"), (page, "is a page")]:
        with pytest.raises(InvalidInput, match=message):
            update_node(outer, parent_id=parent.pk)
    with pytest.raises(Conflict):
        create_folder("acme", "Outer")
    assert call("PATCH", f"knowledge-base/nodes/{page.pk}", {"parent_id": str(foreign.pk)}).status_code == 404
    assert "is a folder" in call.refused("PATCH", f"knowledge-base/nodes/{inner.pk}", {"tags": ["a"]})
    assert call.ok("GET", f"{TREE}?tags=b")["roots"] == []
    assert call.ok("GET", f"{TREE}?tags=a")["roots"][0]["children"][0]["children"][0]["name"] == "Page"

    call.ok("DELETE", f"mental-models/{page.mental_model.slug}")
    assert not KnowledgeNode.objects.filter(pk=page.pk).exists()


def test_no_name_breaks_out_of_its_path_or_its_front_matter(db):
    names = ["../../etc/passwd", "index", 'a"\n---\nb: 1', "???", "!!!", "设计"]
    for name in names:
        create_page("acme", name, source_query="x: y\n---")

    files = export_pages("acme")

    del files["index.md"]
    assert set(files) == {"etcpasswd.md", "index-2.md", "a-b-1.md", "page.md", "page-2.md", "设计.md"}
    assert {yaml.safe_load(text.split("\n---\n")[0])["title"] for text in files.values()} == set(names)


def test_a_page_is_found_by_what_its_sources_mean(db, real_embeddings):
    for name, text in [("Fleet", "Our lorries are serviced every spring."), ("Food", "Lunch is at noon.")]:
        api.retain("acme", text, tags=[name])
        create_page("acme", name, source_query=text, tags=[name])
    testing.drain()
    assert [hit.node.name for hit in search_pages("acme", "When do trucks get maintenance?")] == ["Fleet"]
