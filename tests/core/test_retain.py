"""Replacing and appending, in order, in parallel, and through failures."""

from functools import partial

import pytest
from django.db import connection, transaction
from django_q.models import OrmQ

from memory.api import (
    configure_bank,
    delete_document,
    delete_memories,
    recall,
    retain,
    retry_operation,
    update_document,
    update_memory,
)
from memory.errors import BadReply, InvalidInput, NotFound, ProviderError, ProviderUnavailable
from memory.models import Bank, Document, Entity, Passage
from memory.operations import leases, runner
from memory.retain import job
from memory.testing import HashEmbedder, drain, run_next
from tests.core.helpers import breaches, end_waits, facts, operations, scripted_extractor, texts
from tests.threads import elsewhere, together

pytestmark = pytest.mark.django_db
committed = pytest.mark.django_db(transaction=True)
either_way = pytest.mark.parametrize("background", [False, True], ids=["direct", "queued"])

replace = partial(retain, "b", document_id="log")
append = partial(retain, "b", document_id="log", update_mode="append")


def log():
    """The document's lines, which its facts must match, in the same order."""
    lines = Document.objects.get(external_id="log").text.splitlines()
    assert list(facts(document__external_id="log").order_by("position").values_list("text", "position")) == [
        (line, position) for position, line in enumerate(lines)
    ]
    return lines


def ids():
    return dict(facts().values_list("text", "pk"))


@either_way
def test_a_replace_extracts_only_what_is_new_and_keeps_the_other_ids(background):
    replace(["One.", "Two.", "Three."])
    drain()
    before = ids()
    with scripted_extractor() as shown:
        replace(["Three.", "Four.", "One."], background=background)
        if background:
            run_next()
    assert (shown, log()) == (["Four."], ["Three.", "Four.", "One."])
    assert all(ids()[text] == before[text] for text in ("One.", "Three."))
    assert texts(facts().backlog()) == ["Four."]


def test_an_unchanged_document_costs_nothing():
    replace(["One.", "Two.", "One."])
    drain()
    revision = Bank.objects.get().counter.revision
    with scripted_extractor() as shown:
        result = replace(["One.", "Two.", "One."])
    assert (shown, result.passages_kept, drain()) == ([], 3, 0)
    assert Bank.objects.get().counter.revision == revision


def test_new_tags_and_metadata_reach_kept_facts_and_each_item_keeps_its_own():
    replace(["One.", "Two."], tags=["old"])
    before = ids()
    replace([{"content": "One.", "metadata": {"n": 1}}, {"content": "Two.", "tags": ["z"]}], tags=["new"])
    assert ids() == before
    assert list(facts().order_by("position").values_list("tags", "metadata")) == [
        (["new"], {"n": 1}),
        (["new", "z"], {}),
    ]
    assert Document.objects.get().tags == ["new", "z"]


@pytest.mark.parametrize("write", [lambda: append("Three."), lambda: replace(["One.", "Two.", "Three."])])
def test_corrections_survive_later_writes(write):
    replace(["One.", "Two."])
    before = ids()
    update_memory("b", before["One."], invalidated=True)
    update_memory("b", before["Two."], text="Two, corrected.")
    write()
    assert facts().get(pk=before["One."]).invalidated_at
    assert texts(facts()) == ["One.", "Three.", "Two, corrected."]


@pytest.mark.parametrize(
    ("queued", "direct", "expected"),
    [
        (replace, replace, ["Direct."]),
        (append, replace, ["Direct."]),
        (replace, append, ["Queued.", "Direct."]),
        (append, append, ["First.", "Queued.", "Direct."]),
    ],
)
def test_writes_take_effect_in_the_order_they_were_submitted(queued, direct, expected):
    replace("First.")
    queued("Queued.", background=True)
    direct("Direct.")
    drain()
    assert log() == expected


def test_a_failed_append_that_is_retried_takes_its_old_place():
    first = append("One.", background=True)
    operations("retain").update(status="failed")
    append("Two.", background=True)
    drain()
    retry_operation(first.operation_id)
    drain()
    assert log() == ["One.", "Two."]


@pytest.mark.parametrize("state", ["not stored yet", "pending", "processing", "failed"])
@pytest.mark.parametrize(
    "delete", [lambda: delete_document("b", "log"), lambda: delete_memories("b", everything=True)]
)
def test_a_delete_overrules_earlier_queued_writes_but_not_later_ones(state, delete):
    if state != "not stored yet":
        replace("Stored.")
        drain()
    sent = replace("Codeword is PLUM7.", background=True)
    lease = leases.claim() if state == "processing" else None
    if state == "failed":
        operations("retain").update(status="failed")
    delete()
    append("Afterwards.", background=True)
    if lease:
        runner.run(lease)
    else:
        retry_operation(sent.operation_id)
    drain()
    assert log() == ["Afterwards."]


def test_deleting_a_document_spares_the_others_of_its_queued_retain():
    retain("b", [{"content": "One.", "document_id": "log"}, "Two."], background=True)
    delete_document("b", "log")
    drain()
    assert texts(facts()) == ["Two."]
    with pytest.raises(NotFound):
        delete_document("b", "log")


@committed
def test_parallel_appends_all_appear_once():
    together(*[partial(append, f"Line {n}.", background=n % 3 == 0) for n in range(8)])
    together(drain, drain)
    assert sorted(log()) == [f"Line {n}." for n in range(8)]


@committed
def test_parallel_replaces_leave_one_whole_version():
    versions = [["Shared.", f"Head {n}.", f"Tail {n}."] for n in range(6)]
    together(*[partial(replace, version) for version in versions])
    assert log() in versions


@committed
def test_replacing_documents_that_share_entities_never_deadlocks():
    def rewrite(name, first, second):
        for n in range(25):
            retain(
                "b", {"content": f"Box {n} moved.", "entities": [first, second, f"Box {n}"]}, document_id=name
            )

    together(partial(rewrite, "one", "Ann", "Bob"), partial(rewrite, "two", "Bob", "Ann"))
    assert sorted(Entity.objects.values_list("name", flat=True)) == ["Ann", "Bob", "Box 24"]
    assert facts().count() == 2


@committed
def test_a_passage_that_is_deleted_during_extraction_is_extracted_after_all():
    replace("Kept.")

    def delete_meanwhile(passage):
        if passage.text == "New.":
            assert not connection.in_atomic_block
            elsewhere(Document.objects.all().delete)

    with scripted_extractor(delete_meanwhile) as shown:
        replace(["Kept.", "New."])
    assert (shown, log()) == (["New.", "Kept."], ["Kept.", "New."])


@committed
@either_way
def test_a_retain_commits_and_rolls_back_with_the_hosts_transaction(background):
    with transaction.atomic():
        replace("Never.", background=background)
        assert elsewhere(drain) == 0
        transaction.set_rollback(True)
    assert not Bank.objects.exists()
    assert not OrmQ.objects.exists()
    with transaction.atomic():
        replace("Now.", background=background)
        with connection.cursor() as cursor:
            cursor.execute("SHOW lock_timeout")
            assert cursor.fetchone() == ("0",)
    assert OrmQ.objects.exists()
    drain()
    assert log() == ["Now."]


@committed
def test_a_queued_retain_in_an_open_transaction_blocks_nobody():
    replace("One.")
    with transaction.atomic():
        append("Two.", background=True)
        elsewhere(lambda: (append("Three."), drain()))
    drain()
    assert log() == ["One.", "Two.", "Three."]


@either_way
def test_one_bad_item_writes_nothing(background):
    with pytest.raises(InvalidInput, match="Item 2: content is empty"):
        retain("b", ["One.", " "], background=background)
    assert not Bank.objects.exists()


@either_way
def test_text_that_postgresql_cannot_store_is_cleaned_on_both_paths(background):
    odd = "a\x00b\ud800"
    item = {"content": odd, "tags": [odd], "metadata": {odd: [odd]}, "context": odd, "entities": [odd]}
    retain("b", item, document_id=odd, background=background)
    drain()
    clean = "ab\ufffd"
    assert facts().values_list("text", "tags", "metadata", "context", "document__external_id").get() == (
        clean,
        [clean],
        {clean: [clean]},
        clean,
        clean,
    )


def test_a_sliced_retain_shows_progress_resumes_where_it_stopped_and_keeps_a_document_whole(monkeypatch):
    monkeypatch.setattr(job, "SLICE_CHARACTERS", 1)
    lines = [f"Line {n}." for n in range(10)]
    retain(
        "b", [*({"content": line, "document_id": "log"} for line in lines), "Two.", "Three."], background=True
    )

    def crash_once(passage):
        if shown.count("Three.") == 1 and passage.text == "Three.":
            raise RuntimeError

    with scripted_extractor(crash_once) as shown:
        run_next()
        assert operations("retain").values_list("progress_done", "progress_total").get() == (2, 3)
        end_waits()
        drain()
    assert (log(), shown) == (lines, [*lines, "Two.", "Three.", "Three."])
    done = operations("retain").get()
    assert (done.status, done.result["facts_added"], "documents" in done.task_payload) == (
        "completed",
        12,
        False,
    )


@either_way
def test_an_outage_keeps_the_text_and_pays_for_no_passage_twice(background):
    def down_once(passage):
        if shown == ["One.", "Two."]:
            raise ProviderUnavailable("Down.")

    with scripted_extractor(down_once) as shown:
        if background:
            replace(["One.", "Two.", "Three."], background=True)
        else:
            with pytest.raises(ProviderUnavailable, match="The text is stored"):
                replace(["One.", "Two.", "Three."])
        drain()
        assert (Passage.objects.count(), texts(facts()), breaches()) == (3, ["One."], {})
        assert operations("retain").get().status == "pending"
        end_waits()
        drain()
    assert (shown, log()) == (["One.", "Two.", "Two.", "Three."], ["One.", "Two.", "Three."])


@either_way
def test_a_bad_passage_fails_its_own_retain_only_and_can_be_retried(background):
    with scripted_extractor(lambda passage: "BAD" in passage.text and BadReply("Not JSON.")):
        try:
            replace(["One.", "BAD."], background=background)
        except ProviderError:
            assert not background
        later = append("Three.", background=True)
        drain()
    failed = operations("retain").failed().get()
    assert "Not JSON." in failed.error_message
    assert operations("retain").get(pk=later.operation_id).status == "completed"
    with scripted_extractor() as shown:
        retry_operation(failed.pk)
        drain()
    assert (shown, log()) == (["BAD."], ["One.", "BAD.", "Three."])
    assert not operations("retain").exclude(status="completed").exists()


def test_an_embedding_outage_does_not_waste_what_the_llm_extracted(settings, monkeypatch):
    def down(self, texts):
        raise ProviderUnavailable("Down.")

    configure_bank("b", enable_observations=False)
    replace("One.")
    settings.HINDSIGHT_LLM_MODEL = "scripted"
    append("The gate is green.", background=True)
    with scripted_extractor() as shown:
        with monkeypatch.context() as patch:
            patch.setattr(HashEmbedder, "encode", down)
            drain()
        end_waits()
        drain()
    assert (shown, breaches()) == (["The gate is green."], {})
    assert recall("b", "green gate").results[0].text == "The gate is green."


def test_retagging_a_document_reaches_its_passages_and_facts():
    replace(["One.", "Two."], tags=["old"])
    update_document("b", "log", tags=["new"])
    update_document("b", "log", observation_scopes="shared")
    assert Document.objects.get().tags == ["new"]
    for rows in (facts(), Passage.objects):
        assert list(rows.values_list("tags", "observation_scopes")) == [(["new"], "shared")] * 2


@pytest.mark.parametrize(
    "changes",
    [
        {"text": " "},
        {"invalidated": "false"},
        {"colour": "red"},
        {"occurred_start": "2025-02-02", "occurred_end": "2025-01-01"},
    ],
)
def test_a_bad_correction_changes_nothing(changes):
    replace("One.")
    before = facts().values().get()
    with pytest.raises(InvalidInput):
        update_memory("b", before["id"], **changes)
    assert facts().values().get() == before
