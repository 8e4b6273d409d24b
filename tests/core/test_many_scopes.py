"""A tag for each user costs no query for each user, and keeps the users apart."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from consolidation.observations.merging import RepeatPlanner
from memory.api import retain, update_memory
from memory.models import MemoryUnit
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
