from datetime import UTC, datetime, timedelta

import pytest
from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

from memory import testing
from memory.api import configure_bank, recall, retain, retry_operation
from memory.errors import BadReply, ProviderError, ProviderUnavailable, SpendingCapReached
from memory.models import AsyncOperation, CausalLink, Document, Entity, LLMCall, MemoryUnit, Passage
from memory.retain import job
from tests.llm.server import fail, say

WEDNESDAY = "2025-03-12T10:00:00Z"


@pytest.fixture(autouse=True)
def bank(server):
    configure_bank("acme", enable_observations=False)


def echo(request):
    return {"facts": request.data["passages"]}


def facts(*entries):
    return {"facts": [{"text": entry} if isinstance(entry, str) else entry for entry in entries]}


def stored():
    return sorted(MemoryUnit.objects.filter(search_only=False).values_list("text", flat=True))


def test_facts_come_with_type_entities_and_causes_and_the_source_is_kept(server):
    configure_bank("acme", retain_mission="Plumbing only.")
    text = "user: A pipe burst at Elm House.\nassistant: So I called Ravi."
    place, person = {"name": "Elm House", "kind": "place"}, {"name": "Ravi", "kind": "person"}
    server.script(
        facts(
            {"passage": 1, "text": "A pipe burst at Elm House.", "entities": [place, {"name": "Zorro"}]},
            {
                "passage": 2,
                "text": "The assistant called Ravi about Elm House.",
                "type": "experience",
                "entities": [person, place],
                "caused_by": [1, 2, 99],
            },
        )
    )
    assert retain("acme", text).facts_added == 4  # With the two passages.
    link = CausalLink.objects.get()
    assert (link.cause.fact_type, link.cause.position) == ("world", 0)
    assert (link.effect.fact_type, link.effect.position) == ("experience", 1)
    assert set(Entity.objects.exclude(kind="").values_list("name", "kind")) == {
        ("Elm House", "place"),
        ("Ravi", "person"),
    }
    assert Document.objects.get().text == text
    assert "Plumbing only." in server.requests[0].system
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("source", "text", "when", "first", "last"),
    [
        ("yesterday", "on 2025-03-11", "2025-03-11", (3, 11), (3, 11)),
        ("yesterday", "on 11 March 2025", "", (3, 11), (3, 11)),
        ("yesterday", "yesterday", "2025-03-12", (3, 11), (3, 11)),
        ("yesterday", "", "yesterday", (3, 11), (3, 11)),
        ("over the cold months", "", "2025-01/2025-02", (1, 1), (2, 28)),
    ],
)
def test_dates_are_resolved_against_the_items_timestamp(server, source, text, when, first, last):
    written = f"The boiler got serviced {text}".strip()
    server.script(facts({"text": written, "when": when}))
    retain("acme", f"The boiler was serviced {source}.", timestamp=WEDNESDAY)
    unit = MemoryUnit.objects.get(search_only=False)
    assert unit.text == written
    assert unit.occurred_start == datetime(2025, *first, tzinfo=UTC)
    assert unit.occurred_end.date() == datetime(2025, *last).date()


@pytest.mark.parametrize("when", ["2025-02-30", "0000", "9999-12-31", "2025-13", "soonish", "/"])
def test_an_impossible_date_costs_the_date_and_not_the_fact(server, when):
    server.script(facts({"text": "The boiler is new.", "when": when}))
    retain("acme", "The boiler is new.")
    assert MemoryUnit.objects.get().occurred_start is None


def test_the_day_is_the_speakers_own(server):
    server.script(facts({"text": "The boiler broke.", "when": "2025-03-01"}))
    retain("acme", "The boiler broke today.", timestamp="2025-03-01T23:30:00-08:00")
    assert server.requests[0].data["passages"][0]["said_on"] == "Saturday 2025-03-01"
    assert MemoryUnit.objects.get(search_only=False).occurred_start == datetime(2025, 3, 1, 8, tzinfo=UTC)


def test_names_are_found_by_rule_when_the_model_gives_none(server):
    server.script(facts({"text": "Priya Nair runs the yard.", "entities": [{"name": "", "kind": ""}]}))
    retain("acme", "Priya Nair runs the yard.")
    assert Entity.objects.get().name == "Priya Nair"


def test_a_verbatim_bank_calls_no_model(server):
    configure_bank("acme", extraction_mode="verbatim")
    retain("acme", "Bus 4 stops at the mill.")
    assert stored() == ["Bus 4 stops at the mill."]
    assert not server.requests


def test_a_bare_list_with_a_synonym_is_usable(server):
    server.script([{"what": "Shed is red", "entities": "Shed"}])
    retain("acme", "The shed is red.")
    assert stored() == ["Shed is red"]


@pytest.mark.parametrize(
    ("step", "error"), [(fail(503), ProviderUnavailable), (fail(401), ProviderError), ("Sorry.", BadReply)]
)
def test_a_failed_extraction_keeps_the_source_shows_and_can_be_retried(server, step, error):
    server.script(step)
    with pytest.raises(error, match="The text is stored"):
        retain("acme", "Bus 4 stops at the mill.")
    testing.drain()
    operation = AsyncOperation.objects.get()
    assert Document.objects.get().text == "Bus 4 stops at the mill."
    assert operation.status == ("pending" if error is ProviderUnavailable else "failed")
    assert operation.error_message
    assert len(server.requests) == {ProviderUnavailable: 4, ProviderError: 1, BadReply: 3}[error]

    server.script(echo)
    if operation.status == "failed":
        retry_operation(operation.pk)
    AsyncOperation.objects.update(available_at=Now())
    testing.drain()
    assert stored() == ["Bus 4 stops at the mill."]
    assert AsyncOperation.objects.get().status == "completed"
    assert LLMCall.objects.get(outcome="ok").operation_id == operation.pk


def test_nothing_found_is_not_a_failure(server):
    server.script(facts())
    retain("acme", "What time is it?")
    assert stored() == [] and len(server.requests) == 1
    assert Passage.objects.get().extracted


def test_a_cut_off_reply_splits_that_passage_and_spares_the_others(server):
    def reply(request):
        return (
            say('{"facts": [{"te', "length")
            if "oak" in request.text and "ash" in request.text
            else echo(request)
        )

    server.script(reply)
    retain("acme", "The gate is red.\n\nThe oak is tall. The ash is dead.\n\nThe well is dry.")
    assert stored() == ["The ash is dead.", "The gate is red.", "The oak is tall.", "The well is dry."]


def test_splitting_ends_and_only_the_bad_passage_fails(server):
    server.script(lambda request: say("{", "length") if "BADROW" in request.text else echo(request))
    retain("acme", f"The gate is red.\n\n{'BADROW is here. ' * 16}\n\nThe well is dry.", background=True)
    testing.drain()
    assert stored() == ["The gate is red.", "The well is dry."]
    assert AsyncOperation.objects.get().status == "failed"
    assert "cut off" in Passage.objects.get(extracted=False).extraction_error
    assert len(server.requests) == 7


def test_a_slice_that_runs_out_of_time_keeps_all_that_its_call_paid_for(server, monkeypatch):
    monkeypatch.setattr(job, "SLICE_SECONDS", 0.05)
    server.script(lambda request: server.closing.wait(0.06) or echo(request))
    retain("acme", "\n\n".join(f"Dock {n} is dry." for n in range(1, 51)), background=True)
    testing.drain()
    assert len(stored()) == 50
    assert len(server.requests) == 2


def test_an_invented_fact_is_not_stored_for_filler(server):
    server.script(
        facts("Alice moved to Paris in 2019.", "The user likes tea.", "...", "", "Wednesday 2025-03-12")
    )
    retain("acme", "Any news?")
    assert stored() == [] and server.requests


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("Bus 4 stops at the mill.", "Bus 9 stops at the mill."),
        ("Priya runs the Leeds warehouse.", "Priya runs the York warehouse."),
        ("Priya runs the Leeds warehouse.", "Alice runs the Leeds warehouse."),
        ("Die Bäckerei in Graz ist montags geschlossen.", "The bakery in Graz is closed and shuttered."),
        ("仓库周五盘点库存", "The warehouse counts stock weekly."),
    ],
)
def test_a_wrong_name_number_or_language_gives_way_to_the_source(server, source, written):
    server.script(facts(written))
    retain("acme", source)
    assert stored() == [source]


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("We shut at six, and rent is 1,200.", "The rent is 1200, and they shut at 6."),
        ("I can't eat peanuts, they make me swell up.", "The user cannot eat peanuts."),
        ("Maya: I adopted a cat! She's called Miso.", "Maya adopted a cat named Miso."),
        ("user: I'm veggie.", "The user is vegetarian."),
        ("user: I quit.", "The user quit their job."),
        ("user: Ich wohne jetzt in Graz.", "Der Nutzer wohnt in Graz."),
        ("user: Vivo en Sevilla con mis gatos.", "El usuario vive en Sevilla con sus gatos."),
        ("user: J'habite à Lyon depuis mai.", "L'utilisateur habite à Lyon."),
        ("user: Я живу в Москве.", "Пользователь живёт в Москве."),
        ("user: Mieszkam w Krakowie.", "Użytkownik mieszka w Krakowie."),
        ("仓库周五盘点库存，别忘了", "仓库在周五盘点库存"),
    ],
)
def test_a_faithful_rewording_is_kept(server, source, written):
    server.script(facts(written))
    retain("acme", source)
    assert stored() == [written]


def test_a_fact_goes_with_the_passage_that_says_it_whatever_the_model_claims(server):
    server.script(
        facts({"passage": 1, "text": "The codeword is PLUM7."}, {"passage": 9, "text": "The gate is red."})
    )
    retain("acme", "The gate is red.\n\nThe codeword is PLUM7.", document_id="note")
    retain("acme", "The gate is red.", document_id="note")
    assert stored() == ["The gate is red."]


def test_documents_and_scopes_never_share_a_prompt(server):
    server.script(echo)
    items = [("a", "x"), ("a", "y"), ("b", "y")]
    retain("acme", [{"content": "The gate is red.", "document_id": d, "tags": [t]} for d, t in items])
    assert [len(request.data["passages"]) for request in server.requests] == [1, 1, 1]


def test_every_part_of_a_long_turn_carries_its_speaker_and_day(server):
    server.script(facts())
    retain(
        "acme",
        f"assistant: Any news?\nuser: {'The day went by. ' * 400}I fixed the fence.",
        timestamp=WEDNESDAY,
    )
    [last] = [p for r in server.requests for p in r.data["passages"] if p["text"].endswith("the fence.")]
    assert len(server.requests) > 1 and last["text"].startswith("user: ")
    assert {r.data["passages"][0]["said_on"] for r in server.requests} == {"Wednesday 2025-03-12"}


@pytest.mark.parametrize(
    ("first", "second", "entities"),
    [
        (("Dock 17", "place"), ("Dock 18", "place"), 2),
        (("Oman", "place"), ("Roman Road", "place"), 2),
        (("Mercury", "place"), ("Mercury", "substance"), 2),
        (("Café Noir", "place"), ("the cafe noir", "Place"), 1),
    ],
)
def test_only_equal_names_of_one_kind_are_one_entity(server, first, second, entities):
    for name, kind in (first, second):
        text = f"Ana saw {name} today."
        server.script(facts({"text": text, "entities": [{"name": name, "kind": kind}]}))
        retain("acme", text)
    assert Entity.objects.count() == entities


def test_retain_inside_a_transaction_is_charged_even_if_it_rolls_back(server):
    server.script(echo)
    with transaction.atomic():
        assert retain("new", "The gate is red.").facts_added == 1
        transaction.set_rollback(True)
    assert LLMCall.objects.tokens_by_bank() == {"new": 120}


@pytest.mark.django_db(transaction=True)
def test_at_the_cap_work_parks_recall_goes_on_and_a_new_day_resumes_it(server):
    server.script(say(facts("The gate is red."), usage=(9000, 900)), echo)
    configure_bank("acme", daily_token_cap=10_000)
    retain("acme", "The gate is red.")
    retain("acme", "The well is dry.", background=True)
    testing.drain()
    parked = AsyncOperation.objects.get()
    assert (parked.status, parked.failures) == ("pending", 0)
    assert "daily token cap" in parked.waiting_reason
    assert parked.available_at > timezone.now()
    with pytest.raises(SpendingCapReached, match="9,900 of 10,000"):
        retain("acme", "The oak is tall.")
    assert recall("acme", "gate").results[0].text == "The gate is red."
    assert len(server.requests) == 1

    LLMCall.objects.update(day=timezone.now().date() - timedelta(days=1))
    AsyncOperation.objects.update(available_at=Now())
    testing.drain()
    assert stored() == ["The gate is red.", "The oak is tall.", "The well is dry."]


def chat(*texts):
    return [{"role": ("assistant", "user")[n % 2], "content": text} for n, text in enumerate(texts)]


def test_filler_and_general_advice_cost_no_call(server):
    retain("acme", chat("Preheat the oven before you start. You're welcome!", "thanks!", "Anything else?"))
    assert not server.requests and not Passage.objects.filter(extracted=False).exists()
    assert "oven" in recall("acme", "oven").results[0].text


@pytest.mark.parametrize("mode", ["append", "replace"])
def test_a_short_answer_is_sent_with_the_question_before_it(server, mode):
    server.script(facts("The user wants the sleeper train to Inverness."))
    question, answer = chat("Do you want the sleeper train to Inverness?", "Yes please.")
    retain("acme", [question], document_id="chat")
    retain("acme", [answer] if mode == "append" else [question, answer], document_id="chat", update_mode=mode)
    [request] = server.requests
    assert request.data["earlier"] == ["Assistant: Do you want the sleeper train to Inverness?"]
    assert MemoryUnit.objects.backlog().get().passage.said == "Yes please."


def test_another_scopes_turn_is_not_shown_as_earlier(server):
    server.script(facts())
    retain("acme", chat("Is the codeword PLUM7?"), document_id="chat", tags=["staff"])
    retain("acme", "user: I live in Leeds.", document_id="chat", update_mode="append")
    assert "PLUM7" not in server.requests[-1].text


def test_short_turns_share_a_call_and_a_named_speaker_has_a_role(server):
    server.script(facts())
    retain(
        "acme",
        [{"role": "user", "name": "Ann", "content": f"Dock {n} is dry."} for n in range(30)],
        document_id="c",
    )
    [request] = server.requests
    assert [entry.get("role") for entry in request.data["passages"]] == ["user"] + [None] * 29


def test_the_digits_of_a_date_do_not_move_a_fact_to_another_speaker(server):
    server.script(facts({"passage": 2, "text": "Bo sold the boat on 2025-03-11.", "when": "2025-03-11"}))
    retain("acme", "Ann: I have 3 cats and 11 hens.\nBo: I sold the boat yesterday.", timestamp=WEDNESDAY)
    assert MemoryUnit.objects.get(text__contains="2025").speaker == "Bo"


def test_a_fact_gets_no_day_and_no_name_that_only_stood_beside_it(server):
    named = [{"name": name, "kind": "person"} for name in ("user", "Inga")]
    server.script(facts({"text": "The user is a vegetarian.", "when": "2025-03-12", "entities": named}))
    retain("acme", "user: I'm veggie. My sister Inga lives in Riga.", timestamp=WEDNESDAY)
    fact = MemoryUnit.objects.get(text__contains="vegetarian")
    assert fact.occurred_start is None and not fact.mentions.exists()


def test_a_sentence_that_a_fact_also_tells_is_not_quoted_again(server):
    server.script(facts(written := "The user works as a night nurse at the hospital and lives in Leeds."))
    retain("acme", "user: I work as a night nurse at the hospital. I live in Leeds.")
    assert stored() == [written]


@pytest.mark.parametrize(("said", "kept"), [("", False), (" last Sunday", False), (" this morning", True)])
def test_a_fact_may_give_the_day_it_was_said_only_if_the_passage_speaks_of_it(server, said, kept):
    server.script(facts(written := "Omar sold the boat on Wednesday, March 12, 2025."))
    retain("acme", source := f"Omar sold the boat{said}.", timestamp=WEDNESDAY)
    assert stored() == [written if kept else source]
