import inspect
import io
import re
import uuid

import pytest
from asgiref.sync import async_to_sync

from consolidation.api import Memory
from memory.api import retain, supersede
from memory.errors import InvalidInput, NotFound
from memory.models import Bank, MemoryUnit, Supersession
from memory.testing import drain, scripted_llm
from tests.data.helpers import MARKER, traces
from tests.personal.chats import chat, stored


def exported(memory):
    memory.export(stream := io.BytesIO())
    return stream.getvalue().decode()


def test_a_person_with_no_memories_yet(mine):
    assert (mine.context(chat("Hello?")).text, mine.profile()) == ("", [])
    assert (mine.about("cats"), mine.search("cats"), mine.is_paused()) == ([], [], False)
    assert (mine.forget([uuid.uuid4()]), mine.forget([]), mine.remember([], chat_id="c1").items) == (0, 0, 0)
    mine.forget_everything()
    mine.resume()
    assert "Nothing is stored" in exported(mine)
    assert not Bank.objects.exists()


def test_every_method_has_an_async_twin(mine):
    methods = {name for name in vars(Memory) if not name.startswith("_")}
    twins = {name for name in methods if inspect.iscoroutinefunction(getattr(Memory, name))}
    assert twins == {f"a{name}" for name in methods - twins}

    async_to_sync(mine.aremember)(chat("I keep bees."), chat_id="c1")
    search, *_ = async_to_sync(mine.atools)()
    assert "bees" in async_to_sync(mine.acontext)("bees").text
    assert search.__name__ == "search_memory" and "bees" in async_to_sync(search)("bees")


def test_it_reads_the_team_and_changes_only_its_own(mine, theirs):
    retain("team", "The bees are counted on Friday.")
    theirs.add("My bees swarmed.")
    mine = Memory(mine.bank_id, tags=mine.tags, also_read=["team", "not-there-yet"])
    others = list(MemoryUnit.objects.values_list("pk", flat=True))
    mine.add("I keep bees.")

    known = mine.context("bees").text
    assert "Friday" in known and "I keep bees" in known and "swarmed" not in known
    for found in (mine.about("bees"), mine.search("bees"), mine.profile()):
        assert [each.text for each in found] == ["I keep bees."]
    assert "I keep bees" in exported(mine) and not re.search("swarmed|Friday", exported(mine))
    assert mine.forget(others) == 0
    for pk in others:
        with pytest.raises(NotFound):
            mine.correct(pk, "Changed.")
    mine.forget_everything()
    assert set(MemoryUnit.objects.values_list("pk", flat=True)) == set(others)


@pytest.mark.parametrize(
    "options",
    [{"tags": []}, {"tags": "ana"}, {"also_read": "team"}, {"tags": ["ana"], "also_read": ["acme"]}],
)
def test_an_unclear_owner_is_refused(options):
    with pytest.raises(InvalidInput):
        Memory("acme", **options)


def test_the_profile_has_what_holds_now_once_and_no_filler(mine):
    mine.remember(chat("I live in Porto.", "I love Porto!", "Thanks!", "Sure."), chat_id="c1")
    mine.remember(chat("Hi there! I'm allergic to peanuts. What is the capital of Peru?"), chat_id="c2")
    mine.remember(chat("I live in Berlin.", "Noted.", "I'm allergic to peanuts."), chat_id="c3")
    porto, berlin = (mine.owner.facts().get(text__contains=f"in {city}") for city in ("Porto", "Berlin"))
    supersede(mine.bank_id, porto.pk, by=berlin.pk)

    allergy, home = mine.profile()

    assert (allergy.text, allergy.kind, allergy.source) == ("I'm allergic to peanuts.", "constraint", "c3")
    assert len(allergy.repeats) == 1
    assert (home.id, home.text) == (berlin.pk, "I live in Berlin.")


def test_the_profile_leaves_out_the_replaced_part_of_a_message(mine):
    mine.remember(chat("I live in Porto. I have two cats.", "Nice.", "I live in Berlin."), chat_id="c1")
    old, _, new = mine.owner.facts().order_by("position")
    Supersession.objects.create(old=old, new=new, decided_by="model", start=6, end=22)

    assert {each.text for each in mine.profile()} == {"I have two cats.", "I live in Berlin."}


def test_a_note_and_a_correction_are_in_the_profile_whatever_they_say(mine):
    mine.add("Ich wohne in Köln.")
    mine.remember(chat("I have two cats."), chat_id="c1")
    mine.correct(mine.search("cats")[0].id, "Drei Katzen.")

    assert {each.text for each in mine.profile()} == {"Ich wohne in Köln.", "Drei Katzen."}


def test_forgetting_a_subject_takes_its_paraphrases_and_echoes(mine, real_embeddings):
    going = [
        *("I'm allergic to peanuts.", "That sounds hard. I'll keep it in mind."),
        *("Peanuts make my throat swell up.", "Given your nut allergy, skip the satay."),
    ]
    staying = ["I live in Porto.", "Lovely city.", "I love cooking Thai food.", "Try a green curry."]
    mine.remember(chat(*going[:2], *staying), chat_id="c1")
    mine.remember(chat(*going[2:]), chat_id="c2")
    drain()

    found = mine.about("my peanut allergy")

    assert {each.text for each in found} == set(going)
    assert mine.forget([each.id for each in found]) == len(going)
    assert stored(mine) == staying
    assert not re.search("(?i)nut", mine.context("What am I allergic to?").text + exported(mine))
    assert mine.about("my divorce") == mine.about("that") == []


def test_the_forget_tool_shows_what_would_go_and_then_erases_only_that(mine):
    search, save, forget = mine.tools()
    assert [save(text) for text in ("I keep bees.", "My bees swarmed.", "I row.")] == ["Saved."] * 3

    assert "Nothing was erased yet" in forget("bees", confirm="yes")
    code = re.search(r"\[(\w+)\] My bees swarmed", forget("bees"))[1]
    assert len(stored(mine)) == 3
    assert forget("bees", confirm=code) == "Erased 1 of the 2 memories about that."

    assert stored(mine) == ["I keep bees.", "I row."]
    assert "swarmed" not in search("bees")
    assert "Nothing was erased" in forget(" ")


def test_the_model_saves_nothing_in_a_pause(mine):
    mine.pause()

    assert "paused" in mine.tools()[1]("I keep bees.")
    assert stored(mine) == []
    assert len(mine.tools(read_only=True)) == 1


def test_with_an_llm_its_facts_stand_for_the_message_and_all_of_them_are_forgotten(mine):
    drawn = ["The user has two cats.", "The user lives in Porto."]
    with scripted_llm({"facts": [{"text": text} for text in drawn]}):
        mine.remember(chat("I have two cats and I live in Porto."), chat_id="c1", background=False)

    assert sorted(each.text for each in mine.profile()) == drawn
    mine.forget([each.id for each in mine.about("cats")])
    assert "cats" not in exported(mine) + mine.context("cats").text


def test_an_llms_fact_that_is_left_out_stays_though_its_message_goes(mine):
    drawn = ["The user has two cats.", "The user lives in Porto."]
    with scripted_llm({"facts": [{"text": text} for text in drawn]}):
        mine.remember(chat("I have two cats and I live in Porto."), chat_id="c1", background=False)

    mine.forget([each.id for each in mine.about("cats") if "cats" in each.text])

    assert stored(mine) == drawn[1:] and "cats" not in exported(mine)


def test_erasing_everything_takes_the_names_of_chats(mine):
    mine.remember(chat("I have two cats."), chat_id=MARKER, background=True)
    drain()
    mine.forget_everything()
    assert traces() == set()
