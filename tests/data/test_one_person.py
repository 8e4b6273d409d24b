"""Finding, exporting and erasing all that is held about one person."""

import gzip
import io

import pytest
from django.core.management import call_command

from consolidation.api import create_mental_model, export_bank, import_bank
from memory import testing
from memory.api import forget, merge_entities, retain
from memory.errors import InvalidInput
from memory.models import Document, Entity, MemoryUnit
from tests.data.helpers import extract_sentences, traces
from tests.replay import replayed

pytestmark = pytest.mark.django_db

ANN, BOB = ["customer:ann"], ["customer:bob"]


@pytest.fixture
@replayed
def customers():
    """They share a document, a queued retain, and one of the two mental models."""
    said = [("Ann keeps bees in Tromsø.", ANN), ("Bob repairs a harpsichord.", BOB)] * 2
    retain("acme", [{"content": text, "tags": tags} for text, tags in said], document_id="chat")
    retain("acme", "Ann is on the Starter plan.", tags=ANN, key="plan", timestamp="2025-01-01")
    retain("acme", "Ann is on the Team plan.", tags=ANN, key="plan", timestamp="2025-06-01")
    create_mental_model("acme", name="Her hobbies", source_query="Who keeps bees?", tags=ANN)
    create_mental_model("acme", name="Everyone", source_query="Who keeps bees or repairs a harpsichord?")
    testing.drain()
    queued = [{"content": "Ann will move to Bergen.", "tags": ANN}, {"content": "Bob sails.", "tags": BOB}]
    retain("acme", queued, document_id="next", background=True)


def exported(**choice):
    export_bank("acme", stream := io.BytesIO(), **choice)
    return stream.getvalue()


def texts(bank="acme"):
    return sorted(MemoryUnit.objects.facts().filter(bank=bank).values_list("text", flat=True))


@pytest.mark.parametrize("choice", [{"tags": ANN}, {"entity": "Ann"}])
@pytest.mark.parametrize("readable", [False, True])
def test_an_export_has_all_of_theirs_and_nothing_of_anyone_else(customers, choice, readable):
    data = exported(**choice, readable=readable)
    text = (data if readable else gzip.decompress(data)).decode()
    assert all(part in text for part in ["Tromsø", "Starter", "Team", "Bergen", "Her hobbies"])
    assert not any(part in text.lower() for part in ["bob", "harpsichord", "sails"])


def test_their_archive_imports_as_a_bank_of_its_own(customers):
    import_bank(io.BytesIO(exported(tags=ANN)), "copy")
    assert MemoryUnit.objects.observations().filter(bank="copy", text__contains="bees").get().proof_count == 2
    testing.drain(raise_errors=True)
    assert texts("copy") == [text for text in texts() if text.startswith("Ann")]
    assert Document.objects.get(bank="copy", external_id="chat").tags == ANN


def test_the_command_writes_text_that_says_what_was_left_out(customers, tmp_path):
    path = tmp_path / "ann.txt"
    call_command("hindsight_export", "acme", path, "--tag", ANN[0], "--readable", stdout=io.StringIO())
    text = path.read_text()
    assert "2025-01-01 00:00 UTC | tags: customer:ann\n    Ann is on the Starter plan." in text
    assert "about other people too" in text


@pytest.mark.parametrize(
    "choice", [{"tags": []}, {"tags": [], "readable": True}, {"tags": [], "entity": "Ann"}]
)
def test_an_empty_choice_never_exports_the_whole_bank(customers, choice):
    with pytest.raises(InvalidInput):
        exported(**choice)


def test_an_entity_is_forgotten_under_other_peoples_tags():
    stays = ["Bob met Ilse Vartanyan.", "The gate is blue."]
    going = ["Bob met Ilse Varta.", "ask ilse  varta's team", "Ilse Varta: I like tea.\nIlse Varta: Green."]
    retain("acme", [*going, stays[0], {"content": stays[1], "context": "Call with Ilse Varta"}], tags=BOB)
    create_mental_model("acme", name="Bob", source_query="Whom did Bob meet?")
    testing.drain()
    retain("acme", "Ann: Is Ilse Varta in?\nBob: The van is late.\nAnn: Then we wait.", background=True)

    preview = forget("acme", entity="Ilse Varta", dry_run=True)
    assert (preview.facts, preview.queued_items, len(texts())) == (4, 1, 6)
    forget("acme", entity="Ilse Varta", if_unchanged=preview.fingerprint)

    testing.drain(raise_errors=True)
    assert texts() == sorted([*stays, "Bob: The van is late.", "Ann: Then we wait."])
    forget("acme", entity="Ilse Vartanyan")
    assert traces("Varta") == set()


def test_a_name_that_is_also_a_word_takes_only_the_person():
    retain("acme", ["The invoice went to Will.", "We will ship on Friday.", "Ask Willa."])
    assert forget("acme", entity="Will").facts == 1
    assert texts() == ["Ask Willa.", "We will ship on Friday."]


def test_a_name_is_found_in_a_script_without_spaces_and_is_never_a_pattern():
    retain("acme", ["我昨天见了王芳和她的同事。", "The C++ (v2) team met."])
    assert forget("acme", entity="T.e").facts == 0
    assert forget("acme", entity="王芳").facts == forget("acme", entity="C++ (v2)").facts == 1


def test_the_other_names_of_a_merged_entity_go_too():
    retain("acme", ["We called Margaret.", "We wrote to Peggy."])
    found = {entity.name: entity.pk for entity in Entity.objects.all()}
    merge_entities("acme", found["Peggy"], into=found["Margaret"])
    assert forget("acme", entity="Peggy").facts == 2


def test_a_passage_keeps_its_facts_about_others(monkeypatch):
    extract_sentences(monkeypatch)
    retain("acme", "Bob repairs clocks. He met Ilse there.", document_id="note")
    assert "clocks" not in exported(entity="Ilse", readable=True).decode()
    import_bank(io.BytesIO(exported(entity="Ilse")), "copy")
    assert texts("copy") == ["He met Ilse there."]
    assert forget("acme", entity="Ilse").passages_rewritten == 1
    assert Document.objects.get(bank="acme").text == "Bob repairs clocks."


@pytest.mark.parametrize("background", [False, True])
def test_a_name_goes_from_queued_text_as_it_does_from_stored_text(background):
    retain("acme", ["We called Margaret.", "We wrote to Peggy."])
    found = {entity.name: entity.pk for entity in Entity.objects.all()}
    merge_entities("acme", found["Peggy"], into=found["Margaret"])
    items = [
        {"content": "Peggy has paid."},
        {"content": "She pays by cheque.", "entities": ["Peggy"]},
        {"content": "The rent is late.", "title": "Margaret"},
        {"content": "The gate is blue.", "context": "A call with Margaret"},
        {"content": "assistant: Thanks!\nuser: Bye.", "entities": ["Margaret"]},
        {"content": "---\nkind: call\n---\nThe van is red.", "entities": ["Margaret"]},
    ]
    retain("acme", items, background=background)
    forget("acme", entity="Margaret")
    assert traces("Margaret") == traces("Peggy") == set()
    testing.drain(raise_errors=True)
    assert texts() == ["The gate is blue."]


def test_their_archive_lacks_a_merged_name_that_only_someone_else_used():
    for name, tag in (("Ilse Varta", "a"), ("Izzy Quorn", "b")):
        retain("acme", {"content": f"We met {name}.", "entities": [name]}, tags=[tag])
    merge_entities(
        "acme", Entity.objects.get(name="Ilse Varta").pk, into=Entity.objects.get(name="Izzy Quorn").pk
    )
    export_bank("acme", archive := io.BytesIO(), tags=["b"])
    assert b"varta" not in gzip.decompress(archive.getvalue()).lower()
    assert import_bank(io.BytesIO(archive.getvalue()), "copy").rows["entity"] == 1
