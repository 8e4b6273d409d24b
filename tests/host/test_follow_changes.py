"""Followed rows through changes to `item()`, to the model's name and to its table."""

import pytest
from django.core.management import call_command
from django.db import transaction

from consolidation.api import create_mental_model
from consolidation.health.invariants import audit
from memory.api import delete_document, forget, update_memory
from memory.host import triggers
from memory.host.followers import FOLLOWERS
from memory.models import Document, FollowedRow, MemoryUnit
from memory.sync import follow
from tests.host.conftest import MessageMemory, bulk
from tests.host.desk.models import Message, Ticket
from tests.host.test_follow import INK, JAMS, settled, sql, stored


class Richer(MessageMemory):
    def item(self, message):
        item = super().item(message)
        return item and item | {"metadata": {"read": message.read}, "context": "A ticket"}


@pytest.mark.parametrize(
    "remove", [lambda name: forget("org-1", document_id=name), lambda name: delete_document("org-1", name)]
)
def test_only_a_change_to_its_text_brings_a_row_back(ticket, remove):
    gone, _ = bulk(ticket, [JAMS, INK])
    settled()
    remove(f"desk.message:{gone.pk}")
    update_memory("org-1", MemoryUnit.objects.get().pk, text="It has ink.")
    FOLLOWERS.clear()
    follow(Message)(Richer)
    call_command("hindsight_sync", verbosity=0)
    assert settled() == [("org-1", "It has ink.")]
    for private in (True, False):
        Ticket.objects.update(private=private)
        assert ("org-1", JAMS) not in settled()
    Message.objects.filter(pk=gone.pk).update(body="It works.")
    assert ("org-1", "It works.") in settled()


def test_a_renamed_model_keeps_its_documents(ticket, monkeypatch):
    jams, ink, _ = bulk(ticket, [JAMS, INK, "It works."])
    model = create_mental_model("org-1", name="Printer", source_query="printer")
    settled()
    forget("org-1", document_id=f"desk.message:{ink.pk}")
    settled()
    kept = MemoryUnit.objects.get(text="It works.").pk
    FOLLOWERS.clear()
    monkeypatch.setattr(Message._meta, "model_name", "post")
    follow(Message)(MessageMemory)
    triggers.install_after_migrate("default")
    assert settled() == [("org-1", "It works."), ("org-1", JAMS)]
    sql(f"DELETE FROM desk_message WHERE id = {jams.pk}")
    settled()
    model.refresh_from_db()
    assert MemoryUnit.objects.get().pk == kept and "jams" not in model.content
    assert Document.objects.get().external_id.startswith("desk.post:")


@pytest.mark.parametrize(
    "move",
    [
        "ALTER SCHEMA public RENAME TO moved; SET LOCAL search_path = moved",
        "CREATE SCHEMA moved; ALTER TABLE desk_message SET SCHEMA moved; SET LOCAL search_path = public, moved",
        "CREATE SCHEMA moved; ALTER TABLE hindsight_followed_row SET SCHEMA moved; SET search_path = public, moved",
    ],
)
def test_rows_are_followed_into_another_schema(ticket, move):
    bulk(ticket, [JAMS])
    settled()
    with transaction.atomic():
        sql(move)
        triggers.install()
        sql("DELETE FROM desk_message")
        assert stored() == []
        transaction.set_rollback(True)


def test_rows_that_leave_a_partition_leave_memory(ticket):
    with transaction.atomic():
        sql(
            "ALTER TABLE desk_message RENAME TO unpartitioned;"
            "CREATE TABLE desk_message (LIKE unpartitioned) PARTITION BY RANGE (id);"
            "CREATE TABLE low PARTITION OF desk_message FOR VALUES FROM (0) TO (3);"
            "CREATE TABLE high PARTITION OF desk_message DEFAULT"
        )
        triggers.install()
        Message.objects.bulk_create(Message(pk=n, ticket=ticket, body=f"Parcel {n}.") for n in (1, 2, 3))
        assert len(settled()) == 3
        sql("DELETE FROM low WHERE id = 1")
        assert len(stored()) == 2
        settled()
        sql("DROP TABLE low")
        assert [finding.examples for finding in audit() if finding.count] == [["2"]]
        assert settled() == [("org-1", "Parcel 3.")] and FollowedRow.objects.count() == 1
        transaction.set_rollback(True)
