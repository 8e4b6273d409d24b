"""Recall writes its reply itself, so nothing else holds it to the form of the other routes."""

from memory import api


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
