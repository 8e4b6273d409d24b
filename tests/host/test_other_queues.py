"""HINDSIGHT_WAKE hands the wake-up to a queue of the host's."""

import pytest
from django.core import checks
from django.db import transaction
from django_q.models import OrmQ, Schedule

from memory.api import retain, run_due, tick
from memory.errors import Misconfigured
from memory.models import AsyncOperation, MemoryUnit
from memory.operations.tick import install_schedule
from memory.supervisor.loop import Supervisor

WAKES = []


def wake():
    WAKES.append(AsyncOperation.objects.pending().count())


def queue_is_down():
    raise ConnectionError


@pytest.fixture(autouse=True)
def own_queue(offline, settings, transactional_db):
    settings.HINDSIGHT_WAKE = f"{__name__}.wake"
    WAKES.clear()


def test_the_host_is_woken_after_the_commit_and_run_due_does_all_the_work():
    with transaction.atomic():
        retain("acme", ["The depot shuts at six."] * 2, background=True)
        assert WAKES == []
    assert WAKES == [1]

    assert run_due() == 2
    tick()
    install_schedule()

    assert MemoryUnit.objects.observations().count() == 1
    assert not OrmQ.objects.exists() and not Schedule.objects.exists()


def test_run_due_with_a_time_limit_asks_for_another_turn():
    retain("a", "One.", background=True)
    retain("b", "Two.", background=True)
    before = len(WAKES)

    assert run_due(seconds=0) == 1
    assert len(WAKES) > before + 1  # One for consolidation, and one for the rest.


def test_a_wake_up_that_fails_is_made_good_by_the_tick(settings):
    settings.HINDSIGHT_WAKE = f"{__name__}.queue_is_down"
    retain("acme", "One.", background=True)
    settings.HINDSIGHT_WAKE = f"{__name__}.wake"

    tick()

    assert WAKES == [1]


def test_a_wrong_path_and_workers_that_would_get_nothing_are_refused(settings):
    with pytest.raises(Misconfigured, match="HINDSIGHT_WAKE"):
        Supervisor(2)
    settings.HINDSIGHT_WAKE = "no.such.function"
    assert [message.id for message in checks.run_checks(tags=["hindsight"])] == ["hindsight.E013"]
