"""Keys, `as_of` and a person's links over HTTP."""

from memory.testing import drain
from tests.changes.helpers import PLAN, PRO, STARTER


def test_a_key_a_date_and_a_persons_word(call):
    def recalled(**options):
        return call("POST", "memories/recall", {"query": PLAN, **options}).json()["results"]

    dated = [(STARTER, "2025-01-10"), (PRO, "2025-06-10")]
    call("POST", "memories", {"items": [{"content": t, "timestamp": day, "key": "plan"} for t, day in dated]})
    call("POST", "mental-models", {"id": "plan", "name": "Plan", "source_query": PLAN})
    drain()
    pro, starter = recalled()
    assert (pro["text"], starter["superseded_by"], starter["superseded_at"][:10]) == (
        PRO,
        pro["id"],
        "2025-06-10",
    )
    assert [(hit["text"], hit.get("superseded_by")) for hit in recalled(as_of="2025-03-01")] == [
        (STARTER, None)
    ]
    answer = call("POST", "reflect", {"query": PLAN, "as_of": "2025-03-01"}).json()["text"]
    assert answer == call("GET", "mental-models/plan?as_of=2025-03-01").json()["content"]
    assert (STARTER in answer, PRO in answer) == (True, False)

    successor = f"memories/{starter['id']}/successor"
    assert call("DELETE", successor).json()["superseded_by"] is None
    assert call("PUT", successor, {"id": pro["id"]}).json()["superseded_by"] == pro["id"]
    assert call("PUT", successor, {"id": "none"}).status_code == 422


def test_a_weak_match_is_flagged_and_a_floor_drops_it(call):
    call("POST", "memories", {"items": [{"content": STARTER}]})
    found = call("POST", "memories/recall", {"query": "tungsten"}).json()
    assert (found["weak"], [hit["weak"] for hit in found["results"]]) == (True, [True])
    assert (
        call("POST", "memories/recall", {"query": "tungsten", "min_relevance": 0.3}).json()["results"] == []
    )
