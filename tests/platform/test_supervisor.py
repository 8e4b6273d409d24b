"""`hindsight_worker` over real django-q2 clusters."""

import os
import signal
from contextlib import suppress
from datetime import timedelta

import psutil
import pytest
from django.core.management import CommandError, call_command
from django.db.models import F
from django_q.models import OrmQ
from django_q.tasks import async_task

from memory.api import retain, retry_operation, tick
from memory.models import AsyncOperation, MemoryUnit, WorkerPulse
from tests.platform import tasks
from tests.platform.processes import is_alive, wait_for

pytestmark = pytest.mark.slow
SCRIPTED = {"HINDSIGHT_EMBEDDING_MODEL": "python:tests.platform.tasks.Embedder"}


def run_task(path):
    """Return the worker that ran a new task."""
    async_task("tests.platform.tasks.mark", path)
    wait_for(path.exists)
    return psutil.Process(int(path.read_text()))


def hold_task(folder):
    async_task("tests.platform.tasks.hold", folder)
    wait_for((folder / "started").exists)
    return psutil.Process(int((folder / "started").read_text()))


def wait_for_cluster(worker, size):
    """Return the sentinel, the workers, the monitor and the pusher, which start in that order."""
    wait_for(lambda: len(worker.family()) == size + 3 or not is_alive(worker.process))
    (sentinel,) = worker.process.children()
    return sentinel, *sorted(sentinel.children(), key=lambda process: (process.create_time(), process.pid))


@pytest.mark.parametrize("victim", ["sentinel", "idle worker", "monitor", "pusher"])
def test_work_goes_on_after_any_member_is_killed(start, tmp_path, victim):
    worker = start("hindsight_worker", "--workers=2")
    sentinel, *workers, monitor, pusher = members = wait_for_cluster(worker, 2)
    # The queue's lock passes to the worker that did not get the task, so its death wedges the other.
    (idle,) = set(workers) - {run_task(tmp_path / "before")}

    {"sentinel": sentinel, "idle worker": idle, "monitor": monitor, "pusher": pusher}[victim].kill()

    wait_for(lambda: not any(map(is_alive, members)))
    assert run_task(tmp_path / "after").parent().parent().pid == worker.process.pid
    assert "died" in worker.output


@pytest.mark.parametrize("job", [tasks.crash, tasks.hang])
def test_a_job_that_ends_its_worker_is_given_to_no_other(start, tmp_path, job):
    worker = start("hindsight_worker", "--workers=1")
    async_task(tasks.make_retains_deadly, job)
    run_task(tmp_path / "deadly")

    retain("acme", "Kept.", background=True)

    failed = wait_for(AsyncOperation.objects.failed().first)
    assert failed.attempts == 1 and "crashed or hung" in failed.error_message
    assert job is tasks.crash or "in hang" in worker.output
    retry_operation(failed.pk)
    wait_for(AsyncOperation.objects.filter(pk=failed.pk, status="completed").exists)


@pytest.mark.parametrize("command", ["hindsight_worker", "qcluster"])
def test_a_job_that_is_always_killed_takes_down_one_worker_and_no_other(start, command):
    worker = start(command, **SCRIPTED)
    deadly = AsyncOperation.objects.filter(pk=retain("acme", "kill it", background=True).operation_id)
    retain("acme", "Queued behind it.", background=True)

    failed = wait_for(lambda: tick() or deadly.failed().first())  # A plain qcluster ticks only once a minute.

    assert failed.attempts == 3 and "process of its own" in failed.error_message
    assert "kill it" in str(failed.task_payload)
    assert is_alive(psutil.Process(int(failed.worker.rpartition(":")[2])))
    wait_for(MemoryUnit.objects.filter(text="Queued behind it.").exists)
    assert worker.output.count("ended its process (exit code -9)") == 2


def test_a_job_outlasts_kills_from_outside_wherever_they_land(start, tmp_path):
    def running():
        pid = int(wait_for(lambda: started.exists() and started.read_text()))
        started.unlink()
        return psutil.Process(pid)

    started, worker = tmp_path / "started", start("hindsight_worker", "--workers=1", **SCRIPTED)
    row = AsyncOperation.objects.filter(pk=retain("acme", f"hold {tmp_path}", background=True).operation_id)

    running().kill()
    apart = running()
    assert row.get().worker.endswith(f":{apart.ppid()}")
    apart.kill()
    running()
    worker.kill_all()  # As a deploy does.
    start("hindsight_worker", "--workers=1", **SCRIPTED)
    row.update(failures=0)  # Spares the test the wait before the next attempt.
    running()
    (tmp_path / "release").touch()

    assert wait_for(row.filter(status="completed").first).attempts == 4
    assert MemoryUnit.objects.get().text == f"hold {tmp_path}"


def test_running_task_finishes_while_its_wedged_cluster_is_replaced(start, tmp_path):
    worker = start("hindsight_worker", "--workers=2")
    _, *workers, _, _ = wait_for_cluster(worker, 2)
    busy = hold_task(tmp_path)
    (idle,) = set(workers) - {busy}

    idle.kill()

    wait_for(lambda: len(worker.process.children()) == 2)
    assert is_alive(busy)
    (tmp_path / "release").touch()
    wait_for((tmp_path / "finished").exists)
    wait_for(lambda: len(worker.process.children()) == 1)
    assert run_task(tmp_path / "after") not in workers


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_stop_signal_lets_the_running_task_finish(start, tmp_path, number):
    worker = start("hindsight_worker", "--workers=2")
    *_, pusher = wait_for_cluster(worker, 2)
    hold_task(tmp_path)

    os.killpg(worker.process.pid, number)

    wait_for(lambda: not is_alive(pusher))
    assert is_alive(worker.process)
    (tmp_path / "release").touch()
    assert worker.wait() == 0
    assert (tmp_path / "finished").exists()
    assert worker.family() == []


def test_second_signal_stops_at_once(start, tmp_path):
    worker = start("hindsight_worker", "--workers=1")
    wait_for_cluster(worker, 1)
    hold_task(tmp_path)

    with suppress(psutil.NoSuchProcess):
        wait_for(lambda: worker.process.send_signal(signal.SIGINT) or not is_alive(worker.process))

    wait_for(lambda: not worker.family())
    assert not (tmp_path / "finished").exists()


def test_sigterm_ends_a_wedged_cluster(start, tmp_path):
    worker = start("hindsight_worker", "--workers=2")
    _, *workers, _, _ = wait_for_cluster(worker, 2)
    (idle,) = set(workers) - {run_task(tmp_path / "before")}
    idle.kill()

    worker.process.terminate()

    assert worker.wait() == 0
    wait_for(lambda: not worker.family())


@pytest.mark.parametrize("with_sentinel", [False, True])
def test_killed_supervisor_leaves_no_orphans(start, tmp_path, with_sentinel):
    worker = start("hindsight_worker", "--workers=2")
    sentinel, *members = wait_for_cluster(worker, 2)
    hold_task(tmp_path)

    if with_sentinel:
        worker.process.suspend()
        sentinel.kill()
    assert all(map(is_alive, members))
    worker.process.kill()

    wait_for(lambda: not worker.family())


def test_zero_workers_are_refused():
    with pytest.raises(CommandError, match="--workers must be 1 or more"):
        call_command("hindsight_worker", workers=0)


def test_a_clean_stop_shows_at_once_and_a_kill_within_half_a_minute(start):
    alive = WorkerPulse.objects.alive()
    stopped, killed = (start("hindsight_worker", "--workers=1") for _ in range(2))
    wait_for(lambda: alive.count() == 2)
    assert len(alive.machines()) == 1
    async_task("memory.operations.tick.tick")  # As django-q2's schedule does.
    wait_for(lambda: not OrmQ.objects.exists())

    stopped.process.terminate()
    assert stopped.wait() == 0
    assert alive.get().host.endswith(f":{killed.process.pid}")

    killed.process.kill()
    killed.wait()
    WorkerPulse.objects.update(seen_at=F("seen_at") - timedelta(seconds=20))
    assert not alive.exists()
