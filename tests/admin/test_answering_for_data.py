"""Events, retention, one person, large erasures and webhooks, in the admin."""

import gzip

import pytest

from consolidation.models import KnowledgeNode
from hindsight.webhooks.models import Webhook
from memory import testing
from memory.admin.kit import forgetting
from memory.api import configure_bank, recall, retain
from memory.models import AsyncOperation, Bank, Document, Event, MemoryUnit
from memory.templatetags.hindsight_admin import page_url
from tests.admin.sample import SHUTS, act, text, url

pytestmark = pytest.mark.django_db

MEETS = "Bob meets Ilse Varta on Friday."


def confirm(client, page, **options):
    return client.post(page.request["PATH_INFO"], sent(page), **options)


def sent(page):
    data = {"post": ["yes"]}
    for name, value in page.context["resend"]:
        data.setdefault(name, []).append(value)
    return data


def bank_form(client, **changes):
    form = client.get(url(Bank.objects.get())).context["adminform"].form
    return {field.html_name: field.value() for field in form if field.value() not in (None, False)} | changes


def test_the_record_names_the_user_and_can_be_filtered(admin_client):
    retain("acme", SHUTS, document_id="hours")
    confirm(admin_client, act(admin_client, "memory.document", "forget", Document.objects.all()))

    def listed(**query):
        return [
            e.action for e in admin_client.get(page_url("memory.event", **query)).context["cl"].result_list
        ]

    assert listed(actor="admin") == listed(transport="admin") == listed(action__exact="forget") == ["forget"]
    assert listed(about="hours") == ["forget", "retain"] and listed(until="2020-01-01") == []
    assert "user:admin (admin) by documents" in text(admin_client.get(page_url("memory.event")))
    assert "hours" not in text(admin_client.get(url(Event.objects.get(action="retain"))))


def test_a_retention_is_previewed_before_it_is_saved(admin_client, staff):
    retain("acme", [{"content": SHUTS, "timestamp": "2020-01-01"}, {"content": MEETS}])
    editor, address = staff("view", "change_bank"), url(Bank.objects.get())
    assert "needs the right to delete" in text(editor.post(address, bank_form(editor, retention_days=30)))

    page = admin_client.post(address, bank_form(admin_client, retention_days=30))
    assert SHUTS in text(page) and MEETS not in text(page)
    assert Bank.objects.get().retention_days is None
    confirm(admin_client, page)
    testing.drain()
    assert (Bank.objects.get().retention_days, MemoryUnit.objects.get().text) == (30, MEETS)


def test_one_page_finds_exports_and_erases_a_person(admin_client, staff):
    retain("acme", [MEETS, SHUTS], tags=["customer:bob"])
    address, ilse = url(Bank.objects.get(), "person"), {"entity": "Ilse Varta"}

    def step(name, client=admin_client, **choice):
        return client.post(address, {"step": name, **(choice or ilse)})

    assert MEETS in text(step("find")) and SHUTS not in text(step("find"))
    assert "either a tag or a name" in text(step("erase", tags=""))
    assert MEETS in step("readable").getvalue().decode()
    assert SHUTS in gzip.decompress(step("archive", tags="customer:bob").getvalue()).decode()
    assert step("erase", staff("view")).status_code == step("find", staff("view_bank")).status_code == 403
    confirm(admin_client, step("erase"))
    assert MemoryUnit.objects.get().text == SHUTS


@pytest.mark.parametrize(
    ("model", "action"), [(Document, "forget"), (Document, "delete_selected"), (Bank, "delete_selected")]
)
def test_a_large_erasure_is_an_operation_and_leaves_recall_at_once(admin_client, monkeypatch, model, action):
    monkeypatch.setattr(forgetting, "LARGE", 1)
    retain("acme", [SHUTS, MEETS], document_id="notes")

    done = confirm(
        admin_client, act(admin_client, model._meta.label_lower, action, model.objects.all()), follow=True
    )

    assert "an operation is erasing them" in done.text and recall("acme", SHUTS).results == []
    assert AsyncOperation.objects.get(progress_total=2).status == "pending"
    testing.drain(raise_errors=True)
    assert not model.objects.exists() and not MemoryUnit.objects.exists()


def test_a_webhook_is_added_and_keeps_its_secret_through_an_edit(admin_client):
    retain("acme", SHUTS)
    form = {"bank": "acme", "url": "https://hooks.example/in", "event_types": ["retain.completed"]}
    form |= {"enabled": "on", "timeout_seconds": 5}
    admin_client.post(
        page_url("server.webhook", "add"), form | {"new_secret": "s3cr3t", "new_headers": '{"A": "b"}'}
    )
    admin_client.post(url(Webhook.objects.get()), form | {"timeout_seconds": 9})
    retain("acme", MEETS)

    webhook = Webhook.objects.get()
    assert (webhook.secret, webhook.headers, webhook.timeout_seconds) == ("s3cr3t", {"A": "b"}, 9)
    assert "1 waiting, 0 failed" in text(admin_client.get(url(webhook)))


def test_a_page_that_updates_itself_is_recorded_once_and_the_header_hides_no_read(admin_client, depot, staff):
    configure_bank("acme", log_reads=True)
    other = staff("view")
    for client in (admin_client, admin_client, other, admin_client):
        client.get(url(depot.model), headers={"X-Hindsight-Poll": "1"})
    assert Event.objects.filter(action="read").count() == 2
    admin_client.get(url(depot.model))
    assert Event.objects.filter(action="read").count() == 3


def test_the_graphs_and_a_download_of_the_pages_are_recorded(admin_client, depot):
    configure_bank("acme", log_reads=True)
    admin_client.get(url(depot.bank, "graphs"))
    admin_client.post(url(KnowledgeNode.objects.get(), "download"))
    assert str(depot.fact.pk) in Event.objects.get(action="read", actor="user:admin").details["ids"]
    assert Event.objects.get(action="export", actor="user:admin").details["by"] == "pages"
