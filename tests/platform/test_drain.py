"""The main job on real workers."""

import uuid
from datetime import timedelta

import psycopg
import pytest
from django.db.models.functions import Now
from django.utils import timezone
from django_q.models import OrmQ

from consolidation.api import create_mental_model
from consolidation.models import MentalModel
from memory.api import retain
from memory.models import AsyncOperation, MemoryUnit
from tests import database
from tests.platform.processes import wait_for

pytestmark = pytest.mark.slow

FACT = "The depot shuts at six."


def queue_retain(**state):
    operations = AsyncOperation.objects.filter(pk=retain("acme", FACT, background=True).operation_id)
    operations.update(**state)
    return operations


@pytest.mark.parametrize("command", [["hindsight_worker"], ["qcluster"]])
def test_workers_retain_consolidate_and_refresh(start, command):
    worker = start(*command)
    model = create_mental_model("acme", name="Depot", source_query="Depot?", refresh_after_consolidation=True)
    retain("acme", [FACT, FACT], background=True)

    wait_for(MemoryUnit.objects.filter(fact_type="observation", proof_count=2).exists)
    wait_for(lambda: not AsyncOperation.objects.in_flight() and not MentalModel.objects.stale())

    model.refresh_from_db()
    assert FACT in model.content
    assert worker.family()
    worker.process.terminate()
    assert worker.wait() == 0
    assert worker.family() == []


def test_drain_finds_work_whose_wake_up_was_lost(start):
    operation = queue_retain()
    OrmQ.objects.all().delete()

    worker = start("hindsight_worker", "--drain")

    assert (worker.wait(), worker.output) == (0, "")
    assert operation.get().status == "completed"
    assert not AsyncOperation.objects.in_flight()


def test_drain_waits_out_a_dead_workers_lease(start):
    operation = queue_retain(
        status="processing", token=uuid.uuid4(), lease_expires_at=Now() + timedelta(seconds=1.5)
    )

    assert start("hindsight_worker", "--drain").wait() == 0
    assert operation.get().status == "completed"


def test_drain_waits_out_a_short_backoff(start):
    operation = queue_retain(failures=1, available_at=Now() + timedelta(seconds=1.5))

    assert start("hindsight_worker", "--drain").wait() == 0
    assert operation.get().status == "completed"


def test_drain_reports_work_that_it_leaves_for_later(start):
    operation = queue_retain(failures=1, available_at=timezone.now() + timedelta(hours=1))

    worker = start("hindsight_worker", "--drain")

    assert worker.wait() == 0
    assert "put off: 1" in worker.output
    assert operation.get().status == "pending"


def test_interrupted_drain_does_not_claim_success(start):
    queue_retain(status="processing", token=uuid.uuid4(), lease_expires_at=Now() + timedelta(hours=1))
    worker = start("hindsight_worker", "--drain")
    wait_for(lambda: len(worker.family()) == 5)

    worker.process.terminate()

    assert worker.wait() == 1
    assert "Stopped before the work was drained" in worker.output


def test_worker_outlives_a_postgresql_restart(start, server):
    server.start()
    own = {name: server.database_settings()[name] for name in ("HOST", "PORT", "NAME", "USER")}
    too_early = start("hindsight_worker", database=own)
    assert too_early.wait() == 1 and "Run `migrate` first" in too_early.output
    database.copy_to(server)
    worker = start("hindsight_worker", database=own)
    wait_for(lambda: len(worker.family()) == 5)

    server.stop()
    wait_for(lambda: "PostgreSQL failed; trying again" in worker.output)
    server.start()

    script = f"from memory.api import retain; retain('acme', {FACT!r}, background=True)"
    assert start("shell", "--command", script, database=own).wait() == 0
    with psycopg.connect(server.url, autocommit=True) as connection:
        done = "SELECT 1 FROM hindsight_operation WHERE operation_type = 'retain' AND status = 'completed'"
        wait_for(lambda: connection.execute(done).fetchone())
