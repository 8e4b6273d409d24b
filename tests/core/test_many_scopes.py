"""A tag for each user costs no query for each user, and keeps the users apart."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from consolidation.mental_models import upkeep
from consolidation.models import MentalModel
from consolidation.models.mental_models import QUESTION
from consolidation.observations.planning import RepeatPlanner
from memory.api import retain, update_memory
from memory.inputs.scope import TAG_MODES
from memory.models import BankCounter, MemoryUnit
from memory.operations.tick import tick
from memory.testing import drain

pytestmark = pytest.mark.django_db
SAID = "The depot shuts at six."


def say(bank, users, times=1):
    retain(bank, [{"content": SAID, "tags": [f"user:{user}"]} for user in users] * times)


def proofs(bank):
    return sorted(MemoryUnit.objects.observations().filter(bank=bank).values_list("tags", "proof_count"))


def test_the_queries_of_a_round_do_not_grow_with_its_scopes():
    counts = []
    for size in (2, 30):
        say(f"bank-{size}", range(size), times=2)
        with CaptureQueriesContext(connection) as queries:
            drain(with_tick=False)
        counts.append(len(queries))
        assert len(proofs(f"bank-{size}")) == size
    assert counts[0] == counts[1]


def test_each_scope_finds_its_own_earlier_facts_and_observations():
    say("b", "aab")
    drain()
    say("b", "abc")
    drain()
    assert proofs("b") == [(["user:a"], 3), (["user:b"], 2)]


def test_a_fact_that_is_edited_meanwhile_holds_up_no_other_scope(monkeypatch):
    say("b", "ab", times=2)
    plan, edited = RepeatPlanner.plan, MemoryUnit.objects.filter(tags=["user:a"]).first()

    def edit_and_plan(self, batch):
        update_memory("b", edited.pk, text="Bins go out on Friday.")
        return plan(self, batch)

    monkeypatch.setattr(RepeatPlanner, "plan", edit_and_plan)
    drain()
    assert proofs("b") == [(["user:b"], 2)] and not MemoryUnit.objects.backlog().exists()


@pytest.mark.parametrize("tags", [[], ["shop"], ["user:a"], ["shop", "user:a"], ["shop", "user:b"]])
def test_moving_models_past_other_users_changes_hides_no_staleness(tags):
    say("b", "ab")
    seen = BankCounter.objects.get().revision
    MentalModel.objects.bulk_create(
        MentalModel(bank_id="b", name=mode, tags=wanted, tags_match=mode, seen_revision=seen)
        for mode in TAG_MODES
        for wanted in ([], ["user:a"], ["shop", "user:a"])
    )
    MentalModel.objects.update(answered=QUESTION)
    retain("b", SAID, tags=tags)
    say("b", range(upkeep.CATCH_UP_SCOPES + 1))
    stale = set(MentalModel.objects.stale())
    tick()
    assert stale and set(MentalModel.objects.stale()) == stale
    assert set(MentalModel.objects.exclude(stale_since=None)) == stale
    moved = MentalModel.objects.fresh().values_list("seen_revision", flat=True)
    assert set(moved) == {BankCounter.objects.get().revision}
