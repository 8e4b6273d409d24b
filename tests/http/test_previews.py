"""Previews, and what the coding plugin sends to a new server."""

import uuid

import pytest

from memory import api
from memory.errors import InvalidInput
from memory.models import Bank, MemoryUnit
from memory.testing import drain, scripted_llm
from tests.http.conftest import caller
from tests.llm.test_strategies import CHOICE, KNOWLEDGE, STRATEGIES, echo

SETTINGS = {"retain_strategies": STRATEGIES, "entity_labels": [KNOWLEDGE]}


@pytest.mark.parametrize("with_llm", [False, True])
def test_the_coding_plugins_first_session(call, with_llm):
    def session():
        assert call("GET", "config").status_code == 404
        bank = {**SETTINGS, "retain_mission": "Keep decisions.", "retain_extraction_mode": "verbose"}
        notes = call.ok("POST", "import", {"version": "1", "bank": bank})["notes"]
        assert ("waiting for an LLM" in " ".join(notes)) != with_llm
        call.ok("POST", "import", {"version": "1", "bank": SETTINGS})
        assert call.ok("GET", "config")["overrides"] == bank

        trigger = {"fact_types": ["world", "experience", "observation"], "tags_match": "all"}
        page = {"name": "Decisions", "source_query": "And billing?", "tags": ["knowledge:decision"]}
        page |= {"max_tokens": 4096, "trigger": {**trigger, "refresh_after_consolidation": True}}
        page_id = call.ok("POST", "knowledge-base/pages", page)["page_id"]
        assert call("POST", "knowledge-base/pages", page).status_code == 409

        item = {"content": CHOICE, "strategy": "git", "document_id": "adr", "observation_scopes": "shared"}
        key = str(uuid.uuid4())
        sent = call.ok("POST", "memories", {"items": [item], "async": True, "operation_id": key})
        assert bool(sent["notes"]) != with_llm
        drain(raise_errors=True)
        assert call.ok("GET", f"operations/{key}")["status"] == "completed"
        assert MemoryUnit.objects.facts().get().tags == ["knowledge:decision"] * with_llm
        assert "Postgres" in call.ok("POST", "reflect", {"query": "billing", "budget": "high"})["text"]
        assert call.ok("GET", "knowledge-base/search?q=postgres&limit=3")["results"][0]["id"] == page_id
        assert "Postgres" in call.ok("GET", f"knowledge-base/pages/{page_id}")["body"]

    def model(request):
        if not request.schema:
            return CHOICE
        reads = "facts" in request.schema["properties"]
        return echo(labels=["knowledge:decision"])(request) if reads else {"creates": []}

    if with_llm:
        with scripted_llm(model):
            session()
    else:
        session()


def test_a_dry_run_extracts_under_draft_settings_and_stores_nothing(call):
    body = {"content": CHOICE, "retain_mission": "Only choices.", "entity_labels": [KNOWLEDGE]}
    plain = call.ok("POST", "memories/dry-run-extract", body)
    with scripted_llm(echo(" Ines chose it.", labels=["knowledge:decision"])) as requests:
        read = call.ok("POST", "memories/dry-run-extract", body)

    assert [fact["text"] for fact in plain["facts"]] == [CHOICE] and "No LLM" in plain["notes"][0]
    assert read["facts"][0]["tags"] == ["knowledge:decision"] and read["usage"]["total_tokens"] > 0
    assert read["chunks"] == [{"text": CHOICE, "fact_count": 1}]
    assert "Only choices." in requests[0].messages[0]["content"] and not Bank.objects.exists()
    assert caller(read_only=True)("POST", "memories/dry-run-extract", body).status_code == 404
    assert "at most 100,000" in call.refused("POST", "memories/dry-run-extract", {"content": "a " * 60_000})


@pytest.mark.parametrize("operation", ["retain", "consolidation", "reflect"])
def test_the_previewed_prompt_is_the_one_that_is_sent(call, operation):
    api.configure_bank("acme", mission="Advise the team.", retain_default_strategy="git", **SETTINGS)
    system, _ = call.ok("POST", "prompts/preview", {"operation": operation})["messages"]
    with scripted_llm(echo(), {"creates": []}, "Postgres.") as requests:
        api.retain("acme", CHOICE)
        drain()
        call.ok("POST", "reflect", {"query": "billing"})

    previewed = "".join(block["text"] for block in system["blocks"])
    assert previewed in [request.messages[0]["content"] for request in requests]
    assert "verbatim" in call.ok("POST", "prompts/preview", {"strategy": "raw"})["skipped_reason"]


def test_the_first_strategy_that_matches_takes_a_scope(call):
    for tags in (["team:a"], ["team:b", "vip"], ["other"]):
        api.retain("acme", [CHOICE, CHOICE], tags=tags)
    drain()
    drafts = [{"scopes": [{"tags": [tag]}], "observations_mission": "Brief."} for tag in ("vip", "team:*")]

    preview = call.ok("POST", "consolidation-strategies/preview", {"strategies": drafts})

    [rule] = preview["strategies"][1]["rules"]
    assert (rule["match_count"], rule["taken_count"], preview["strategies"][1]["claimed_count"]) == (2, 1, 1)
    assert [scope["tags"] for scope in preview["default"]["samples"]] == [["other"]]


def test_the_banks_default_observation_scopes_apply_to_items_that_name_none(call):
    call.ok("PATCH", "config", {"updates": {"default_observation_scopes": "shared"}})
    items = [{"content": "The kiln is hot."}, {"content": CHOICE, "observation_scopes": "per_tag"}]
    call.ok("POST", "memories", {"items": items})
    assert set(MemoryUnit.objects.values_list("observation_scopes", flat=True)) == {"shared", "per_tag"}


def test_python_previews_a_text_as_it_would_retain_it(db):
    [(passage, [fact])] = api.preview_extraction("acme", "The depot shuts at six.").passages
    assert passage.text == fact.text == "The depot shuts at six."
    with pytest.raises(InvalidInput, match="one item"):
        api.preview_extraction("acme", ["The depot shuts at six."])
    assert not Bank.objects.exists()
