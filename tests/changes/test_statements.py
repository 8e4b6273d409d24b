"""A judge compares statements, so the rest of a message holds, and only those of one owner."""

import pytest

from memory.api import configure_bank, recall, retain, supersede, update_memory
from memory.errors import InvalidInput
from memory.models import PossibleChange, Supersession
from tests.changes.helpers import BERLIN, OSLO, PORTO, WHERE, links, say
from tests.changes.test_consolidating import beliefs, learn

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("scripted_model")]


def replaced():
    found = Supersession.objects.order_by("old__mentioned_at", "start")
    return [link.replaced_text for link in found]


@pytest.mark.parametrize(
    ("turn", "part"),
    [
        ("I keep two beehives. I live in Porto. My son plays the oboe.", "I live in Porto."),
        ("I live in Porto and I keep two beehives.", "I live in Porto"),
        ("Hello! I live in Porto. Can you suggest a walk?", None),
    ],
)
def test_only_the_statement_that_changed_is_replaced(turn, part):
    learn((f"User: {turn}", 1), ("User: Thanks! The honey sold well. I moved to Berlin. Any tips?", 6))
    assert replaced() == [part or f"User: {turn}"]
    [old] = [hit for hit in recall("b", "Where do I live?").results if "Porto" in hit.text]
    assert (old.superseded_by is None) == bool(part)


def test_a_replaced_statement_is_not_replaced_again():
    learn((f"{PORTO} Ana keeps bees.", 1), (BERLIN, 6), (OSLO, 9))
    assert replaced() == [PORTO, BERLIN]


def test_a_link_says_whether_a_new_value_took_the_place():
    learn((PORTO, 1), ("Ana left Porto.", 6))
    assert Supersession.objects.values_list("takes_back", "confidence").get() == (True, 0.99)


def test_a_doubt_makes_no_link_and_goes_with_an_edit():
    learn((PORTO, 1), ("Ana is maybe in Berlin.", 6))
    doubt = PossibleChange.objects.get()
    assert (links(), doubt.confidence) == ([], 0.7)
    assert not any(hit.superseded_at for hit in recall("b", WHERE).results)
    update_memory("b", doubt.new_id, text="Ana keeps bees.")
    assert not PossibleChange.objects.exists()


def test_an_assistants_turns_neither_replace_nor_are_replaced():
    for month, (role, text) in enumerate([("assistant", PORTO), ("user", BERLIN), ("assistant", OSLO)], 1):
        retain("b", [{"role": role, "content": text}], timestamp=f"2025-{month:02}-10")
    learn()
    assert links() == []


def test_dates_in_headings_do_not_tell_subjects_apart():
    retain("b", f"# Standup 2025-03-03\n\n{PORTO}", timestamp="2025-03-03")
    retain("b", f"# Standup 10 March\n\n{BERLIN}", timestamp="2025-03-10")
    learn()
    assert len(links()) == 1


@pytest.mark.parametrize("set_first", [True, False])
def test_labels_do_not_keep_a_persons_facts_apart_and_other_tags_do(set_first):
    if set_first:
        configure_bank("b", label_prefixes=["chat:"])
    porto = say(PORTO, 1, tags=["user:7", "chat:1"])
    oslo = say(OSLO, 3, tags=["user:8", "chat:1"])
    say(OSLO, 4, tags=["user:7", "user:8"]), say(OSLO, 5, tags=["chat:1"])
    say(BERLIN, 6, tags=["user:7", "chat:2"])
    learn()
    if not set_first:
        assert links() == []
        configure_bank("b", label_prefixes=["chat:"])
        learn()
    assert links() == [(PORTO, BERLIN, "model")]
    with pytest.raises(InvalidInput, match="same tags"):
        supersede("b", porto.pk, by=oslo.pk)
    configure_bank("b", label_prefixes=[])
    assert links() == []


def test_words_said_under_one_label_do_not_enter_the_observation_of_another():
    configure_bank("b", label_prefixes=["chat:"])
    say(PORTO, 1, tags=["chat:1"]), say(PORTO, 2, tags=["chat:1"]), say(BERLIN, 6, tags=["chat:2"])
    learn()
    assert beliefs() == {PORTO: (2, [])}
    assert {(hit.text, hit.superseded_at.month) for hit in recall("b", WHERE, tags=["chat:1"]).results} == {
        (PORTO, 6)
    }
