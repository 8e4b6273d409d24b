"""After each kind of forget, a real `pg_dump` of a database that uses every feature holds none of the text."""

import io
import json
import re
import shutil
import subprocess

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from consolidation.api import context, create_mental_model, create_page, export_bank, reflect
from hindsight.embedded.binaries import bin_dir
from hindsight.webhooks import deliveries
from hindsight.webhooks.definitions import create_webhook
from memory import api
from memory.conf import Conf
from memory.models import Document, Entity, MemoryUnit, ObservationHistory, Supersession
from memory.sync import Follow
from memory.templatetags.hindsight_admin import page_url
from memory.testing import drain, scripted_llm
from tests.admin.sample import filled, url
from tests.host.conftest import following, new_ticket  # noqa: F401
from tests.host.desk.models import Message
from tests.http.conftest import caller
from tests.replay import replayed

pytestmark = pytest.mark.slow

NAME, TAG = "Ilse Varta", "customer:ilse-varta"
HERS = re.compile("varta|zanzibar", re.IGNORECASE)
STAYS = "Tomas collects the parcels on Friday."


def hers(text, month=1, **fields):
    return {"content": text, "tags": [TAG], "timestamp": f"2020-{month:02}-10", **fields}


class MessageMemory(Follow):
    def bank(self, message):
        return "acme"

    def item(self, message):
        return hers(message.body)


def dump():
    """The tables that hold her words, but for the host's own."""
    given = connection.settings_dict
    program = shutil.which("pg_dump", path=bin_dir(for_another_user=False))
    login = {f"PG{name}": str(given[name]) for name in ("HOST", "PORT", "USER", "PASSWORD") if given[name]}
    text = subprocess.check_output([program, "--exclude-table=desk_*", given["NAME"]], env=login, text=True)
    assert STAYS in text
    tables = {part.split()[0]: part.splitlines() for part in text.split("\nCOPY ")}
    return {name: found for name, rows in tables.items() if (found := list(filter(HERS.search, rows)))}


def labelled(request):
    passages = json.loads(request.messages[1]["content"])["passages"]
    return {
        "facts": [
            {"passage": p["passage"], "text": p["text"], "labels": ["place:Zanzibar"]} for p in passages
        ]
    }


@pytest.fixture
def everything(following, real_embeddings, settings, monkeypatch):  # noqa: F811
    settings.HINDSIGHT_NLI_MODEL = Conf.NLI_MODEL
    monkeypatch.setattr(deliveries, "send", lambda *request: 503)
    following(Message, MessageMemory)
    message = use_every_feature()
    assert len(dump()) > 7
    return message


@replayed
def use_every_feature():
    call, admin_client = caller(), Client()
    admin_client.force_login(User.objects.create_superuser("admin"))
    api.configure_bank("acme", log_reads=True, entity_labels=[{"key": "place", "type": "text", "tag": True}])
    create_webhook("acme", url="https://hooks.example/")
    api.retain("acme", STAYS, document_id="rota", tags=["depot"])
    create_mental_model("acme", name="All", source_query="Who lives where?", refresh_after_consolidation=True)
    create_page("acme", "People", source_query="Who is on which plan?")
    message = new_ticket().message_set.create(body=f"{NAME} sent a parcel from Zanzibar.")
    around = {"context": f"A call with {NAME}", "metadata": {"from": "Zanzibar"}}
    for month, item in enumerate(
        [
            {"text": f"{NAME} lives in Zanzibar.", **around},
            {"text": f"{NAME} lives in Zanzibar."},
            {"text": f"{NAME}'s home is in Zanzibar."},
            {"text": f"{NAME} moved to Berlin."},
            {"text": f"{NAME} is on the Zanzibar plan.", "key": "varta plan"},
            {"text": f"{NAME} is on the Team plan.", "key": "varta plan"},
            {"text": "Mrs Varta owes forty euros.", "entities": ["Mrs Varta"]},
            {"text": "The rent is late.", "title": NAME},
        ],
        1,
    ):
        api.retain("acme", hers(month=month, **item), document_id=f"varta-{month}")
        drain(raise_errors=True)
    entities = {entity.name: entity.pk for entity in Entity.objects.all()}
    api.merge_entities("acme", entities["Mrs Varta"], into=entities[NAME])
    assert {"key", "model"} <= set(Supersession.objects.values_list("decided_by", flat=True))
    assert ObservationHistory.objects.exists()

    with scripted_llm(labelled):
        api.retain("acme", hers(f"{NAME} keeps bees."), document_id="varta-bees")
    assert MemoryUnit.objects.filter(tags__contains=["place:zanzibar"]).exists()
    call.ok("POST", "documents/varta-4/reprocess")
    message.body = f"{NAME} sent two parcels from Zanzibar."
    message.save()
    fact = MemoryUnit.objects.facts().get(document__external_id="varta-2")
    form = filled(admin_client.get(url(fact)), text=f"{NAME} lives in Zanzibar Town.")
    assert admin_client.post(url(fact), form, follow=True).redirect_chain
    drain(raise_errors=True)

    call.ok("POST", "memories/recall", {"query": f"Is {NAME} in Zanzibar?", "tags": [TAG]})
    call.ok("GET", "documents/varta-1")
    link = call.ok("POST", "transfer/export?document_id=varta-1")["operation_id"]
    assert b"".join(call("GET", f"/v1/default/files/download/{link}").streaming_content)
    call.ok("POST", "clone?target_bank_id=copy")
    drain(raise_errors=True)
    call.ok("DELETE", "/v1/default/banks/copy")
    export_bank("acme", io.BytesIO(), tags=[TAG])
    context("acme", NAME), reflect("acme", NAME)
    admin_client.get(page_url("memory.memoryunit", q="Zanzibar", tag=TAG))
    admin_client.get(url(Document.objects.get(external_id="varta-1")))

    waiting = [hers(f"{NAME} flies to Zanzibar."), hers("Mrs Varta has paid.")]
    api.cancel_operation(
        api.retain("acme", waiting, document_id="varta-1", update_mode="append", background=True).operation_id
    )
    api.retain("acme", waiting, document_id="varta-queued", background=True)
    return message


def her_documents():
    stored = Document.objects.exclude(external_id="rota").values_list("external_id", flat=True)
    return [*stored, "varta-queued"]


@pytest.mark.parametrize(("by", "background"), [("document_ids", False), ("tags", True), ("entity", False)])
def test_a_forget_leaves_nothing(everything, by, background):
    chosen = {"document_ids": her_documents(), "tags": [TAG], "entity": NAME}
    api.forget("acme", **{by: chosen[by]}, background=background)
    drain(raise_errors=True)
    everything.save()
    drain(raise_errors=True)
    assert dump() == {}


def test_a_forget_of_memories_leaves_nothing(everything):
    drain()
    api.forget("acme", document_id="varta-1")  # Its cancelled write holds text that never became a memory.
    api.forget("acme", memory_ids=[fact.pk for fact in MemoryUnit.objects.facts().exclude(text=STAYS)])
    assert dump() == {}


def test_retention_leaves_nothing(everything):
    api.configure_bank("acme", retention_days=30)
    drain(raise_errors=True)
    everything.save()
    drain(raise_errors=True)
    assert dump() == {}
