"""Every way to erase reaches the same text, keeps it out, and takes nothing else."""

import gzip
import hashlib
import io
import json

import pytest
from django.contrib.admin.models import CHANGE, LogEntry

from consolidation.api import export_bank, import_bank
from memory import testing
from memory.api import (
    cancel_operation,
    configure_bank,
    delete_document,
    delete_memories,
    delete_operation,
    forget,
    recall,
    retain,
    update_document,
    update_memory,
)
from memory.erasing import eraser
from memory.errors import InvalidInput, NotFound
from memory.models import AsyncOperation, Document, MemoryUnit
from memory.operations import leases, runner
from tests.data.helpers import MARKER, SECRET, depot_model, extract_sentences, traces
from tests.replay import replayed

pytestmark = pytest.mark.django_db
SHUTS, BINS = "The depot shuts at six.", "Bins go out on Friday."


def fact(words=MARKER):
    return MemoryUnit.objects.facts().filter(bank="acme", text__contains=words).earliest("position")


def texts(bank="acme"):
    return list(
        MemoryUnit.objects.facts().filter(bank=bank).order_by("position").values_list("text", flat=True)
    )


def chat(*turns):
    return [{"role": "user", "content": turn} for turn in turns]


def said(*turns):
    return [f"User: {turn}" for turn in turns]


def exported():
    export_bank("acme", stream := io.BytesIO())
    return stream.getvalue()


@replayed
def write_the_secret_into_two_versions():
    retain("acme", SECRET, document_id="secret")
    depot_model()
    testing.drain()
    retain("acme", SHUTS)
    testing.drain()


@pytest.mark.parametrize(
    "delete",
    [
        lambda: delete_document("acme", "secret"),
        lambda: delete_memories("acme", memory_ids=[fact().pk]),
        lambda: delete_memories("acme", types=["world"]),
        lambda: delete_memories("acme", everything=True),
    ],
)
def test_a_delete_reaches_the_document_and_the_mental_models(delete):
    write_the_secret_into_two_versions()
    assert {"hindsight_mental_model.content", "hindsight_mental_model_history.content"} <= traces()
    delete()
    assert traces() == set()


@pytest.mark.parametrize("choice", [{}, {"memory_ids": None}, {"types": ["world"], "everything": True}])
def test_only_everything_empties_a_bank(choice):
    retain("acme", SHUTS)
    with pytest.raises(InvalidInput, match="everything=True"):
        delete_memories("acme", **choice)
    assert texts() == [SHUTS]


@pytest.mark.parametrize("change", [{"text": SHUTS}, {"invalidated": True}, {"tags": ["other"]}])
def test_a_correction_moves_the_old_wording_to_history(change):
    retain("acme", SECRET, tags=["own"])
    model = depot_model(tags=["own"], refresh_after_consolidation=False)
    testing.drain()
    update_memory("acme", pk := fact().pk, **change)
    model.refresh_from_db()
    assert model.content == "" and MARKER in model.history.get().content
    forget("acme", memory_ids=[pk])
    assert traces() == set()


def test_versions_that_cannot_hold_the_text_stay():
    retain("acme", "The vault is old.", document_id="vault")
    model = depot_model()
    testing.drain()
    retain("acme", "The vault is new.", document_id="vault")
    testing.drain()
    retain("acme", SECRET, document_id="secret")
    testing.drain()
    forget("acme", document_id="secret")
    assert traces() == set() and model.history.count() == 2


@pytest.mark.parametrize("form", [lambda messages: messages, json.dumps])
@pytest.mark.parametrize(
    "remove",
    [
        lambda: forget("acme", memory_ids=[fact().pk]),
        lambda: forget("acme", memory_ids=[fact().pk], background=True),
        lambda: forget("acme", entity=MARKER),
        lambda: delete_memories("acme", memory_ids=[fact().pk]),
    ],
)
def test_a_turn_stays_out_of_a_chat_that_is_sent_again(form, remove):
    retain("acme", form(chat(SHUTS, SECRET)), document_id="chat")
    remove()
    for background in (False, True):
        again = {"metadata": {"turns": 3}, "timestamp": "2030-01-01", "background": background}
        retain("acme", form(chat(SHUTS, SECRET, BINS)), document_id="chat", **again)
        testing.drain()
        assert (texts(), traces()) == (said(SHUTS, BINS), set())
    retain("acme", form(chat(SHUTS, f"{SECRET} Or so.")), document_id="chat")
    assert len(texts()) == 2


def test_what_keeps_a_turn_out_moves_with_the_bank_and_is_no_plain_hash():
    retain("acme", chat(SHUTS, SECRET), document_id="chat")
    forget("acme", memory_ids=[fact().pk])
    archive = exported()
    assert hashlib.sha256(SECRET.encode()).hexdigest()[:12].encode() not in gzip.decompress(archive)
    import_bank(io.BytesIO(archive), "copy")
    retain("copy", chat(SHUTS, SECRET), document_id="chat")
    assert texts("copy") == said(SHUTS)


def test_a_document_that_was_forgotten_whole_is_a_new_write():
    retain("acme", chat(SHUTS, SECRET), document_id="chat")
    forget("acme", memory_ids=[fact().pk])
    forget("acme", document_id="chat")
    retain("acme", chat(SHUTS, SECRET), document_id="chat")
    assert texts() == said(SHUTS, SECRET)


@pytest.mark.parametrize(("again", "stored"), [([SECRET], [SECRET]), ([SECRET, SHUTS], [SHUTS])])
def test_a_chats_only_turn_stays_out_once_the_chat_goes_on(again, stored):
    retain("acme", chat(SECRET), document_id="chat")
    forget("acme", memory_ids=[fact().pk])
    retain("acme", chat(*again), document_id="chat")
    assert texts() == said(*stored)


def test_equal_words_that_were_said_another_time_stay():
    retain("acme", chat("Ill?", "Yes.", "Tea?", "Yes."), document_id="chat")
    retain("acme", chat("Milk?", "Yes."), document_id="chat", update_mode="append", background=True)
    forget("acme", memory_ids=[fact("Yes.").pk])
    testing.drain()
    retain("acme", chat("Ill?", "Yes.", "Tea?", "Yes.", "Milk?", "Yes.", "Jam?", "Yes."), document_id="chat")
    assert texts() == said("Ill?", "Tea?", "Yes.", "Milk?", "Yes.", "Jam?", "Yes.")


def test_the_rest_of_a_passage_outlasts_its_being_sent_again(monkeypatch):
    extract_sentences(monkeypatch)
    retain("acme", f"{SHUTS} {SECRET}", document_id="note")
    forget("acme", memory_ids=[fact().pk])
    kept = fact("shuts").pk
    retain("acme", f"{SHUTS} {SECRET}", document_id="note", context="Sent again")
    assert (MemoryUnit.objects.get().pk, traces()) == (kept, set())


def test_a_correction_lasts_until_the_words_change():
    retain("acme", chat("I moved to Berlin."), document_id="chat", tags=["ann"])
    fixed = update_memory("acme", fact("Berlin").pk, text="I moved to Munich.", tags=None)
    assert (fixed.speaker, fixed.role, fixed.tags) == ("User", "user", ["ann"])
    retain("acme", chat("I moved to Berlin."), document_id="chat", context="Chat", metadata={"new": 1})
    assert texts() == said("I moved to Munich.")


def test_the_rest_of_a_queued_json_chat_keeps_its_speakers_and_times():
    turns = [("user", SECRET), ("assistant", SHUTS), ("system", "Be brief."), ("user", BINS)]
    messages = [
        {"role": r, "content": text, "timestamp": f"202{n}-01-01"} for n, (r, text) in enumerate(turns)
    ]
    retain("acme", json.dumps({"messages": messages}), document_id="chat", background=True)
    forget("acme", entity=MARKER)
    assert traces() == set()
    testing.drain()
    facts = MemoryUnit.objects.order_by("position").values_list("text", "role", "mentioned_at__year")
    assert list(facts) == [(f"Assistant: {SHUTS}", "assistant", 2021), (f"User: {BINS}", "user", 2023)]


def test_a_running_retain_goes_on_through_a_forget_of_other_text():
    retain("acme", SECRET, document_id="secret")
    sent = retain("acme", SHUTS, background=True)
    lease = leases.claim(["retain"])
    forget("acme", document_id="secret")
    runner.run(lease)
    assert AsyncOperation.objects.get(pk=sent.operation_id).status == "completed" and texts() == [SHUTS]


def test_only_the_messages_and_log_entries_that_hold_the_text_go(admin_user):
    for bank in ("acme", "other"):
        retain(bank, SECRET if bank == "acme" else SHUTS, document_id="note")
    LogEntry.objects.log_actions(admin_user.pk, MemoryUnit.objects.all(), CHANGE)
    MemoryUnit.objects.filter(bank="other").delete()
    kept = ["The server answered 500.", "The model is down."]
    for message in [*kept, f"KeyError: '{MARKER}'", f"Refused: {SECRET}"]:
        AsyncOperation.objects.create(
            bank_id="acme", operation_type="retain", status="failed", error_message=message
        )
    AsyncOperation.objects.filter(bank="acme", status="pending").update(waiting_reason="It is parked.")
    forget("acme", document_id="note")
    assert traces() == set()
    assert AsyncOperation.objects.filter(error_message__in=kept).count() == 2
    assert AsyncOperation.objects.filter(waiting_reason="It is parked.").exists()
    assert LogEntry.objects.filter(object_repr=SHUTS).exists()


def test_a_hidden_fact_can_be_neither_copied_nor_restored():
    retain("acme", [SECRET, SHUTS], document_id="notes")
    forget("acme", memory_ids=[pk := fact().pk], background=True)
    for change in ({"invalidated": True, "invalidation_reason": "Wrong."}, {"invalidated": False}):
        with pytest.raises(NotFound):
            update_memory("acme", pk, **change)
    assert MARKER.encode() not in gzip.decompress(exported())


def test_the_tick_erases_hidden_facts_whose_operation_is_gone():
    retain("acme", SECRET, document_id="secret")
    key = forget("acme", document_id="secret", background=True).operation_id
    cancel_operation(key)
    delete_operation(key)
    testing.drain(raise_errors=True)
    assert traces() == set()


def test_a_large_preview_counts_documents_and_mental_models(monkeypatch):
    retain("acme", [SECRET, SECRET, SHUTS], tags=["old"])
    retain("acme", [{"content": BINS, "tags": ["old"]}, "It stays."], document_id="shared")
    depot_model()
    testing.drain()
    exact = forget("acme", tags=["old"], dry_run=True)
    monkeypatch.setattr(eraser, "BATCH", 1)
    counted = forget("acme", tags=["old"], dry_run=True, background=True)
    for name in ("documents", "passages", "facts", "observations", "mental_models", "fingerprint"):
        assert getattr(counted, name) == getattr(exact, name) != 0


def test_retention_reaches_a_cancelled_retain():
    cancel_operation(
        retain("acme", [{"content": SECRET, "timestamp": "2020-01-01"}, SHUTS], background=True).operation_id
    )
    configure_bank("acme", retention_days=30)
    testing.drain(raise_errors=True)
    assert traces() == set() and traces("shuts") == {"hindsight_operation.task_payload"}


def test_retagging_adds_no_tag_and_reaches_queued_writes():
    retain(
        "acme", [{"content": SECRET, "tags": ["pia"]}, {"content": SHUTS, "tags": ["max"]}], document_id="d"
    )
    retain("acme", BINS, document_id="d", tags=["max", "pia"], update_mode="append", background=True)
    update_document("acme", "d", tags=["max"])
    testing.drain()
    assert [fact(words).tags for words in (SECRET, SHUTS, BINS)] == [[], ["max"], ["max"]]
    assert Document.objects.get().tags == ["max"]


def test_a_name_leaves_metadata_and_reasons_and_its_doubtful_facts_are_offered():
    mail = {"content": BINS, "metadata": {"from": "Ilse Varta <iv@example.test>", "size": 7}}
    retain(
        "acme", ["We met Ilse Varta.", "The judge Ilse Varta died in 1890.", "Then Ilse left.", mail, SHUTS]
    )
    update_memory("acme", fact(SHUTS).pk, invalidated=True, invalidation_reason="Ilse Varta denies it.")
    preview = forget("acme", entity="Ilse Varta", dry_run=True)
    assert set(preview.doubtful_fact_ids) == {fact("left").pk, fact(BINS).pk} and preview.facts_unnamed == 2
    adjusted = {"include_ids": [fact("left").pk], "exclude_ids": [fact("judge").pk]}
    forget("acme", entity="Ilse Varta", **adjusted, if_unchanged=preview.fingerprint)
    assert set(texts()) == {"The judge Ilse Varta died in 1890.", BINS, SHUTS}
    forget("acme", entity="Ilse Varta")
    assert traces("Ilse") == traces("iv@example") == set() and fact(BINS).metadata["size"] == 7


@pytest.mark.parametrize(
    "choice",
    [
        lambda: {"entity": MARKER, "tags": ["ann"]},
        lambda: {"entity": MARKER, "within": ["ann", "web"]},
        lambda: {
            "memory_ids": list(MemoryUnit.objects.values_list("pk", flat=True)),
            "within": ["ann", "web"],
        },
        lambda: {"document_id": "chat", "within": ["ann"]},
        lambda: {"before": "2999-01-01", "within": ["ann"]},
    ],
)
def test_any_choice_can_be_confined_to_tags(choice):
    items = [{"content": SECRET, "tags": [name, "web"]} for name in ("ann", "bob")]
    retain("acme", items, document_id="chat")
    retain("acme", items[1:], document_id="chat", update_mode="append", background=True)
    assert forget("acme", **choice() | {"tags": None, "within": []}).facts == 0
    assert forget("acme", **choice()).facts == 1
    testing.drain()
    assert list(MemoryUnit.objects.facts().values_list("tags", flat=True)) == [["bob", "web"]] * 2


@pytest.mark.parametrize("tags", [["max"], []])
def test_a_fact_that_loses_its_last_tag_is_everyones_only_if_that_was_asked(tags):
    items = [{"content": SECRET, "tags": ["pia"]}, {"content": "The vault is green.", "tags": ["max"]}]
    retain("acme", items, document_id="d")
    retain("acme", f"{MARKER} again.", tags=["pia"], document_id="d", update_mode="append", background=True)
    update_document("acme", "d", tags=tags)
    testing.drain()
    found = recall("acme", f"vault {MARKER}", tags=["max"], tags_match="any", types=["world"]).results
    assert len(found) == (1 if tags else 3) and MemoryUnit.objects.facts().count() == 3
