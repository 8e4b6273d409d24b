"""The record of who did what."""

import io
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import transaction
from django.utils import timezone

from consolidation.api import context, export_bank, import_bank, reflect
from hindsight.models import APIKey
from memory import api, signals, testing
from memory.models import Event, MemoryUnit
from memory.models.events import hashed
from tests.admin.sample import url
from tests.data.helpers import MARKER, SECRET, depot_model, fill_bank, traces

pytestmark = pytest.mark.django_db


def actors(action):
    return set(Event.objects.filter(action=action).values_list("actor", "transport"))


def test_every_kind_of_change_is_recorded_without_its_text():
    fill_bank()
    api.retain(
        "acme", [{"content": f"{MARKER} {n}.", "key": "k", "timestamp": f"202{n}-01-01"} for n in (1, 2)]
    )
    api.configure_bank("acme", mission=MARKER, retention_days=9000)
    api.update_memory("acme", MemoryUnit.objects.get(text__contains="Bins").pk, text=f"{MARKER} bins.")
    api.delete_document("acme", "hours")
    export_bank("acme", archive := io.BytesIO())
    import_bank(io.BytesIO(archive.getvalue()), "copy")
    APIKey.objects.issue(name=MARKER)
    api.forget("acme", entity=MARKER)
    api.delete_bank("acme")

    changes = "retain edit supersede delete forget consolidate refresh configure export import key"
    assert set(Event.objects.values_list("action", flat=True)) == set(changes.split())
    assert not any(column.startswith("hindsight_event") for column in traces())
    assert Event.objects.get(details__kind="bank").details["values"] == {"retention_days": 9000}
    assert Event.objects.get(action="forget").details["named"] == [hashed(MARKER)]


def test_an_event_shares_the_fate_of_its_change():
    api.retain("acme", SECRET, document_id="a")
    with transaction.atomic():
        api.delete_document("acme", "a")
        transaction.set_rollback(True)
    api.forget("acme", document_id="a", dry_run=True)
    api.forget("acme", document_id="absent")
    assert [event.action for event in Event.objects.all()] == ["retain"]


def test_the_actor_follows_queued_work_to_the_worker():
    with api.acting_as("agent:7"):
        api.retain("acme", [SECRET, SECRET], background=True)
    testing.drain()
    call_command("hindsight_forget", "acme", "--entity", MARKER, stdout=io.StringIO())
    assert actors("retain") == {("agent:7", "python")}
    assert actors("consolidate") == {("worker", "worker")}
    assert actors("forget") == {("command:hindsight_forget", "command")}


def test_a_forgotten_documents_id_is_hashed_and_can_still_be_looked_up():
    api.retain("acme", "The gate is blue.", document_id=MARKER)
    api.forget("acme", document_id=MARKER)
    assert traces() == set()
    assert Event.objects.of_document(MARKER).get().action == "retain"


@pytest.mark.parametrize("logged", [False, True])
def test_reads_are_recorded_only_where_a_bank_asks(logged, admin_client, client):
    api.retain("acme", SECRET, document_id="a")
    api.configure_bank("acme", log_reads=logged)
    depot_model()
    testing.drain()
    fact = MemoryUnit.objects.get()
    key, secret = APIKey.objects.issue()

    for read in (api.recall, context, reflect):
        read("acme", f"Is the vault codeword {MARKER}?")
    admin_client.get(url(fact))
    admin_client.get("/admin/hindsight_memory/memoryunit/")
    client.get(f"/v1/default/banks/acme/memories/{fact.pk}", headers={"Authorization": f"Bearer {secret}"})

    reads = Event.objects.filter(action__in=["recall", "reflect", "read"]).order_by("created_at")
    expected = [("recall", "")] * 2 + [("reflect", "")] + [("read", "user:admin")] * 2
    expected.append(("read", f"key:{key.prefix}"))
    assert [(event.action, event.actor) for event in reads] == (expected if logged else [])
    assert all(str(fact.pk) in event.details["ids"] and MARKER not in str(event.details) for event in reads)


def test_old_events_are_pruned_unless_they_are_kept_for_good(settings):
    api.retain("acme", ["One thing.", "Another thing."])
    old = Event.objects.first()
    Event.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=366))
    settings.HINDSIGHT_EVENT_RETENTION_DAYS = 0
    api.tick()
    assert Event.objects.count() == 2
    del settings.HINDSIGHT_EVENT_RETENTION_DAYS
    api.tick()
    assert Event.objects.get().pk != old.pk


def test_edits_and_forgetting_send_signals(django_capture_on_commit_callbacks):
    api.retain("acme", SECRET, document_id="a")
    fact, heard = MemoryUnit.objects.get(), []

    def hear(signal, sender, **details):
        heard.append(details)

    signals.edited.connect(hear)
    signals.forgotten.connect(hear)
    with django_capture_on_commit_callbacks(execute=True):
        api.update_memory("acme", fact.pk, invalidated=True)
        api.update_document("acme", "a", tags=["x"])
        api.forget("acme", tags=["x"], dry_run=True)
        result = api.forget("acme", tags=["x"])
    assert heard == [
        {"bank_id": "acme", "memory_ids": [fact.pk], "document_ids": []},
        {"bank_id": "acme", "memory_ids": [], "document_ids": ["a"]},
        {"bank_id": "acme", "result": result},
    ]
