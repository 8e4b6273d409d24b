"""What goes into the block, how it reads, and what is said of why."""

import io
import json
import random

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from consolidation.api import context, create_mental_model, reflect
from memory.api import recall, retain, supersede
from memory.errors import InvalidInput
from memory.models import Embedding, MemoryUnit, Supersession, UnitTerms
from memory.providers.embeddings import get_embedder
from memory.recall.request import parse_request
from memory.testing import HashEmbedder, drain
from memory.text.words import count_tokens

pytestmark = pytest.mark.django_db
CRATES = [f"Crate {number} went to the yard." for number in range(100, 170)]
RULE = "From now on, always answer in Spanish."


def say(text, day="2025-01-01", bank="b", **options):
    retain(bank, [{"role": "user", "content": text}], timestamp=day, **options)
    return MemoryUnit.objects.filter(bank=bank).latest("created_at")


@pytest.mark.parametrize("bank", [None, 7, b"b", ["b", 7], ""])
def test_a_bank_id_that_is_not_text_is_refused(bank):
    with pytest.raises(InvalidInput, match="bank id"):
        context(bank, "Anything?")


@pytest.mark.parametrize("query", [7, {"role": "user"}, ["Anything?"]])
def test_a_query_that_is_neither_text_nor_messages_is_refused(query):
    with pytest.raises(InvalidInput, match="query"):
        context("b", query)


def test_an_instruction_is_there_whatever_is_asked_until_it_is_taken_back():
    retain("b", CRATES)
    rule = say(RULE)
    assert "Spanish" in context("b", "Where did crate 120 go?").text
    assert "Spanish" not in context("b", "Where did crate 120 go?", profile=False).text
    supersede("b", rule.pk, by=say("Scrap that language thing.", "2025-02-01").pk)
    assert "Spanish" not in context("b", "Where did crate 120 go?").text
    assert "Spanish" in context("b", "Where did crate 120 go?", as_of="2025-01-15").text


def test_what_an_assistant_or_a_manual_orders_is_no_standing_instruction():
    retain("b", CRATES)
    retain("b", [{"role": "assistant", "content": RULE}])
    retain("b", f"The kettle holds two litres.\n\n{RULE}")
    assert "Spanish" not in context("b", "Where did crate 120 go?").text


def test_of_too_many_constraints_the_request_chooses_and_evidence_keeps_its_room():
    foods = "peanuts sesame celery mustard lupin shellfish kiwi mango soy barley walnuts garlic".split()  # noqa: SIM905
    for food in foods:
        say(f"I am severely allergic to {food}.")
    retain("b", CRATES)
    text = context("b", "Does crate 120 hold mustard?", max_tokens=150).text
    assert "allergic to mustard" in text and "Crate 120" in text


def test_very_many_equal_matches_fill_the_block():
    retain("b", [f"The printer jams in room {number}." for number in range(300)])
    assert len(context("b", "printer", budget="high").memories) > 30


def test_a_long_turn_is_quoted_by_the_sentences_that_matter():
    padding = " ".join(f"The weather on day {number} was mild and rather grey." for number in range(9))
    retain("b", CRATES)
    say(f"{padding} The zeppelin is moored at Cardington.")
    assert "- User: The zeppelin is moored at Cardington. (" in context("b", "zeppelin", max_tokens=60).text


def test_only_the_replaced_sentence_of_a_turn_is_marked_as_earlier():
    old, new = say("I live in Porto. I keep bees."), say("Home is Berlin now.", "2025-06-01")
    Supersession.objects.create(old=old, new=new, decided_by="model", start=6, end=22)
    lines = context("b", "Where do I live, and do I keep bees?").text.splitlines()
    assert "- User: I keep bees. (2025-01-01)" in lines
    assert lines[lines.index("  - Earlier: User: I live in Porto. (2025-01-01)") - 1].startswith(
        "- User: Home is"
    )


def replace_part(old, words, new):
    start = old.text.index(words)
    Supersession.objects.create(old=old, new=new, decided_by="model", start=start, end=start + len(words))


def test_a_constraint_outlasts_a_change_to_another_clause_of_its_sentence():
    retain("b", CRATES)
    old = say("I am severely allergic to cats and I live in Leeds.")
    replace_part(old, "I live in Leeds.", say("Home is Cardiff now.", "2025-06-01"))
    text = context("b", "Where did crate 120 go?").text
    assert "\n- User: I am severely allergic to cats and (no longer so: I live in Leeds.) (" in text
    assert "Cardiff now. (2025-06-01)\n  - Earlier: User: I live in Leeds. (" in text


def test_a_heading_does_not_keep_a_replaced_sentence_current():
    retain("b", "# Depot\n\nIt shuts at six. The yard is paved.", timestamp="2025-01-01")
    replace_part(MemoryUnit.objects.get(), "It shuts at six.", say("It shuts at nine.", "2025-06-01"))
    text = context("b", "When does the depot shut?").text
    assert text.count("six") == 1 and "Earlier: Depot: It shuts at six." in text


@pytest.mark.parametrize(
    ("changed", "head"), [("My rent is 1050.", "It is 1200"), ("I drive a van.", "My rent")]
)
def test_a_chain_is_followed_through_the_statement_of_a_turn_that_it_is_about(changed, head):
    first, second = say("My rent is 900."), say("My rent is 1050. I drive a van.", "2025-02-01")
    Supersession.objects.create(old=first, new=second, decided_by="model")
    replace_part(second, changed, say("It is 1200 now.", "2025-03-01"))
    entries = context("b", "What is my rent?").text.split("\n- User: ")
    assert [entry.startswith(head) for entry in entries if "900" in entry] == [True]


def test_a_turn_with_a_credential_is_cut_like_any_other():
    old = say("My rent is 900. The deploy uses API_TOKEN=made0up0value on staging.")
    replace_part(old, "My rent is 900.", say("My rent is 1200.", "2025-06-01"))
    text = context("b", "What is my rent?").text
    assert "Earlier: User: My rent is 900. (" in text and text.count("900") == 1
    assert "API_TOKEN=[credential] on staging" in text


@pytest.mark.parametrize("query", ["What do you know about me?", "Boiling tungsten?"])
def test_the_rest_of_a_turn_that_is_in_the_profile_is_known_too(query):
    say(
        "I work as a pharmacist at the county hospital. My sister teaches chemistry at a school in Ghent. "
        "I am severely allergic to sesame."
    )
    text = context("b", query).text
    assert "sesame" in text and "pharmacist" in text and "Ghent" in text


@pytest.mark.parametrize("limit", [1, 2, 3])
def test_the_profile_leaves_some_of_a_limit_to_the_evidence(limit):
    for text in [RULE, "I am allergic to kiwi.", "I am allergic to soy.", "My zeppelin is moored."]:
        say(text)
    found = context("b", "Where is my zeppelin moored?", limit=limit)
    assert "zeppelin" in found.text and len(found.memories) <= limit
    assert ("Spanish" in found.text) == (limit > 1)


GERMAN = "Der Kassenwart berichtete, dass die Druckkosten in diesem Jahr erneut gestiegen seien. " * 4
SURVEY = " ".join(f"How would the board like to print issue {number}?" for number in range(12))


@pytest.mark.parametrize(
    ("message", "question"),
    [
        (f"{GERMAN}Wo wohnt meine Schwester?", "Wo wohnt meine Schwester?"),
        (f"What is my dog called?\n{SURVEY}", "What is my dog called?"),
        (f"{SURVEY}\nWhat is my dog called?", "What is my dog called?"),
        (json.dumps({"sender": "Li Wei", "text": "我的猫叫什么？"}), "我的猫叫什么？"),
        (json.dumps({"sender": "Li Wei", "text": "allergies?"}), "allergies?"),
    ],
)
def test_the_question_is_found_in_what_comes_with_it(message, question):
    assert question in parse_request(message).ask


@pytest.mark.parametrize(
    ("moment", "day"), [("2025-03-25T03:30:00Z", 24), ("2025-03-25T03:30:00+01:00", 25), ("2025-03-25", 25)]
)
def test_today_is_the_day_that_a_line_of_that_moment_shows(moment, day):
    say("The ferry sank.", moment)
    with timezone.override("America/Los_Angeles"):
        found = recall("b", "What happened to the ferry today?", query_timestamp=moment)
    assert found.window[0].day == found.results[0].said_on.day == day


def test_every_budget_is_kept_and_no_old_value_stands_without_its_successor():
    dice = random.Random(1)
    for month in range(1, 7):
        retain(
            "b",
            f"The plan is number {month}{' and more' * dice.randrange(9)}.",
            key="k",
            timestamp=f"2025-0{month}-01",
        )
    say(RULE)
    say("I am allergic to 花生, " + "badly " * 30)
    for tokens in range(0, 260, 7):
        text = context("b", "Is the plan number 2?", max_tokens=tokens).text
        assert count_tokens(text) <= tokens
        assert "The plan" not in text or "- The plan is number 6" in text


@pytest.mark.parametrize(
    "name", ["/srv/x/mem0.json#part-2bd8", "chat.message:29", "C:\\notes\\a1.txt", "s17"]
)
def test_no_path_or_generated_id_is_printed(name):
    retain("b", "The depot shuts at six.", document_id=name, timestamp="2025-01-01")
    assert "- The depot shuts at six. (2025-01-01)" in context("b", "depot").text


def test_a_key_that_spans_sentences_is_masked():
    body = "\n".join(["MIIEowIBAAKCAQEAexampleexampleexampleexampleexampleexample000"] * 4)
    say(f"The deploy key is this.\n-----BEGIN RSA PRIVATE KEY-----\n{body}\n-----END RSA PRIVATE KEY-----")
    assert "deploy key" in (text := context("b", "deploy key").text) and "MIIEow" not in text


def test_days_are_the_speakers_or_else_of_the_active_time_zone():
    say("The ferry sank.", "2025-03-25T03:30:00Z")
    say("The ferry was raised.", "2025-04-01")
    with timezone.override("America/Los_Angeles"):
        text = context("b", "ferry").text
        start, _ = recall("b", "What happened today?").window
        assert start.utcoffset().total_seconds() < 0 and start.date() == timezone.localdate()
    assert "sank. (2025-03-24)" in text and "raised. (2025-04-01)" in text


def test_what_is_said_today_with_no_timestamp_is_of_the_active_time_zone():
    with timezone.override("Pacific/Kiritimati"):
        retain("b", "The ferry sank today.", document_id="d")
        assert timezone.localtime(MemoryUnit.objects.get().occurred_start).hour == 0
    assert retain("b", "The ferry sank today.", document_id="d").passages_kept == 1


def test_what_one_friend_tells_another_to_do_is_no_standing_instruction():
    retain("b", f"Ann: {RULE}\nBob: I will try to.\n" + "\n".join(f"Ann: {text}" for text in CRATES))
    assert "Standing" not in context("b", "Where did crate 120 go?").text


def test_it_takes_a_time_metadata_and_a_limit():
    for month in (3, 5):
        retain(
            "b", f"Pump {month} was serviced.", timestamp=f"2025-0{month}-09T10:00Z", metadata={"m": month}
        )
    assert "Pump 5" not in context("b", "pump", metadata={"m": 3}).text
    [found] = context("b", "pump yesterday", query_timestamp="2025-03-10T08:00Z", limit=1).memories
    assert found.text == "Pump 3 was serviced."


def test_the_relevant_model_is_found_among_many_that_are_newer():
    retain("b", ["The zeppelin is moored.", "Its mast is red."], tags=["ship"])
    create_mental_model("b", name="Ship", source_query="What of the ship?", tags=["ship"])
    drain()
    retain("b", CRATES[:3], tags=["yard"])
    for number in range(22):
        create_mental_model("b", name=f"Yard {number}", source_query="Which crates?", tags=["yard"])
    drain()
    assert [model.name for model in context("b", "zeppelin", profile=False).mental_models] == ["Ship"]


def test_several_banks_share_one_ranking_and_each_line_says_whose_it_is():
    say("The release party is at my place.", bank="ana")
    retain("team", "The release is on Friday.", tags=["public"])
    retain("team", "The release is doomed.", tags=["private"])
    found = recall(["ana", "team", "unborn"], "When is the release?").results
    assert sorted(result.bank_id for result in found) == ["ana", "team", "team"]
    assert all(result.bm25 > 0 for result in found)
    text = context({"ana": None, "team": ["public"]}, "When is the release?").text
    assert "- [team] The release is on Friday." in text and "- [ana] User: The release party" in text
    assert "doomed" not in text
    assert recall(["unborn"], "release").results == recall([], "release").results == []


@pytest.mark.parametrize("own", ["ana", "unborn"])
def test_only_the_first_bank_gives_turns_to_the_profile(own):
    say("I keep bees.", bank="ana")
    retain("team", [*CRATES, "Always give measurements in metric units."])
    say(RULE, bank="team")
    say("I am severely allergic to kiwi.", bank="team")
    text = context([own, "team"], "Where did crate 120 go?").text
    profile = text.partition("Standing")[2].partition("\n\n")[0]
    assert "metric" in profile and "Spanish" not in text and "kiwi" not in profile
    assert "Spanish" in context(["team", own], "Where did crate 120 go?").text


def test_reflect_takes_messages():
    retain("b", [*CRATES, "The zeppelin is moored at Cardington."])
    chat = [{"role": "user", "content": "I saw the zeppelin."}, {"role": "user", "content": "Where is it?"}]
    assert "Cardington" in reflect("b", chat).text


def test_explain_gives_a_reason_for_every_candidate(real_embeddings):
    retain("b", [*CRATES, "The zeppelin is moored."])
    say(RULE)
    found = context("b", "Where is the zeppelin moored?", explain=True)
    reasons = {decision.memory.text: decision.reason for decision in found.explanation if decision.included}
    assert reasons == {
        "The zeppelin is moored.": "It bears on the request.",
        f"User: {RULE}": "It is a standing instruction or constraint.",
    }
    assert {each.reason for each in found.explanation if not each.included} == {
        "It is unlikely to bear on the request."
    }
    assert context("b", "zeppelin").explanation == []


def test_workers_read_what_an_earlier_release_indexed_and_embed_nothing(monkeypatch):
    retain("b", CRATES)
    say(RULE)
    drain()
    UnitTerms.objects.update(sentences=None)
    MemoryUnit.objects.update(personal=0)
    assert "Crate 120" in context("b", "crate 120").text
    with monkeypatch.context() as patch:
        patch.setattr(HashEmbedder, "encode", None)
        drain(raise_errors=True)
    assert "Spanish" in context("b", "crate 120").text


def test_a_scope_is_searched_rightly_with_sketches_and_while_some_are_missing(real_embeddings):
    retain("b", [*(f"Parcel {number} reached Leeds." for number in range(200)), "My laptop was stolen."])
    sketches = dict(MemoryUnit.objects.values_list("pk", "sketch"))
    assert recall("b", "missing computer", budget="low").results[0].text == "My laptop was stolen."
    MemoryUnit.objects.filter(text__contains="laptop").update(sketch=None)
    assert recall("b", "missing computer", budget="low").results[0].text == "My laptop was stolen."
    UnitTerms.objects.update(sentences=None)
    drain()
    assert sketches.items() <= dict(MemoryUnit.objects.values_list("pk", "sketch")).items()
    assert Embedding.objects.count() == MemoryUnit.objects.count()


def test_a_vector_does_not_depend_on_its_batch():
    texts = ["I keep bees.", *(f"Parcel {number} reached Leeds." for number in range(20))]
    embedder = get_embedder("english")
    assert (embedder.embed(texts)[0] == embedder.embed(texts[:1])[0]).all()


def test_the_command_scores_a_file_of_questions(tmp_path):
    retain("b", [*CRATES, "The zeppelin is moored at Orléans."])
    cases = [
        {"question": "Where is the zeppelin?", "expected": "ORLEANS"},
        {"question": "zeppelin", "expected": ["Paris"]},
    ]
    (path := tmp_path / "q.jsonl").write_text("\r\n".join(map(json.dumps, cases)) + "\r\n\r\n", "utf-8-sig")
    call_command("hindsight_eval", "b", path, stdout=(out := io.StringIO()))
    assert out.getvalue().splitlines()[:6] == [
        "'zeppelin': the context lacks 'Paris'.",
        *["questions: 2", "right: 1", "first: 0.5", "recall@10: 0.5", "in_context: 0.5"],
    ]
    path.write_text('{"question": "a", "expected": "b"}\n{"question": "a", "answer": "b"}')
    with pytest.raises(CommandError, match=r"line 2: A field must be one of .*'answer'"):
        call_command("hindsight_eval", "b", path)
