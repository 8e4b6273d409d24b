import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from consolidation.api import create_mental_model, reflect
from consolidation.models import Directive
from memory import testing
from memory.api import configure_bank, retain
from memory.errors import BadReply, InvalidInput, SpendingCapReached
from memory.models import MemoryUnit
from memory.text.words import count_tokens
from tests.llm.server import fail, say, use_tool
from tests.llm.test_planner import one_each

CARD = "Gate code is on the blue card."
COLOUR = {"type": "object", "properties": {"colour": {"type": "string"}}, "required": ["colour"]}


@pytest.fixture(autouse=True)
def bank(server):
    configure_bank("acme", extraction_mode="verbatim", enable_observations=False)
    retain("acme", CARD, tags=["a"])


def page(server, text, **options):
    server.script(text)
    model = create_mental_model("acme", name="Gate", source_query="What about the gate?", **options)
    testing.drain()
    return model


def test_a_model_that_calls_no_tool_still_sees_the_memories_and_cites_only_real_ones(server):
    server.script("On the blue card [m1, m7]. Ask Bo [p3]. See a[7].")
    answer = reflect("acme", "Where is the gate code?", context="At night.")
    [request] = server.requests
    assert request.data["facts"][0]["text"] == CARD
    assert request.data["context"] == "At night."
    assert CARD not in request.system
    assert answer.text == "On the blue card [m1]. Ask Bo. See a[7]."
    assert [memory.id for memory in answer.based_on.memories] == [MemoryUnit.objects.get().pk]
    assert (answer.usage.input_tokens, answer.usage.output_tokens, answer.extractive) == (100, 20, False)
    assert [step.tool for step in answer.steps] == [
        "search_mental_models",
        "search_observations",
        "search_facts",
    ]


def test_a_server_that_refuses_tools_is_asked_without_them(server):
    server.script(
        lambda request: fail(400, "This model does not support tools") if "tools" in request else "Blue."
    )
    assert reflect("acme", "Gate?").text == reflect("acme", "Gate?").text == "Blue."
    assert len(server.requests) == 3


def test_the_models_own_search_adds_evidence_and_cannot_leave_the_scope(server):
    retain("acme", [f"Gate code rule {n} is long{' and such' * 30}." for n in range(60)], tags=["a"])
    retain("acme", "The walrus keeps the spare key.", tags=["a"])
    retain("acme", "The walrus knows PLUM7.", tags=["b"])
    configure_bank("other", extraction_mode="verbatim")
    retain("other", "The walrus knows PLUM7.", tags=["a"])
    server.script(use_tool("search_facts", query="walrus", tags=["b"], bank_id="other"), "Ask the walrus.")
    answer = reflect("acme", "Gate code rule?", tags=["a"], tags_match="all_strict")
    assert ["spare key" in request.text for request in server.requests] == [False, True]
    assert all("PLUM7" not in request.text for request in server.requests)
    assert any("spare key" in memory.text for memory in answer.based_on.memories)


@pytest.mark.parametrize(("budget", "calls", "tokens"), [("low", 2, 5000), ("high", 7, 20_000)])
def test_the_loop_and_the_prompt_are_bounded(server, budget, calls, tokens):
    retain("acme", "\n\n".join(f"Topic{n % 10} note {n} is long{' and such' * 30}." for n in range(300)))
    server.script(
        lambda r: use_tool("search_facts", query=f"topic{len(server.requests)}") if "tools" in r else "Done."
    )
    assert reflect("acme", "Gate?", budget=budget).text == "Done."
    assert 2 <= len(server.requests) <= calls
    assert count_tokens(server.requests[-1]["messages"][1]["content"]) < tokens


@pytest.mark.parametrize(
    "call",
    [use_tool("delete_facts", query="gate"), use_tool("search_facts", query=[1]), use_tool("search_facts")],
)
def test_a_nonsense_tool_call_does_nothing_and_ends_the_searching(server, call):
    server.script(call, "Blue.")
    assert reflect("acme", "Gate?", budget="high").text == "Blue."
    assert "tools" not in server.requests[1]
    assert MemoryUnit.objects.count() == 1


def test_stale_knowledge_is_marked(server):
    configure_bank("acme", enable_observations=True)
    server.script(one_each)
    testing.drain()
    page(server, "The page.")
    marks = []
    for _ in range(2):
        server.script("Blue [p1].")
        answer = reflect("acme", "Gate?")
        data = server.requests[0].data
        marks.append((data["mental_models"][0]["stale"], data["observations"][0]["stale"]))
        retain("acme", "The gate is gone.")
    assert marks == [(False, False), (True, True)]
    assert (answer.text, answer.based_on.mental_models[0].name) == ("Blue [p1].", "Gate")


@pytest.mark.parametrize(
    ("model", "asked", "shown"),
    [
        ({}, {}, True),
        ({"tags": ["a"]}, {"tags": ["a"]}, True),
        ({}, {"tags": ["a"]}, False),
        ({"tags": ["a", "b"], "tags_match": "any"}, {"tags": ["a"]}, False),
        ({"tags": ["a"]}, {"tags": [], "tags_match": "exact"}, False),
        ({}, {"exclude_mental_models": True}, False),
        ({"slug": "gate"}, {"exclude_mental_model_ids": ["gate"]}, False),
    ],
)
def test_a_page_is_shown_only_to_a_caller_who_may_see_all_that_it_read(server, model, asked, shown):
    retain("acme", "The gate hides PLUM7.", tags=["b"])
    retain("acme", "The gate is red.")
    page(server, "The page.", **model)
    server.script("Blue.")
    assert bool(reflect("acme", "Gate?", **asked).based_on.mental_models) == shown
    assert ("The page." in server.requests[0].text) == shown


def test_types_limit_the_tools(server):
    server.script("Blue.")
    reflect("acme", "Gate?", types=["world"], exclude_mental_models=True)
    assert [tool["function"]["name"] for tool in server.requests[0]["tools"]] == ["search_facts"]


def test_mission_disposition_and_the_directives_in_scope_are_instructions(server):
    configure_bank("acme", mission="Guard the yard.", skepticism=5, literalism=1, empathy=5)
    for name, fields in {
        "Always": {},
        "First": {"tags": ["a"], "priority": 9},
        "Elsewhere": {"tags": ["b"]},
        "Retired": {"is_active": False},
    }.items():
        Directive.objects.create(bank_id="acme", name=name, content=f"{name} rule.", **fields)
    server.script("Blue.")

    def applied(**options):
        return [directive.name for directive in reflect("acme", "Gate?", **options).based_on.directives]

    assert applied(tags=["a"]) == applied(tag_groups=[{"or": [{"tags": ["a"]}]}]) == ["First", "Always"]
    assert applied() == ["Always"]
    assert applied(apply_all_directives=True) == ["First", "Always", "Elsewhere"]
    system = server.requests[0].system
    for words in ("Guard the yard.", "Doubt every claim", "between the lines", "Be warm", "First rule."):
        assert words in system
    assert "Elsewhere" not in system


def test_an_empty_scope_makes_no_call(server):
    assert reflect("acme", "Gate?", tags=["z"], tags_match="exact").text.startswith("Nothing is known")
    assert not server.requests


@pytest.mark.parametrize("reply", [say("The pump sched", "length"), None, "[m9]", "<think>Hm"])
def test_a_cut_off_or_empty_answer_is_an_error(server, reply):
    server.script(reply)
    with pytest.raises(BadReply):
        reflect("acme", "Gate?")


def test_at_the_cap_the_error_says_so(server):
    configure_bank("acme", daily_token_cap=10)
    with pytest.raises(SpendingCapReached, match="daily token cap of bank 'acme'"):
        reflect("acme", "Gate?")


def test_structured_output_is_validated_and_asked_for_again(server):
    server.script("Blue.", {"colour": 7}, {"colour": "blue"})
    answer = reflect("acme", "Gate?", response_schema=COLOUR)
    assert (answer.text, answer.structured_output) == ("Blue.", {"colour": "blue"})
    assert "properties/colour/type" in server.requests[2].system


def test_output_that_never_fits_is_withheld_and_the_text_is_kept(server):
    server.script("Blue.", {"shade": "blue"})
    answer = reflect("acme", "Gate?", response_schema=COLOUR)
    assert (answer.text, answer.structured_output) == ("Blue.", None)
    assert "required" in answer.structured_output_error


@pytest.mark.parametrize(
    "schema", [[], {"type": "colour"}, {"$schema": []}, {"a": object()}, {"a": "x" * 30_000}]
)
def test_a_bad_schema_is_refused_before_any_call(server, schema):
    with pytest.raises(InvalidInput, match="response_schema"):
        reflect("acme", "Gate?", response_schema=schema)
    assert not server.requests


def test_a_schemas_ref_is_never_fetched(server):
    server.script("Blue.", {"colour": "blue"})
    with pytest.raises(InvalidInput, match="ref"):
        reflect("acme", "Gate?", response_schema={"$ref": f"{server.url}/schema"})
    assert not server.fetched


def run(*arguments):
    call_command("hindsight_reflect", "acme", "Gate?", *arguments, stdout=(out := StringIO()))
    return out.getvalue()


def test_the_command_prints_the_answer_with_what_it_cites(server, settings, tmp_path):
    page(server, "The page.")
    server.script("Blue [m1].")
    assert run("--tag", "a") == f"Blue [m1].\n\n[m1] {CARD}\n"
    based_on = json.loads(run("--json"))["based_on"]
    assert (based_on["memories"][0]["text"], based_on["mental_models"][0]["name"]) == (CARD, "Gate")

    (schema := tmp_path / "colour.json").write_text(json.dumps(COLOUR))
    server.script("Blue.", {"colour": "blue"}, "Blue.")
    assert json.loads(run("--schema", schema)) == {"colour": "blue"}
    with pytest.raises(CommandError, match="schema's form"):
        run("--schema", schema)
    with pytest.raises(CommandError, match="Cannot read"):
        run("--schema", tmp_path)

    settings.HINDSIGHT_LLM_MODEL = ""
    assert "Extractive digest" in run()


def test_the_model_is_shown_who_spoke_where_and_on_which_day_of_their_own(server):
    turn = {"role": "user", "name": "Ann", "content": "I sold the boat.", "context": "harbour call"}
    server.script("Ann did.")
    retain("acme", [turn], tags=["crew"], timestamp="2025-03-01T23:30:00-08:00")
    reflect("acme", "Who sold the boat?")
    [fact] = [fact for fact in server.requests[-1].data["facts"] if "boat" in fact["text"]]
    shown = {
        "speaker": "Ann",
        "role": "user",
        "context": "harbour call",
        "tags": ["crew"],
        "said_on": "2025-03-01",
    }
    assert fact.items() >= shown.items()
