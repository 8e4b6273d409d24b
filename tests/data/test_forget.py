import io
import json
import uuid

import pytest
from django.contrib.admin.models import CHANGE, LogEntry
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.models.signals import pre_delete
from django.test.utils import CaptureQueriesContext

from consolidation.api import consolidate, submit_refresh
from consolidation.mental_models import refresh
from memory import testing
from memory.api import ForgetResult, delete_memories, forget, recall, retain, update_document, update_memory
from memory.erasing.delete import delete_documents
from memory.errors import Conflict, InvalidInput, NotFound, ProviderError
from memory.files import Source, retain_files
from memory.models import AsyncOperation, Document, MemoryUnit
from memory.operations.leases import claim
from memory.retain import job, parts
from tests.data.helpers import MARKER, SECRET, depot_model, extract_sentences, fill_bank, traces
from tests.replay import replayed
from tests.threads import elsewhere

pytestmark = pytest.mark.django_db

CHOICES = {
    "document": lambda: {"document_id": "secret"},
    "tags": lambda: {"tags": ["private"]},
    "facts": lambda: {"memory_ids": [u.pk for u in MemoryUnit.objects.facts().filter(text=SECRET)]},
    "observation": lambda: {"memory_ids": [MemoryUnit.objects.observations().get().pk]},
}


def texts():
    return sorted(MemoryUnit.objects.values_list("text", flat=True))


@pytest.mark.parametrize("choice", CHOICES)
def test_the_marker_is_left_in_no_column_of_any_table(choice, admin_user):
    model = fill_bank()
    LogEntry.objects.log_actions(admin_user.pk, MemoryUnit.objects.all(), CHANGE)
    retain("acme", SECRET, document_id="secret", tags=["private"], background=True)
    AsyncOperation.objects.filter(operation_type="consolidation").update(error_message=f"Bad reply: {SECRET}")
    assert traces() >= {
        "django_admin_log.object_repr",
        "hindsight_entity.name",
        "hindsight_mental_model.content",
        "hindsight_mental_model_history.content",
        "hindsight_observation_history.text",
        "hindsight_operation.error_message",
        "hindsight_operation.task_payload",
        "hindsight_passage.text",
        "hindsight_term_count.term",
        "hindsight_unit.text",
    }

    result = forget("acme", **CHOICES[choice]())

    assert traces() == traces("private") == traces("secret") == set()
    assert (result.documents, result.passages, result.facts, result.observations) == (1, 3, 3, 1)
    assert (result.entities, result.mental_models, result.queued_items) == (1, 1, 1)
    assert result.observation_history and result.mental_model_history
    testing.drain(with_tick=False)
    model.refresh_from_db()
    assert "shuts at six" in model.content and not model.is_stale
    assert traces() == set()
    assert texts() == ["Bins go out on Friday.", "The depot shuts at six."]
    assert model.history.filter(content__contains="shuts at six").exists()
    assert LogEntry.objects.filter(object_repr="The depot shuts at six.").exists()


def test_a_dry_run_gives_the_real_counts_and_changes_nothing():
    fill_bank()
    before, deleted = traces(), []

    def note(instance, **kwargs):
        deleted.append(instance)

    pre_delete.connect(note, MemoryUnit)
    try:
        dry = forget("acme", tags=["private"], dry_run=True)
        assert (traces(), deleted) == (before, [])
        assert not AsyncOperation.objects.in_flight().exists()
        assert vars(forget("acme", tags=["private"])) == vars(dry) | {"dry_run": False}
        assert len(deleted) == 4
    finally:
        pre_delete.disconnect(note, MemoryUnit)


def test_other_banks_and_untagged_memories_stay():
    retain("other", SECRET, document_id="a", tags=["x"])
    retain("acme", [{"content": t or "None.", "tags": list(t)} for t in ("", "x", "y", "xy", "z")])
    assert forget("acme", memory_ids=[MemoryUnit.objects.get(bank="other").pk]) == ForgetResult("acme")
    assert forget("acme", document_id="a") == ForgetResult("acme")
    assert forget("acme", tags=["x", "y"]).facts == 1
    assert forget("acme", tags=["x", "y"], tags_match="any").facts == 2
    assert texts() == ["None.", SECRET, "z"]


def test_a_shared_observation_is_drawn_again_from_the_surviving_facts():
    for name in "abc":
        retain("acme", "The shop shuts at six.", document_id=name)
    testing.drain()
    assert forget("acme", document_id="a").observations == 1
    testing.drain(with_tick=False)
    assert MemoryUnit.objects.observations().get().proof_count == 2


def test_a_document_keeps_its_other_items_and_loses_the_tag():
    items = [{"content": "Hello.", "tags": ["a"]}, {"content": SECRET, "tags": [MARKER]}, {"content": "Bye."}]
    retain("acme", items, document_id="chat")
    consolidate("acme", observation_scopes=[[MARKER]])
    testing.drain()
    forget("acme", tags=[MARKER])
    document = Document.objects.get()
    assert (document.text, document.tags, traces()) == ("Hello.\nBye.", ["a"], set())


def test_one_of_a_passages_facts_is_cut_out_of_it(monkeypatch):
    extract_sentences(monkeypatch)
    retain("acme", f"The depot shuts at six. {SECRET} Bins go out.", document_id="note")
    retain("acme", f"The depot shuts at six. {SECRET} Bins go out.", document_id="note", background=True)
    result = forget("acme", memory_ids=[MemoryUnit.objects.get(text=SECRET).pk])
    assert (result.facts, result.passages, result.passages_rewritten) == (1, 0, 1)
    assert traces() == set()
    testing.drain()
    assert sorted(Document.objects.get().text.rstrip(".").split(". ")) == [
        "Bins go out",
        "The depot shuts at six",
    ]
    assert texts() == ["Bins go out.", "The depot shuts at six."]


@replayed
def fill_bank_and_replace_the_secret():
    fill_bank()
    retain("acme", "Nothing to see.", document_id="secret")
    testing.drain()


def test_wording_that_an_earlier_replace_left_in_history_goes_too():
    fill_bank_and_replace_the_secret()
    assert traces() == {"hindsight_mental_model_history.content"}
    forget("acme", document_id="secret")
    assert traces() == set()


def test_a_model_that_was_stale_stays_stale_and_a_fresh_one_stays_fresh():
    retain("acme", "The depot shuts at six.", tags=["depot"])
    whole = depot_model(refresh_after_consolidation=False)
    tagged = depot_model(refresh_after_consolidation=False, tags=["depot"])
    testing.drain()
    retain("acme", SECRET, tags=["private"])
    assert forget("acme", tags=["private"]).mental_models == 0
    assert whole.is_stale and not tagged.is_stale


def test_the_parts_of_a_long_file_go_with_it(monkeypatch):
    monkeypatch.setattr(parts, "MOST_ROWS", 2)
    retain_files("acme", [Source("a.jsonl", io.BytesIO(b'{"content": "Hi."}\n' * 5), "log")])
    retain("acme", "Kept.", document_id="log-2")
    assert forget("acme", document_id="log").documents == 3
    assert texts() == ["Kept."]


def test_a_failed_retain_loses_its_payload_and_keeps_the_rest():
    items = [{"content": SECRET, "document_id": MARKER}, {"content": "Kept.", "document_id": "b"}]
    sent = retain("acme", items, background=True)
    AsyncOperation.objects.update(status="failed")
    assert forget("acme", document_id=MARKER).queued_items == 1
    assert traces() == set()
    AsyncOperation.objects.filter(pk=sent.operation_id).update(status="pending")
    testing.drain()
    assert texts() == ["Kept."]


def test_a_passage_that_still_waits_for_its_facts_goes(monkeypatch):
    def refuse():
        raise ProviderError(f"Refused: {SECRET}")

    extract_sentences(monkeypatch, refuse)
    with pytest.raises(ProviderError):
        retain("acme", SECRET, tags=["private"])
    assert forget("acme", tags=["private"]).passages == 1
    assert traces() == set()


def once(function):
    calls = []
    return lambda: calls or (calls.append(1), elsewhere(function))


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("at_slice", [1, 2])
def test_a_running_retain_cannot_write_it_back(monkeypatch, at_slice):
    monkeypatch.setattr(job, "SLICE_CHARACTERS", 1)
    seen, calls = [], []

    def during():
        calls.append(1)
        if len(calls) == at_slice:
            elsewhere(lambda: forget("acme", document_id="a"))
            seen.append(traces())

    extract_sentences(monkeypatch, during)
    items = [{"content": SECRET, "document_id": "a"}, {"content": "Kept.", "document_id": "b"}]
    retain("acme", items, background=True)
    testing.drain(with_tick=False)
    assert (seen, traces(), texts()) == ([set()], set(), ["Kept."])
    assert AsyncOperation.objects.get(operation_type="retain").status == "completed"


@pytest.mark.django_db(transaction=True)
def test_a_running_consolidation_cannot_write_it_back():
    retain("acme", [{"content": SECRET, "document_id": "a"}, {"content": "Kept.", "document_id": "b"}])
    interrupt = once(lambda: forget("acme", document_id="a"))

    def script(batch):
        interrupt()
        kept = [fact.id for fact in batch.facts if fact.text == "Kept."]
        return testing.Plan(creates=[testing.Create(" ".join(fact.text for fact in batch.facts), kept)])

    with testing.scripted_planner(script) as planner:
        testing.drain(with_tick=False)
    assert len(planner.batches[0].facts) == 2
    assert (traces(), texts()) == (set(), ["Kept.", "Kept."])


@pytest.mark.django_db(transaction=True)
def test_a_running_refresh_cannot_write_it_back(monkeypatch):
    model = fill_bank()
    draft, interrupt = refresh.draft, once(lambda: forget("acme", document_id="secret"))
    monkeypatch.setattr(refresh, "draft", lambda *a, **k: (draft(*a, **k), interrupt())[0])
    submit_refresh(model)
    testing.drain(with_tick=False)
    model.refresh_from_db()
    assert traces() == set() and "shuts at six" in model.content


@pytest.mark.django_db(transaction=True)
def test_a_row_that_is_still_referred_to_stops_all_of_it():
    fill_bank()
    before = traces()
    with connection.cursor() as cursor:
        cursor.execute(
            "CREATE TABLE pin (document_id bigint REFERENCES hindsight_document INITIALLY DEFERRED)"
        )
        try:
            cursor.execute("INSERT INTO pin SELECT id FROM hindsight_document")
            with pytest.raises(Conflict, match="Nothing was forgotten"):
                forget("acme", document_id="secret")
        finally:
            cursor.execute("DROP TABLE pin")
    assert traces() == before
    assert recall("acme", MARKER).results[0].text == SECRET


@pytest.mark.parametrize(
    "choice",
    [
        {},
        {"tags": []},
        {"memory_ids": []},
        {"document_ids": []},
        {"document_ids": "a"},
        {"document_id": " "},
        {"tags": "a"},
        {"memory_ids": ["x"]},
        {"tags": ["a"], "document_id": "a"},
        {"tags": ["a"], "tags_match": "exact"},
        {"document_id": "a", "tags_match": "exact"},
    ],
)
def test_an_unclear_choice_is_refused(choice):
    retain("acme", SECRET, document_id="a", tags=["a"])
    with pytest.raises(InvalidInput):
        forget("acme", **choice)
    assert texts() == [SECRET]


def test_the_command():
    def run(*arguments):
        call_command("hindsight_forget", *arguments, stdout=(out := io.StringIO()))
        return out.getvalue()

    retain("acme", SECRET, tags=["private"])
    assert "Dry run" in run("acme", "--tag", "private", "--dry-run") and texts() == [SECRET]
    assert json.loads(run("acme", "--tag", "private", "--json"))["facts"] == 1
    assert "Nothing" in run("acme", "--tag", "private")
    with pytest.raises(CommandError, match="no bank 'nope'") as caught:
        run("nope", "--document-id", "a")
    assert isinstance(caught.value.__cause__, NotFound)


def test_the_command_does_not_pass_over_a_file_named_as_it_was_retained(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "notes.md").write_text(SECRET)
    call_command("hindsight_retain", "acme", "notes.md")
    with pytest.raises(CommandError, match="full path") as caught:
        call_command("hindsight_forget", "acme", "--document-id", "notes.md")
    assert str(file) in str(caught.value) and texts() == [SECRET]

    retain("acme", "The depot shuts at six.", document_id="notes.md")
    call_command("hindsight_forget", "acme", "--document-id", "notes.md")
    assert texts() == [SECRET]
    call_command("hindsight_forget", "acme", "--document-id", str(file))
    assert texts() == []


@pytest.mark.parametrize(
    ("queued", "stored"),
    [
        ("Ann: okay, ship it on Friday", ["Ann: okay, ship it on Friday"]),
        ("Bob: I read 'Ann: ok' there", ["Bob: I read 'Ann: ok' there"]),
        ("Bob: hi\nAnn: ok\nBob: ok then", ["Bob: hi", "Bob: ok then"]),
        ("Bob: hi\nAnn: ok\n\nShip it.", ["Bob: hi", "Ann: Ship it."]),
        ("Ann: ok\nBob: hi\nAnn: ok", ["Bob: hi", "Ann: ok"]),
    ],
)
def test_a_queued_replace_loses_only_the_passage_that_was_forgotten(queued, stored):
    retain("acme", "Ann: ok", document_id="chat")
    retain("acme", queued, document_id="chat", background=True)
    forget("acme", memory_ids=[MemoryUnit.objects.get().pk])
    testing.drain()
    assert Document.objects.get().text.splitlines() == stored


def test_a_retagged_fact_goes_by_its_own_tags():
    retain("acme", "Prefers email.\n\nLives in Oslo.", document_id="note", tags=["customer:carol"])
    update_memory("acme", MemoryUnit.objects.get(text="Prefers email.").pk, tags=["customer:dave"])
    testing.drain()
    assert forget("acme", tags=["customer:carol"]).facts == 1
    assert (texts(), traces("carol"), traces("Oslo")) == (["Prefers email."], set(), set())
    assert forget("acme", tags=["customer:dave"]).documents == 1


def test_a_renamed_tag_does_not_spread_to_anothers_facts():
    items = [
        {"content": "Prefers email.", "tags": ["carol"]},
        {"content": "Lives in Oslo.", "tags": ["dave"]},
    ]
    retain("acme", items, document_id="note")
    update_document("acme", "note", tags=["carol", "david"])
    assert forget("acme", tags=["david"]).facts == 1
    assert list(MemoryUnit.objects.values_list("text", "tags")) == [("Prefers email.", ["carol"])]


def all_rows():
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names()
        cursor.execute(" UNION ALL ".join(f'SELECT t::text FROM "{name}" t' for name in tables))
        return sorted(cursor.fetchall())


@pytest.mark.parametrize(
    "nothing",
    [
        lambda: forget("acme", tags=["privat"]) == ForgetResult("acme"),
        lambda: forget("acme", tags=["private", "other"], tags_match="all") == ForgetResult("acme"),
        lambda: forget("acme", document_ids=["secre", "x"]) == ForgetResult("acme"),
        lambda: forget("acme", memory_ids=[uuid.uuid4()]) == ForgetResult("acme"),
        lambda: delete_memories("acme", types=[]) == 0,
        lambda: delete_memories("acme", memory_ids=[]) == 0,
        lambda: delete_documents("acme", []) == 0,
        lambda: delete_documents("acme", ["x"]) == 0,
    ],
)
def test_a_choice_that_matches_nothing_changes_nothing(nothing):
    fill_bank_and_replace_the_secret()
    retain("acme", "Waiting.", background=True)
    AsyncOperation.objects.update(error_message="The model is down.")
    claim()
    before = all_rows()
    assert nothing()
    assert all_rows() == before


@replayed
def retain_and_delete(background):
    retain("acme", SECRET, document_id=MARKER, tags=["private"], background=background)
    depot_model()
    testing.drain()
    Document.objects.all().delete()
    testing.drain()


@pytest.mark.parametrize("choice", [{"document_id": MARKER}, {"tags": ["private"]}])
@pytest.mark.parametrize("background", [False, True])
def test_what_was_deleted_can_still_be_forgotten(choice, background):
    retain_and_delete(background)
    assert "hindsight_mental_model_history.content" in traces()
    forget("acme", **choice)
    # Nothing ties the id in a finished operation to a tag.
    assert traces() == ({"hindsight_operation.task_payload"} if background and "tags" in choice else set())
    assert forget("acme", **choice) == ForgetResult("acme")


def test_a_deleted_fact_that_a_model_quotes_can_be_forgotten_by_id():
    retain("acme", SECRET)
    model = depot_model()
    testing.drain()
    chosen = [MemoryUnit.objects.get().pk]
    MemoryUnit.objects.all().delete()
    assert forget("acme", memory_ids=chosen).mental_models == 1
    model.refresh_from_db()
    assert model.content == ""


@pytest.mark.parametrize("remove", [lambda bank, names: forget(bank, document_ids=names), delete_documents])
def test_the_queries_do_not_grow_with_the_documents(remove):
    counts = []
    for size in (2, 120):
        bank, names = f"bank-{size}", [f"message-{n}" for n in range(size)]
        retain(bank, [{"content": f"Ann: parcel {n} is late.", "document_id": n} for n in [*names, "kept"]])
        for name in names:
            retain(bank, "Edited.", document_id=name, background=True)
        with CaptureQueriesContext(connection) as queries:
            remove(bank, names)
        counts.append(len(queries))
    testing.drain()
    assert counts[0] == counts[1]
    assert texts() == ["Ann: parcel kept is late."] * 2


@pytest.mark.parametrize("background", [False, True])
def test_only_what_was_previewed_is_erased(background):
    retain("acme", SECRET, tags=["private"])
    preview = forget("acme", tags=["private"], dry_run=True)
    assert preview.first_fact_ids == (MemoryUnit.objects.get().pk,)
    retain("acme", "Said later.", tags=["private"], background=background)
    with pytest.raises(Conflict, match="since the preview"):
        forget("acme", tags=["private"], if_unchanged=preview.fingerprint)
    testing.drain()
    preview = forget("acme", tags=["private"], dry_run=True)
    assert forget("acme", tags=["private"], if_unchanged=preview.fingerprint).facts == 2
