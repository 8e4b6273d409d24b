"""The audit routes and a document's history."""

from memory import api, testing
from memory.models import MemoryUnit
from tests.http.conftest import caller

SHUTS = "The depot shuts at six."


def test_the_log_names_the_key_and_can_be_filtered(call):
    call.ok("POST", "memories", {"items": [{"content": SHUTS, "document_id": "a"}], "async": True})
    testing.drain()
    api.delete_document("acme", "a")

    [retained] = call.ok("GET", "audit-logs?transport=http")["items"]
    assert retained["action"] == "retain" and retained["metadata"]["actor"].startswith("key:hs_")
    assert call.ok("GET", f"audit-logs/{retained['id']}")["metadata"]["document_id"] == "a"
    assert call.ok("GET", "audit-logs?action=delete")["total"] == 1
    assert call.ok("GET", "audit-logs?end_date=2020-01-01")["total"] == 0
    buckets = call.ok("GET", "audit-logs/stats?action=retain")["buckets"]
    assert [bucket["actions"] for bucket in buckets] == [{"retain": 1}]
    assert "shuts" not in str(call.ok("GET", "audit-logs"))


def test_the_log_outlives_its_bank(call):
    api.retain("acme", SHUTS)
    call.ok("DELETE", "")
    assert call.ok("GET", "audit-logs")["items"][0]["metadata"]["change"] == "bank_deleted"
    assert caller()("GET", "/v1/default/banks/never/audit-logs").status_code == 404


def test_the_protocols_setting_turns_on_the_log_of_reads(call):
    call.ok("PATCH", "config", {"updates": {"audit_log_enabled": True}})
    call.ok("POST", "memories/recall", {"query": "depot"})
    assert call.ok("GET", "audit-logs?action=recall")["total"] == 1


def test_a_documents_history(call):
    api.retain("acme", SHUTS, document_id="a/b")
    api.retain("acme", "Another document.")
    api.retain("acme", SHUTS, document_id="a/b", update_mode="append")
    testing.drain()
    fact = MemoryUnit.objects.facts().filter(text=SHUTS).first()
    api.update_memory("acme", fact.pk, invalidated=True)
    api.update_document("acme", "a/b", tags=["depot"])
    api.retain("acme", "The depot shuts at seven.", document_id="a/b")

    items = call.ok("GET", "documents/a/b/history")["items"]
    kinds = ["retain", "retag", "fact_invalidated", "append", "retain"]
    assert [item["kind"] for item in items] == kinds
    assert (items[0]["facts_added"], items[0]["facts_removed"], items[2]["fact_id"]) == (1, 2, str(fact.pk))
    testing.drain()
    assert call.ok("GET", "documents/a/b/history?limit=1")["items"][0]["kind"] == "consolidation"
