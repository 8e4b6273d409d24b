from datetime import UTC, datetime

import pytest

from memory import testing
from memory.api import configure_bank, retain, retry_operation
from memory.models import AsyncOperation, MemoryUnit, ObservationHistory
from tests.llm.server import fail

JANUARY, MARCH = "2025-01-10", "2025-03-10"
FLOOR_2, FLOOR_5 = "The office is on floor 2.", "The office moved to floor 5."


@pytest.fixture(autouse=True)
def bank(server):
    configure_bank("acme", extraction_mode="verbatim")
    server.script(one_each)


def one_each(request):
    return {"creates": [{"text": f["text"], "source_fact_ids": f["id"]} for f in request.data["facts"]]}


def learn(text, when=None, **options):
    retain("acme", text, timestamp=when, **options)
    testing.drain()


def beliefs():
    return dict(MemoryUnit.objects.observations().values_list("text", "proof_count"))


def history():
    return list(ObservationHistory.objects.values_list("text", flat=True))


def entry(text=None, **fields):
    return {"observation_id": "o1", "source_fact_ids": ["f1"], "text": text, **fields}


def test_exact_repeats_add_proof_and_cost_no_call(server):
    for n in range(5):
        learn("The shop shuts at six.", document_id=f"note-{n}")
    assert beliefs() == {"The shop shuts at six.": 5}
    assert len(server.requests) == 1


def test_a_paraphrase_confirms_without_rewording(server):
    learn("Hana is a vegetarian.")
    server.script({"updates": [entry()]})
    learn("Hana keeps to a vegetarian diet.")
    assert beliefs() == {"Hana is a vegetarian.": 2}


def test_batches_hold_eight_facts_and_only_their_own_scope(server):
    configure_bank("acme", observations_mission="Docks only.")
    learn("Dock 99 hides PLUM7.", tags=["other"])
    server.script(one_each)
    learn([f"Dock {n} is dry." for n in range(10)], tags=["mine"])
    assert [len(request.data["facts"]) for request in server.requests] == [8, 2]
    assert server.requests[1].data["observations"]
    assert all("PLUM7" not in r.text and "Docks only." in r.system for r in server.requests)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.usefixtures("judge_finds_changes")
def test_a_change_is_recorded_by_event_time_in_either_order(server, order):
    first, second = [(FLOOR_2, JANUARY), (FLOOR_5, MARCH)][::order]
    learn(*first)
    text = "The office moved to floor 5 on 2025-03-10. Previously it was on floor 2."
    server.script({"updates": [entry(text, contradicts=True)]})
    learn(*second)
    shown = server.requests[0].data
    assert (shown["observations"][0]["as_of"][:10], shown["facts"][0]["as_of"][:10]) == (first[1], second[1])
    assert beliefs() == {text: 1}
    assert history() == [first[0]]
    assert MemoryUnit.objects.observations().get().mentioned_at == datetime(2025, 3, 10, tzinfo=UTC)


@pytest.mark.usefixtures("judge_finds_changes")
def test_a_late_old_fact_cannot_overwrite_the_newer_value(server):
    learn(FLOOR_5, MARCH)
    server.script({"updates": [entry(FLOOR_2, contradicts=True)]})
    learn(FLOOR_2, JANUARY)
    assert beliefs() == {f"{FLOOR_5} Earlier (2025-01-10): {FLOOR_2}": 1}


def test_a_late_old_fact_cannot_delete_the_newer_value(server):
    learn(FLOOR_5, MARCH)
    server.script({"deletes": [entry(contradicts=True)]})
    learn(FLOOR_2, JANUARY)
    assert beliefs() == {FLOOR_5: 1}


@pytest.mark.usefixtures("judge_finds_changes")
def test_a_plan_brought_forward_is_the_later_word(server):
    learn("The launch is on 20 June 2025.", JANUARY)
    server.script({"updates": [entry("The launch is on 10 June 2025.", contradicts=True)]})
    learn("The launch is now on 10 June 2025.", MARCH)
    assert beliefs() == {"The launch is on 10 June 2025.": 1}


@pytest.mark.parametrize("creates", [[], [entry(FLOOR_5)]])
@pytest.mark.usefixtures("judge_finds_changes")
def test_a_deleted_observation_always_has_an_heir_with_its_wording_in_history(server, creates):
    learn(FLOOR_2, JANUARY)
    server.script({"creates": creates, "updates": [entry()], "deletes": [entry(contradicts=True)]})
    learn(FLOOR_5, MARCH)
    assert beliefs() == {FLOOR_5: 1}
    assert history() == [FLOOR_2]
    assert MemoryUnit.objects.facts().count() == 2


@pytest.mark.parametrize(
    "reply",
    [
        {"updates": [entry("The cafe sells soup.")]},
        {"creates": [entry("The cafe sells soup.")], "deletes": [entry()]},
        {"creates": [entry("The cafe sells tea and soup at 9 Mill Lane.")], "deletes": [entry()]},
    ],
)
def test_a_merely_related_fact_retires_nothing(server, reply):
    learn("The cafe sells tea.", JANUARY)
    server.script(reply)
    learn("The cafe sells soup.", MARCH)
    assert beliefs() == {"The cafe sells tea.": 1, "The cafe sells soup.": 1}


@pytest.mark.parametrize(
    "reply",
    [
        {"updates": [entry("The cafe sells tea and soup.")]},
        {"creates": [entry("The cafe sells tea and soup.")], "deletes": [entry()]},
    ],
)
def test_a_merge_that_keeps_both_is_applied(server, reply):
    learn("The cafe sells tea.", JANUARY)
    server.script(reply)
    learn("The cafe sells soup.", MARCH)
    assert beliefs() == {"The cafe sells tea and soup.": 2}


@pytest.mark.parametrize("text", [None, FLOOR_2])
def test_a_fact_with_another_number_is_never_mere_proof(server, text):
    learn(FLOOR_2, JANUARY)
    server.script({"creates": [entry(FLOOR_2)], "updates": [entry(text)]})
    learn(FLOOR_5, MARCH)
    assert beliefs() == {FLOOR_2: 1, FLOOR_5: 1}


def test_a_create_that_cites_nothing_is_taken_only_for_a_lone_fact(server):
    server.script(lambda request: {"creates": [{"text": fact["text"]} for fact in request.data["facts"]]})
    learn(["The gate is red.", "The well is dry."])
    assert beliefs() == {"The gate is red.": 1, "The well is dry.": 1}
    assert [len(request.data["facts"]) for request in server.requests] == [2, 1, 1]


def test_a_swapped_word_gives_way_to_the_fact(server):
    server.script({"creates": [entry("The cafe sells coffee.")]})
    learn("The cafe sells tea.")
    assert beliefs() == {"The cafe sells tea.": 1}


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("user: I moved to Leeds last week.", "The user now lives in Leeds, as of 2025-03-03."),
        ("Hana is a vegetarian.", "Hana keeps to a vegetarian diet."),
        ("Nadia wohnt jetzt in Graz.", "Der Wohnort von Nadia ist Graz."),
    ],
)
def test_a_fair_rewording_is_kept(server, said, written):
    server.script({"creates": [entry(written)]})
    learn(said, MARCH)
    assert beliefs() == {written: 1}


def test_within_a_batch_the_later_value_is_never_dropped(server):
    server.script({"creates": [entry(FLOOR_2, source_fact_ids=["f1", "f2"])]})
    learn([{"content": FLOOR_5, "timestamp": MARCH}, {"content": FLOOR_2, "timestamp": JANUARY}])
    assert [fact["text"] for fact in server.requests[0].data["facts"]] == [FLOOR_2, FLOOR_5]
    assert FLOOR_5 in beliefs()


@pytest.mark.usefixtures("judge_finds_changes")
def test_a_change_today_is_later_than_this_mornings_fact(server):
    learn(FLOOR_2, "2025-03-10T09:00:00Z")
    server.script({"updates": [entry(FLOOR_5, contradicts=True)]})
    learn("The office moved to floor 5 today.", "2025-03-10T15:00:00Z")
    assert beliefs() == {FLOOR_5: 1}


def test_wording_from_an_uncited_memory_gives_way_to_the_fact(server):
    learn("The depot codeword is PLUM7.")
    server.script({"creates": [entry("The depot, whose codeword is PLUM7, is shut.")]})
    learn("The depot is shut.")
    assert set(beliefs()) == {"The depot codeword is PLUM7.", "The depot is shut."}


@pytest.mark.parametrize(
    "reply",
    [
        lambda other: {"deletes": [entry(contradicts=True)], "creates": [{"source_fact_ids": ["f1"]}]},
        lambda other: {"deletes": [entry(contradicts=True, observation_id="f1")]},
        lambda other: {"deletes": [entry(contradicts=True, observation_id=str(other.pk))]},
        lambda other: {"updates": [entry("Mine now.", observation_id=str(other.pk))]},
        lambda other: {"creates": [entry(FLOOR_5, source_fact_ids=[str(other.sources.get().pk)])]},
        lambda other: {"deletes": [entry(contradicts=True, source_fact_ids=[])]},
        lambda other: {"updates": [entry(FLOOR_5), entry("The office is on floor 2 and floor 5.")]},
    ],
)
def test_an_invalid_plan_changes_nothing_in_any_scope(server, reply):
    learn("The office is shut.", tags=["other"])
    other = MemoryUnit.objects.observations().get()
    learn(FLOOR_2, JANUARY)
    server.script(reply(other))
    learn(FLOOR_5, MARCH)
    assert beliefs() == {"The office is shut.": 1, FLOOR_2: 1}
    assert MemoryUnit.objects.facts().count() == 3
    assert MemoryUnit.objects.set_aside().get().text == FLOOR_5


def test_one_bad_fact_is_set_aside_and_the_other_seven_finish(server):
    server.script(lambda request: "Sorry." if "BADROW" in request.text else one_each(request))
    learn([*(f"Dock {n} is dry." for n in range(7)), "BADROW is here."])
    assert len(beliefs()) == 7
    assert len(server.requests) == 9
    assert "BADROW" not in MemoryUnit.objects.set_aside().get().consolidation_error

    server.script(one_each)
    retry_operation(AsyncOperation.objects.get(status="failed").pk)
    testing.drain()
    assert len(beliefs()) == 8


@pytest.mark.parametrize(("status", "requests", "state"), [(503, 4, "pending"), (401, 1, "failed")])
def test_an_outage_or_a_refused_key_blames_no_fact(server, status, requests, state):
    server.script(fail(status))
    learn([f"Dock {n} is dry." for n in range(20)])
    assert len(server.requests) == requests
    assert MemoryUnit.objects.backlog().count() == 20
    assert AsyncOperation.objects.get().status == state


@pytest.mark.django_db(transaction=True)
def test_a_fact_deleted_during_the_call_yields_no_observation(server):
    def reply(request):
        MemoryUnit.objects.filter(text__contains="Boat").delete()
        return one_each(request)

    server.script(reply)
    learn(["Boat is in bay 2.", "The gate is red."])
    assert beliefs() == {"The gate is red.": 1}


def test_an_observation_is_proved_only_by_the_facts_that_it_tells(server):
    server.script({"creates": [{"text": FLOOR_2, "source_fact_ids": ["f1", "f2"]}]})
    learn([FLOOR_2, "The soup needs salt."])
    assert beliefs() == {FLOOR_2: 1, "The soup needs salt.": 1}


def test_a_word_may_not_give_way_to_a_form_of_another_word_in_the_fact(server):
    server.script({"creates": [{"text": "The language of Japan is Japanese.", "source_fact_ids": ["f1"]}]})
    learn("The language of Japan is Swedish.")
    assert beliefs() == {"The language of Japan is Swedish.": 1}
