"""Every affected model is refreshed once; schedulers never double a refresh; history never sinks a batch."""

import threading
from collections import Counter
from contextlib import suppress

import pytest
from django.db import transaction

from consolidation.api import create_mental_model, submit_refresh
from consolidation.mental_models import refresh
from consolidation.models import MentalModel
from consolidation.observations import rounds
from consolidation.observations.planning import RepeatPlanner
from memory.api import retain
from memory.models import AsyncOperation, MemoryUnit, ObservationHistory
from memory.operations import leases, queue
from memory.operations.recovery import recover
from memory.testing import Create, Delete, Plan, Update, drain, run_next, scripted_planner
from tests.replay import replayed
from tests.threads import elsewhere, together

pytestmark = pytest.mark.django_db(transaction=True)
TAGS = [f"site:{n}" for n in range(8)]


def observe_each(batch):
    return Plan(creates=[Create(f"Seen: {fact.text}", [fact.pk]) for fact in batch.facts])


def refreshes():
    return AsyncOperation.objects.filter(operation_type="refresh_mental_model")


def refresh_counts():
    names = {str(model.pk): model.name for model in MentalModel.objects.all()}
    return Counter(names[operation.task_payload["mental_model_id"]] for operation in refreshes())


@pytest.fixture
def models(settings):
    settings.HINDSIGHT_CONSOLIDATION_ROUND_SIZE = 3
    create_models()


@replayed
def create_models():
    for tag in [*TAGS, "untouched"]:
        create_mental_model(
            "b", name=tag, source_query="What happened?", tags=[tag], refresh_after_consolidation=True
        )
    drain()
    AsyncOperation.objects.all().delete()


def retain_backlog(count):
    """Each tag's facts come in one run, so no round but its own knows of a tag."""
    retain("b", [{"content": f"Crate {n} arrived.", "tags": [TAGS[n * 8 // count]]} for n in range(count)])


def assert_each_refreshed_once():
    assert refresh_counts() == dict.fromkeys(TAGS, 1)
    assert not MentalModel.objects.stale().exists()


# The tick is kept out of these: it would sweep up the models that a broken chain forgot.
@pytest.mark.parametrize("facts", [32, 33], ids=["partial last round", "exact multiple"])
def test_a_long_backlog_refreshes_each_affected_model_once_at_the_end(models, facts):
    retain_backlog(facts)
    with scripted_planner(observe_each):
        for _ in range(10):
            assert run_next()
            assert not refreshes().exists()
        drain(with_tick=False)
    assert AsyncOperation.objects.filter(operation_type="consolidation", status="completed").count() == 11
    assert_each_refreshed_once()


def test_a_requeue_that_merges_into_a_retains_consolidation_keeps_its_tags(models):
    retain_backlog(32)

    def retain_during_the_first_batch(batch):
        if len(planner.batches) == 1:
            elsewhere(lambda: retain("b", "A late crate arrived.", tags=[TAGS[7]]))
        return observe_each(batch)

    with scripted_planner(retain_during_the_first_batch) as planner:
        run_next()
        assert AsyncOperation.objects.pending().get().task_payload["pending_refresh_tags"] == [TAGS[0]]
        drain(with_tick=False)
    assert_each_refreshed_once()


class Killed(BaseException):
    pass


@pytest.mark.parametrize("twin", [False, True], ids=["alone", "with a pending twin"])
def test_a_crash_after_the_first_batch_keeps_its_tags(models, twin):
    retain("b", [{"content": f"Crate {n} arrived.", "tags": [tag]} for n, tag in enumerate(TAGS)])

    def die_in_the_second_batch(batch):
        if len(planner.batches) == 2:
            raise Killed
        return observe_each(batch)

    with scripted_planner(die_in_the_second_batch) as planner:
        with pytest.raises(Killed):
            run_next()
        assert AsyncOperation.objects.processing().get().task_payload["pending_refresh_tags"] == [TAGS[0]]
        if twin:
            retain("b", "A late crate arrived.", tags=[TAGS[7]])
        AsyncOperation.objects.processing().update(lease_expires_at="2000-01-01T00:00Z")
        with transaction.atomic():
            recover("b")
        drain(with_tick=False)
    assert_each_refreshed_once()


def test_a_chain_whose_last_round_is_empty_still_flushes(models):
    retain("b", [{"content": f"Crate {n} arrived.", "tags": [TAGS[0]]} for n in range(4)])
    run_next()
    MemoryUnit.objects.backlog().delete()
    drain(with_tick=False)
    assert refresh_counts() == {TAGS[0]: 1}


def test_a_chain_that_never_ends_flushes_at_its_deadline(models):
    retain_backlog(32)
    run_next()
    operation = AsyncOperation.objects.pending().get()
    operation.task_payload["chain_started_at"] -= 3600
    operation.save()
    run_next()
    assert refresh_counts() == {TAGS[0]: 1, TAGS[1]: 1}


@pytest.fixture
@replayed
def model():
    retain("b", "The depot shuts at six.")
    model = create_mental_model("b", name="Depot", source_query="Depot?", refresh_after_consolidation=True)
    drain()
    AsyncOperation.objects.all().delete()
    return model


def test_eight_schedulers_queue_one_refresh(model, monkeypatch):
    all_have_looked, look = threading.Barrier(8), queue.merge_into_twin

    def look_and_linger(operation):
        """Unless a lock keeps them out, all eight find nothing in flight before any of them inserts."""
        twin = look(operation)
        with suppress(threading.BrokenBarrierError):
            all_have_looked.wait(0.5)
        return twin

    monkeypatch.setattr(queue, "merge_into_twin", look_and_linger)
    sent = together(*[lambda: submit_refresh(model, skip_if_in_flight=True)] * 8)
    assert {submission.operation_id for submission in sent} == {refreshes().get().pk}
    assert sorted(submission.deduplicated for submission in sent) == [False] + [True] * 7


@pytest.mark.parametrize("running", [False, True])
def test_a_scheduled_refresh_yields_but_an_explicit_one_queues(model, running):
    first = submit_refresh(model, skip_if_in_flight=True)
    if running:
        assert leases.claim()
    again, explicit = submit_refresh(model, skip_if_in_flight=True), submit_refresh(model)
    assert (again.operation_id, again.deduplicated) == (first.operation_id, True)
    assert not explicit.deduplicated
    assert refreshes().in_flight().count() == 2


def test_a_write_during_a_refresh_is_not_lost(model, monkeypatch):
    original = refresh.draft

    def write_meanwhile(*args, **kwargs):
        monkeypatch.undo()
        written = original(*args, **kwargs)
        # Its chain ends while this refresh runs, so its flush is deduplicated into it.
        elsewhere(lambda: (retain("b", "The depot has a new gate."), run_next()))
        return written

    monkeypatch.setattr(refresh, "draft", write_meanwhile)
    submit_refresh(model)
    run_next()
    assert MentalModel.objects.stale().exists()
    drain(with_tick=False)
    assert "new gate" in MentalModel.objects.fresh().get().content


@pytest.fixture
@replayed
def observation():
    retain("b", "The boat is in bay 2.")
    with scripted_planner(observe_each):
        drain()
    return MemoryUnit.objects.observations().get()


def test_history_of_a_vanished_observation_is_skipped_and_the_transaction_commits(observation, caplog):
    with transaction.atomic():
        elsewhere(MemoryUnit.objects.filter(pk=observation.pk).delete)
        assert ObservationHistory.objects.record(observation) is None
        retain("b", "The rest commits.")
    assert "history entry is skipped" in caplog.text
    assert elsewhere(MemoryUnit.objects.filter(text="The rest commits.").exists)


def test_a_batch_commits_when_another_connection_deletes_its_target(observation, caplog):
    retain("b", ["The boat moved to bay 3.", "The crane is blue."])

    def plan(batch):
        elsewhere(MemoryUnit.objects.filter(pk=observation.pk).delete)
        moved, crane = sorted(batch.facts, key=lambda fact: fact.text)
        return Plan([Create("A blue crane.", [crane.pk])], [Update(observation.pk, "In bay 3.", [moved.pk])])

    with scripted_planner(plan) as planner:
        run_next()
    assert len(planner.batches) == 1
    assert "history entry is skipped" in caplog.text
    assert MemoryUnit.objects.observations().get().text == "A blue crane."
    assert {fact.text for fact in MemoryUnit.objects.backlog()} == {
        "The boat is in bay 2.",
        "The boat moved to bay 3.",
    }
    assert not AsyncOperation.objects.exclude(error_message="").exists()


def test_a_plan_that_deletes_and_updates_one_observation_commits(observation, caplog):
    retain("b", "The boat was sold.")

    def plan(batch):
        cited = [batch.facts[0].pk]
        return Plan(
            [Create("No boat.", cited)], [Update(observation.pk, "Sold.", cited)], [Delete(observation.pk)]
        )

    with scripted_planner(plan):
        drain()
    assert "history entry is skipped" in caplog.text
    assert MemoryUnit.objects.observations().get().text == "No boat."
    assert not MemoryUnit.objects.backlog().exists()
    assert set(AsyncOperation.objects.values_list("status", flat=True)) == {"completed"}


def test_a_round_stops_at_its_time_limit_and_hands_on(models, monkeypatch):
    monkeypatch.setattr(rounds, "ROUND_SECONDS", 0)
    monkeypatch.setattr(RepeatPlanner, "batches_per_commit", 1)
    retain("b", [{"content": f"Crate {n} arrived.", "tags": [tag]} for n, tag in enumerate(TAGS)])
    run_next()
    assert MemoryUnit.objects.backlog().count() == 7
    drain(with_tick=False)
    assert_each_refreshed_once()
