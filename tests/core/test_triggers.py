"""What PostgreSQL enforces, whichever way a row is written."""

import threading
import time
from itertools import combinations

import pytest
from django.apps import apps
from django.db import IntegrityError, connection, transaction
from django.db.models import BooleanField, F
from django.db.models.expressions import RawSQL
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from psycopg.types.json import Jsonb

from consolidation.api import create_mental_model
from consolidation.models import MentalModel
from consolidation.observations import rounds
from memory.api import delete_document, delete_memories, retain, update_document, update_memory
from memory.inputs.scope import FACT_TYPES, TAG_MODES, Scope
from memory.models import (
    Bank,
    Document,
    Entity,
    MemoryUnit,
    ObservationHistory,
    ObservationSource,
    Passage,
    TermCount,
)
from memory.testing import drain, run_next, scripted_planner
from tests.core.helpers import breaches, facts, observations, observe_each, observe_together, texts
from tests.replay import replayed
from tests.threads import together

pytestmark = pytest.mark.django_db
SECRET = "Codeword is PLUM7."


def our_models():
    return {
        model._meta.concrete_model
        for model in apps.get_models()
        if model._meta.db_table.startswith("hindsight_")
    }


def sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


def secret():
    return facts(text=SECRET)


def stale():
    return {model.name: model.stale_reasons for model in MentalModel.objects.stale()}


@pytest.fixture
@replayed
def depot(db):
    """One observation with history, from two documents, and a model for each of three tags."""
    with scripted_planner(observe_together):
        for name, text in [("gate", "The gate is green."), ("roof", "The roof is red."), ("secret", SECRET)]:
            retain("b", text, document_id=name, tags=["x"])
            drain()
    for tag in "xyz":
        create_mental_model("b", name=tag, source_query="Codeword, gate and roof?", tags=[tag])
    drain()
    assert "PLUM7" in MentalModel.objects.get(name="x").content


def test_every_foreign_key_of_ours_is_immediate_and_cascades_in_the_database():
    found = sql(
        "SELECT conrelid::regclass::text, attname, condeferrable, confdeltype FROM pg_constraint"
        " JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]"
        " WHERE contype = 'f' AND conrelid::regclass::text LIKE 'hindsight%' AND attname <> 'user_id'"
    )
    expected = [
        (model._meta.db_table, field.column, False, "c")
        for model in our_models()
        for field in model._meta.fields
        if field.is_relation and field.name != "user"
    ]
    assert sorted(found) == sorted(expected)


REMOVALS = {
    "replace": lambda: retain("b", "The shed is empty.", document_id="secret", tags=["x"]),
    "delete_document": lambda: delete_document("b", "secret"),
    "delete_memories": lambda: delete_memories("b", memory_ids=[secret().get().pk]),
    "update_memory": lambda: update_memory("b", secret().get().pk, text="The shed is empty."),
    "invalidate": lambda: update_memory("b", secret().get().pk, invalidated=True),
    "update_document": lambda: update_document("b", "secret", tags=["w"]),
    "QuerySet.update": lambda: secret().update(text="The shed is empty."),
    "QuerySet.update of tags": lambda: secret().update(tags=["w"]),
    "QuerySet.delete": lambda: secret().delete(),
    "Model.delete": lambda: secret().get().delete(),
    "passage": lambda: Passage.objects.filter(text=SECRET).delete(),
    "document": lambda: Document.objects.filter(external_id="secret").delete(),
    "SQL": lambda: sql("DELETE FROM hindsight_document WHERE external_id = 'secret'"),
}


@pytest.mark.parametrize("path", REMOVALS)
def test_every_removal_path_withdraws_what_rested_on_the_fact(depot, path):
    REMOVALS[path]()
    assert not observations().exists()
    assert not ObservationHistory.objects.exists()
    assert {"The gate is green.", "The roof is red."} <= set(texts(facts().backlog()))
    assert list(stale()) == ["x"]
    MentalModel.objects.update(refresh_after_consolidation=True)
    with scripted_planner(observe_together):
        drain()
    assert "PLUM7" not in MentalModel.objects.fresh().get(name="x").content
    assert breaches() == {}


@pytest.mark.parametrize("rows", [observations, lambda: ObservationSource.objects.filter(fact__text=SECRET)])
def test_a_deleted_observation_or_link_is_derived_again(depot, rows):
    rows().delete()
    assert (observations().count(), facts().backlog().count()) == (0, 3)


def test_a_retag_makes_the_models_of_the_old_and_the_new_tags_stale(depot):
    secret().update(tags=["y"])
    assert stale() == {"x": ["changed memories", "deleted memories"], "y": ["changed memories"]}


def test_a_bulk_insert_is_seen_whatever_the_order_of_its_tags(depot):
    MemoryUnit.objects.bulk_create(
        MemoryUnit(bank_id="b", text="Hi.", tags=list(tags)) for tags in ("wy", "yww")
    )
    assert stale() == {"y": ["new memories"]}
    assert Bank.objects.get().scopes.get(tags=["w", "y"]).units == 2


def test_a_write_that_changes_nothing_disturbs_nothing(depot):
    facts().update(text=F("text"), position=5)
    secret().get().save()
    assert (stale(), observations().count(), drain()) == ({}, 1, 0)


def test_new_metadata_makes_a_model_stale_but_withdraws_nothing(depot):
    secret().update(metadata={"by": "Ann"})
    assert (list(stale()), observations().count()) == (["x"], 1)


def test_saving_an_old_bank_instance_cannot_turn_its_revision_back(depot):
    bank = Bank.objects.get()
    secret().delete()
    bank.save()
    assert list(stale()) == ["x"]


def test_a_fact_cannot_be_turned_into_an_observation(depot):
    with pytest.raises(IntegrityError, match="cannot become an observation"), transaction.atomic():
        secret().update(fact_type="observation")


def test_entities_and_term_counts_go_with_their_last_fact():
    retain("b", [{"content": f"Crate {n} arrived.", "entities": ["Ann"]} for n in range(2)])
    facts(text="Crate 0 arrived.").delete()
    assert (
        Entity.objects.filter(name="Ann").count(),
        set(TermCount.objects.values_list("units", flat=True)),
    ) == (1, {1})
    facts().delete()
    assert not Entity.objects.exists()
    assert not TermCount.objects.exists()


@pytest.mark.parametrize(
    "delete", [lambda: Bank.objects.all().delete(), lambda: sql("DELETE FROM hindsight_bank")]
)
def test_a_deleted_bank_leaves_no_row(depot, delete):
    delete()
    assert {model.__name__ for model in our_models() if model.objects.exists()} == {
        "EmbeddingSpace",
        "Event",
        "EventCount",
        "WorkerPulse",
    }


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("path", ["QuerySet.update", "QuerySet.delete"])
@pytest.mark.parametrize("source", ["new", "earlier"])
def test_a_raw_write_that_races_a_batchs_commit_still_withdraws_its_work(monkeypatch, path, source):
    """The host's statement has its row, and waits for the bank, while the batch is written."""
    retain("b", SECRET)
    if source == "earlier":
        drain()
        retain("b", SECRET.lower())
    checked, original = threading.Event(), rounds.apply

    def apply_once_the_host_waits(*args, **options):
        if not checked.is_set():
            checked.set()
            give_up = time.monotonic() + 20
            while not sql("SELECT pid FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"):
                assert time.monotonic() < give_up
        return original(*args, **options)

    monkeypatch.setattr(rounds, "apply", apply_once_the_host_waits)
    with scripted_planner(observe_each):
        together(run_next, lambda: checked.wait(30) and REMOVALS[path]())
        drain()
    left = texts(facts())
    assert SECRET not in left
    assert sorted(observations().values_list("text", "proof_count")) == [
        (f"Seen: {text}", 1) for text in left
    ]


tag_lists = st.lists(st.sampled_from(["x", "y", 'z,"']), max_size=3)
groups = st.recursive(
    st.fixed_dictionaries({"tags": tag_lists}, optional={"match": st.sampled_from(TAG_MODES)}),
    lambda node: (
        st.fixed_dictionaries({"not": node})
        | st.dictionaries(
            st.sampled_from(["and", "or"]), st.lists(node, min_size=1, max_size=3), min_size=1, max_size=1
        )
    ),
    max_leaves=5,
)


def test_the_sql_scope_test_agrees_with_the_python_one():
    Bank.objects.create(id="b")
    sets = [list(tags) for size in range(4) for tags in combinations(['z,"', "x", "y"], size)]
    MemoryUnit.objects.bulk_create(
        MemoryUnit(bank_id="b", text="Hi.", tags=tags, fact_type=kind) for tags in sets for kind in FACT_TYPES
    )

    @settings(
        max_examples=150,
        deadline=None,
        derandomize=True,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(
        tag_lists,
        st.sampled_from(TAG_MODES),
        st.lists(groups, max_size=2),
        st.lists(st.sampled_from(FACT_TYPES), max_size=2),
    )
    def agree(tags, mode, tag_groups, types):
        call = "hindsight_scope_matches(tags, fact_type, %s::varchar[], %s, %s, %s::varchar[])"
        in_sql = MemoryUnit.objects.filter(
            RawSQL(call, [tags, mode, Jsonb(tag_groups), types], BooleanField())
        )
        in_python = MemoryUnit.objects.visible("b", Scope(tags, mode, tag_groups, types))
        assert set(in_sql.values_list("pk")) == set(in_python.values_list("pk"))

    agree()
