from datetime import timedelta

import pytest
from django.db.models import F
from hypothesis import given
from hypothesis import strategies as st

from consolidation.api import create_mental_model, preview_refresh, submit_refresh, update_mental_model
from consolidation.mental_models import blocks
from consolidation.models import MentalModel
from consolidation.reflect.answers import Question
from memory import testing
from memory.api import configure_bank, retain
from memory.errors import BadReply
from memory.models import AsyncOperation, LLMCall, MemoryUnit
from tests.llm.server import fail, say
from tests.llm.test_planner import entry, one_each
from tests.replay import replayed

PAGE = "# Bakery  \r\n\r\n* Oven: 220 C\n*   Rest:\t1 h\n\n\n```\na\n\nb\n```\n\nLast _line_"


@pytest.fixture
def model(server):
    server.script(PAGE)
    write_the_page()
    return MentalModel.objects.get()


@replayed
def write_the_page():
    configure_bank("acme", extraction_mode="verbatim", enable_observations=False)
    retain("acme", ["The oven runs at 220 C.", "Dough rests for an hour."])
    create_mental_model("acme", name="Bakery", source_query="How do we bake?", mode="delta")
    testing.drain()
    assert MentalModel.objects.get().content == PAGE


def refresh(model, **options):
    operation_id = submit_refresh(model, **options).operation_id
    testing.drain()
    model.refresh_from_db()
    return AsyncOperation.objects.get(pk=operation_id)


def edits(*triples):
    return {"edits": [{"op": op, "block": block, "text": text} for op, block, text in triples]}


def test_a_full_refresh_goes_through_reflect_and_keeps_the_old_page(server, model):
    update_mental_model(model, mode="full")
    server.script("The oven is hot [m1].")
    assert refresh(model).result["mode"] == "full"
    assert model.content == "The oven is hot."
    assert model.history.get().content == PAGE
    assert set(model.evidence) == set(MemoryUnit.objects.values_list("pk", flat=True))
    assert set(LLMCall.objects.values_list("purpose", flat=True)) == {"refresh"}


def test_a_delta_sees_only_the_news_and_leaves_other_bytes_alone(server, model):
    retain("acme", "The oven now runs at 240 C.")
    server.script(edits(("replace", "b2", "* Oven: 240 C"), ("insert_after", "b2", "* Steam: on")))
    assert refresh(model).result["mode"] == "delta"
    assert model.content == PAGE.replace("220 C\n", "240 C\n* Steam: on\n")
    assert [memory["text"] for memory in server.requests[0].data["new_memories"]] == [
        "The oven now runs at 240 C."
    ]
    assert len(model.evidence) == 3
    assert not model.is_stale


def test_a_delta_with_no_news_makes_no_call(server, model):
    server.script(fail(500))
    assert refresh(model).result["outcome"] == "unchanged"
    assert not server.requests


def test_a_delta_is_shown_a_replaced_fact_beside_its_successor(server, model):
    for text in ("The tins are steel.", "The tins are copper."):
        retain("acme", text, key="tins")
        server.script(edits())
        assert refresh(model).result["mode"] == "delta"
    shown = {memory["text"]: "replaced_on" in memory for memory in server.requests[0].data["new_memories"]}
    assert shown == {"The tins are steel.": True, "The tins are copper.": False}


def test_a_delta_is_shown_a_reworded_observation(server, model):
    configure_bank("acme", enable_observations=True)
    server.script(one_each)
    testing.drain()
    server.script(edits())
    refresh(model)
    server.script({"updates": [entry("The oven runs at 240 C.", contradicts=True)]})
    retain("acme", "The oven now runs at 240 C.")
    testing.drain()
    server.script(edits())
    assert refresh(model).result["mode"] == "delta"
    assert "The oven runs at 240 C." in [memory["text"] for memory in server.requests[0].data["new_memories"]]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda model: MemoryUnit.objects.filter(text__contains="oven").delete(), "deleted memories"),
        (
            lambda model: MemoryUnit.objects.filter(text__contains="oven").update(text="No."),
            "changed memories",
        ),
        (lambda model: update_mental_model(model, source_query="How does dough rest?"), "edited question"),
        (lambda model: setattr(model, "extractive", True) or model.save(), "no written page"),
    ],
)
def test_a_deletion_an_edit_or_a_new_question_rebuilds_without_the_old_page(server, model, change, reason):
    change(model)
    server.script("Dough rests.")
    assert refresh(model).result["mode"] == "full"
    assert model.content == "Dough rests."
    assert "Oven: 220" not in server.requests[0].text
    assert reason in model.note


def test_a_dry_run_shows_the_diff_and_writes_nothing(server, model):
    retain("acme", "The oven now runs at 240 C.")
    server.script(edits(("replace", "b2", "* Oven: 240 C")))
    draft = preview_refresh(model)
    assert "-* Oven: 220 C\n+* Oven: 240 C\n" in draft.diff
    assert (draft.mode, draft.usage.input_tokens) == ("delta", 100)
    model.refresh_from_db()
    assert model.content == PAGE and model.is_stale


@pytest.mark.parametrize(
    ("full", "reply"),
    [
        (True, say("The pump sched", "length")),
        (True, ""),
        (True, say("I cannot help.", refusal="I cannot help.")),
        (True, fail(401)),
        (False, say('{"edits": [', "length")),
        (False, edits(("replace", "b2", "New"), ("replace", "b99", "New"))),
        (False, edits(("replace", "b2", ""))),
        (False, edits(*(("delete", f"b{n}", "") for n in range(1, 6)))),
    ],
)
def test_a_failed_empty_or_cut_off_answer_never_replaces_the_page(server, model, full, reply):
    retain("acme", "The oven now runs at 240 C.")
    before = model.seen_revision, model.last_refreshed_at
    server.script(reply)
    assert refresh(model, full=full).status == "failed"
    assert (model.content, model.seen_revision, model.last_refreshed_at) == (PAGE, *before)


def test_a_failed_retrieval_leaves_the_page_and_its_watermark(server, model, monkeypatch):
    retain("acme", "The oven now runs at 240 C.")
    before = model.seen_revision
    monkeypatch.setattr(Question, "recall", lambda *args, **options: 1 / 0)
    assert "ZeroDivisionError" in refresh(model, full=True).error_message
    assert (model.content, model.seen_revision) == (PAGE, before)


def test_an_empty_scope_makes_no_call_and_says_so(server):
    configure_bank("acme", extraction_mode="verbatim", enable_observations=False)
    retain("acme", "The beans are up.", tags=["garden"])
    model = create_mental_model("acme", name="Garden", source_query="Beans?", tags=["garden", "pinned"])
    testing.drain()
    model.refresh_from_db()
    assert "scope matches 0 memories" in model.note
    assert not server.requests


def test_a_page_that_keeps_failing_is_tried_a_few_times_a_day(server, model):
    update_mental_model(model, refresh_cron="* * * * *")
    retain("acme", "The oven now runs at 240 C.")
    server.script(fail(504))
    step = timedelta(hours=1)
    for _ in range(24):
        times = ("last_refreshed_at", "last_refresh_failed_at")
        MentalModel.objects.update(**{name: F(name) - step for name in times})
        AsyncOperation.objects.update(available_at=F("available_at") - step)
        testing.drain()
    model.refresh_from_db()
    assert AsyncOperation.objects.filter(status="failed").count() == 4
    assert len(server.requests) <= 4 * 3 * 4
    assert model.content == PAGE


def test_a_backlog_of_several_rounds_refreshes_every_model_once(server, settings):
    settings.HINDSIGHT_CONSOLIDATION_ROUND_SIZE = 2
    configure_bank("acme", extraction_mode="verbatim")
    for tag in "abcde":
        create_mental_model(
            "acme", name=tag, source_query="Docks?", tags=[tag], refresh_after_consolidation=True
        )
    testing.drain()
    server.script(lambda request: "The page." if "question" in request.data else one_each(request))
    retain("acme", [{"content": "The dock is dry.", "tags": [tag]} for tag in "abcde"])
    testing.drain()
    assert MentalModel.objects.fresh().filter(content="The page.").count() == 5
    assert LLMCall.objects.filter(purpose="refresh").count() == 5


@pytest.mark.parametrize(
    ("page", "edit", "expected"),
    [
        ("A\n\nB\n\nC", ("delete", "b2", ""), "A\n\nC"),
        ("- a\n- b\n\nC", ("delete", "b2", ""), "- a\n\nC"),
        ("- a\n- b", ("insert_after", "b2", "- c"), "- a\n- b\n- c"),
        ("A\n\nB", ("insert_after", "b1", "N"), "A\n\nN\n\nB"),
        ("A", ("insert_after", "b0", "# T"), "# T\n\nA"),
    ],
)
def test_an_edit_keeps_its_neighbours_apart(page, edit, expected):
    assert blocks.apply(blocks.split(page), blocks.Edits.read(edits(edit)).edits) == expected


def test_a_block_cannot_be_edited_twice():
    with pytest.raises(BadReply):
        blocks.apply(blocks.split(PAGE), blocks.Edits.read(edits(*[("replace", "b1", "x")] * 2)).edits)


@given(
    st.lists(
        st.sampled_from(["a", "# ", "- ", "1. ", "\n", "\r\n", "\r", "```", "> ", " ", "\u2028", "[x]: y"])
    )
)
def test_no_edits_give_back_the_same_bytes(pieces):
    page = f"{''.join(pieces)}end"
    assert blocks.apply(blocks.split(page), []) == page
