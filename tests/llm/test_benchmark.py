from benchmarks import llm_quality
from tests.llm.test_extraction import echo
from tests.llm.test_planner import one_each


def parrot(request):
    """A model that copies what it is shown."""
    if "passages" in request.data:
        return echo(request)
    return request.data["memories"] if "question" in request.data else one_each(request)


def test_the_benchmark_scores_both_engines_on_the_same_chat(server, monkeypatch):
    monkeypatch.setattr(llm_quality.harness, "analyze", list)  # It cannot run in a transaction.
    server.script(parrot)
    turn = {"id": "t1", "speaker": "", "role": "user", "text": "My kiln fires at 900 degrees."}
    asked = {"question": "How hot is my kiln?", "date": "", "type": "", "evidence": ["t1"], "outdated": []}
    questions = [asked | {"answer": answer} for answer in ("900 degrees", "1200 degrees")]
    bank = {"id": "a", "sessions": [{"id": "s1", "date": "", "turns": [turn]}], "questions": questions}
    without, with_llm = llm_quality.compare([bank], 40, 1000, verbose=False)
    assert without["right answers"] == with_llm["right answers"] == "0.5 of 2"
    assert without["evidence in context"] == with_llm["evidence in context"] == "1 of 2"
    assert (without["valid replies"], with_llm["valid replies"]) == ("0 of 0", "2 of 2")
