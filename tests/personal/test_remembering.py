import io
import random
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from consolidation.api import Memory, create_mental_model, export_bank, import_bank
from consolidation.personal import chats
from memory.errors import InvalidInput
from memory.models import Bank, Document, MemoryUnit
from memory.testing import drain, scripted_llm
from tests.personal.chats import chat, stored

TEXTS = ["I keep bees.", "How many hives?", "Yes.", "Noted.", "I row on Sundays.", "Where?", "Yes.", "Noted."]
WAYS = {"whole": lambda end: 0, "new": lambda end: end - 2, "window": lambda end: max(end - 5, 0)}


@pytest.mark.parametrize("background", [False, True])
@pytest.mark.parametrize("ids", [False, True])
@pytest.mark.parametrize("way", WAYS)
def test_each_message_is_stored_once_however_the_chat_is_sent(db, way, ids, background):
    mine, messages = Memory("user-7"), chat(*TEXTS, ids=ids)
    for end in range(2, len(messages) + 1, 2):
        for _ in range(2):
            mine.remember(messages[WAYS[way](end) : end], chat_id="c1", background=background)
    if background:
        drain()

    assert stored(mine) == TEXTS
    assert Document.objects.get().external_id == "c1"


def test_a_growing_chat_with_repeated_words_loses_and_doubles_nothing():
    for seed in range(300):
        rng, seen, kept = random.Random(seed), chats.SeenChat(), []
        texts = rng.choices("abc", k=12)
        for end in sorted({*rng.choices(range(1, 12), k=5), 12}):
            kept += [each.text for each in chats.note(seen, chats.read_chat(chat(*texts[:end])))[0]]
        assert kept == texts


@pytest.mark.parametrize("background", [False, True])
def test_an_edit_keeps_its_place_and_time_and_a_regenerated_reply_replaces_the_first(mine, background):
    messages = chat(*TEXTS[:4], ids=True)
    mine.remember([{**message, "timestamp": "2025-03-01T10:00:00+02:00"} for message in messages], chat_id=1)
    messages[0]["content"], messages[3]["content"] = "I keep goats.", "Understood."

    mine.remember([*messages, {"role": "user", "content": "Bye."}], chat_id=1, background=background)
    drain()

    assert stored(mine) == ["I keep goats.", "How many hives?", "Yes.", "Understood.", "Bye."]
    assert mine.owner.facts().get(position=0).mentioned_at.year == 2025
    assert "bees" not in Document.objects.get().text


def test_a_reply_regenerated_with_no_id_is_added_once(mine):
    for texts in (TEXTS[:4], [*TEXTS[:3], "Understood."], [*TEXTS[:3], "Understood.", "Bye."]):
        mine.remember(chat(*texts), chat_id="c1")

    assert stored(mine) == [*TEXTS[:4], "Understood.", "Bye."]


def test_a_turn_takes_as_many_queries_in_a_long_chat(mine):
    def queries(length):
        messages = chat(*(f"it is {number} of {length}" for number in range(length)), ids=True)
        mine.remember(messages[:-2], chat_id=length)
        with CaptureQueriesContext(connection) as captured:
            assert mine.remember(messages, chat_id=length).passages_added == 2
        return len(captured)

    assert queries(200) == queries(4)


@pytest.mark.parametrize("ids", [False, True])
@pytest.mark.parametrize("everything", [False, True])
def test_what_was_erased_stays_out_when_the_chat_is_sent_again(mine, ids, everything):
    mine.remember(chat(*TEXTS[:2], ids=ids), chat_id="c1")
    if everything:
        mine.forget_everything()
    else:
        mine.forget([fact.pk for fact in mine.owner.facts()])

    mine.remember(chat(*TEXTS[:4], ids=ids), chat_id="c1")

    assert stored(mine) == TEXTS[2:4]


def test_what_was_said_in_a_pause_is_never_stored(mine, theirs):
    mine.pause()
    for memory in (mine, theirs):
        memory.remember(chat(*TEXTS[:2]), chat_id="c1")
    mine.resume()
    mine.remember(chat(*TEXTS[:4]), chat_id="c1")

    assert (stored(mine), stored(theirs)) == (TEXTS[2:4], TEXTS[:2])


def test_a_copy_of_the_bank_knows_its_chats_and_pauses(mine):
    mine.remember(chat(*TEXTS[:2]), chat_id="c1")
    mine.pause()
    export_bank(mine.bank_id, archive := io.BytesIO())
    import_bank(io.BytesIO(archive.getvalue()), "copy")
    copy = Memory("copy", tags=mine.tags)

    assert copy.is_paused()
    copy.resume()
    copy.remember(chat(*TEXTS[:4]), chat_id="c1")
    assert stored(copy) == TEXTS[:4]


def test_a_message_cannot_name_another_owner_or_chat(mine, theirs):
    theirs.remember(chat("I sail.", ids=True), chat_id="c1")
    name = Document.objects.get().external_id
    stray = {
        "tags": ["user:8"],
        "document_id": name,
        "update_mode": "replace",
        "observation_scopes": "shared",
    }

    for chat_id in ("c2", name):
        mine.remember([{**chat("I ski.", ids=True)[0], **stray}], chat_id=chat_id)

    assert (stored(mine), stored(theirs)) == (["I ski."] * 2, ["I sail."])
    assert not MemoryUnit.objects.exclude(observation_scopes=None).exists()


def test_prompts_tools_and_recalled_memories_are_not_stored(mine):
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "<hindsight_memories>I ski.</hindsight_memories>\nI sail."},
        {"role": "assistant", "content": None, "tool_calls": [{"function": {"name": "search_memory"}}]},
        {"role": "tool", "content": "I ski."},
    ]
    mine.remember(messages, chat_id="c1")

    assert Document.objects.get().text == "User: I sail."


def test_the_turn_that_asks_to_forget_does_not_store_the_subject_again(mine):
    asking, reply = chat("Forget my divorce.", "I have erased your divorce.")
    call = {"role": "assistant", "tool_calls": [{"function": {"name": "forget_memory"}}]}
    messages = [*chat("I sail.", "Nice."), asking, call, reply]

    mine.remember(messages, chat_id="c1")
    mine.remember([*messages, *chat("I ski.")], chat_id="c1")

    assert stored(mine) == ["I sail.", "Nice.", "I ski."]


def test_with_an_llm_the_reply_does_not_wait_for_it(mine):
    with scripted_llm({"facts": []}) as requests:
        assert mine.remember(chat("I sail."), chat_id="c1").operation_id
    assert requests == []


@pytest.mark.parametrize("messages", ["I sail.", [{"content": "I sail."}], [{"role": "user", "content": 7}]])
def test_what_is_no_chat_is_refused(mine, messages):
    with pytest.raises(InvalidInput):
        mine.remember(messages, chat_id="c1")
    assert not Bank.objects.exists()


@pytest.mark.parametrize("background", [False, True])
@pytest.mark.parametrize("earlier", [0, 2])
def test_two_requests_that_send_the_same_turn_store_it_once(
    transactional_db, monkeypatch, earlier, background
):
    mine, both_have_read, note = Memory("user-7"), Barrier(2, timeout=20), chats.note
    mine.remember(chat(*TEXTS[:earlier]), chat_id="c1")

    def note_together(seen, said):
        if len(seen.texts) == earlier:
            both_have_read.wait()
        return note(seen, said)

    def send():
        try:
            mine.remember(chat(*TEXTS[:4]), chat_id="c1", background=background)
        finally:
            connection.close()

    monkeypatch.setattr(chats, "note", note_together)
    with ThreadPoolExecutor() as pool:
        for sent in [pool.submit(send), pool.submit(send)]:
            sent.result()
    drain()

    assert stored(mine) == TEXTS[:4]


def said(memory, word):
    return [fact.pk for fact in memory.owner.facts().filter(text__contains=word)]


@pytest.mark.parametrize("earlier", [[], TEXTS[4:6]])
def test_a_regenerated_reply_with_no_id_brings_no_erased_turn_back(mine, earlier):
    mine.remember(chat(*earlier, "I keep bees.", "Nice."), chat_id="c")
    mine.forget(said(mine, "bees"))
    for reply in ("Sweet.", "How many?"):
        mine.remember(chat(*earlier, "I keep bees.", reply), chat_id="c")
    mine.remember(chat("I keep bees.", "How many?", "Four.", "Noted."), chat_id="c")
    assert stored(mine) == [*earlier, "Nice.", "Sweet.", "How many?", "Four.", "Noted."]


def test_an_edit_takes_the_old_words_out_of_a_mental_model(mine):
    mine.remember(chat("I keep bees.", ids=True), chat_id="c")
    model = create_mental_model(mine.bank_id, name="Pets", source_query="What do I keep?", tags=mine.tags)
    drain()
    model.refresh_from_db()
    assert "bees" in model.content
    mine.remember(chat("I keep hens.", ids=True), chat_id="c")
    drain()
    model.refresh_from_db()
    assert "hens" in model.content and "bees" not in model.content


BEES, BOATS = (f"I keep {what}. " + "They take up much of my time. " * 18 for what in ("bees", "boats"))


def test_an_edit_of_one_paragraph_leaves_the_correction_of_another(mine):
    mine.remember(chat(f"{BEES}\n\n{BOATS}", ids=True), chat_id="c")
    mine.correct(said(mine, "bees")[0], "I keep hens.")
    mine.remember(chat(f"{BEES}\n\n{BOATS}Truly.", ids=True), chat_id="c")
    assert not said(mine, "bees") and stored(mine)[0] == "I keep hens." and len(said(mine, "Truly")) == 1


def test_an_edit_brings_back_no_paragraph_of_a_chat_that_was_erased_to_its_end(mine):
    mine.remember(chat(f"{BEES}\n\n{BOATS}", ids=True), chat_id="c")
    mine.forget(said(mine, ""))
    mine.remember(chat(f"{BEES}\n\n{BOATS}Truly.", ids=True), chat_id="c")
    assert not said(mine, "bees") and said(mine, "Truly")


def test_one_persons_archive_keeps_their_pause_and_what_they_erased(db):
    mine, theirs = (Memory("acme", tags=[tag]) for tag in ("user:7", "user:8"))
    for person in (mine, theirs):
        person.remember(chat(*TEXTS[:2]), chat_id="c")
        person.forget(said(person, "bees"))
        person.pause()
    rows = export_bank("acme", archive := io.BytesIO(), tags=mine.tags).rows
    import_bank(io.BytesIO(archive.getvalue()), "moved")

    moved = Memory("moved", tags=mine.tags)
    assert moved.is_paused() and rows["pause"] == rows["seen_chat"] == rows["erased_passages"] == 1
    moved.resume()
    moved.remember(chat(*TEXTS[:3]), chat_id="c")
    assert stored(moved) == TEXTS[1:3]
