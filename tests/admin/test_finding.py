"""Search in the memory list, the marks on what no longer holds, and links that agree with their counts."""

import re
from html import unescape

from memory.admin.kit import search
from memory.admin.pages import documents, graphs
from memory.api import retain, supersede, update_memory
from memory.models import Document, MemoryUnit
from memory.templatetags.hindsight_admin import page_url
from memory.testing import drain
from tests.admin.sample import text, url


def fact(words):
    return MemoryUnit.objects.get(text__contains=words)


def test_what_holds_the_typed_text_comes_first(db, found):
    retain("acme", ["We shipped it 🎉", "Mia keeps an axolotl.", "An axle broke.", "We had a party."])
    assert found(q="🎉")[0] == "We shipped it 🎉"
    assert found(q="AXOL")[0] == "Mia keeps an axolotl."
    assert found(q="%") == []


def test_a_filter_loses_no_match_to_better_ones_outside_it(real_embeddings, db, found, monkeypatch):
    monkeypatch.setattr(search, "RECALLED", 3)
    retain("acme", [f"Depot {n} shuts at six." for n in range(8)])
    retain("acme", ["The warehouse closes in the evening.", "Cats purr."], timestamp="2020-05-01")
    assert found(q="When does the depot shut?", until="2021-01-01") == [
        "The warehouse closes in the evening."
    ]


def test_replaced_and_invalidated_facts_are_marked_in_the_list_and_on_their_document(db, admin_client):
    days = {"Rent is 900.": "2024-01-01", "Rent is 950.": "2024-06-01", "Pets are banned.": "2024-01-01"}
    retain("acme", [{"content": said, "timestamp": day} for said, day in days.items()], document_id="lease")
    supersede("acme", fact("900").pk, by=fact("950").pk)
    update_memory("acme", fact("Pets").pk, invalidated=True)

    listed = text(admin_client.get(page_url("memory.memoryunit")))
    assert (
        "Rent is 900. world waiting replaced acme" in listed and "Rent is 950. world waiting acme" in listed
    )
    assert "Pets are banned. world invalidated acme" in listed
    shown = text(admin_client.get(url(Document.objects.get())))
    assert re.findall(r"as a fact (\w+)", shown) == ["replaced", "Pets", "invalidated"]


def test_comes_from_opens_the_passage(db, admin_client, monkeypatch):
    monkeypatch.setattr(documents, "PASSAGES_PER_PAGE", 2)
    retain("acme", [f"Gate {n} is open." for n in range(6)], document_id="gates")
    link = re.search(r'Comes from <small><a href="([^"]*)"', admin_client.get(url(fact("Gate 4"))).text)[1]
    opened = admin_client.get(link)
    assert re.search(rf'id="{link.partition("#")[2]}">\s*<blockquote[^>]*>Gate 4', opened.text)
    assert "Gate 0" not in text(opened)


def test_each_count_of_the_graphs_is_that_of_its_list(db, admin_client, monkeypatch):
    monkeypatch.setattr(graphs, "LATEST_FACTS", 2)
    for said in (
        "We sent Ann to Leeds.",
        "We paid Ann in Leeds.",
        "We met Ann in Leeds.",
        "We saw Ann in York.",
    ):
        retain("acme", said, tags=["Trips"])
    retain("acme", ["We rang Ann in Leeds.", "We lost Ann in Leeds."])
    update_memory("acme", fact("lost").pk, invalidated=True)

    for query in ("", "q=eeds", "tag=trip"):
        page = admin_client.get(f"{page_url('memory.bank', 'graphs', 'acme')}?{query}").text
        counts = re.findall(r'<a href="([^"]*)"[^>]*>\s*<title>[^<]*: (\d+)</title>', page)
        assert len(counts) >= 3
        for link, count in counts:
            assert admin_client.get(unescape(link)).context["cl"].result_count == int(count), link


def test_the_playground_retains_on_a_date(db, admin_client):
    retain("acme", "One.")
    form = {"content": "I flew home yesterday.", "timestamp": "2024-03-05"}
    admin_client.post(f"{page_url('memory.bank', 'playground', 'acme')}?verb=retain", form)
    drain()
    assert f"{fact('flew').mentioned_at:%F} {fact('flew').occurred_start:%F}" == "2024-03-05 2024-03-04"
