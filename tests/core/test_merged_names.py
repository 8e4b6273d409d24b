"""A merge is an alias that speakers, search and new facts follow, and a name may open a sentence."""

import io
from importlib import import_module

import pytest
from django.db import connection

from consolidation.api import export_bank, import_bank
from memory.api import (
    configure_bank,
    forget,
    merge_entities,
    recall,
    reprocess_document,
    retain,
    update_memory,
)
from memory.errors import InvalidInput
from memory.models import Entity, MemoryUnit, Mention
from memory.testing import drain

pytestmark = pytest.mark.django_db


def entity(name, bank="acme"):
    return Entity.objects.get(bank=bank, name=name)


def merge(name, into):
    return merge_entities("acme", entity(name).pk, into=entity(into).pk)


def fact(words):
    return MemoryUnit.objects.facts().get(text__contains=words)


def scores(question):
    return [(found.text.strip(), found.score) for found in recall("acme", question).results]


@pytest.mark.parametrize("asked", ["John", "Jon"])
def test_a_merged_speaker_answers_to_either_name(real_embeddings, asked):
    said = {"Mary": "I play the violin.", "Jon": "I play the trumpet.", "John": "I moved to Leeds."}
    for speaker, words in said.items():
        retain("acme", {"content": words, "speaker": speaker})
    merge("Jon", into="John")
    assert scores(f"What instrument does {asked} play?")[0][0] == "Jon: I play the trumpet."
    assert scores(f"Where did {asked} move?")[0][0] == "John: I moved to Leeds."


def test_a_name_that_opens_a_sentence_is_merged_and_followed(real_embeddings):
    retain("acme", ["Kathy adopted a parrot.", "We hired Ekaterina.", "Tobias has a pet snake."])
    merge("Kathy", into="Ekaterina")
    assert scores("What pet does Ekaterina have?")[0][0] == "Kathy adopted a parrot."
    assert scores("What pet does Kathy have?")[0][0] == "Kathy adopted a parrot."
    retain("acme", "Kathy bought a cage.")
    assert entity("Ekaterina").units.count() == 3


def test_an_ordinary_word_that_opens_a_sentence_is_a_name_only_if_the_bank_has_it_as_one():
    retain("acme", ["Invoices are late. Ngozi pays them. Moreover, we agree.", "Mark pays too."])
    retain("acme", "Ayer fuimos a la playa con los niños y comimos en el puerto.")
    assert [found.name for found in Entity.objects.all()] == ["Ngozi"]
    retain("acme", ["We rang Mark.", "Mark called back."])
    assert entity("Mark").units.count() == 2


def test_opening_names_leave_the_ranking_of_a_bank_without_merges_alone():
    retain("acme", ["Kathy adopted a parrot.", "We met Kathy in Leeds.", "Tobias left Leeds."])
    question = "Did Kathy or Tobias see Leeds?"
    with_them = scores(question)
    assert Mention.objects.filter(opening=True).delete()[0] == 2
    assert scores(question) == with_them


def test_reprocessing_keeps_a_fact_whose_name_opens_it():
    retain("acme", ["Kathy adopted a parrot.", "We hired Ekaterina."], document_id="note")
    merge("Kathy", into="Ekaterina")
    before = fact("parrot").pk
    reprocess_document("acme", "note")
    drain(raise_errors=True)
    assert fact("parrot").pk == before


@pytest.mark.parametrize("corrected", ["We wrote to John.", "We wrote to nobody."])
def test_an_alias_outlasts_the_correction_of_its_last_fact(corrected):
    retain("acme", ["We wrote to Jon.", "We called John."])
    merge("Jon", into="John")
    update_memory("acme", fact("wrote").pk, text=corrected)
    retain("acme", "We paid Jon.")
    assert entity("John").aliases == {"jon": "Jon"} and fact("paid").entities.get().name == "John"


def test_an_alias_goes_when_its_last_fact_is_forgotten():
    retain("acme", ["We wrote to Peggy.", "We paid Peggy.", "We called Margaret."])
    merge("Peggy", into="Margaret")
    forget("acme", memory_ids=[fact("wrote").pk])
    assert entity("Margaret").aliases == {"peggy": "Peggy"}
    forget("acme", memory_ids=[fact("paid").pk])
    assert entity("Margaret").aliases == {}


def test_aliases_pass_to_a_later_merge_and_into_an_archive():
    retain("acme", ["McPeg wrote.", "We paid Peggy.", "We called Margaret.", "Tobias left."])
    merge("McPeg", into="Peggy")
    merge("Peggy", into="Margaret")
    export_bank("acme", archive := io.BytesIO())
    import_bank(io.BytesIO(archive.getvalue()), "copy")
    assert entity("Margaret", "copy").aliases == {"mcpeg": "McPeg", "peggy": "Peggy"}
    assert entity("Tobias", "copy").mentions.get().opening


@pytest.mark.parametrize("bank_id", [".", ".."])
def test_a_bank_id_that_no_address_can_hold_is_refused(bank_id):
    with pytest.raises(InvalidInput, match="no web address"):
        configure_bank(bank_id)
    assert configure_bank(f"{bank_id}a").pk == f"{bank_id}a"


def test_a_merge_of_an_earlier_release_becomes_an_alias():
    retain("acme", ["We wrote to Peggy.", "We called Margaret."])
    merge("Peggy", into="Margaret")
    Entity.objects.update(aliases={})
    export_bank("acme", archive := io.BytesIO())
    import_bank(io.BytesIO(archive.getvalue()), "copy")
    assert entity("Margaret", "copy").aliases == {"peggy": "Peggy"}
    with connection.cursor() as cursor:
        cursor.execute(import_module("memory.migrations.0030_entity_aliases").EARLIER_MERGES)
    assert entity("Margaret").aliases == {"peggy": "Peggy"}
