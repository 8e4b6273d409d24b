"""Recall writes its reply itself, so nothing else holds it to the form of the other routes."""

from memory import api, testing
from memory.insight import evidence
from memory.recall import ranking


def test_a_hit_has_its_own_entities_and_times_as_elsewhere(call):
    item = {
        "content": "Zoë mended the pump on 9 May 2025.",
        "entities": ["Zoë", "Pump"],
        "metadata": {"n": 1},
    }
    api.retain("acme", [item, {"content": "the gate is open"}], timestamp="2025-05-10T08:00:00.000123Z")
    reply = call("POST", "memories/recall", {"query": "pump on 9 May 2025", "trace": True})
    assert reply["Content-Type"] == "application/json; charset=utf-8"
    pump, gate = reply.json()["results"]
    assert (pump["entities"], gate["entities"], pump["metadata"]) == (["Pump", "Zoë"], [], {"n": "1"})
    assert list(reply.json()["entities"]) == ["Pump", "Zoë"]
    assert pump["mentioned_at"] == "2025-05-10T08:00:00.000123+00:00"
    assert reply.json()["trace"]["window"][0] == pump["occurred_start"] == "2025-05-09T00:00:00+00:00"


def test_a_floor_that_nothing_reaches_leaves_no_entities(call):
    api.retain("acme", {"content": "The pump is mended.", "entities": ["Pump"]})
    reply = call("POST", "memories/recall", {"query": "pump", "min_scores": {"final": 1000}}).json()
    assert (reply["results"], reply["entities"], reply["weak"]) == ([], {}, True)


def test_sources_past_those_that_recall_lists_count_as_truncated(call, monkeypatch):
    api.retain("acme", ["The depot shuts at six."] * 3)
    testing.drain()
    body = {"query": "depot", "types": ["observation"], "include": {"source_facts": {}}}
    assert call.ok("POST", "memories/recall", body)["source_facts_truncated"] is False
    for module in (ranking, evidence):
        monkeypatch.setattr(module, "MAX_SOURCES", 2)
    reply = call.ok("POST", "memories/recall", body)
    assert (len(reply["source_facts"]), reply["source_facts_truncated"]) == (2, True)


def test_a_list_takes_tag_groups(call):
    api.retain("acme", [{"content": f"Gate {tag} is open.", "tags": [tag]} for tag in "ab"])
    for route in ("memories/list", "documents"):
        [row] = call.ok("GET", route + '?tag_groups=[{"not": {"tags": ["a"]}}]')["items"]
        assert row["tags"] == ["b"]
