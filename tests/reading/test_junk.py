"""What programs and courtesy put into a conversation is kept, and is no ground for a belief."""

import pytest

from memory.api import recall, retain
from memory.models import Document
from memory.testing import drain, scripted_planner
from tests.core.helpers import observations, observe_each
from tests.reading.helpers import INPUTS, facts, run

pytestmark = pytest.mark.django_db


def test_prompts_tools_and_filler_make_no_observation_and_do_not_lead_recall(real_embeddings):
    run(INPUTS / "system-prompt.jsonl")
    drain()

    assert not observations().exists()
    found = [hit.text for hit in recall("b", "What do we know about refunds?").results]
    assert "Riga" in found[0] and all(text.startswith("User: I") for text in found[1:3])
    assert "Never discuss refunds." in Document.objects.get(external_id="c1").text


def test_recalled_memories_do_not_prove_themselves():
    run(INPUTS / "recall-echo.jsonl")
    drain()
    assert (facts().count(), observations().count()) == (4, 0)


def say_thrice(role):
    for _ in range(3):
        retain("b", [{"role": role, "name": "Ada", "content": "The depot opens at nine."}, "Thanks a lot!"])
        drain()


@pytest.mark.parametrize(("role", "proofs"), [("assistant", []), ("user", [3])])
def test_only_a_persons_repeats_make_an_observation(role, proofs):
    say_thrice(role)
    assert [observation.proof_count for observation in observations()] == proofs


def test_a_planner_sees_no_filler_and_an_assistants_repeats_add_no_proof():
    with scripted_planner(observe_each):
        say_thrice("assistant")
    assert [(o.text, o.proof_count) for o in observations()] == [("Seen: Ada: The depot opens at nine.", 1)]
