"""`@follow` keeps one document for each row, however the row is written."""

import pytest
from django.core import checks
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.db.models.functions import Now
from django.test.utils import CaptureQueriesContext

from consolidation.api import create_mental_model
from consolidation.models import MentalModelHistory
from memory.api import acting_as, configure_bank, delete_bank, forget
from memory.errors import Misconfigured
from memory.host import backfill, triggers
from memory.host.followers import FOLLOWERS
from memory.models import AsyncOperation, Bank, Document, Event, FollowedRow, MemoryUnit
from memory.operations.tick import tick
from memory.supervisor.loop import is_idle
from memory.sync import Follow, follow
from memory.testing import drain, run_next
from tests.host.conftest import MessageMemory, bulk, new_ticket
from tests.host.desk.models import Customer, Message, Note, Organization, PinnedNote, Ticket
from tests.threads import elsewhere

JAMS, INK = "The printer jams on thick paper.", "The printer is out of ink."


def stored():
    return sorted(MemoryUnit.objects.facts().values_list("bank_id", "text"))


def settled():
    drain(raise_errors=True)
    return stored()


def sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)


def test_a_row_is_created_edited_blanked_and_filled_again(ticket):
    message = Message.objects.create(ticket=ticket, body=JAMS)
    assert settled() == [("org-1", JAMS)]
    assert Document.objects.get().external_id == f"desk.message:{message.pk}"

    message.body = INK
    message.save()
    assert settled() == [("org-1", INK)]

    message.body = "  "
    message.save()
    assert not Document.objects.exists()
    message.body = INK
    message.save()
    assert settled() == [("org-1", INK)]


def test_what_is_rolled_back_changes_nothing(ticket):
    kept = Message.objects.create(ticket=ticket, body=JAMS)
    drain()
    with transaction.atomic():
        Message.objects.create(ticket=ticket, body=INK)
        bulk(ticket, ["Sent by mistake."])
        Message.objects.filter(pk=kept.pk).delete()
        transaction.set_rollback(True)
    assert settled() == [("org-1", JAMS)]


def test_writes_that_send_no_signal_are_applied_by_the_workers(ticket):
    bulk(ticket, [JAMS, INK])
    assert not is_idle()
    assert settled() == [("org-1", INK), ("org-1", JAMS)]
    Message.objects.filter(body=JAMS).update(body="[redacted]")
    assert settled() == [("org-1", INK), ("org-1", "[redacted]")]
    sql("UPDATE desk_message SET id = id + 1000")
    drain()
    assert {name.partition(":")[2] for name in Document.objects.values_list("external_id", flat=True)} == {
        str(message.pk) for message in Message.objects.all()
    }
    sql("DELETE FROM desk_message WHERE body ~ 'ink'")
    assert stored() == [("org-1", "[redacted]")]
    sql("TRUNCATE desk_message")
    assert stored() == settled() == []
    assert not FollowedRow.objects.exists()


def test_a_change_to_nothing_relevant_costs_no_operation(ticket):
    message = Message.objects.create(ticket=ticket, body=JAMS)
    drain()
    before = AsyncOperation.objects.count()
    message.read = True
    message.save()
    Message.objects.update(read=False)
    Ticket.objects.update(status="closed")
    drain()
    assert AsyncOperation.objects.count() == before
    assert is_idle()


def test_a_row_moves_with_its_own_key_and_with_its_parents(ticket):
    message = Message.objects.create(ticket=ticket, body=JAMS)
    drain()
    message.ticket = new_ticket(org=2)
    message.save()
    assert stored() == []
    assert settled() == [("org-2", JAMS)]

    Customer.objects.update(org=1)
    assert settled() == [("org-1", JAMS)]
    Ticket.objects.update(private=True)
    assert settled() == []


def test_a_row_that_moves_away_and_back_before_a_worker_looks_is_kept(ticket):
    message = Message.objects.create(ticket=ticket, body=JAMS)
    for message.ticket in [new_ticket(org=2), ticket]:
        message.save()
    assert settled() == [("org-1", JAMS)]


def test_a_row_that_is_deleted_while_its_text_is_queued_leaves_nothing(ticket):
    Message.objects.create(ticket=ticket, body=JAMS).delete()
    assert settled() == []
    assert "jams" not in str(list(AsyncOperation.objects.values()))


def test_a_cascade_takes_a_fixed_number_of_queries_and_erases_what_was_derived(ticket):
    model = create_mental_model(
        "org-1", name="Printer", source_query="printer", refresh_after_consolidation=True
    )
    queries = []
    for rows in [3, 150]:
        doomed = new_ticket()
        bulk(doomed, [f"The printer jams in room {number}." for number in range(rows)])
        drain()
        model.refresh_from_db()
        assert "jams" in model.content
        with CaptureQueriesContext(connection) as deleting:
            doomed.customer.delete()
        assert stored() == []
        with CaptureQueriesContext(connection) as erasing:
            assert run_next()
        queries.append((len(deleting), len(erasing)))
        drain()
        model.refresh_from_db()
        assert "jams" not in model.content + str(list(MentalModelHistory.objects.values()))
    assert queries[0] == queries[1]


def test_a_row_whose_item_raises_is_reported_and_stops_no_other(ticket, caplog):
    bad = Message.objects.create(ticket=ticket, body="explode now")
    bulk(ticket, [JAMS, "explode later", INK])

    assert settled() == [("org-1", INK), ("org-1", JAMS)]
    assert f"desk.message:{bad.pk} could not be remembered" in caplog.text
    errors = FollowedRow.objects.failing().values_list("error", flat=True)
    assert [error.split(",")[0] for error in errors] == ["ValueError in conftest.py"] * 2
    with pytest.raises(CommandError, match="could not be remembered: 2"):
        call_command("hindsight_sync", verbosity=0)

    Message.objects.filter(body__startswith="explode").update(body="Fine.")
    drain()
    assert not FollowedRow.objects.failing().exists()


class NoteMemory(Follow):
    def bank(self, note):
        return "notes"

    def item(self, note):
        if note.text == "bad query":
            sql("SELECT no_such_column")
        tags = [f"reader:{org.pk}" for org in note.readers.all()]
        return {"content": note.text, "tags": tags, "timestamp": "never" if note.text == "bad date" else None}


def test_a_refused_item_and_a_failed_query_blame_only_their_rows(following):
    following(Note, NoteMemory)
    Note.objects.bulk_create(Note(text=text) for text in [JAMS, "bad date", "bad query", INK])
    assert settled() == [("notes", INK), ("notes", JAMS)]
    assert FollowedRow.objects.failing().count() == 2


def test_the_rest_of_the_transaction_is_seen(following):
    following(Note, NoteMemory)
    with transaction.atomic():
        Note.objects.create(text=JAMS).readers.add(Organization.objects.create(pk=7))
    drain()
    assert MemoryUnit.objects.get().tags == ["reader:7"]


def test_an_inherited_column_is_followed(following):
    following(PinnedNote, NoteMemory)
    pinned = PinnedNote.objects.create(text=JAMS)
    Note.objects.create(text="Not pinned.")
    drain()
    Note.objects.filter(pk=pinned.pk).update(text=INK)
    assert settled() == [("notes", INK)]


def test_an_open_transaction_holds_up_only_its_own_row(ticket):
    held, _ = bulk(ticket, [JAMS, INK])
    with transaction.atomic():
        Message.objects.filter(pk=held.pk).update(body="Edited.")
        assert elsewhere(settled) == [("org-1", INK)]
    assert settled() == [("org-1", "Edited."), ("org-1", INK)]


def test_what_was_forgotten_stays_so_until_the_row_changes(ticket):
    message = Message.objects.create(ticket=ticket, body=JAMS)
    drain()
    forget("org-1", tags=[f"customer:{ticket.customer_id}"])
    message.save()
    call_command("hindsight_sync", verbosity=0)
    assert settled() == []
    Message.objects.update(body=INK)
    assert settled() == [("org-1", INK)]


def test_saving_a_row_does_not_bring_a_deleted_bank_back(ticket):
    message = Message.objects.create(ticket=ticket, body=JAMS)
    drain()
    delete_bank("org-1")
    message.save()
    message.delete()
    drain()
    assert not Bank.objects.exists()


def test_sync_backfills_resumes_and_reconciles(following, monkeypatch, capsys):
    ticket = new_ticket()
    first, second, third, *_ = bulk(ticket, [f"Parcel {number} is late." for number in range(5)])
    following(Message, MessageMemory)
    monkeypatch.setattr(backfill, "BATCH", 2)
    with monkeypatch.context() as stopping, pytest.raises(KeyboardInterrupt):
        stopping.setattr(backfill.tqdm, "update", lambda *args: (_ for _ in ()).throw(KeyboardInterrupt))
        call_command("hindsight_sync")
    assert len(stored()) == 2

    call_command("hindsight_sync", "desk.Message")
    assert "3 new or changed, 2 unchanged, 0 removed" in capsys.readouterr().out
    assert len(stored()) == 5

    sql("ALTER TABLE desk_message DISABLE TRIGGER USER")
    Message.objects.filter(pk=first.pk).update(body=INK)
    second.delete()
    sql("ALTER TABLE desk_message ENABLE TRIGGER USER")
    Document.objects.filter(external_id=f"desk.message:{third.pk}").delete()
    call_command("hindsight_sync")
    assert "2 new or changed, 2 unchanged, 1 removed" in capsys.readouterr().out
    assert [text for _, text in stored()] == sorted(Message.objects.values_list("body", flat=True))


def test_the_tick_adds_triggers_that_migrate_has_not(following):
    follow(Message)(MessageMemory)
    Message.objects.create(ticket=new_ticket(), body=JAMS)
    drain(with_tick=False)
    FollowedRow.objects.update(due_at=None, queued_at=Now())
    sql("DELETE FROM desk_message")
    tick()
    assert settled() == []


@pytest.mark.parametrize(
    "change",
    [
        "SELECT",
        "ALTER TABLE hindsight_followed_row RENAME TO gone",
        "DROP FUNCTION hindsight_follow CASCADE",
        "ALTER TABLE desk_message ALTER id TYPE int, ALTER body TYPE varchar(99)",
        "ALTER TABLE desk_ticket DROP private",
        "CREATE ROLE desk_clerk; GRANT ALL ON desk_message, desk_ticket TO desk_clerk; SET LOCAL ROLE desk_clerk",
    ],
)
def test_the_hosts_table_works_without_the_decorator_the_app_or_our_rights(ticket, change):
    FOLLOWERS.clear()
    with transaction.atomic():
        sql(change)
        sql("UPDATE desk_ticket SET status = 'closed'")
        Message.objects.create(ticket=ticket, body=JAMS)
        assert Message.objects.update(body=INK) == 1
        assert Message.objects.all().delete()[0] == 1
        transaction.set_rollback(True)


def test_migrate_removes_the_triggers_of_a_model_that_is_no_longer_followed(ticket):
    FOLLOWERS.clear()
    triggers.install_after_migrate("default")
    bulk(ticket, [JAMS])
    assert not FollowedRow.objects.exists()


def test_mistakes_in_a_follower_are_named(following):
    with pytest.raises(Misconfigured, match=r"define bank\(\)"):
        follow(Message)(type("Empty", (Follow,), {}))
    follow(Message)(type("Typo", (MessageMemory,), {"watch": ["ticket__privat"]}))
    [error] = checks.run_checks(tags=["hindsight"])
    assert "'ticket__privat' is no field" in error.msg
    with pytest.raises(Misconfigured, match="already followed by Typo"):
        follow(Message)(MessageMemory)


def test_saving_an_expired_row_does_not_bring_it_back(following):
    class Dated(MessageMemory):
        def item(self, message):
            return {"content": message.body, "timestamp": "2020-01-01" if message.read else "2090-01-01"}

    following(Message, Dated)
    message = Message.objects.create(ticket=new_ticket(), body=JAMS, read=True)
    assert settled() == [("org-1", JAMS)]
    configure_bank("org-1", retention_days=30)
    assert settled() == []

    configure_bank("org-1", retention_days=None)
    for message.body in (JAMS, INK):
        message.save()
        assert settled() == []
    message.read = False
    message.save()
    assert settled() == [("org-1", INK)]


def test_the_record_has_each_change_and_does_not_blame_whoever_ran_the_worker(ticket):
    with acting_as("agent:7"):
        saved = ticket.message_set.create(body="The printer jams.")
    bulk(ticket, ["The van is late."])
    with acting_as("cron"):
        drain()
        name = f"desk.message:{saved.pk}"
        saved.delete()
        deleted = Event.objects.of_document(name).get(action="delete")
        drain()
    assert (deleted.transport, deleted.details["facts_removed"]) == ("database", 1)
    events = Event.objects.filter(action__in=["retain", "forget"]).order_by("created_at")
    assert [event.actor for event in events] == ["agent:7", "worker", "worker"]
