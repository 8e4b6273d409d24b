"""A bank that is held, deleted or backfilled stops nobody for long."""

import gzip
import io
import threading
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import IntegrityError, connection, transaction
from django.db.models.functions import Now

from consolidation.api import export_bank, import_bank
from consolidation.archive import lines
from memory.api import cancel_operation, configure_bank, delete_bank, delete_document, retain, retry_operation
from memory.banks import configuration, patience
from memory.errors import InvalidInput, NotFound
from memory.index import reembed
from memory.models import AsyncOperation, Bank, Document, EmbeddingSpace, MemoryUnit
from memory.operations import leases
from memory.operations.runner import run
from memory.operations.tick import tick
from memory.providers import spaces
from memory.retain import job
from memory.testing import drain
from tests.data.helpers import Twin, model_name
from tests.http.conftest import caller
from tests.threads import elsewhere, together


@pytest.fixture
def impatient(transactional_db, monkeypatch):
    monkeypatch.setattr(patience, "BRIEF_SECONDS", 0.02)
    monkeypatch.setattr(patience, "REQUEST_SECONDS", 0.05)
    monkeypatch.setattr(leases, "SHORTEST_PATIENCE_SECONDS", 0.05)


def texts(bank):
    return sorted(MemoryUnit.objects.facts().filter(bank=bank).values_list("text", flat=True))


@pytest.mark.parametrize("is_new", [False, True])
@pytest.mark.parametrize(
    "call", [("POST", "memories", {"items": [{"content": "Refused."}]}), ("PUT", "", {"name": "Acme"})]
)
def test_a_request_for_a_held_bank_gets_503_and_stores_nothing(impatient, is_new, call):
    client = caller()
    retain("other" if is_new else "acme", "Before.")
    with transaction.atomic():
        retain("acme", "Held.")
        answer = elsewhere(lambda: client(*call))
    assert (answer.status_code, answer["Retry-After"]) == (503, "1")
    assert "Refused." not in texts("acme")
    assert client(*call).status_code == 200


def test_only_so_many_requests_wait_long(monkeypatch):
    monkeypatch.setattr(patience, "MAX_HELD_UP", 1)
    with patience.serving_request():
        with closing(patience.waits("held", 5)) as first:
            assert [next(first), next(first)] == [1, 4]
            assert list(patience.waits("held", 5)) == [patience.NO_WAIT]
            assert list(patience.waits("other", 5)) == [1]
        assert list(patience.waits("held", 5)) == [1, 4]


def test_a_callers_own_lock_timeout_is_left_as_it_was(db):
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL lock_timeout = '7s'")
        retain("acme", "Queued.", background=True)
        cursor.execute("SHOW lock_timeout")
        assert cursor.fetchone() == ("7s",)


def test_a_worker_moves_on_from_a_held_bank_and_comes_back(impatient):
    retain("acme", "Consolidate me.")
    retain("acme", "Queued.", background=True)
    consolidating = leases.claim(["consolidation"])
    with transaction.atomic():
        retain("acme", "Held.")
        elsewhere(lambda: retain("other", "Free.", background=True))
        elsewhere(lambda: (run(consolidating), drain()))
        assert texts("other") == ["Free."]
        assert not AsyncOperation.objects.in_flight().filter(bank="other").exists()
    drain()
    assert texts("acme") == ["Consolidate me.", "Held.", "Queued."]
    assert not MemoryUnit.objects.backlog().exists()
    assert not AsyncOperation.objects.exclude(error_message="", failures=0).exists()


def test_a_retain_that_gave_way_waits_in_the_queue(impatient):
    configure_bank("acme", enable_observations=False)
    retain("acme", "Queued.", background=True)
    lease = leases.claim()
    with transaction.atomic():
        configure_bank("acme", name="Held")
        elsewhere(lambda: run(lease))
        assert elsewhere(drain) == 0
        waiting = AsyncOperation.objects.get()
        assert (waiting.status, waiting.waiting_reason) == ("pending", leases.BANK_BUSY)
    drain()
    assert texts("acme") == ["Queued."]


@pytest.mark.parametrize("background", [False, True])
def test_a_retain_that_races_a_deletion_makes_the_bank_anew(transactional_db, monkeypatch, background):
    retain("acme", "Old.", document_id="note")
    ensure_saved, deleted = configuration.ensure_saved, threading.Event()

    def then_delete(bank):
        ensure_saved(bank)
        if not deleted.is_set():
            deleted.set()
            elsewhere(lambda: delete_bank("acme"))

    monkeypatch.setattr(configuration, "ensure_saved", then_delete)
    retain("acme", "Old.\n\nNew.", document_id="note", background=background)
    drain()
    assert texts("acme") == ["New.", "Old."]


def backfill(rows=60):
    return retain(
        "acme", [{"content": f"Row {n}.", "document_id": f"row-{n}"} for n in range(rows)], background=True
    )


def test_a_small_write_goes_between_the_steps_of_a_large_one(db, monkeypatch):
    monkeypatch.setattr(job, "SLICE_CHARACTERS", 100)
    large = AsyncOperation.objects.filter(pk=backfill().operation_id)
    retain("acme", "Live.", background=True)
    retain("acme", "Same document.", document_id="row-59", update_mode="append", background=True)
    for _ in range(2):
        run(leases.claim(["retain"]))
    assert "Live." in texts("acme") and 0 < large.get().progress_done < 60
    retain("acme", "Also live.", background=True)
    done = large.get().progress_done
    run(leases.claim(["retain"]))
    assert done < large.get().progress_done < 60 and "Same document." not in texts("acme")
    drain()
    assert Document.objects.get(external_id="row-59").text == "Row 59.\nSame document."


def test_a_small_write_runs_beside_a_large_one(transactional_db):
    backfill()
    retain("acme", "Live.", background=True)
    claims = [leases.claim(), leases.claim()]
    together(*(lambda lease=lease: run(lease) for lease in claims))
    drain()
    assert len(texts("acme")) == 61


def test_a_cancelled_retain_is_kept_and_exported_while_it_holds_text(db):
    kept, emptied = (retain("acme", f"Note {n}.", document_id=n, background=True).operation_id for n in "ab")
    for operation_id in (kept, emptied):
        cancel_operation(operation_id)
    delete_document("acme", "b")
    AsyncOperation.objects.update(finished_at=Now() - timedelta(days=15))
    tick()
    assert AsyncOperation.objects.get().pk == kept
    export_bank("acme", archive := io.BytesIO())
    import_bank(io.BytesIO(archive.getvalue()), "copy")
    retry_operation(AsyncOperation.objects.get(bank="copy", status="cancelled").pk)
    drain()
    assert texts("copy") == ["Note a."]


def test_an_archives_line_is_bounded_and_a_queued_retain_may_be_longer(db, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 100)
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 3000)
    retain("acme", "Word. " * 1000, background=True)
    export_bank("acme", archive := io.BytesIO())
    assert import_bank(io.BytesIO(archive.getvalue()), "copy").rows["unfinished_retain"] == 1
    with pytest.raises(InvalidInput, match="a line is longer than"):
        import_bank(io.BytesIO(gzip.compress(b'{"text": "' + b"a" * 4000)))


def test_a_process_that_has_embedded_nothing_follows_a_change_of_model(db, monkeypatch):
    retain("acme", "Before.")
    reembed.fill(new := spaces.create_space(model_name(Twin), active=False), lambda count: None)
    reembed.switch_to(new)
    EmbeddingSpace.objects.exclude(pk=new.pk).delete()
    monkeypatch.setattr(spaces, "_once_valid", set())
    retain("acme", "After.", background=True)
    drain()
    assert texts("acme") == ["After.", "Before."]


def test_several_changes_as_one_give_way_to_a_host_that_holds_one_of_their_rows(transactional_db):
    retain("b", "The gate is open.")
    held, again, tries = threading.Event(), threading.Event(), []

    def host():
        with transaction.atomic():
            MemoryUnit.objects.select_for_update().get()
            held.set()
            assert again.wait(10), "The bank was never let go, so the next statement would deadlock."
            MemoryUnit.objects.update(text="The gate is shut.")

    def change():
        if tries:
            again.set()
        tries.append(1)
        MemoryUnit.objects.update(context="yard")

    together(host, lambda: held.wait(30) and configuration.change_bank("b", change))
    assert MemoryUnit.objects.values_list("text", "context").get() == ("The gate is shut.", "yard")


def test_a_change_that_reads_another_missing_bank_is_told_so(db):
    with pytest.raises(NotFound, match="no bank 'other'"):
        configuration.change_bank("b", lambda: configuration.get_bank("other"))
    assert not Bank.objects.exists()


def test_a_change_that_breaks_a_foreign_key_is_told_so(db):
    with pytest.raises(IntegrityError):
        configuration.change_bank("b", lambda: Document.objects.create(bank_id="other", external_id="d"))


def test_a_bank_deleted_just_before_a_change_is_made_again_only_if_the_change_succeeds(db, monkeypatch):
    def found_and_then_deleted(bank_id):
        if not (bank := find(bank_id))._state.adding:
            delete_bank(bank_id)
        return bank

    find = configuration.bank_or_draft
    configure_bank("b")
    monkeypatch.setattr(configuration, "bank_or_draft", found_and_then_deleted)
    assert configure_bank("b", mission="Gates.").mission == "Gates."
    with pytest.raises(InvalidInput):
        configure_bank("b", skepticism=99)
    assert not Bank.objects.exists()
