"""The admin erases what it showed, of the person that it showed, and nothing else."""

import re

import pytest

from consolidation.api import create_mental_model, create_page
from consolidation.models import KnowledgeNode
from hindsight.webhooks.models import Webhook
from memory.api import retain, update_memory
from memory.models import Bank, Document, MemoryUnit
from memory.templatetags.hindsight_admin import page_url
from memory.testing import drain
from tests.admin.sample import act, text, url
from tests.admin.test_confirming import confirm

pytestmark = pytest.mark.django_db


def person(client, step, **data):
    return client.post(url(Bank.objects.get(), "person"), {"step": step, **data})


def test_a_document_that_grew_since_its_preview_is_not_deleted(admin_client):
    retain("acme", "One.", document_id="log")
    preview = act(admin_client, "memory.document", "delete_selected", Document.objects.all())
    retain("acme", "Two.", document_id="log", update_mode="append")
    again = confirm(admin_client, preview)
    assert "has changed since the preview" in text(again) and MemoryUnit.objects.count() == 2
    confirm(admin_client, again)
    assert not Document.objects.exists()


def test_find_reports_what_erase_removes_after_a_correction(admin_client):
    retain("acme", "We met Ilse Varta.")
    create_mental_model("acme", name="People", source_query="Whom did we meet?")
    drain()
    update_memory("acme", MemoryUnit.objects.get().pk, text="We met a client.")
    found, preview = (person(admin_client, step, entity="Ilse Varta") for step in ("find", "erase"))
    assert found.context["counts"] == preview.context["counts"]
    assert "Passages rewritten without it 1 Mental model versions erased 1" in text(found)


def test_the_buttons_act_on_the_person_who_is_shown(admin_client):
    retain("acme", "Ann keeps bees.", tags=["customer:7"])
    page = person(admin_client, "find", tags="customer:7").text
    [own_form] = [form for form in re.findall(r"<form.*?</form>", page, re.DOTALL) if 'value="erase"' in form]
    assert (
        '<input type="hidden" name="tags" value="customer:7">' in own_form and 'type="text"' not in own_form
    )
    assert "Forget all that is tagged customer:7?" in text(person(admin_client, "erase", tags="customer:7"))


def test_a_namesake_can_be_left_out_and_a_doubtful_fact_added(admin_client):
    retain("acme", ["We met Ilse Varta.", "The judge Ilse Varta died.", "Then Ilse left."])
    judge, left = (MemoryUnit.objects.get(text__contains=word).pk for word in ("judge", "left"))
    preview = person(admin_client, "erase", entity="Ilse Varta")
    assert "Leave out: The judge Ilse Varta died." in text(preview) and "Add: Then Ilse left." in text(
        preview
    )
    ticked = {"exclude_ids": judge, "include_ids": left}
    assert b"judge" not in person(admin_client, "readable", entity="Ilse Varta", **ticked).getvalue()
    admin_client.post(
        preview.request["PATH_INFO"], {"post": "yes", **dict(preview.context["resend"]), **ticked}
    )
    assert MemoryUnit.objects.get().pk == judge


def test_deleting_a_model_names_its_wiki_page_and_needs_that_right(admin_client, staff):
    address = url(create_page("acme", name="Depot", source_query="When?").mental_model, "delete")
    assert "Knowledge pages deleted 1" in text(admin_client.get(address))
    assert staff("view", "delete_mentalmodel").post(address, {"post": "yes"}).status_code == 403
    assert KnowledgeNode.objects.exists()


def test_a_refused_webhook_form_keeps_the_secret_that_was_typed(admin_client):
    address = page_url("server.webhook", "add")
    assert 'value="null"' not in admin_client.get(address).text
    page = admin_client.post(
        address, {"url": "nonsense", "new_secret": "s3cr3t", "new_headers": '{"A": "b"}'}
    ).text
    assert 'value="s3cr3t"' in page and "{&quot;A&quot;: &quot;b&quot;}" in page
    assert not Webhook.objects.exists()
