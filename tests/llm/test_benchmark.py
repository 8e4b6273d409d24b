import pytest

from benchmarks import llm_quality
from tests.llm.test_extraction import echo
from tests.llm.test_planner import one_each


def parrot(request):
    """A model that copies what it is shown, and so never merges anything."""
    if "passages" in request.data:
        return echo(request)
    if "blocks" in request.data:
        return {"edits": [{"op": "replace", "block": "b1", "text": "240 C."}]}
    if "question" in request.data:
        return {"celsius": 240} if "answer" in request.data else "240 C."
    return one_each(request)


@pytest.mark.parametrize(
    ("kind", "right"),
    [("extraction", 1), ("repeat", 1), ("contradiction", 0), ("related", 1), ("pipeline", 1)],
)
@pytest.mark.slow
def test_the_benchmark_tells_right_from_wrong(server, kind, right):
    server.script(parrot)
    assert llm_quality.score(kind, 1, verbose=False)["right outcomes"] == f"{right} of 1"
    assert not llm_quality.lost
