"""No bank's work keeps another's waiting."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now

from consolidation.api import create_mental_model
from hindsight.api import turns
from hindsight.webhooks.definitions import create_webhook
from hindsight.webhooks.messages import DELIVERY
from memory.api import configure_bank, retain, run_due, tick
from memory.banks.locking import lock_bank
from memory.errors import TryLater
from memory.models import AsyncOperation, Event, EventCount, MemoryUnit
from memory.models.events import count_events
from memory.operations import leases, runner
from memory.operations.kinds import KINDS
from memory.retain.payload import SMALL_ITEMS
from memory.testing import HashEmbedder, drain
from tests.http.conftest import caller
from tests.platform.processes import wait_for
from tests.threads import elsewhere


def test_a_free_bank_is_served_however_many_are_held(transactional_db):
    held = [f"held-{n}" for n in range(40)]
    for bank in [*held, "free"]:
        retain(bank, "Queued.", background=True)
    with transaction.atomic():
        assert all(map(lock_bank, held))
        assert elsewhere(leases.claim).operation.bank_id == "free"
        assert elsewhere(leases.claim) is None
    assert leases.claim().operation.bank_id == "held-0"


def test_a_bank_that_is_held_briefly_is_waited_for(transactional_db, monkeypatch):
    retain("acme", "Queued.", background=True)
    waits, wait_for_bank = threading.Event(), leases.wait_for_bank
    monkeypatch.setattr(leases, "wait_for_bank", lambda *given: waits.set() or wait_for_bank(*given))
    with ThreadPoolExecutor() as pool:
        with transaction.atomic():
            lock_bank("acme")
            claimed = pool.submit(elsewhere, lambda: leases.claim(patience=30))
            assert waits.wait(30)
        assert claimed.result().operation.bank_id == "acme"


@pytest.mark.parametrize("kind", ["consolidation", "refresh_mental_model"])
def test_run_due_finishes_what_stepped_back_from_a_held_bank(transactional_db, monkeypatch, kind):
    monkeypatch.setattr(leases, "SHORTEST_PATIENCE_SECONDS", 0.05)
    create_mental_model(
        "acme", name="Hours", source_query="When does it shut?", refresh_after_consolidation=True
    )
    drain()
    retain("acme", "The depot shuts at six.")
    while not (lease := leases.claim([kind])):
        runner.run(leases.claim())
    with transaction.atomic():
        lock_bank("acme")
        elsewhere(lambda: runner.run(lease))
    assert AsyncOperation.objects.abandoned().get().operation_type == kind

    run_due()

    assert not AsyncOperation.objects.in_flight().exists()
    assert not AsyncOperation.objects.filter(failures__gt=0).exists()
    assert "six" in lease.operation.bank.mental_models.get().content


def test_one_banks_webhooks_leave_threads_to_the_others(db):
    for bank, hooks in [("slow", 20), ("other", 1)]:
        configure_bank(bank)
        for _ in range(hooks):
            create_webhook(bank, url="https://hooks.example/", event_types=["retain.completed"])
        retain(bank, "Hello.")
    claimed = [lease.operation.bank_id for lease in iter(lambda: leases.claim([DELIVERY]), None)]
    assert sorted(claimed) == ["other", *["slow"] * leases.MAX_THREADS_OF_BANK]


def test_a_small_retain_runs_while_the_only_worker_is_in_a_long_job(transactional_db, monkeypatch):
    def long_job(lease):
        retain("large", [f"Row {n}." for n in range(60)], background=True)
        retain("small", "Live.", background=True)
        seen.extend(wait_for(lambda: list(MemoryUnit.objects.values_list("text", flat=True))))
        run_round(lease)

    seen, run_round = [], KINDS["consolidation"].run
    monkeypatch.setitem(KINDS, "consolidation", replace(KINDS["consolidation"], run=long_job))
    monkeypatch.setattr(runner, "SHIFT_SECONDS", 0)
    retain("busy", "Consolidate me.")
    MemoryUnit.objects.all().delete()
    runner.work()
    assert seen == ["Live."]
    assert AsyncOperation.objects.get(bank="large").attempts == 0


def test_a_live_chat_is_embedded_while_an_import_fills_the_models_threads():
    class Embedder(HashEmbedder):
        batch_size, concurrency = 1, 2

        def encode(self, texts):
            assert texts != ["Imported."] or live_done.wait(30)
            return super().encode(texts)

    embedder, live_done = Embedder(), threading.Event()
    imported = embedder.begin(["Imported."] * 256)
    assert len(embedder.analyse(["Live."] * SMALL_ITEMS)) == SMALL_ITEMS
    live_done.set()
    assert len(imported()) == 256


def test_a_job_that_has_lost_two_workers_waits_before_it_gets_a_third(db):
    retain("acme", "Queued.", background=True)
    for _ in range(2):
        leases.claim().held.update(lease_expires_at=Now() - timedelta(seconds=1))
        tick()
    assert AsyncOperation.objects.pending().get().failures == 2 and not leases.due()


def test_a_banks_long_searches_go_one_at_a_time_and_hold_up_no_other_bank():
    def search(number):
        with turns.turn_to_search("acme", "x" * 10_000):
            order.append(number)

    order, room = [], turns.MOST_IN_LINE // turns.MOST - 1
    with ThreadPoolExecutor(room) as pool, turns.turn_to_search("acme", "x" * 10_000):
        for number in range(room):
            pool.submit(search, number)
            while len(turns._lines["acme"]) < number + 2:
                time.sleep(0.001)
        with pytest.raises(TryLater):
            search("refused")
        with turns.turn_to_search("other", "short"), turns.turn_to_search("other", "short"):
            assert order == []
    assert order == list(range(room)) and not turns._lines


def test_the_audit_lists_total_is_exact_and_its_writers_do_not_wait_for_each_other(transactional_db):
    def add(count, action):
        Event.objects.bulk_create(
            Event(bank_id="acme", action=action, transport="http") for _ in range(count)
        )

    def total(query=""):
        return client.ok("GET", f"audit-logs?{query}")["total"]

    client = caller()
    add(3, "recall")
    with transaction.atomic():
        add(2, "recall")
        elsewhere(lambda: (add(4, "recall"), add(5, "edit")))
    assert (total(), total("action=recall"), total("transport=mcp")) == (14, 9, 0)
    assert total("start_date=2020-01-01") == 14
    Event.objects.filter(action="recall").delete()
    assert total() == EventCount.objects.filter(span="day").get(bank_id="acme").events == 5


def test_the_audit_lists_total_is_exact_between_any_two_moments(db):
    def moment():
        step = dice.choice([timedelta(days=1), timedelta(hours=1), timedelta(minutes=7)])
        return midnight + step * dice.randrange(-3, 4)

    dice, midnight = random.Random(0), datetime(2025, 3, 30, tzinfo=UTC)
    Event.objects.bulk_create(
        Event(bank_id=dice.choice("ab"), action=dice.choice(["edit", "read"]), created_at=moment())
        for _ in range(300)
    )
    Event.objects.filter(created_at__gt=moment()).update(created_at=F("created_at") - timedelta(minutes=90))
    Event.objects.filter(created_at=midnight).update(action="key")
    Event.objects.filter(created_at__lt=midnight - timedelta(days=2)).delete()
    for _ in range(60):
        start, end = moment().astimezone(ZoneInfo("Asia/Kolkata")), moment()
        alike = dice.choice([{}, {"action": "edit"}, {"action": "key"}]) | {"bank_id": "a"}
        events = Event.objects.filter(**alike)
        assert count_events(start, **alike) == events.filter(created_at__gte=start).count()
        assert (
            count_events(start, end, **alike)
            == events.filter(created_at__gte=start, created_at__lt=end).count()
        )
