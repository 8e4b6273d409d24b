"""What Hindsight's plugins and command line send first, to a new server with no LLM."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hindsight_client_api import Content, DryRunExtractRequest, LLMTracesApi

from memory import api
from memory.models import Bank, Document, LLMCall
from memory.testing import drain, scripted_llm
from tests.http.conftest import caller

SHUTS, GATE = "The depot shuts at six.", "The depot has a red gate."


@pytest.mark.parametrize(
    "request_",
    [("PATCH", "config", {"updates": {"reflect_mission": "Help."}}), ("POST", "reflect", {"query": "a"})],
)
def test_config_and_reflect_create_the_bank_for_a_key_that_may_write(call, request_):
    assert caller(read_only=True)(*request_).status_code in (403, 404)
    assert call("POST", "memories/recall", {"query": "a"}).status_code == 404 and not Bank.objects.exists()
    call.ok(*request_)
    assert Bank.objects.get().pk == "acme"


def test_facts_stand_in_for_the_observations_that_only_an_llm_would_write(call):
    def recalled():
        hits = call.ok("POST", "memories/recall", {"query": "depot", "types": ["observation"]})["results"]
        return sorted((hit["type"], hit["text"]) for hit in hits)

    model = {"id": "m", "name": "Depot", "source_query": "What of the depot?"}
    trigger = {"fact_types": ["observation"], "refresh_after_consolidation": True}
    call.ok("POST", "mental-models", {**model, "trigger": trigger})
    drain()
    api.retain("acme", [SHUTS, SHUTS, GATE])
    drain()

    assert recalled() == [("observation", SHUTS), ("world", GATE)]
    assert GATE in call.ok("GET", "mental-models/m")["content"]
    assert GATE in call.ok("POST", "reflect", {"query": "depot", "fact_types": ["observation"]})["text"]
    assert [hit.text for hit in api.recall("acme", "depot", types=["observation"]).results] == [SHUTS]
    with scripted_llm("Unused."):
        assert recalled() == [("observation", SHUTS)]


def test_an_image_among_uploads_is_named_and_the_rest_is_retained(call):
    def upload(*names):
        contents = {"logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "note.txt": SHUTS.encode()}
        files = [SimpleUploadedFile(name, contents[name], "application/octet-stream") for name in names]
        return call.client.post("/v1/default/banks/acme/files/retain", {"files": files})

    assert upload("logo.png").status_code == 422
    [note] = upload("logo.png", "note.txt").json()["notes"]
    drain()
    assert note.startswith("logo.png: Left out") and Document.objects.get().text == SHUTS


def test_the_client_previews_reprocesses_and_reads_the_ledger(hs, wait):
    hs.retain("acme", SHUTS, document_id="notes/depot")
    assert not wait(hs.banks.test_bank_llm("acme")).operations[0].ok
    with scripted_llm({"facts": [{"passage": 1, "text": "At six the depot shuts."}]}):
        assert wait(hs.banks.test_bank_llm("acme")).operations[0].ok
        sent = wait(hs.documents.reprocess_document("acme", "notes/depot"))
        api.configure_bank("acme", enable_observations=False)
        drain(raise_errors=True)
        calls = wait(LLMTracesApi(hs.banks.api_client).list_llm_requests("acme", trace_id=sent.operation_id))
        assert [(c.operation, c.status, c.input) for c in calls.items] == [("retain", "success", None)]
        assert "depot" not in str(LLMCall.objects.values())
    assert [memory.text for memory in hs.list_memories("acme").items] == ["At six the depot shuts."]
    draft = wait(hs.memory.dry_run_extract_memories("acme", DryRunExtractRequest(content=Content(GATE))))
    assert draft.facts[0].text == GATE and wait(hs.banks.preview_prompt("acme", {})).messages
