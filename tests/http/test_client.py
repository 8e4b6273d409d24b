"""The real hindsight-client against a live server. It parses every reply into its own models."""

import uuid
from datetime import UTC, datetime

import pytest
from django.utils import timezone
from hindsight_client_api import AuditApi, models
from hindsight_client_api.exceptions import ApiException

from memory import testing
from memory.models import AsyncOperation, Bank, Document, MemoryUnit, ObservationHistory

MARCH = datetime(2025, 3, 1, 9, 30, tzinfo=UTC)


def texts(reply):
    return sorted(row.text for row in getattr(reply, "results", None) or getattr(reply, "items", []))


def failure(function, *arguments, **options):
    with pytest.raises(ApiException) as raised:
        function(*arguments, **options)
    return raised.value


def repeat(hs, text="The depot shuts at six.", **options):
    hs.retain_batch("acme", [{"content": text, "document_id": name, **options} for name in ("a", "b")])
    testing.drain()


def test_what_is_retained_is_recalled_with_its_attributes(hs):
    about = {"context": "call", "document_id": "notes/1", "metadata": {"by": "phone"}, "tags": ["depot"]}
    entities = [{"text": "North Depot", "type": "place"}]
    sent = hs.retain("acme", "The depot shuts at six.", timestamp=MARCH, entities=entities, **about)
    hs.retain("acme", [{"type": "text", "text": "The cafe sells soup."}], timestamp="unset")

    found = hs.recall(
        "acme", "When does the depot shut?", include_entities=True, include_chunks=True, trace=True
    )

    assert (sent.success, sent.items_count, sent.var_async) == (True, 1, False)
    hit = found.results[0]
    assert (hit.text, hit.type, hit.mentioned_at) == ("The depot shuts at six.", "world", MARCH.isoformat())
    assert {name: getattr(hit, name) for name in about} == about
    assert "North Depot" in hit.entities and "North Depot" in found.entities
    assert found.chunks[hit.chunk_id].text == hit.text
    assert hit.id in found.trace["signals"]
    assert hs.recall("acme", "depot").entities is None


def test_recall_obeys_its_filters_and_budgets(hs):
    for tags in (["a"], ["b"], ["a", "b"], []):
        hs.retain("acme", f"Gate {'-'.join(tags) or 'none'} is open.", tags=tags)

    def gates(**options):
        return [text.split()[1] for text in texts(hs.recall("acme", "Which gate is open?", **options))]

    assert gates(tags=["a"]) == ["a", "a-b", "none"]
    assert gates(tags=["a", "b"], tags_match="all_strict") == ["a-b"]
    assert gates(tags=[], tags_match="exact") == ["none"]
    assert gates(tag_groups=[{"and": [{"tags": ["a"]}, {"not": {"tags": ["b"]}}]}]) == ["a"]
    assert gates(types=["experience"]) == gates(max_tokens=0) == gates(min_scores={"semantic": 1.1}) == []
    window = {"start": MARCH, "end": datetime(2025, 4, 1, tzinfo=UTC)}
    assert (
        len(gates(temporal_window=window, query_timestamp=MARCH.isoformat(), prefer_observations=True)) == 4
    )
    [chunk] = hs.recall("acme", "gate", include_chunks=True, max_chunk_tokens=2).chunks.values()
    assert chunk.truncated and chunk.text.startswith("Gate") and not chunk.text.endswith("open.")


def test_source_facts_stay_inside_the_callers_scope_and_budget(hs):
    items = [
        {"content": "The depot shuts at six.", "tags": [tag], "observation_scopes": "shared"} for tag in "ab"
    ]
    hs.retain_batch("acme", items)
    testing.drain()
    options = {"types": ["observation"], "include_source_facts": True}

    whole = hs.recall("acme", "depot", **options)
    scoped = hs.recall("acme", "depot", tags=["a"], **options)
    tight = hs.recall("acme", "depot", max_source_facts_tokens=1, **options)

    assert (
        sorted(whole.results[0].source_fact_ids) == sorted(whole.source_facts)
        and len(whole.source_facts) == 2
    )
    assert [fact.tags for fact in scoped.source_facts.values()] == [["a"]]
    assert (tight.source_facts, tight.source_facts_truncated) == ({}, True)


def test_a_resent_background_retain_is_stored_once(hs, wait):
    key = str(uuid.uuid4())
    for _ in range(2):
        assert hs.retain("acme", "The kiln is hot.", retain_async=True, operation_id=key).operation_id == key
        testing.drain()

    status = wait(hs.operations.get_operation_status("acme", key))
    assert (status.status, status.result_metadata["facts_added"]) == ("completed", 1)
    assert texts(hs.list_memories("acme")) == ["The kiln is hot."]


def test_operations_are_listed_cancelled_retried_and_deleted(hs, wait):
    key, ops = (
        hs.retain("acme", "The kiln is hot.", document_id="kiln", retain_async=True).operation_id,
        hs.operations,
    )

    [listed] = wait(ops.list_operations("acme", status="pending", type="batch_retain")).operations
    assert (listed.id, listed.items_count, listed.document_id) == (key, 1, "kiln")
    assert "kiln is hot" in str(
        wait(ops.get_operation_status("acme", key, include_payload=True)).task_payload
    )
    assert failure(wait, ops.delete_operation("acme", key)).status == 409
    wait(ops.cancel_operation("acme", key))
    testing.drain()
    assert not MemoryUnit.objects.exists()
    wait(ops.retry_operation("acme", key))
    testing.drain()
    assert MemoryUnit.objects.count() == 1
    wait(ops.delete_operation("acme", key))
    assert wait(ops.get_operation_status("acme", key)).status == "not_found"


def test_reflect_answers_with_its_sources(hs):
    hs.retain("acme", "The depot shuts at six.", tags=["depot"], metadata={"by": "phone"})
    hs.retain("acme", "The depot has a secret door.", tags=["private"])

    answer = hs.reflect(
        "acme", "When does the depot shut?", tags=["depot"], include_facts=True, include_tool_calls=True
    )

    assert "shuts at six" in answer.text and "secret" not in answer.text
    assert [fact.text for fact in answer.based_on.memories] == ["The depot shuts at six."]
    assert answer.trace is not None and answer.usage.total_tokens == 0
    assert hs.reflect("acme", "When does the depot shut?").based_on is None


def test_banks_are_configured_listed_counted_and_deleted(hs, wait):
    made = hs.create_bank("a b é", name="Acme", mission="Help.", disposition={"skepticism": 5})
    assert (made.bank_id, made.mission, made.disposition.skepticism) == ("a b é", "Help.", 5)
    assert wait(hs.banks.update_bank("a b é", models.CreateBankRequest(name="Acme Ltd"))).mission == "Help."
    changed = hs.update_bank_config("a b é", retain_extraction_mode="chunks", enable_text_search=True)
    assert changed["overrides"] == {
        "reflect_mission": "Help.",
        "disposition_skepticism": 5,
        "retain_extraction_mode": "verbatim",
    }
    Bank.objects.update(daily_token_cap=5)
    assert (
        hs.reset_bank_config("a b é")["overrides"] == wait(hs.banks.get_bank_config("a b é")).overrides == {}
    )
    assert Bank.objects.values_list("name", "daily_token_cap").get() == ("Acme Ltd", 5)

    repeat(hs, entities=[{"text": "Depot"}])
    assert [(b.bank_id, b.fact_count) for b in wait(hs.banks.list_banks()).banks] == [
        ("acme", 3),
        ("a b é", 0),
    ]
    assert wait(hs.banks.list_banks(q="LTD")).total == 1
    stats = wait(hs.banks.get_agent_stats("acme"))
    assert (stats.nodes_by_fact_type, stats.total_documents) == ({"world": 2, "observation": 1}, 2)
    assert stats.links_breakdown["world"]["entity"] == 2
    assert hs.delete_bank("acme").deleted_count == 3
    assert failure(hs.recall, "acme", "depot").status == 404


def test_memories_are_filtered_corrected_and_cleared(hs, wait):
    hs.retain("acme", "The kiln is hot.", timestamp=MARCH, document_id="kiln", tags=["a"])
    hs.retain("acme", "100% of the clay is wet.", context="Studio log", entities=[{"text": "Clay"}])
    kiln, clay = "The kiln is hot.", "100% of the clay is wet."
    [entity] = [e for e in wait(hs.entities.list_entities("acme")).items if e.canonical_name == "Clay"]

    assert [row.text for row in hs.list_memories("acme").items] == [clay, kiln]
    page = hs.list_memories("acme", limit=1, offset=1)
    assert (texts(page), page.total) == ([kiln], 2)
    for options in ({"search_query": "%"}, {"search_query": "STUDIO"}, {"entity_id": entity.id}):
        assert texts(hs.list_memories("acme", **options)) == [clay]
    for options in (
        {"document_id": "kiln"},
        {"tags": ["a"], "tags_match": "any_strict"},
        {"time_field": "mentioned_at", "start_date": MARCH.isoformat(), "end_date": "2025-03-02"},
    ):
        assert texts(hs.list_memories("acme", **options)) == [kiln]

    pk = hs.list_memories("acme", document_id="kiln").items[0].id
    edit = models.UpdateMemoryRequest(text="The kiln is cold.", entities=["Kiln"])
    assert wait(hs.memory.update_memory("acme", pk, edit))["entities"] == ["Kiln"]
    assert hs.recall("acme", "cold kiln").results[0].id == pk
    wait(
        hs.memory.update_memory("acme", pk, models.UpdateMemoryRequest(state="invalidated", reason="Wrong."))
    )
    assert pk not in [hit.id for hit in hs.recall("acme", "cold kiln").results]
    assert hs.list_memories("acme", state="invalidated").items[0].invalidation_reason == "Wrong."
    assert wait(hs.memory.clear_bank_memories("acme", type="experience")).deleted_count == 0
    assert wait(hs.memory.clear_bank_memories("acme")).deleted_count == 2


def test_observations_show_their_sources_and_are_derived_again_once_cleared(hs, wait):
    repeat(hs, tags=["depot"])
    [observation] = hs.list_memories("acme", type="observation").items
    fact = observation.source_memory_ids[0]
    ObservationHistory.objects.record(MemoryUnit.objects.get(pk=observation.id), added_sources=[fact])

    assert (
        len(wait(hs.memory.get_memory("acme", observation.id))["source_memories"])
        == observation.proof_count
        == 2
    )
    entry = wait(hs.memory.get_observation_history("acme", observation.id))[0]
    assert (entry["previous_text"], entry["source_facts"][0]["id"]) == (observation.text, fact)
    assert [(s.tags, s.count) for s in wait(hs.memory.list_observation_scopes("acme")).scopes] == [
        (["depot"], 1)
    ]
    assert wait(hs.memory.clear_memory_observations("acme", fact)).deleted_count == 1
    assert hs.list_memories("acme", consolidation_state="pending").total == 2
    assert wait(hs.banks.trigger_consolidation("acme")).deduplicated
    testing.drain()
    assert wait(hs.banks.clear_observations("acme")).deleted_count == 1
    MemoryUnit.objects.update(consolidation_failed_at=timezone.now())
    assert hs.list_memories("acme", consolidation_state="failed").total == 2
    assert wait(hs.banks.recover_consolidation("acme")).retried_count == 2
    scoped = wait(
        hs.banks.trigger_consolidation(
            "acme", consolidation_request=models.ConsolidationRequest(observation_scopes=[["depot"]])
        )
    )
    assert AsyncOperation.objects.get(pk=scoped.operation_id).task_payload["observation_scopes"] == [
        ["depot"]
    ]


def test_documents_with_slashes_in_their_ids_are_read_retagged_and_deleted(hs, wait):
    name, docs = "logs/2025/a b.txt", hs.documents
    hs.retain("acme", "The kiln is hot.", document_id=name, metadata={"by": "Ana"})
    hs.retain("acme", "The clay is wet.", document_id=name, update_mode="append")
    hs.retain("acme", "Other.", document_id="other")

    document = wait(docs.get_document("acme", name))
    assert (document.original_text, document.memory_unit_count) == ("The kiln is hot.\nThe clay is wet.", 2)
    [listed] = wait(docs.list_documents("acme", q="CLAY")).items
    assert (listed.id, listed.matched_fields, listed.document_metadata) == (
        name,
        ["original_text"],
        {"by": "Ana"},
    )
    assert (listed.text_length, listed.memory_unit_count) == (len(document.original_text), 2)
    chunks = wait(docs.list_document_chunks("acme", name)).items
    assert wait(docs.get_chunk(chunks[1].chunk_id)).chunk_text == "The clay is wet."
    wait(docs.update_document("acme", name, models.UpdateDocumentRequest(tags=["pots"])))
    assert [row.id for row in wait(docs.list_documents("acme", tags=["pots"])).items] == [name]
    assert wait(docs.list_documents("acme", end_date="2020-01-01")).total == 0
    assert wait(docs.delete_document("acme", name)).memory_units_deleted == 2
    assert failure(wait, docs.get_document("acme", name)).status == 404


def test_entities_and_tags_are_counted_inside_the_scope(hs, wait):
    for tags in (["user:ana"], ["user:bo", "[x]"], ["user:bo"]):
        hs.retain("acme", "it shuts at six.", tags=tags, entities=[{"text": "Depot"}])

    [entity] = wait(hs.entities.list_entities("acme")).items
    assert (entity.canonical_name, entity.mention_count) == ("Depot", 3)
    assert wait(hs.entities.get_entity("acme", entity.id, tags=["user:bo"])).mention_count == 2
    assert wait(hs.entities.list_entities("acme", tag_groups='[{"tags": ["user:cy"]}]')).total == 0
    assert failure(wait, hs.entities.get_entity("acme", entity.id, tags=["user:cy"])).status == 404
    for pattern, expected in [("USER:*", [("user:bo", 2), ("user:ana", 1)]), ("[x]", [("[x]", 1)])]:
        assert [
            (row.tag, row.count) for row in wait(hs.memory.list_tags("acme", q=pattern)).items
        ] == expected


def test_a_mental_model_lives_its_whole_life(hs, wait):
    hs.retain("acme", "The depot shuts at six.", tags=["depot"])
    group = models.MentalModelTriggerInputTagGroupsInner.from_dict({"not": {"tags": ["old"]}})
    trigger = {"refresh_after_consolidation": True, "tag_groups": [group]}
    made = hs.create_mental_model(
        "acme", "Depot", "What of the depot?", tags=["depot"], id="depot", trigger=trigger
    )
    assert failure(hs.create_mental_model, "acme", "Again", "What?", id="depot").status == 409
    assert wait(hs.operations.get_operation_status("acme", made.operation_id)).mental_model_id == "depot"
    testing.drain()

    model = hs.get_mental_model("acme", "depot")
    assert "shuts at six" in model.content and model.is_stale is False
    assert model.reflect_response["based_on"]["world"][0]["text"] == "The depot shuts at six."
    assert hs.list_mental_models("acme", tags=["depot"]).items[0].content is None
    assert hs.list_mental_models("acme", detail="content").items[0].content == model.content
    assert hs.list_mental_models("acme", tags=["cafe"]).total == 0
    assert wait(hs.memory.list_tags("acme", source="mental_models")).items[0].tag == "depot"

    changed = hs.update_mental_model("acme", "depot", trigger={"refresh_cron": "0 3 * * *"}).trigger
    assert (changed.refresh_cron, changed.refresh_after_consolidation) == ("0 3 * * *", False)
    assert len(changed.tag_groups) == 1
    assert (
        hs.update_mental_model("acme", "depot", trigger={"refresh_cron": None}).trigger.refresh_cron is None
    )

    hs.retain("acme", "The depot has a new roof.", tags=["depot"])
    preview = hs.dry_run_refresh_mental_model("acme", "depot")
    assert "new roof" in preview.diff and preview.would_persist
    assert hs.get_mental_model("acme", "depot").is_stale
    hs.refresh_mental_model("acme", "depot", mode="full")
    testing.drain()
    assert "new roof" in hs.get_mental_model("acme", "depot").content
    assert hs.get_mental_model_history("acme", "depot")[0]["previous_content"] == model.content
    assert hs.clear_mental_model("acme", "depot").content == ""
    hs.delete_mental_model("acme", "depot")
    assert failure(hs.get_mental_model, "acme", "depot").status == 404


def test_directives_are_created_changed_and_deleted(hs, wait):
    made = hs.create_directive("acme", "Tone", "Be brief.", tags=["a"])
    hs.create_directive("acme", "First", "Cite sources.", priority=5)

    assert [row.name for row in hs.list_directives("acme").items] == ["First", "Tone"]
    assert [row.name for row in hs.list_directives("acme", tags=["b"]).items] == ["First"]
    assert hs.update_directive("acme", made.id, is_active=False).content == "Be brief."
    assert (
        hs.list_directives("acme").total,
        wait(hs.directives.list_directives("acme", active_only=False)).total,
    ) == (1, 2)
    hs.delete_directive("acme", made.id)
    assert failure(hs.get_directive, "acme", made.id).status == 404


def test_each_uploaded_file_gets_an_operation(hs, tmp_path):
    (note := tmp_path / "note.md").write_text("The café shuts at six.", encoding="utf-16")
    (rows := tmp_path / "rows.csv").write_text("text;date\nThe kiln is hot.;03/04/2025\n")

    unclear = failure(hs.retain_files, "acme", [note, rows])
    assert (
        unclear.status == 422
        and "rows.csv" in unclear.body
        and "`date_order` in files_metadata" in unclear.body
    )
    assert not Bank.objects.exists()

    about = [{"document_id": "note", "tags": ["cafe"]}, {"date_order": "dmy"}]
    assert len(hs.retain_files("acme", [note, rows], files_metadata=about).operation_ids) == 2
    testing.drain()
    assert Document.objects.get(external_id="note", tags=["cafe"]).text == "The café shuts at six."
    assert hs.list_memories("acme", search_query="kiln").items[0].mentioned_at.startswith("2025-04-03")


def test_the_client_reads_the_version_and_our_errors(hs, wait):
    assert hs.get_version().api_version == "1.1.0"
    assert wait(hs.monitoring.get_liveness()).status == "alive"
    assert failure(wait, hs.webhooks.list_webhooks("acme")).status == 404
    assert "strategy" in failure(hs.retain, "acme", "Text.", strategy="fast").data.detail[0].msg
    assert failure(hs.retain, "acme", " ").data.detail[0].msg == "content is empty."


def test_the_client_manages_webhooks_and_reads_the_record(hs, wait):
    hs.retain("acme", "The depot shuts at six.", document_id="note")
    hook = wait(hs.webhooks.create_webhook("acme", {"url": "https://hooks.example/", "enabled": False}))
    assert [one.id for one in wait(hs.webhooks.list_webhooks("acme")).items] == [hook.id]
    assert wait(hs.webhooks.list_webhook_deliveries("acme", hook.id)).items == []
    assert wait(hs.webhooks.delete_webhook("acme", hook.id)).success
    audit = AuditApi(hs.webhooks.api_client)
    assert wait(audit.list_audit_logs("acme", action="retain")).items[0].transport == "http"
    assert wait(audit.audit_log_stats("acme")).buckets[-1].total
