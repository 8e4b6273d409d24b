"""Batches, plans, scopes, proof and history."""

import uuid
from datetime import UTC, datetime

import pytest
from django.db import connection

from consolidation.api import consolidate, retry_set_aside
from consolidation.observations import apply, gather
from memory.api import cancel_operation, configure_bank, retain, retry_operation
from memory.errors import BadReply, Conflict, ProviderUnavailable
from memory.models import MemoryUnit, ObservationHistory
from memory.testing import Create, Delete, Plan, Update, drain, run_next, scripted_planner
from tests.core.helpers import (
    breaches,
    end_waits,
    facts,
    observations,
    observe_each,
    observe_together,
    operations,
    texts,
)
from tests.replay import replayed
from tests.threads import elsewhere

pytestmark = pytest.mark.django_db
committed = pytest.mark.django_db(transaction=True)
SHOP = "The shop shuts at six."


def learn(content, script=observe_together, **options):
    retain("b", content, **options)
    with scripted_planner(script) as planner:
        drain()
    return planner.batches


def scopes():
    return sorted(observations().values_list("tags", "proof_count"))


@pytest.mark.parametrize("one_by_one", [False, True])
def test_five_repeats_make_one_observation_with_five_sources(one_by_one):
    for _ in range(5):
        retain("b", SHOP)
        if one_by_one:
            drain()
    drain()
    assert (observations().get().sources.count(), scopes()) == (5, [([], 5)])


def test_a_repeat_of_a_reworded_observation_needs_no_planner():
    learn(SHOP)
    assert learn(SHOP) == []
    assert scopes() == [([], 2)]


def test_a_value_that_comes_back_is_planned_again():
    for month, floor in [(1, 2), (2, 5), (3, 2)]:
        learn(f"The office is on floor {floor}.", timestamp=f"2025-0{month}-01")
    assert texts(observations()) == ["Latest: The office is on floor 2."]


def test_a_common_phrase_does_not_crowd_out_another_repeat(monkeypatch):
    monkeypatch.setattr(gather, "MAX_REPEATS", 3)
    for batch in (["Thanks."] * 5, [SHOP], ["Thanks."] * 5, ["Thanks.", SHOP]):
        retain("b", batch)
        drain()
    assert texts(observations()) == [SHOP]


def test_the_same_words_about_two_days_stay_apart_however_they_are_batched():
    for days in ([1, 1, 2, 2], [2]):
        retain(
            "b", [{"content": "Ann fixed the pump today.", "timestamp": f"2025-06-0{day}"} for day in days]
        )
        drain()
    assert scopes() == [([], 2), ([], 3)]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("combined", [["x", "y"]]),
        ("shared", [[]]),
        ("per_tag", [["x"], ["y"]]),
        ("all_combinations", [["x"], ["x", "y"], ["y"]]),
        ([["z"], ["y", "x"], ["x", "y"]], [["x", "y"], ["z"]]),
    ],
)
def test_observations_are_kept_in_the_facts_scopes(mode, expected):
    retain("b", [SHOP, SHOP], tags=["y", "x"], observation_scopes=mode)
    drain()
    assert scopes() == [(tags, 2) for tags in expected]


def test_a_batch_mixes_no_tags_and_sees_only_its_exact_scope_and_bank():
    retain("other", [SHOP, SHOP], tags=["x"])
    drain()
    sets = [[], ["x"], ["x", "y"]]
    for turn in ("opens", "shuts"):
        batches = learn([{"content": f"The shop {turn}.", "tags": tags} for tags in sets])
    for batch, tags in zip(batches, sets, strict=True):
        assert [(unit.bank_id, unit.tags) for unit in (*batch.facts, *batch.observations)] == [
            ("b", tags)
        ] * 2


def test_withdrawal_in_one_scope_counts_nothing_twice_in_another():
    learn("The gate is green.", tags=["x", "y"], observation_scopes="per_tag")
    learn("The gate is open.", tags=["x"])
    facts(text="The gate is open.").delete()
    with scripted_planner(observe_together):
        drain()
    assert scopes() == [(["x"], 1), (["y"], 1)]


def test_a_scoped_request_takes_only_its_facts_and_is_deduplicated_in_any_order():
    retain("b", [{"content": SHOP, "tags": tags} for tags in (["x", "y", "z"], ["x"])])
    operations("consolidation").delete()
    consolidate("b", observation_scopes=[["x", "y"], ["w"]])
    assert consolidate("b", observation_scopes=[["w"], ["y", "x"]]).deduplicated
    drain(with_tick=False)
    assert facts().backlog().get().tags == ["x"]


def test_a_bank_with_observations_off_keeps_its_backlog_for_later():
    configure_bank("b", enable_observations=False)
    retain("b", [SHOP, SHOP])
    assert (drain(), breaches()) == (0, {})
    with pytest.raises(Conflict):
        consolidate("b")
    configure_bank("b", enable_observations=True)
    drain()
    assert scopes() == [([], 2)]


def test_an_update_adds_proof_widens_dates_and_keeps_the_old_wording():
    learn("The pump was fixed on 1 June 2025.")
    fact_times = dict(facts().values_list("pk", "updated_at"))
    learn("The pump was fixed on 20 June 2025.")
    observation, entry = observations().get(), ObservationHistory.objects.get()
    assert (observation.proof_count, observation.occurred_start.day, observation.occurred_end.day) == (
        2,
        1,
        20,
    )
    assert (entry.text, entry.proof_count, entry.reason) == (
        "Latest: The pump was fixed on 1 June 2025.",
        1,
        "News.",
    )
    assert entry.added_sources == [facts().exclude(pk__in=fact_times).get().pk]


def test_marking_a_fact_consolidated_is_no_edit():
    retain("b", SHOP)
    before = facts().values_list("updated_at", "bank__counter__revision").get()
    drain()
    assert (
        facts().exclude(consolidated_at=None).values_list("updated_at", "bank__counter__revision").get()
        == before
    )


def test_history_dates_an_observation_as_it_stood_before_a_repeat():
    learn(SHOP, timestamp="2025-01-01")
    [batch] = learn([SHOP, "The shop is red."], lambda batch: Plan(), timestamp="2025-03-01")
    assert batch.observations[0].mentioned_at == datetime(2025, 3, 1, tzinfo=UTC)
    assert ObservationHistory.objects.get().mentioned_at == datetime(2025, 1, 1, tzinfo=UTC)


def test_repeats_never_push_an_old_wording_out_of_history(monkeypatch):
    monkeypatch.setattr(apply, "KEPT_REPEATS", 2)
    for text in ["The shop shuts at five.", *[SHOP] * 6]:
        learn(text)
    assert texts(ObservationHistory.objects) == ["Latest: The shop shuts at five.", *[f"Latest: {SHOP}"] * 2]


def test_a_superseding_observation_inherits_sources_and_history():
    def supersede(batch):
        ids = [batch.facts[0].pk]
        return Plan([Create("On floor 9.", ids)], deletes=[Delete(batch.observations[0].pk, ids)])

    learn("Floor 2."), learn("Floor 5.")
    assert len(learn("Floor 9.", supersede)) == 1
    heir = observations().get()
    assert (heir.proof_count, texts(heir.history)) == (3, ["Latest: Floor 2.", "Latest: Floor 5."])


def test_a_create_in_words_that_the_scope_holds_adds_proof_even_unseen():
    for text in ("Fixed on 1 June 2025, by Ann.", "Mended on 1 June 2025."):
        retain("b", text)
        with scripted_planner(
            lambda batch: Plan([Create("The pump works.", [batch.facts[0].pk])])
        ) as planner:
            planner.related_observations = 0
            drain()
    assert scopes() == [([], 2)]


def test_a_fact_written_through_the_orm_is_shown_what_relates_to_it():
    learn(SHOP)
    MemoryUnit.objects.create(bank_id="b", text="The shop shuts at seven.")
    consolidate("b")
    with scripted_planner(observe_together):
        run_next()
    assert scopes() == [([], 2)]


@replayed
def learn_in_two_scopes():
    learn(SHOP), learn(SHOP, tags=["hidden"])


@pytest.mark.parametrize(
    "flaw",
    [
        lambda fact, hidden: {"creates": [Create(" ", [fact])]},
        lambda fact, hidden: {"creates": [Create("x" * 4001, [fact])]},
        lambda fact, hidden: {"creates": [Create("Unfounded.", [])]},
        lambda fact, hidden: {"creates": [Create("Invented.", [uuid.uuid4()])]},
        lambda fact, hidden: {"updates": [Update(fact, "A fact, rewritten.", [fact])]},
        lambda fact, hidden: {"updates": [Update(hidden, "Out of scope.", [fact])]},
        lambda fact, hidden: {"deletes": [Delete(fact)]},
    ],
    ids=[
        "no text",
        "too long",
        "no source",
        "unknown source",
        "edits a fact",
        "unseen target",
        "deletes a fact",
    ],
)
def test_a_plan_with_one_flaw_changes_nothing(flaw):
    def plan(batch):
        parts = flaw(batch.facts[0].pk, observations(tags=["hidden"]).get().pk)
        return Plan(**{**parts, "deletes": [Delete(batch.observations[0].pk), *parts.get("deletes", ())]})

    learn_in_two_scopes()
    before = list(observations().order_by("pk").values())
    learn("The shop is red.", plan)
    assert list(observations().order_by("pk").values()) == before
    assert (facts().count(), texts(facts().set_aside())) == (3, ["The shop is red."])


@pytest.mark.parametrize("retry", ["the operation", "the facts"])
def test_one_bad_fact_is_set_aside_visibly_and_can_be_retried(retry):
    def choke(batch):
        if any("BADROW" in fact.text for fact in batch.facts):
            raise BadReply("Not\x00 JSON.")
        return observe_each(batch)

    batches = learn([f"Crate {'BADROW' if n == 5 else n}." for n in range(8)], choke)
    assert [len(batch.facts) for batch in batches] == [8, 4, 4, 2, 1, 1, 2]
    assert (observations().count(), facts().set_aside().get().consolidation_error) == (7, "Not JSON.")
    failed = operations("consolidation").get()
    assert (failed.status, failed.progress_done, failed.progress_total) == ("failed", 8, 8)
    if retry == "the facts":
        assert retry_set_aside("b") == 1
    else:
        retry_operation(failed.pk)
    with scripted_planner(observe_each):
        drain()
    assert observations().count() == 8
    assert operations("consolidation").latest("finished_at").status == "completed"


def test_an_outage_blames_no_fact_and_repeats_no_finished_batch():
    def down_once(batch):
        if len(planner.batches) == 2:
            raise ProviderUnavailable("Down.")
        return observe_each(batch)

    retain("b", [f"Crate {n}." for n in range(4)])
    with scripted_planner(down_once, batch_size=2) as planner:
        drain()
        waiting = operations("consolidation").pending().get()
        assert (waiting.progress_done, waiting.progress_total, facts().backlog().count()) == (2, 4, 2)
        end_waits()
        drain()
    assert (len(planner.batches), observations().count()) == (3, 4)


@committed
@pytest.mark.parametrize(
    ("change", "left"),
    [
        (lambda row: row.delete(), []),
        (lambda row: row.update(invalidated_at="2025-01-01T00:00Z"), []),
        (lambda row: row.update(text="Boat is in bay 3."), ["Seen: Boat is in bay 3."]),
    ],
    ids=["deleted", "invalidated", "edited"],
)
def test_a_fact_that_changes_during_planning_leaves_no_old_observation(change, left):
    def plan(batch):
        assert not connection.in_atomic_block
        elsewhere(lambda: change(facts(text="Boat is in bay 2.")))
        return observe_each(batch)

    learn(["Boat is in bay 2.", "Crane is blue."], plan)
    assert texts(observations()) == [*left, "Seen: Crane is blue."]


def test_a_target_that_is_edited_during_planning_is_planned_again():
    def plan(batch):
        observations().update(text="Edited by hand.")
        return observe_together(batch)

    learn(SHOP)
    assert [batch.observations[0].text for batch in learn("The shop is red.", plan)] == [
        f"Latest: {SHOP}",
        "Edited by hand.",
    ]


def test_a_fact_that_never_holds_still_does_not_starve_its_batch():
    def plan(batch):
        facts(text="Restless.").update(context=str(uuid.uuid4()))
        return observe_each(batch)

    retain("b", ["Restless.", "Crate 1.", "Crate 2.", "Crate 3."])
    with scripted_planner(plan):
        run_next()
    assert texts(facts().backlog()) == ["Restless."]


def test_a_cancel_during_planning_writes_nothing():
    def plan(batch):
        cancel_operation(operations("consolidation").get().pk)
        return observe_each(batch)

    learn(SHOP, plan)
    assert (observations().count(), facts().backlog().count()) == (0, 1)


def test_the_batches_of_each_scope_are_planned_in_order():
    retain("b", [{"content": f"Crate {n}.", "tags": [tag]} for tag in "xyz" for n in range(2)])
    with scripted_planner(observe_together, batch_size=1):
        drain()
    assert scopes() == [(["x"], 2), (["y"], 2), (["z"], 2)]


def test_an_outage_in_one_batch_keeps_what_the_others_paid_for():
    def plan(batch):
        if batch.scope == ("x",):
            raise ProviderUnavailable("Down.")
        return observe_each(batch)

    for tag in "yzx":
        retain("b", SHOP, tags=[tag])
    with scripted_planner(plan):
        drain()
    assert scopes() == [(["y"], 1), (["z"], 1)]
