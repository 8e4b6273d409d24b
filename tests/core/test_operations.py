"""Leases, failures and control, on an operation type that the test scripts."""

import threading
import uuid
from datetime import timedelta

import pytest
from django.db import InternalError, OperationalError, connection, transaction
from django.db.models.functions import Now
from django.utils import timezone
from django_q.exceptions import TimeoutException
from django_q.models import OrmQ

from memory import signals
from memory.api import (
    cancel_operation,
    configure_bank,
    delete_bank,
    delete_operation,
    retain,
    retry_operation,
)
from memory.banks import locking
from memory.banks.locking import under_lock
from memory.errors import (
    Conflict,
    InvalidInput,
    NotFound,
    ProviderError,
    ProviderUnavailable,
    SpendingCapReached,
)
from memory.models import AsyncOperation, Bank
from memory.operations import leases, queue, runner
from memory.operations.kinds import KINDS, Kind
from memory.operations.tick import tick
from memory.testing import drain, run_next
from tests.core.helpers import end_waits, expire_leases, facts, operations
from tests.threads import elsewhere, together

pytestmark = pytest.mark.django_db
committed = pytest.mark.django_db(transaction=True)


@pytest.fixture
def job(monkeypatch):
    def submit(run=lambda lease: lease.write(queue.complete), bank="b", **limits):
        monkeypatch.setitem(KINDS, "job", Kind(run, **limits))
        configure_bank(bank)
        return AsyncOperation.objects.filter(pk=queue.submit(bank, "job", {}).operation_id)

    return submit


def raising(error):
    def run(lease):
        raise error

    return run


def wait_of(operation):
    return round((operation.available_at - operation.updated_at).total_seconds())


def test_a_dead_workers_operation_runs_again_and_its_late_commit_is_refused(job):
    row = job()
    dead = leases.claim()
    tick()
    assert leases.claim() is None
    expire_leases()
    tick()
    heir = leases.claim()
    with pytest.raises(leases.LeaseLost):
        dead.write(lambda operation: Bank.objects.update(name="late"))
    assert not dead.renew()
    runner.run(heir)
    assert (row.get().status, row.get().attempts, Bank.objects.get().name) == ("completed", 2, "")


@committed
def test_eight_workers_claim_one_operation_once(job):
    row = job()
    assert sum(lease is not None for lease in together(*[leases.claim] * 8)) == 1
    assert row.get().attempts == 1


def test_a_stale_look_at_the_queue_cannot_start_two_operations_with_one_lock_key(job, monkeypatch):
    def stale(kinds, tried, **options):
        return [(row.pk, row.bank_id) for row in (first, second) if row.pk not in tried]

    first, second = job().get(), job().get()
    monkeypatch.setattr(leases, "due", stale)
    assert leases.claim().operation == first
    assert leases.claim() is None


@committed
def test_heartbeats_keep_a_lease_alive_for_longer_than_its_length(job, settings, monkeypatch):
    settings.HINDSIGHT_LEASE_SECONDS = 0.6
    beats, renew = threading.Semaphore(0), leases.Lease.renew
    monkeypatch.setattr(leases.Lease, "renew", lambda lease: (renew(lease), beats.release())[0])

    def slow(lease):
        first_expiry = row.get().lease_expires_at
        for _ in range(4):
            assert beats.acquire(timeout=30)
        assert first_expiry < timezone.now()
        lease.write(
            lambda op: queue.complete(op, gained=(op.lease_expires_at - first_expiry).total_seconds())
        )

    row = job(slow)
    run_next()
    assert row.get().result["gained"] > 0.6


def test_no_heartbeat_outlasts_the_deadline(job):
    row = job(deadline=0)
    assert leases.claim().renew()
    tick()
    assert (row.get().status, row.get().error_message) == ("pending", "It ran past its deadline.")


def test_a_job_that_passes_its_deadline_twice_in_a_row_fails(job):
    row = job(deadline=0)
    while lease := leases.claim():
        lease.renew()
        tick()
    assert (row.get().status, row.get().attempts) == ("failed", 2)


def test_a_retain_that_lost_its_worker_is_not_run_beside_another_job():
    retain("b", "Queued.", background=True)
    leases.claim(live=True)
    expire_leases()
    tick()
    assert leases.due() and not leases.due(live=True)


def test_every_operation_type_has_a_deadline_inside_its_tasks_timeout():
    queue.wake()
    assert set(KINDS) >= dict(AsyncOperation._meta.get_field("operation_type").choices).keys()
    assert all(0 < kind.deadline < OrmQ.objects.get().task["timeout"] for kind in KINDS.values())


def test_a_task_timeout_is_recorded_and_still_ends_the_worker(job):
    row = job(raising(TimeoutException()))
    with pytest.raises(TimeoutException):
        run_next()
    assert (row.get().status, row.get().error_message) == ("pending", "It ran past its deadline.")


def test_an_operation_that_keeps_killing_its_worker_fails_with_the_reason(job):
    row = job()
    while leases.claim():
        expire_leases()
        tick()
        row.update(available_at=Now())
    assert (row.get().status, row.get().attempts) == ("failed", 5)
    assert "died or stopped answering" in row.get().error_message


def test_steady_submits_do_not_keep_a_deadly_operation_alive():
    for n in range(5):
        retain("b", f"Crate {n} arrived.")
        assert leases.claim()
        retain("b", f"Crate {n} left.")  # The twin that it merges into.
        expire_leases()
        tick()
        operations("consolidation").update(available_at=Now())
    assert "5 failed attempts" in operations("consolidation").failed().get().error_message


def test_deaths_with_progress_between_them_never_add_up(job):
    row = job()
    for step in range(8):
        leases.claim().write(lambda operation, step=step: queue.advance(operation, step + 1, 9))
        expire_leases()
        tick()
    assert row.values_list("status", "progress_done", "progress_total").get() == ("pending", 8, 9)


@pytest.mark.parametrize(
    ("error", "waits"),
    [
        (ValueError("Broken."), [2, 4, 8, 16]),
        (Conflict("Changed."), [2, 4, 8, 16]),
        (ProviderUnavailable("Down."), [10, 20, 40, 80, 160, 320, 640, 900, 900]),
        (ProviderUnavailable("Busy.", retry_after=1000), [1000] * 9),
        (ProviderError("Bad key."), []),
    ],
)
def test_each_kind_of_error_backs_off_as_it_deserves_and_then_fails(job, error, waits):
    row, seen = job(raising(error)), []
    while run_next() and row.pending():
        assert not leases.due()
        assert str(error) in row.get().waiting_reason
        seen.append(wait_of(row.get()))
        end_waits()
    assert seen == waits
    assert str(error) in row.failed().get().error_message


def test_a_spending_cap_parks_and_counts_no_failure(job):
    tomorrow = timezone.now() + timedelta(days=1)
    row = job(raising(SpendingCapReached("Capped.", tomorrow)))
    run_next()
    assert row.values_list("status", "available_at", "failures").get() == ("pending", tomorrow, 0)


def test_an_error_message_is_storable_and_quotes_no_row(job):
    row = job(raising(ValueError("a\x00b\nDETAIL: PLUM7")))
    run_next()
    assert row.get().error_message == "ValueError: ab"


@committed
def test_a_dropped_connection_costs_one_attempt(job):
    def drop(lease):
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_terminate_backend(pg_backend_pid())")

    row = job(drop)
    run_next()
    assert (row.get().status, row.get().failures) == ("pending", 1)


@committed
def test_a_failure_is_announced_and_a_broken_receiver_changes_nothing(job):
    heard = []

    def receiver(operation, **kwargs):
        heard.append(operation.error_message)
        raise RuntimeError

    row = job(raising(ProviderError("Bad key.")))
    signals.failed.connect(receiver)
    try:
        run_next()
    finally:
        signals.failed.disconnect(receiver)
    assert (heard, row.get().status) == (["Bad key."], "failed")


@pytest.mark.parametrize("state", ["pending", "backing off", "processing", "abandoned"])
def test_cancel_works_in_every_live_state_and_retry_undoes_it(state):
    key = retain("b", "The depot shuts at six.", background=True).operation_id
    lease = None if state == "pending" else leases.claim()
    if state == "backing off":
        lease.write(lambda operation: queue.retry_or_fail(operation, "Down."))
    elif state == "abandoned":
        expire_leases()
    cancel_operation(key)
    if lease:
        runner.run(lease)
    drain()
    assert (operations("retain").get().status, facts().count()) == ("cancelled", 0)
    assert retry_operation(key).operation_id == key
    drain()
    assert (operations("retain").get().status, facts().count()) == ("completed", 1)


@committed
def test_a_cancel_that_races_completion_has_one_winner(job):
    def cancel():
        try:
            cancel_operation(lease.operation.pk)
        except Conflict:
            return "completed"
        return "cancelled"

    for _ in range(10):
        row, lease = job(), leases.claim()
        assert together(cancel, lambda lease=lease: runner.run(lease))[0] == row.get().status


def test_control_refuses_what_makes_no_sense(job):
    key = job().get().pk
    with pytest.raises(Conflict, match="is pending, and cannot be deleted"):
        delete_operation(key)
    run_next()
    for action in (cancel_operation, retry_operation):
        with pytest.raises(Conflict, match="is completed"):
            action(key)
    delete_operation(key)
    with pytest.raises(NotFound):
        retry_operation(key)
    with pytest.raises(InvalidInput):
        cancel_operation("seven")


def test_a_retry_merges_into_its_pending_twin():
    retain("b", "A crate arrived.")
    old = operations("consolidation").get()
    queue.update(old, task_payload={**old.task_payload, "pending_refresh_tags": ["x"]})
    cancel_operation(old.pk)
    retain("b", "Another crate arrived.")
    sent, twin = retry_operation(old.pk), AsyncOperation.objects.pending().get()
    assert (sent.operation_id, sent.deduplicated) == (twin.pk, True)
    assert twin.task_payload["pending_refresh_tags"] == ["x"]


def test_deleting_the_bank_under_a_worker_stops_it_quietly():
    retain("b", "The depot shuts at six.", background=True)
    lease = leases.claim()
    delete_bank("b")
    runner.run(lease)
    assert not Bank.objects.exists()


def test_a_small_bank_does_not_wait_behind_500_jobs_of_another(job):
    job(bank="big")
    AsyncOperation.objects.bulk_create(
        AsyncOperation(bank_id="big", operation_type="job", lock_key="job") for _ in range(499)
    )
    small = job(bank="small")
    run_next(), run_next()
    assert small.get().status == "completed"


def test_a_full_retain_queue_does_not_shut_out_consolidation():
    for n in range(10):
        retain("b", f"Crate {n} arrived.", background=True)
    for _ in range(4):
        run_next()
    assert facts().exclude(consolidated_at=None).count() == 2


@committed
@pytest.mark.parametrize("background", [False, True])
def test_one_operation_id_sent_from_eight_connections_is_stored_once(background):
    key = uuid.uuid4()
    sent = together(*[lambda: retain("b", "A crate.", operation_id=key, background=background)] * 8)
    drain()
    assert ({result.operation_id for result in sent}, facts().count()) == ({key}, 1)
    with pytest.raises(Conflict):
        retain("other", "A crate.", operation_id=key)


def test_a_doubled_wake_up_is_harmless_and_a_worker_wakes_its_successor(job, monkeypatch):
    monkeypatch.setattr(runner, "SHIFT_SECONDS", 0)
    rows = [job(), job()]
    OrmQ.objects.all().delete()
    runner.work()
    assert OrmQ.objects.count() == 1
    runner.work(), runner.work()
    assert [row.values_list("status", "attempts").get() for row in rows] == [("completed", 1)] * 2
    assert OrmQ.objects.count() == 1


@committed
def test_our_transaction_gives_way_to_a_hosts_statement_that_locks_in_the_other_order():
    retain("b", "The depot shuts at six.")
    bank_locked, row_locked, tries = threading.Event(), threading.Event(), []

    def ours():
        tries.append(bank_locked.set())
        assert row_locked.wait(30)
        return facts().update(context="ours")

    def hosts():
        assert bank_locked.wait(30)
        with transaction.atomic():
            facts().select_for_update().get()
            row_locked.set()
            return facts().update(text="Theirs.")

    assert together(lambda: under_lock("b", ours), hosts) == [1, 1]
    assert len(tries) > 1
    assert facts().values_list("text", "context").get() == ("Theirs.", "ours")


@committed
def test_postgresql_takes_the_lock_from_a_process_that_freezes(monkeypatch):
    set_local = locking.set_local
    monkeypatch.setattr(locking, "set_local", lambda name, value: set_local(name, "300ms"))
    configure_bank("b")

    def freeze():
        Bank.objects.update(name="frozen")
        elsewhere(lambda: under_lock("b", lambda: Bank.objects.update(mission="moved on")))

    with pytest.raises((OperationalError, InternalError)):
        under_lock("b", freeze)
    connection.close()
    assert Bank.objects.values_list("name", "mission").get() == ("", "moved on")
