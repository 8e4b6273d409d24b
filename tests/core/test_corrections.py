"""An edit changes what it was about, and nothing else."""

from datetime import UTC, date, datetime

import pytest

from memory.api import recall, retain, update_document, update_memory
from memory.models import Document, MemoryUnit, Passage, UnitTerms
from memory.text.words import digest, speaker_term

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (["carol", "dave", "vip"], [["carol", "vip"], ["dave", "vip"], ["vip"]]),
        (["carol", "dave"], [["carol"], ["dave"], []]),
        (["carol"], [["carol"], [], []]),
        (["erin"], [["erin"]] * 3),
        ([], [[]] * 3),
    ],
)
def test_editing_a_documents_tags_keeps_its_passages_apart(tags, expected):
    items = [
        {"content": "One.", "tags": ["carol"]},
        {"content": "Two.", "tags": ["dave"]},
        {"content": "Three."},
    ]
    retain("b", items, document_id="chat")
    update_document("b", "chat", tags=tags)
    assert Document.objects.get().tags == tags
    for model in (Passage, MemoryUnit):
        assert list(model.objects.order_by("position").values_list("tags", flat=True)) == expected


@pytest.mark.parametrize(
    ("tags", "expected"), [(["erin"], ["dave"]), ([], ["dave"]), (["carol", "x"], ["dave", "x"])]
)
def test_changing_a_documents_tags_spares_a_facts_own(tags, expected):
    retain("b", "One.", document_id="chat", tags=["carol"])
    update_memory("b", MemoryUnit.objects.get().pk, tags=["dave"])
    update_document("b", "chat", tags=tags)
    assert MemoryUnit.objects.get().tags == expected


def corrected(original, **changes):
    retain("b", original, timestamp="2025-06-10T23:30:00-07:00")
    return update_memory("b", MemoryUnit.objects.get().pk, **changes)


@pytest.mark.parametrize(
    ("original", "changes", "day"),
    [
        ("The audit is on 3 May 2025.", {"text": "The audit is on 9 July 2025."}, date(2025, 7, 9)),
        ("The audit is on 3 May 2025.", {"text": "The audit is off."}, None),
        ("The audit is planned.", {"text": "The audit was yesterday."}, date(2025, 6, 9)),
        ("The audit was yesterday.", {"mentioned_at": "2024-02-02T20:00Z"}, date(2024, 2, 1)),
        ("On 3 May 2025.", {"text": "On 9 July 2025.", "occurred_start": "2025-01-01"}, date(2025, 1, 1)),
    ],
)
def test_a_corrected_date_replaces_the_old_one(original, changes, day):
    start = corrected(original, **changes).occurred_start
    assert (start and start.date()) == day


@pytest.mark.parametrize(
    ("bound", "days"),
    [
        ({"occurred_end": "2026-07-12"}, [date(2026, 7, 9), date(2026, 7, 12)]),
        ({"occurred_start": "2026-07-01"}, [date(2026, 7, 1), date(2026, 7, 10)]),
        ({"occurred_start": "2026-08-01"}, [date(2026, 8, 1), None]),
    ],
)
def test_giving_one_bound_keeps_nothing_of_the_old_date(bound, days):
    fact = corrected("The audit is on 3 May 2025.", text="The audit is on 9 July 2026.", **bound)
    assert [moment and moment.date() for moment in (fact.occurred_start, fact.occurred_end)] == days


def test_a_date_that_was_set_outlives_a_typo():
    fact = corrected("The audt is planned.", occurred_start="2025-01-01")
    fact = update_memory("b", fact.pk, text="The audit is planned.")
    assert fact.occurred_start == datetime(2025, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "speaker", "fact_type"),
    [
        ("Bob: I like tea.", "Bob", "world"),
        ("Assistant: I like tea.", "Assistant", "experience"),
        ("Somebody likes tea.", "", "world"),
    ],
)
def test_a_corrected_speaker_replaces_the_old_one(text, speaker, fact_type):
    fact = corrected("Ann: I like tea.", text=text)
    assert (fact.speaker, fact.fact_type) == (speaker, fact_type)
    assert digest("b", speaker_term("Ann")) not in UnitTerms.objects.get().terms
    assert not fact.entities.filter(name="Ann").exists()
    assert recall("b", "tea", types=[fact_type]).results[0].text == text


def test_a_corrected_speaker_has_the_role_that_they_have_in_the_chat():
    chat = [
        {"role": "user", "name": "Mia", "content": "I booked the hall."},
        {"role": "assistant", "name": "Juno", "content": "The band costs 400 euros."},
    ]
    retain("b", chat, document_id="chat")
    fact = update_memory("b", MemoryUnit.objects.get(speaker="Mia").pk, text="Juno: I booked the hall.")
    assert (fact.role, fact.fact_type) == ("assistant", "experience")


def test_an_entity_that_was_given_outlives_a_correction_that_is_not_about_it():
    item = {"content": "The visit to Varta went wel.", "entities": ["Acme Corp", "Ilse Varta"]}
    fact = corrected(item, text="The visit went well.")
    assert list(fact.entities.values_list("name", flat=True)) == ["Acme Corp"]
