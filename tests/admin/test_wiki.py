"""Knowledge pages, graphs and merging entities."""

import io
import re
import zipfile

from consolidation.api import create_folder, create_page
from consolidation.models import KnowledgeNode, MentalModel
from memory.api import configure_bank, retain
from memory.models import Entity
from memory.templatetags.hindsight_admin import page_url
from memory.testing import drain
from tests.admin.sample import SHUTS, act, filled, links, text, url

NODES = "consolidation.knowledgenode"


def test_a_page_is_added_read_found_moved_downloaded_and_deleted(admin_client, depot):
    add = page_url(NODES, "add", bank="acme")
    admin_client.post(add, {"bank": "acme", "name": "Sites"})
    folder = KnowledgeNode.objects.get(name="Sites")
    form = {"bank": "acme", "parent": folder.pk, "name": "Hours", "source_query": "When does Leeds shut?"}
    assert "no content until" in text(admin_client.post(add, form, follow=True))
    assert "already holds" in text(admin_client.post(add, form | {"name": "hours"}))
    drain()
    page = KnowledgeNode.objects.get(name="Hours")

    shown = admin_client.get(url(page))
    assert SHUTS in text(shown) and "Sites / Hours" in text(shown) and "fresh" in text(shown)
    assert url(depot.observation) in shown.text and url(folder) in shown.text
    assert url(page) in admin_client.get(url(depot.bank)).text
    assert page in admin_client.get(page_url(NODES, q="six")).context["cl"].result_list
    retain("acme", "The Leeds depot shuts early on Fridays.")
    assert "new memories" in text(admin_client.get(url(page)))

    assert "into itself" in text(admin_client.post(url(folder), {"name": "Sites", "parent": folder.pk}))
    admin_client.post(url(page), {"name": "Opening hours", "parent": folder.pk})
    download = b"".join(admin_client.post(url(page, "download")).streaming_content)
    assert SHUTS in zipfile.ZipFile(io.BytesIO(download)).read("sites/opening-hours.md").decode()

    assert "inside them deleted 1" in text(admin_client.get(url(folder, "delete")))
    admin_client.post(url(folder, "delete"), {"post": "yes"})
    assert not MentalModel.objects.filter(pk=page.mental_model_id).exists()


def test_a_page_cannot_be_put_in_another_banks_folder(admin_client, depot):
    theirs = create_folder("rival", "Theirs")
    form = {"bank": "acme", "parent": theirs.pk, "name": "Mine"}
    assert "has no page or folder" in text(admin_client.post(page_url(NODES, "add", bank="rival"), form))


def test_sources_and_graphs_need_the_right_to_view_memories(staff, depot):
    page = create_page("acme", "Hours", source_query="When does the depot shut?")
    drain()
    reader = staff("view_knowledgenode", "view_bank")
    assert url(depot.observation) not in reader.get(url(page)).text
    assert reader.get(url(depot.bank, "graphs")).status_code == 403
    assert reader.post(url(page, "refresh")).status_code == 403


def test_graphs_draw_linked_nodes_and_bars_that_equal_their_lists(admin_client, depot):
    retain("acme", {"content": "Ines runs the depot.", "entities": ["<b>Ines", "Leeds"], "tags": ["staff"]})
    page = admin_client.get(url(depot.bank, "graphs"))

    assert {"<b>Ines", "Leeds"} <= {node.label for node in page.context["entities"]["nodes"]}
    memories = page.context["memories"]
    assert len({(node.x, node.y) for node in memories["nodes"]}) == depot.bank.units.count()
    assert {edge.kind for _, _, edge in memories["lines"]} == {"entity", "derived_from"}
    assert "<b>Ines" not in page.text and not re.search(r'(src|href)="(https?:)?//', page.text)
    for chart in page.context["charts"]:
        bar = chart["bars"][-1]["bar"]
        assert admin_client.get(bar.url).context["cl"].result_count == bar.count
    narrowed = admin_client.get(url(depot.bank, "graphs"), {"tag": "staff", "period": "1h"})
    assert [node.title for node in narrowed.context["memories"]["nodes"]] == ["Ines runs the depot."]
    assert "valid choice" in text(admin_client.get(url(depot.bank, "graphs"), {"period": "ever"}))


def test_an_operator_merges_entities_of_one_bank(admin_client, staff):
    for bank_id, name in [("acme", "Bob"), ("acme", "Robert Lund"), ("rival", "Bob")]:
        retain(bank_id, {"content": f"we met {name.lower()} today.", "entities": [name]})
    bob, robert, other = Entity.objects.order_by("bank", "key")

    assert "of one bank" in text(act(admin_client, "memory.entity", "merge", [bob, other], keep=bob.pk))
    assert "Which name stays?" in text(act(admin_client, "memory.entity", "merge", [bob, robert]))
    act(staff("view"), "memory.entity", "merge", [bob, robert], keep=robert.pk)
    assert Entity.objects.count() == 3
    act(admin_client, "memory.entity", "merge", [bob, robert], keep=robert.pk)

    assert set(Entity.objects.all()) == {robert, other} and robert.units.count() == 2
    retain("acme", {"content": "he called again.", "entities": ["Bob"]})
    assert robert.units.count() == 3
    assert "Other names: Bob" in text(admin_client.get(url(robert)))
    assert robert in admin_client.get(page_url("memory.entity", q="bob")).context["cl"].result_list


def test_a_banks_page_says_which_settings_wait_for_an_llm(admin_client, db, settings):
    bank = configure_bank("acme", retain_strategies={"git": {"retain_extraction_mode": "verbose"}})
    assert "wait for an LLM: retain strategies." in text(admin_client.get(url(bank)))
    settings.HINDSIGHT_LLM_MODEL = "some-model"
    assert "wait for an LLM" not in text(admin_client.get(url(bank)))


def test_a_document_is_reprocessed_from_its_page(admin_client, depot):
    assert "Reprocessing queued" in text(admin_client.post(url(depot.document, "reprocess"), follow=True))
    drain(raise_errors=True)
    assert depot.bank.operations.get(operation_type="reprocess").status == "completed"


def test_a_page_takes_its_models_new_name_unless_a_neighbour_has_it(admin_client, db):
    page = create_page("acme", "Hours", source_query="When?")
    create_folder("acme", "Sites")
    address = url(page.mental_model)
    admin_client.post(address, filled(admin_client.get(address), name="Opening hours"))
    refused = admin_client.post(address, filled(admin_client.get(address), name="sites"))
    assert "already holds" in text(refused)
    assert KnowledgeNode.objects.get(pk=page.pk).name == MentalModel.objects.get().name == "Opening hours"


def test_folders_are_chosen_by_path_wherever_add_is_opened(admin_client, db):
    for site in ("Leeds", "York"):
        notes = create_folder("acme", "Notes", parent_id=create_folder("acme", site).pk)
    page = create_page("acme", "Hours", source_query="When?", parent_id=notes.pk)
    [add] = [link for link in links(admin_client.get(url(page))) if "/add/?bank" in link]
    assert filled(admin_client.get(add))["parent"] == [str(notes.pk)]
    for address in (add, page_url(NODES, "add"), url(page)):
        assert re.findall(r">([^<]*Notes)</option>", admin_client.get(address).text) == [
            "Leeds / Notes",
            "York / Notes",
        ]
    admin_client.post(page_url(NODES, "add"), {"bank": "acme", "parent": notes.pk, "name": "Old"})
    assert KnowledgeNode.objects.get(name="Old").parent == notes
