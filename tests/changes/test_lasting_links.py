"""A person's link outlasts edits, and a chain closes over a fact that goes."""

from itertools import pairwise

import pytest

from memory.api import delete_memories, forget, retain, supersede, update_memory
from memory.editing.superseding import link
from memory.models import MemoryUnit, Supersession

pytestmark = pytest.mark.django_db
CITIES = ["Porto", "Berlin", "Graz", "Oslo"]


@pytest.fixture
def facts():
    retain(
        "b",
        [{"content": f"User: I live in {c}.", "timestamp": f"202{n}-01-01"} for n, c in enumerate(CITIES)],
    )
    return list(MemoryUnit.objects.order_by("mentioned_at").values_list("pk", flat=True))


def links():
    return set(Supersession.objects.in_force().values_list("old", "new", "decided_by"))


def test_a_persons_link_outlasts_a_correction_and_a_judges_does_not(facts):
    a, b, c, _ = facts
    supersede("b", a, by=b)
    link([(b, c)], "model")
    update_memory("b", b, text="User: I live in Bern.")
    assert links() == {(a, b, "person")}


@pytest.mark.parametrize("end", [0, 1])
@pytest.mark.parametrize(
    ("change", "back"), [({"invalidated": True}, {"invalidated": False}), ({"tags": ["x"]}, {"tags": []})]
)
def test_a_persons_link_rests_while_its_facts_cannot_be_linked(facts, end, change, back):
    supersede("b", facts[0], by=facts[1])
    update_memory("b", facts[end], **change)
    assert links() == set()
    update_memory("b", facts[end], **back)
    assert links() == {(*facts[:2], "person")}


@pytest.mark.parametrize("decider", ["person", "model"])
@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize(
    "remove",
    [
        lambda ids: forget("b", memory_ids=ids),
        lambda ids: delete_memories("b", memory_ids=ids),
        lambda ids: MemoryUnit.objects.filter(pk__in=ids).delete(),
        lambda ids: [update_memory("b", pk, invalidated=True) for pk in ids],
    ],
)
def test_a_chain_closes_over_the_facts_that_go(facts, decider, count, remove):
    link(pairwise(facts), decider)
    remove(facts[1 : 1 + count])
    left = [facts[0], *facts[1 + count :]]
    assert links() == {(*pair, decider) for pair in pairwise(left)}
