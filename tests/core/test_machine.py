"""Random runs of API calls, raw writes and worker steps, against a plain model of what should be stale.

For a deeper search, set HINDSIGHT_TEST_RUNS to a few hundred.
"""

import os
from contextlib import ExitStack, suppress

import pytest
from django.db import transaction
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from consolidation.api import create_mental_model, submit_refresh, update_mental_model
from consolidation.models import MentalModel
from memory.api import delete_document, delete_memories, forget, retain, update_memory
from memory.errors import NotFound
from memory.models import Document, MemoryUnit, ObservationSource
from memory.operations import leases
from memory.operations.tick import tick
from memory.testing import drain, run_next, scripted_planner
from tests.core.helpers import breaches, end_waits, expire_leases, facts, observe_together, operations

pytestmark = pytest.mark.slow

# Each model's options, and the same filter in plain Python.
MODELS = {
    "all": ({"refresh_after_consolidation": True}, lambda tags, kind: True),
    "x": ({"tags": ["x"], "refresh_after_consolidation": True}, lambda tags, kind: "x" in tags),
    "y or none": ({"tags": ["y"], "tags_match": "any"}, lambda tags, kind: "y" in tags or not tags),
    "just x, y": ({"tags": ["x", "y"], "tags_match": "exact"}, lambda tags, kind: set(tags) == {"x", "y"}),
    "beliefs not on x": (
        {"tag_groups": [{"not": {"tags": ["x"]}}], "fact_types": ["observation"]},
        lambda tags, kind: "x" not in tags,  # With no LLM, facts stand in for observations.
    ),
}
COLUMNS = (
    "tags",
    "fact_type",
    "text",
    "context",
    "metadata",
    "invalidated_at",
    "mentioned_at",
    "proof_count",
)

lines = st.sampled_from(
    ["The gate is green.", "The roof is red.", "The shop shuts at six.", "A crate arrived."]
)
tag_lists = st.lists(st.sampled_from("xyz"), max_size=2, unique=True)
names = st.sampled_from(["one", "two"])
places = st.integers(0, 7)
models = st.sampled_from(sorted(MODELS))


def pick(units, place):
    ids = list(units.order_by("created_at", "position").values_list("pk", flat=True))
    return ids[place % len(ids)] if ids else None


class Memory(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.undo = ExitStack()
        self.undo.enter_context(transaction.atomic())
        self.documents, self.stale, self.crashes = {}, set(), 0
        self.cut = set()  # Documents that have lost a passage. `test_erasing_machine` models those.
        self.refreshed = dict(MentalModel.objects.values_list("name", "last_refreshed_at"))
        self.units = self.read_units()

    def read_units(self):
        return {row[0]: row[1:] for row in MemoryUnit.objects.values_list("pk", *COLUMNS)}

    @rule(
        name=names,
        items=st.lists(lines, min_size=1, max_size=3),
        tags=tag_lists,
        mode=st.sampled_from(["replace", "append"]),
        scopes=st.sampled_from(["combined", "per_tag", "shared"]),
        background=st.booleans(),
    )
    def write(self, name, items, tags, mode, scopes, background):
        options = {"update_mode": mode, "observation_scopes": scopes, "background": background}
        retain("b", items, document_id=name, tags=tags, **options)
        self.documents[name] = [*(self.documents.get(name, ()) if mode == "append" else ()), *items]

    @rule(name=names, how=st.sampled_from(["delete", "forget", "raw"]))
    def remove_document(self, name, how):
        if how == "forget":
            forget("b", document_id=name)
        elif how == "raw" and not operations("retain").in_flight():
            Document.objects.filter(external_id=name).delete()
        else:
            with suppress(NotFound):
                delete_document("b", name)
        self.documents.pop(name, None)

    @rule(
        place=places,
        raw=st.booleans(),
        changes=st.fixed_dictionaries({}, optional={"text": lines, "tags": tag_lists, "context": lines}),
    )
    def edit(self, place, raw, changes):
        if raw:
            facts(pk=pick(facts(), place)).update(**changes)
        elif pk := pick(facts(), place):
            update_memory("b", pk, **changes)

    @rule(tags=tag_lists, value=st.integers(0, 1))
    def annotate_in_bulk(self, tags, value):
        MemoryUnit.objects.filter(tags__contains=tags).update(metadata={"n": value})

    @rule(place=places, invalidated=st.booleans())
    def invalidate(self, place, invalidated):
        if pk := pick(facts(), place):
            update_memory("b", pk, invalidated=invalidated)

    @rule(place=places, raw=st.booleans())
    def delete_unit(self, place, raw):
        if raw:
            MemoryUnit.objects.filter(pk=pick(MemoryUnit.objects, place)).delete()
        elif pk := pick(MemoryUnit.objects, place):
            self.cut |= set(facts(pk=pk).values_list("document__external_id", flat=True))
            delete_memories("b", memory_ids=[pk])

    @rule(text=lines, tags=tag_lists)
    def insert_raw(self, text, tags):
        MemoryUnit.objects.create(bank_id="b", text=text, tags=tags)

    @rule(name=models, new_question=st.booleans())
    def ask(self, name, new_question):
        model = MentalModel.objects.get(name=name)
        if new_question:
            model = update_mental_model(model, source_query=f"{model.source_query}?")
            self.stale.add(name)
        submit_refresh(model, skip_if_in_flight=new_question)

    @rule(steps=st.integers(1, 6), with_tick=st.booleans())
    def work(self, steps, with_tick):
        if with_tick:
            tick()
        for _ in range(steps):
            if run_next():
                self.staleness_is_as_modelled()

    @precondition(lambda self: self.crashes < 4)
    @rule()
    def lose_a_worker(self):
        self.crashes += 1
        leases.claim()
        expire_leases()
        tick()

    @invariant()
    def staleness_is_as_modelled(self):
        """Stale if and only if a unit that it covers came, went or changed since its last refresh."""
        before, self.units = self.units, self.read_units()
        changed = [
            side[pk]
            for pk in {*before, *self.units}
            if before.get(pk) != self.units.get(pk)
            for side in (before, self.units)
            if pk in side
        ]
        self.stale |= {
            name for name, (_, covers) in MODELS.items() if any(covers(*row[:2]) for row in changed)
        }
        last, self.refreshed = (
            self.refreshed,
            dict(MentalModel.objects.values_list("name", "last_refreshed_at")),
        )
        self.stale -= {name for name in MODELS if last[name] != self.refreshed[name]}
        self.stale |= set(
            MentalModel.objects.filter(seen_revision=None).values_list("name", flat=True)
        )  # Emptied.
        assert set(MentalModel.objects.stale().values_list("name", flat=True)) == self.stale

        edited = [pk for pk in before if pk in self.units and before[pk][:4] != self.units[pk][:4]]
        assert not ObservationSource.objects.filter(fact__in=edited).exists()

    def teardown(self):
        with self.undo:
            try:
                end_waits()  # An operation that has lost several workers backs off.
                drain()
                assert breaches() == {}
                for name in {
                    *self.documents,
                    *Document.objects.values_list("external_id", flat=True),
                } - self.cut:
                    assert Document.objects.get(external_id=name).text.splitlines() == self.documents[name]
                assert not MentalModel.objects.stale().filter(refresh_after_consolidation=True).exists()
                assert not facts(invalidated_at=None, observation_links=None).exists()
            finally:
                transaction.set_rollback(True)


@pytest.mark.django_db
def test_staleness_provenance_and_documents_hold_under_any_sequence():
    runs = int(os.environ.get("HINDSIGHT_TEST_RUNS", 8))
    with scripted_planner(observe_together):
        for name, (options, _) in MODELS.items():
            create_mental_model("b", name=name, source_query="What is new?", **options)
        for tags in ("x", "y", "xy", ""):
            MemoryUnit.objects.create(bank_id="b", text="The gate is green.", tags=list(tags))
        drain()
        for model in MentalModel.objects.all():
            submit_refresh(model)
        drain()
        options = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
        run_state_machine_as_test(
            Memory, settings=settings(max_examples=runs, stateful_step_count=20, derandomize=True, **options)
        )
