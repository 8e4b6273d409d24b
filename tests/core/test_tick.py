"""The sweep, and when automatic refreshes are due."""

from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django_q.models import OrmQ, Schedule

from consolidation.api import create_mental_model, submit_refresh, update_mental_model
from consolidation.mental_models import drafts, refresh, schedule, upkeep
from consolidation.models import MentalModel
from memory.api import cancel_operation, configure_bank, recall, retain
from memory.errors import BadReply, ProviderError
from memory.models import AsyncOperation, MemoryUnit
from memory.operations import leases
from memory.operations.tick import install_schedule, tick
from memory.supervisor.loop import is_idle
from memory.testing import drain, run_next, scripted_planner
from tests.core.helpers import age_operations, breaches, end_waits, expire_leases, facts, operations
from tests.replay import replayed
from tests.threads import elsewhere, together

pytestmark = pytest.mark.django_db
committed = pytest.mark.django_db(transaction=True)


@replayed
def built(bank="b", **options):
    retain(bank, "The depot shuts at six.", tags=["depot"])
    model = create_mental_model(bank, name="Depot", source_query="The depot?", **options)
    drain()
    AsyncOperation.objects.all().delete()
    return model


def refreshes():
    return operations("refresh_mental_model")


def turn_back(field, **span):
    MentalModel.objects.update(**{field: F(field) - timedelta(**span)})


def test_a_lost_wake_up_is_replaced_but_wake_ups_do_not_pile_up():
    retain("b", "A crate arrived.", background=True)
    OrmQ.objects.all().delete()
    tick()
    assert OrmQ.objects.count() == 1
    OrmQ.objects.bulk_create(OrmQ(key=OrmQ.objects.get().key, lock=timezone.now()) for _ in range(49))
    tick()
    assert OrmQ.objects.count() == 50


def test_a_fact_written_through_the_orm_is_indexed_consolidated_and_reaches_its_model():
    built(refresh_after_consolidation=True)
    MemoryUnit.objects.create(bank_id="b", text="The depot has a green gate.")
    drain()
    assert recall("b", "green gate").results[0].text == "The depot has a green gate."
    assert "green gate" in MentalModel.objects.fresh().get().content
    assert (refreshes().count(), breaches()) == (1, {})


@committed
def test_eight_ticks_at_once_start_each_piece_of_work_once():
    for bank in ("cron", "auto"):
        built(bank, refresh_cron="* * * * *", refresh_after_consolidation=bank == "auto")
    retain("dead", "A crate arrived.", background=True)
    leases.claim()
    expire_leases()
    turn_back("last_refreshed_at", hours=1)
    facts().delete()
    configure_bank("raw")
    MemoryUnit.objects.create(bank_id="raw", text="A crate left.")
    together(*[tick] * 8)
    assert sorted(AsyncOperation.objects.values_list("bank", "operation_type", "status", "failures")) == [
        ("auto", "refresh_mental_model", "pending", 0),
        ("cron", "refresh_mental_model", "pending", 0),
        ("dead", "retain", "pending", 1),
        ("raw", "consolidation", "pending", 0),
        ("raw", "reindex", "pending", 0),
    ]


@committed
@pytest.mark.parametrize("locked", ["bank", "operation"])
def test_a_hosts_open_transaction_does_not_hold_up_the_tick(locked):
    for bank in ("busy", "free"):
        retain(bank, "A crate arrived.")
        leases.claim()
    expire_leases()
    with transaction.atomic():
        if locked == "bank":
            facts(bank="busy").update(context="open")
        else:
            AsyncOperation.objects.select_for_update().get(bank="busy")
        elsewhere(tick)
    assert dict(AsyncOperation.objects.values_list("bank", "status")) == {
        "busy": "processing",
        "free": "pending",
    }


def test_the_ticks_query_count_does_not_grow_with_idle_banks():
    def queries():
        with CaptureQueriesContext(connection) as captured:
            tick()
        return len(captured)

    def add_idle_banks(numbers):
        for n in numbers:
            for bank, options in [
                (f"fresh {n}", {"refresh_after_consolidation": True}),
                (f"stale {n}", {"refresh_cron": "@yearly"}),
            ]:
                retain(bank, "The depot shuts at six.")
                create_mental_model(bank, name="Depot", source_query="The depot?", **options)
        drain()
        for n in numbers:  # Stale and not due, beside a backlog that is turned off.
            configure_bank(f"stale {n}", enable_observations=False)
            retain(f"stale {n}", "A crate arrived.")

    built(refresh_after_consolidation=True)
    at_rest = queries()
    add_idle_banks([0])
    few = queries()
    add_idle_banks(range(1, 6))
    assert (queries(), is_idle()) == (few, True)
    assert at_rest < few


def test_old_operations_are_pruned_except_a_failed_retain():
    configure_bank("b")
    for kind in ("retain", "reindex"):
        for status in ("completed", "cancelled", "failed"):
            operations(kind).create(
                bank_id="b", operation_type=kind, status=status, finished_at=timezone.now()
            )
    age_operations(days=13)
    tick()
    assert AsyncOperation.objects.count() == 6
    age_operations(days=2)
    tick()
    assert list(AsyncOperation.objects.values_list("operation_type", "status")) == [("retain", "failed")]


def test_a_plain_cluster_gets_one_schedule_for_the_tick():
    install_schedule(), install_schedule()
    assert Schedule.objects.filter(func="memory.operations.tick.tick").count() == 1


@pytest.mark.parametrize("how", ["failed", "cancelled"])
def test_the_tick_leaves_a_stopped_consolidation_alone_for_a_while(how):
    def refuse(batch):
        raise ProviderError("Bad key.")

    retain("b", "A crate arrived.")
    if how == "cancelled":
        cancel_operation(operations("consolidation").get().pk)
    with scripted_planner(refuse):
        drain()
    assert operations("consolidation").get().status == how
    age_operations(minutes=16)
    drain()
    assert not MemoryUnit.objects.backlog().exists()


@pytest.mark.parametrize("history", ["a success since", "facts set aside"])
def test_a_failure_that_stopped_nothing_does_not_hold_the_tick_back(history):
    def garble(batch):
        raise BadReply("Not JSON.")

    retain("b", "A crate arrived.")
    if history == "facts set aside":
        with scripted_planner(garble):
            drain()
    else:
        cancel_operation(operations("consolidation").get().pk)
        retain("b", "Another crate arrived.")
        drain()
    facts().update(context="Edited through the ORM.")
    drain()
    assert not MemoryUnit.objects.backlog().exists()


def test_a_cancelled_refresh_does_not_come_straight_back():
    built(refresh_after_consolidation=True)
    facts().delete()
    tick()
    cancel_operation(refreshes().get().pk)
    assert drain() == 0
    age_operations(minutes=16)
    drain()
    assert MentalModel.objects.fresh().exists()


def test_a_cron_model_is_refreshed_only_when_it_is_both_due_and_stale():
    built(refresh_cron="0 3 1 1 *")
    turn_back("last_refreshed_at", days=400)
    assert drain() == 0
    turn_back("last_refreshed_at", days=-400)
    retain("b", "The depot has a green gate.")
    drain()
    assert not refreshes().exists()
    turn_back("last_refreshed_at", days=400)
    drain()
    assert (refreshes().get().status, MentalModel.objects.fresh().count()) == ("completed", 1)


def test_the_tick_dates_a_model_whose_question_alone_has_changed():
    built()
    MentalModel.objects.update(source_query="The yard?")
    tick()
    assert MentalModel.objects.get().stale_since


def test_a_manual_model_waits_for_a_request():
    built()
    retain("b", "The depot has a green gate.")
    drain()
    assert not refreshes().exists()
    assert MentalModel.objects.stale().get().stale_since


@pytest.mark.parametrize(
    "fields", [{"refresh_cron": "at noon"}, {"tag_groups": [{"and": 5}, {"not": None}, 7]}]
)
def test_one_malformed_model_does_not_stop_the_sweep(fields):
    broken = built("broken", refresh_cron="@yearly")
    built(refresh_after_consolidation=True)
    MentalModel.objects.filter(pk=broken.pk).update(**fields)
    MentalModel.objects.filter(pk=broken.pk).update(answered=refresh.QUESTION)
    facts().delete()
    drain()
    assert refreshes().get().bank_id == "b"


def test_a_minimum_interval_parks_a_refresh_and_drops_nothing():
    built(refresh_after_consolidation=True, min_refresh_interval_seconds=3600)
    for text in ("The depot has a green gate.", "The depot has a red roof."):
        retain("b", text)
        drain()
    parked = refreshes().pending().get()
    assert parked.available_at == MentalModel.objects.get().last_refreshed_at + timedelta(hours=1)
    assert parked.waiting_reason == schedule.PARKED
    end_waits()
    drain()
    assert refreshes().pending().get().available_at == parked.available_at
    turn_back("last_refreshed_at", hours=2)
    end_waits()
    drain()
    assert "red roof" in MentalModel.objects.fresh().get().content


def test_an_explicit_refresh_ignores_the_interval_and_the_parked_one_is_not_paid_for():
    model = built(refresh_after_consolidation=True, min_refresh_interval_seconds=3600)
    retain("b", "The depot has a green gate.")
    drain()
    submit_refresh(model)
    drain()
    assert "green gate" in MentalModel.objects.fresh().get().content
    update_mental_model(model, min_refresh_interval_seconds=0)
    drain()
    assert sorted(refreshes().values_list("result__outcome", flat=True)) == ["already fresh", "written"]


def test_a_failing_model_backs_off_then_trips_its_breaker_and_a_success_resets_it(monkeypatch):
    def refuse(*args, **kwargs):
        raise ProviderError("Bad key.")

    model = built(refresh_after_consolidation=True)
    before = MentalModel.objects.values_list("content", "seen_revision").get()
    with monkeypatch.context() as patch:
        patch.setattr(refresh, "draft", refuse)
        for failures, minutes in enumerate([5, 10, 20, 1440, 1440], 1):
            retain("b", f"Crate {failures} arrived.")
            drain()
            turn_back("last_refresh_failed_at", minutes=minutes - 1)
            retain("b", f"Crate {failures} left.")
            drain()
            assert refreshes().failed().count() == failures
            turn_back("last_refresh_failed_at", minutes=2 if failures < 5 else 0)
    assert MentalModel.objects.values_list("content", "seen_revision").get() == before
    submit_refresh(model)
    drain()
    assert MentalModel.objects.fresh().get().refresh_failures == 0


def test_a_scope_that_empties_under_a_refresh_is_no_failure_of_the_model(monkeypatch):
    model, answer = built(), drafts.answer
    monkeypatch.setattr(drafts, "answer", lambda question: facts().delete() and answer(question))
    submit_refresh(model)
    drain()
    end_waits()
    drain()
    assert (refreshes().get().status, MentalModel.objects.fresh().get().content) == ("completed", "")


def test_the_tick_leaves_a_stale_model_to_its_chain_until_the_deadline():
    built(refresh_after_consolidation=True)
    retain("b", "The depot has a green gate.")
    tick()
    assert not refreshes().exists()
    turn_back("stale_since", minutes=16)
    tick()
    assert refreshes().pending().count() == 1


def test_moving_a_fresh_model_up_hides_no_change(monkeypatch):
    monkeypatch.setattr(upkeep, "CATCH_UP_REVISIONS", 0)
    built(tags=["depot"])
    seen = MentalModel.objects.get().seen_revision
    retain("b", "The cafe sells tea.", tags=["cafe"])
    tick()
    assert MentalModel.objects.fresh().get().seen_revision > seen
    retain("b", "The depot has a green gate.", tags=["depot"])
    tick()
    assert MentalModel.objects.stale().exists()


def test_a_queued_import_refreshes_each_model_once_though_consolidation_keeps_up():
    for tag in "xyz":
        create_mental_model(
            "b", name=tag, source_query="Crates?", tags=[tag], refresh_after_consolidation=True
        )
    drain()
    AsyncOperation.objects.all().delete()
    for n, tag in enumerate("xxyyzz"):
        retain("b", f"Crate {n} arrived.", tags=[tag], background=True)
    drain(with_tick=False)
    assert (operations("consolidation").count(), refreshes().count()) == (6, 3)
    assert not MentalModel.objects.stale().exists()


@pytest.mark.parametrize("stop", ["cancelled", "backing off", "deadline"])
def test_a_chain_stops_waiting_for_an_import_that_does_not_move(stop):
    built(refresh_after_consolidation=True)
    retain("b", "The depot has a green gate.", background=True)
    second = retain("b", "The depot has a red roof.", background=True)
    run_next(), run_next()
    held = operations("consolidation").pending().get()
    tick()
    assert [pk for pk, _ in leases.due(limit=5)] == [second.operation_id]
    if stop == "cancelled":
        cancel_operation(second.operation_id)
    elif stop == "backing off":
        operations("retain").pending().update(available_at=timezone.now() + timedelta(hours=1))
    else:
        leases.claim()
        held.task_payload["chain_started_at"] -= 901
        held.available_at -= timedelta(seconds=901)
        held.save()
    drain()
    assert "green gate" in MentalModel.objects.fresh().get().content
