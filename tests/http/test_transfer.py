"""Aliases, templates, clones and transfers."""

import gzip
import json

import jsonschema
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from consolidation.models import MentalModel
from memory import api, testing
from memory.errors import Conflict
from memory.models import AsyncOperation, Bank, BankAlias, Document, Entity, MemoryUnit
from tests.http.conftest import caller, fill

BANKS = "/v1/default/banks"


def download(call, query=""):
    operation = call.ok("POST", f"transfer/export{query}")["operation_id"]
    return call(
        "GET", call.ok("GET", f"operations/{operation}")["result_metadata"]["download_url"]
    ).getvalue()


def upload(call, archive, query, bank_id="acme"):
    file = SimpleUploadedFile("bank.zip", archive)
    return call.client.post(f"{BANKS}/{bank_id}/transfer/import?{query}", {"file": file})


def texts(bank_id):
    return sorted(MemoryUnit.objects.visible(bank_id).values_list("fact_type", "text"))


def test_an_alias_leads_to_its_bank_for_that_banks_keys_only(call, acme):
    assert call("POST", "aliases", {"alias": "shop", "primary": True}).status_code == 201
    own, named_only = caller(banks=["acme"]), caller(banks=["shop"])

    assert (
        own.ok("POST", f"{BANKS}/shop/memories", {"items": [{"content": "Hi there."}]})["bank_id"] == "acme"
    )
    assert named_only("GET", f"{BANKS}/shop/stats").status_code == 403
    [listed] = call.ok("GET", f"{BANKS}?q=SHO")["banks"]
    assert (listed["display_alias"], listed["matched_aliases"]) == ("shop", ["shop"])
    assert call.ok("PATCH", "aliases/acme-old", {"primary": True})["aliases"] == [
        {"alias": "acme-old", "primary": True},
        {"alias": "shop", "primary": False},
    ]
    with pytest.raises(Conflict, match="is an alias"):
        api.retain("shop", "Lost.")
    call.ok("DELETE", "aliases/shop")
    assert own("GET", f"{BANKS}/shop/stats").status_code == 403


def test_a_key_cannot_take_a_name_that_is_not_its_own(call, acme):
    fill("other")
    own = caller(banks=["acme", "spare"])
    for name in ("other", "other-old", "next-tenant"):
        assert own("POST", "aliases", {"alias": name}).status_code == 403
        assert own("POST", f"clone?target_bank_id={name}").status_code == 403
        assert upload(own, download(own), f"target_bank_id={name}").status_code == 403
    assert {call("POST", "aliases", {"alias": name}).status_code for name in ("other", "other-old")} == {409}
    assert own("POST", "aliases", {"alias": "spare"}).status_code == 201

    archive = gzip.compress(gzip.decompress(download(own)).replace(b"acme-old", b"next-tenant"))
    api.configure_bank("home")
    api.delete_bank("acme")
    assert upload(caller(banks=["acme", "home"]), archive, "", "home").status_code == 202
    assert not BankAlias.objects.filter(bank="acme").exists()


def test_a_template_carries_settings_models_and_directives_to_a_new_bank(call, acme):
    call.ok("PATCH", "config", {"updates": {"retain_mission": "Depots.", "recall_budget_max": 9}})
    template = call.ok("GET", "export")
    jsonschema.validate(template, call.ok("GET", "/v1/bank-template-schema"))

    tried = call.ok("POST", f"{BANKS}/copy/import?dry_run=true", template)
    assert "hours" in tried["mental_models_created"] and not Bank.objects.filter(pk="copy").exists()
    done = call.ok("POST", f"{BANKS}/copy/import", template)
    assert len(done["operation_ids"]) == 2 and call.ok("GET", f"{BANKS}/copy/export") == template
    again = call.ok("POST", f"{BANKS}/copy/import", template)
    assert (again["directives_updated"], again["mental_models_created"]) == (["Tone"], [])


def test_directives_that_share_a_name_survive_a_template(call):
    for content in ("Be brief.", "Be kind."):
        call.ok("POST", "directives", {"name": "Tone", "content": content})
    template = call.ok("GET", "export")

    for _ in range(2):
        call.ok("POST", f"{BANKS}/copy/import", template)
        assert call.ok("GET", f"{BANKS}/copy/export") == template


def test_a_template_with_one_fault_changes_nothing(call):
    model = {"id": "a", "name": "A", "source_query": "What?"}
    for models in ([model, model], [model, {**model, "id": "b", "trigger": {"refresh_cron": "never"}}]):
        call.refused(
            "POST", "import", {"version": "1", "bank": {"retain_mission": "x"}, "mental_models": models}
        )
    assert not Bank.objects.exists()


def test_the_client_clones_exports_and_restores_a_bank(hs):
    fill("acme")
    operation = hs.clone_bank("acme", "copy")
    hs.clone_bank("acme", "shell", include_data=False)
    testing.drain()
    hs.import_bank("acme", hs.export_bank("acme", poll_interval=0.01), target_bank_id="moved")

    assert AsyncOperation.objects.get(pk=operation).status == "completed"
    assert texts("copy") == texts("moved") == texts("acme") and texts("shell") == []
    assert [node.name for node in hs.get_knowledge_base_tree("shell").roots] == ["Opening hours"]
    assert set(MentalModel.objects.filter(bank="shell").values_list("content", flat=True)) == {""}


def test_an_export_holds_only_what_was_asked_for_and_nothing_since_forgotten(call, acme):
    api.configure_bank("acme", mission="Guard PLUM7.", daily_token_cap=5)
    api.retain("acme", "Ines Varga keeps the gate.", document_id="gate")

    assert b"shuts" not in gzip.decompress(download(call, "?include_data=false"))
    archive = download(call, "?document_id=gate&include_bank_config=false")
    assert b"shuts" not in gzip.decompress(archive) and b"PLUM7" not in gzip.decompress(archive)
    assert upload(call, archive, "target_bank_id=part").status_code == 202
    assert texts("part") == [("world", "Ines Varga keeps the gate.")]
    assert Bank.objects.get(pk="part").daily_token_cap == 5

    operation = call.ok("POST", "transfer/export?document_id=gate")["operation_id"]
    api.forget("acme", document_id="gate")
    later = gzip.decompress(call("GET", f"/v1/default/files/download/{operation}").getvalue())
    assert b"Varga" not in later and b"shuts" not in later
    assert "include_history" in call.refused("POST", "transfer/export?include_history=true")


@pytest.mark.parametrize(
    ("conflict", "documents", "own_stays"), [("skip", 2, True), ("replace", 2, False), ("new-id", 3, True)]
)
def test_a_merge_keeps_corrections_and_joins_entities(call, acme, conflict, documents, own_stays):
    api.update_memory("acme", MemoryUnit.objects.get(document__external_id="note-2").pk, text="Depot: seven.")
    api.retain("other", {"content": "Our own.", "document_id": "note-1", "entities": ["Depot"]})

    assert (
        upload(call, download(call), f"mode=merge&document_conflict={conflict}", "other").status_code == 202
    )

    assert Document.objects.filter(bank="other").count() == documents
    assert (("world", "Our own.") in texts("other")) == own_stays
    assert api.recall("other", "seven").results[0].text == "Depot: seven."
    assert Entity.objects.filter(bank="other", key="depot").count() == 1
    assert not MentalModel.objects.filter(bank="other").exists()


def test_entities_that_were_merged_stay_so_in_the_bank_that_takes_their_documents(call):
    api.retain("acme", [{"content": "she paid.", "entities": [name]} for name in ("Peggy", "Margaret")])
    found = dict(Entity.objects.values_list("name", "pk"))
    api.merge_entities("acme", found["Peggy"], into=found["Margaret"])
    api.configure_bank("other")

    assert upload(call, download(call), "mode=merge", "other").status_code == 202
    api.retain("other", {"content": "she left.", "entities": ["Peggy"]})

    assert [entity.name for entity in Entity.objects.filter(bank="other")] == ["Margaret"]


def test_a_damaged_upload_or_a_taken_id_stores_nothing(call, acme):
    archive = download(call)
    lines = gzip.decompress(archive).splitlines(keepends=True)
    for damaged in (b"PK\x03\x04", archive[:-40], gzip.compress(b"".join(lines[:3] + lines[4:]))):
        assert upload(call, damaged, "target_bank_id=copy").status_code == 422
    assert (
        upload(call, archive, "").status_code == call("POST", "clone?target_bank_id=acme").status_code == 409
    )
    assert Bank.objects.count() == 1


@pytest.mark.parametrize(
    ("table", "change"),
    [
        ("bank", {"http_options": [1]}),
        ("bank", {"extraction_mode": "concise"}),
        ("bank", {"entity_labels": [1]}),
        ("mental_model", {"tag_groups": [1]}),
        ("unit", {"metadata": [1]}),
    ],
)
def test_an_archive_edited_to_hold_an_unusable_value_is_refused(call, acme, table, change):
    rows = map(json.loads, gzip.decompress(download(call)).splitlines())
    edited = "".join(json.dumps(row | change if row.get("table") == table else row) + "\n" for row in rows)

    assert upload(call, gzip.compress(edited.encode()), "target_bank_id=copy").status_code == 422
    assert Bank.objects.count() == 1
