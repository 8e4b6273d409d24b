"""Strategies, labels, parallel calls and reprocessing."""

import io
import json
import threading

import pytest

from consolidation.api import export_bank, import_bank
from memory import api
from memory.errors import InvalidInput, ProviderError
from memory.models import AsyncOperation, LLMCall, MemoryUnit, Passage
from memory.providers.llm import Reply
from memory.testing import drain, run_next, scripted_llm

pytestmark = pytest.mark.django_db

KNOWLEDGE = {
    "key": "knowledge",
    "type": "multi-values",
    "tag": True,
    "description": "What kind of knowledge it is.",
    "values": [{"value": "decision", "description": "A choice that was made."}, {"value": "gotcha"}],
}
STRATEGIES = {
    "git": {"retain_extraction_mode": "custom", "retain_custom_instructions": "Keep only reasons."},
    "chat": {"retain_extraction_mode": "verbose", "retain_mission": "Track decisions."},
    "raw": {"retain_extraction_mode": "chunks"},
    "small": {"retain_chunk_size": 10},
}
CHOICE = "Ines chose Postgres for billing."


def shown(request):
    return json.loads(request.messages[1]["content"])["passages"]


def echo(suffix="", **more):
    """Each passage as one fact."""
    return lambda request: {
        "facts": [{"passage": p["passage"], "text": p["text"] + suffix, **more} for p in shown(request)]
    }


def crates(count, **item):
    return [
        {"content": f"Crate {n} holds copper wire.", "document_id": "stock", **item} for n in range(count)
    ]


def facts():
    return MemoryUnit.objects.facts().filter(search_only=False).order_by("position")


@pytest.fixture(autouse=True)
def bank():
    return api.configure_bank(
        "acme", retain_strategies=STRATEGIES, retain_default_strategy="chat", enable_observations=False
    )


@pytest.mark.parametrize("background", [False, True])
def test_each_item_is_read_under_its_strategy_or_the_default_one(background):
    items = [{"content": f"{CHOICE} {name}", "strategy": name} for name in ("git", None, "raw")]
    with scripted_llm(echo()) as requests:
        api.retain("acme", items, document_id="notes", background=background)
        drain()
    told = {shown(request)[0]["text"].split()[-1]: request.messages[0]["content"] for request in requests}

    assert told.keys() == {"git", "None"} and facts().count() == 3
    assert "Keep only reasons." in told["git"] and "Track decisions." not in told["git"]
    assert "Track decisions." in told["None"] and "Leave out no detail" in told["None"]


def test_an_unknown_strategy_is_refused_with_the_known_ones():
    with pytest.raises(InvalidInput, match=r"'gti' cannot be.*git"):
        api.retain("acme", CHOICE, strategy="gti")
    assert not Passage.objects.exists()


@pytest.mark.parametrize(("size", "calls"), [(None, 2), (12_000, 1), (90, 15)])
def test_the_chunk_size_sets_how_much_one_call_reads(size, calls):
    api.configure_bank("acme", retain_chunk_size=size)
    with scripted_llm(echo()) as requests:
        api.retain("acme", crates(45))
    assert len(requests) == calls and facts().count() == 45


@pytest.mark.parametrize(
    "labels", [["Knowledge:Decision", "knowledge:secret", "customer:9"], {"knowledge": ["decision"]}]
)
def test_only_the_banks_own_labels_become_tags_and_they_outlive_retagging(labels):
    api.configure_bank("acme", entity_labels=[KNOWLEDGE])
    with scripted_llm(echo(labels=labels)) as requests:
        api.retain("acme", CHOICE, document_id="adr", tags=["a"])
        assert facts().get().tags == ["a", "knowledge:decision"]
        api.retain("acme", CHOICE, document_id="adr", tags=["z"])
    assert len(requests) == 1 and "A choice that was made." in requests[0].messages[0]["content"]
    assert facts().get().tags == ["knowledge:decision", "z"]
    api.update_document("acme", "adr", tags=["c"])
    assert facts().get().tags == ["c", "knowledge:decision"]
    assert api.recall("acme", "billing", tags=["knowledge:decision"], tags_match="all_strict").results


def test_forgetting_by_a_labels_tag_leaves_the_passages_other_fact():
    api.configure_bank("acme", entity_labels=[KNOWLEDGE])
    other = "Tomas likes green tea."
    with scripted_llm({"facts": [{"text": CHOICE, "labels": ["knowledge:decision"]}, {"text": other}]}):
        api.retain("acme", f"{CHOICE} {other}", tags=["a"])
    api.forget("acme", tags=["knowledge:decision"])
    assert facts().get().text == other and list(Passage.objects.values_list("text", "tags")) == [
        (other, ["a"])
    ]


def test_labels_without_tag_are_entities_and_free_form_names_can_be_turned_off():
    groups = [
        {**KNOWLEDGE, "type": "value", "tag": False},
        {"key": "who", "type": "map", "fields": {"name": {"type": "text"}}},
    ]
    api.configure_bank("acme", entity_labels=groups, entities_allow_free_form=False)
    labels = ["knowledge:gotcha", "knowledge:decision", "who:name:Ines"]
    with scripted_llm(echo(labels=labels, entities=[{"name": "Postgres"}])):
        api.retain("acme", CHOICE)
    fact = facts().get()
    assert fact.tags == [] and {e.name for e in fact.entities.all()} == {"knowledge:gotcha", "who:name:ines"}


def test_a_documents_calls_run_side_by_side_up_to_the_limit(settings):
    settings.HINDSIGHT_LLM_CONCURRENCY = 3
    together, running = threading.Barrier(3, timeout=20), threading.BoundedSemaphore(3)

    def reply(request):
        assert running.acquire(blocking=False)
        together.wait()
        running.release()
        return echo()(request)

    with scripted_llm(reply):
        api.retain("acme", crates(6, strategy="small"))
    assert [fact.text for fact in facts()] == [item["content"] for item in crates(6)]


def test_parallel_calls_keep_to_a_cap_that_has_room_for_one_at_a_time():
    api.configure_bank("acme", daily_token_cap=6000)

    def reply(request):
        assert LLMCall.objects.today().tokens() <= 6000
        return Reply(json.dumps(echo()(request)), input_tokens=100, output_tokens=20)

    with scripted_llm(reply):
        assert api.retain("acme", crates(8, strategy="small")).facts_added == 8


def test_one_refused_call_loses_none_of_those_beside_it():
    def reply(request):
        return ProviderError("Refused.") if "Crate 1 " in shown(request)[0]["text"] else echo()(request)

    with scripted_llm(reply), pytest.raises(ProviderError, match="The text is stored"):
        api.retain("acme", crates(4, strategy="small"))
    assert [fact.position for fact in facts()] == [0, 2, 3]


def test_reprocessing_applies_a_new_llm_and_keeps_every_kind_of_correction():
    api.retain("acme", crates(7, strategy="git"))
    old = list(facts())
    api.update_memory("acme", old[0].pk, text="Crate 0 holds brass.")
    api.update_memory("acme", old[1].pk, invalidated=True)
    api.update_memory("acme", old[2].pk, occurred_start="2020-01-01", occurred_end="2020-01-02")
    api.delete_memories("acme", memory_ids=[old[3].pk])
    api.supersede("acme", old[4].pk, by=old[5].pk)
    export_bank("acme", archive := io.BytesIO())
    api.delete_bank("acme")
    archive.seek(0)
    import_bank(archive)
    before = list(facts().values_list("pk", "text")[:5])

    with scripted_llm(echo(" It is wire.")) as requests:
        sent = api.reprocess_document("acme", "stock")
        drain(raise_errors=True)

    *kept, new = facts().values_list("pk", "text")
    assert kept == before and new[1] == "Crate 6 holds copper wire. It is wire."
    assert "Keep only reasons." in requests[0].messages[0]["content"]
    result = AsyncOperation.objects.get(pk=sent.operation_id).result
    assert result == {"facts_added": 2, "facts_removed": 1, "passages_replaced": 1}


def test_reprocessing_that_finds_the_same_facts_changes_nothing():
    api.retain("acme", f"{CHOICE} It went live on 3 May 2024.", document_id="adr")
    before = list(facts().values())
    api.reprocess_document("acme", "adr")
    drain(raise_errors=True)
    assert list(facts().values()) == before


def test_a_correction_made_while_the_llm_reads_wins(monkeypatch):
    api.retain("acme", CHOICE, document_id="adr")
    api.reprocess_document("acme", "adr")

    def correct(vectors, texts):
        monkeypatch.undo()
        api.update_memory("acme", facts().get().pk, text="Ines chose MySQL for billing.")

    monkeypatch.setattr("memory.index.indexing.Vectors.add", correct)
    with scripted_llm(echo(" Ines chose it.")):
        run_next(raise_errors=True)
    assert facts().get().text == "Ines chose MySQL for billing."


def test_a_bad_reply_keeps_the_old_facts_until_a_retry_works():
    api.retain("acme", CHOICE, document_id="adr")
    sent = api.reprocess_document("acme", "adr")
    with scripted_llm({"unrelated": 1}):
        drain()
    assert AsyncOperation.objects.get(pk=sent.operation_id).status == "failed"
    assert facts().get().text == CHOICE

    api.retry_operation(sent.operation_id)
    with scripted_llm(echo(" Ines chose it.")):
        drain(raise_errors=True)
    assert facts().get().text == f"{CHOICE} Ines chose it."
