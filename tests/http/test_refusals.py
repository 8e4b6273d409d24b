"""Bad input, limits, options that we lack, and failures."""

import io
import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError

from hindsight.api import urls
from hindsight.models import APIKey
from memory import api, errors
from memory.models import Bank, MemoryUnit


def item(**fields):
    return {"items": [{"content": "Text.", **fields}]}


def model(**trigger):
    return {"name": "N", "source_query": "Q", "trigger": trigger}


REFUSED = [
    ("POST", "memories", "{", "not JSON"),
    ("POST", "memories", b"\xff\xfe\xfd", "not JSON"),
    ("POST", "memories", "", "required"),
    ("POST", "memories", [], "dictionary"),
    ("POST", "memories", "[" * 100_000, "nested more than 64"),
    ("POST", "memories", "[" * 65 + "]" * 65, "nested more than 64"),
    ("POST", "memories", [0] * 1_000_001, "more than 1,000,000 values"),
    ("POST", "memories", {"items": []}, "at least 1"),
    ("POST", "memories", {"items": [{"content": "a"}] * 10_001}, "10,000"),
    ("POST", "memories", item(tags=[str(n) for n in range(101)]), "the limit is 100"),
    ("POST", "memories", item(timestamp="2025-03-01T09:00+23:00"), "no time zone"),
    ("POST", "memories", item(timestamp="soon"), "ISO 8601"),
    ("POST", "memories", item(metadata={"n": float("nan")}), "not JSON data"),
    ("POST", "memories", item(content=[{"type": "image", "source": {}}]), "only text blocks"),
    ("POST", "memories", item(strategy="fast"), "'strategy'"),
    ("POST", "memories", {**item(), "operation_id": "7"}, "not a UUID"),
    ("POST", "memories/recall", {"query": " "}, "empty"),
    ("POST", "memories/recall", {"query": "a", "min_scores": {"reranker": 0.5}}, "'reranker'"),
    ("POST", "memories/recall", {"query": "a", "tag_groups": [{"tags": ["a"], "resolve": "fuzzy"}]}, "fuzzy"),
    ("POST", "memories/recall", {"query": "a", "tag_groups": [{"and": []}]}, "tag group"),
    ("POST", "reflect", {"query": "a", "only_from": "yesterday"}, "does not support"),
    ("POST", "reflect", {"query": "a", "response_schema": {"type": "array"}}, "describe an object"),
    ("POST", "reflect", {"query": "a", "response_schema": {"type": "object"}}, "needs an LLM"),
    ("POST", "mental-models", model(full_refresh_cron="0 3 * * *"), "'full_refresh_cron'"),
    ("POST", "mental-models", model(refresh_cron="often"), "cron line"),
    ("POST", "mental-models", model(refresh_cron="0 3 * * *", refresh_after_consolidation=True), "not both"),
    ("POST", "directives", {"name": "N", "content": "C", "priority": 2**40}, "priority"),
    ("PUT", "", {"store_document_text": False}, "store_document_text is true"),
    ("PUT", "", {"memory_defense": {"enabled": True}}, "memory_defense"),
    ("PUT", "", {"consolidation_strategies": [{"max_observations_per_scope": 3}]}, "per_scope"),
    ("PUT", "", {"retain_strategies": {"a": {"store_document_text": False}}}, "field of a retain strategy"),
    ("PUT", "", {"retain_strategies": {"a": {"retain_chunk_size": "big"}}}, "whole number"),
    ("PUT", "", {"entity_labels": [{"key": "k", "values": ["a"]}]}, "must be an object"),
    ("PUT", "", {"knowledge_page_default_trigger": {"mode": "half"}}, "'delta'"),
    ("PATCH", "config", {"updates": {"enable_text_search": False}}, "true for every bank"),
    ("PATCH", "config", {"updates": {"daily_token_cap": 10**9}}, "'daily_token_cap'"),
    ("DELETE", "memories?tags=old", None, "parameter 'tags'"),
    ("DELETE", "memories", {"tags": ["old"]}, "no body"),
    ("DELETE", "memories?type=", None, "'world'"),
    ("GET", "memories/list?q=%00", None, "NUL"),
    ("GET", "mental-models/a%00", None, "NUL"),
    ("GET", "memories/list?limit=10001", None, "10000"),
    ("GET", "memories/list?" + "tags=a&" * 2000, None, "number of GET/POST parameters"),
    ("GET", "documents?start_date=2025-02-01&end_date=2025-01-01", None, "after"),
    ("GET", "entities?tag_groups={", None, "tag_groups is not JSON"),
]


@pytest.mark.parametrize(("method", "path", "body", "cause"), REFUSED, ids=[case[3] for case in REFUSED])
def test_bad_input_is_refused_with_its_cause_and_changes_nothing(call, method, path, body, cause):
    api.retain("acme", "The kiln is hot.")
    assert cause in call.refused(method, path, body)
    assert MemoryUnit.objects.count() == 1


def test_every_route_but_those_that_create_answers_404_for_an_unknown_bank(call, acme):
    creating = {"retain", "retain_files", "put_bank", "create_mental_model", "create_directive"}
    creating |= {
        "update_config",
        "reflect",
        "create_page",
        "create_folder",
        "import_template",
        "create_webhook",
    }
    creating |= {"dry_run_extract", "preview_prompt"}  # They try out a bank that is not stored.
    creating |= {"import_transfer"}  # It needs an upload.
    bodies = {
        "recall": {"query": "a"},
        "update_document": {"tags": []},
        "preview_strategies": {"strategies": []},
    }
    bodies |= {"supersede_memory": {"id": "a"}}
    bodies |= {"create_alias": {"alias": "a"}, "update_alias": {"primary": True}}
    queries = {"search_pages": "?q=a", "clone_bank": "?target_bank_id=a"}
    for template, methods in urls.api.get_openapi_schema()["paths"].items():
        for method, operation in methods.items():
            if "{bank_id}" in template and (name := operation["operationId"]) not in creating:
                reply = call(
                    method.upper(),
                    template.format(**{**acme, "bank_id": "no"}) + queries.get(name, ""),
                    bodies.get(name, {}),
                )
                assert reply.status_code == 404 and "no bank 'no'" in reply.json()["detail"], name
    assert Bank.objects.count() == 1


def test_a_load_balancer_may_probe_with_head(client, db):
    assert [client.head(path).status_code for path in ("/health", "/metrics")] == [200, 401]


@pytest.mark.parametrize("ending", ["history", "chunks", "reprocess"])
def test_a_document_whose_id_ends_like_a_route_is_read_and_deleted(call, ending):
    api.retain("acme", "Text.", document_id=f"chat/{ending}")
    assert call.ok("GET", f"documents/chat%2F{ending}")["original_text"] == "Text."
    assert call.ok("GET", f"documents/chat%2F{ending}/chunks")["total"] == 1
    assert call.ok("DELETE", f"documents/chat%2F{ending}")["memory_units_deleted"] == 1


def test_unknown_paths_and_methods_answer_in_json(call):
    assert call("GET", "nothing").status_code == 404 and call("GET", "nothing").json()["detail"]
    assert call("PUT", "reflect").json() == {"detail": "This path takes POST, not PUT."}


def test_what_is_left_for_later_answers_501_and_is_in_the_docs(call):
    docs = (Path(__file__).parents[2] / "docs/http.md").read_text()
    for feature, routes in urls.UNSUPPORTED.items():
        for route in routes:
            reply = call("POST", re.sub("<.*>", "x", route))
            assert reply.status_code == 501 and feature in reply.json()["detail"]
            assert f"`{re.sub('<.*>', '*', route)}`" in docs


def test_unstorable_characters_are_cleaned_and_any_metadata_comes_back_as_text(call):
    call.ok(
        "POST", "memories", item(content="Kiln a\0b \ud800", tags=["t\0"], metadata={"k\0": [1], "s": "x"})
    )
    [hit] = call.ok("POST", "memories/recall", {"query": "kiln"})["results"]
    assert (hit["text"], hit["tags"], hit["metadata"]) == ("Kiln ab \ufffd", ["t"], {"k": "[1]", "s": "x"})


def test_the_body_limit_is_ours_and_not_the_projects(call, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 100
    assert call.ok("POST", "memories", json.dumps(item()).ljust(16_000_000))["success"]
    for path in ("memories", "/mcp/acme/"):
        reply = call("POST", path, json.dumps(item()).ljust(16_000_001))
        assert reply.status_code == 413 and "16 MB" in reply.json()["detail"]


def test_a_chunked_body_is_read_or_refused_but_never_taken_for_empty(call):
    def chunked(body, **server):
        meta = {"HTTP_TRANSFER_ENCODING": "chunked", "wsgi.input": io.BytesIO(body), **server}
        return call("POST", "memories", **meta).status_code

    body, gunicorn = json.dumps(item()).encode(), {"wsgi.input_terminated": True}
    assert (chunked(body), chunked(body, **gunicorn), chunked(body.ljust(16_000_001), **gunicorn)) == (
        411,
        200,
        413,
    )


@pytest.mark.parametrize(
    ("contents", "request_json", "cause"),
    [
        ([], "{}", "required"),
        ([b""], "{}", "empty"),
        ([b"a"], "nope", "request is not JSON"),
        ([b"a"], '{"parser": "iris"}', "markitdown"),
        ([b"a"], '{"files_metadata": [{}, {}]}', "2 entries for 1 files"),
        (
            [b"a", b"b"],
            '{"files_metadata": [{"document_id": "d"}, {"document_id": "d"}]}',
            "same document_id",
        ),
        ([b"a"] * 101, "{}", "number of files"),
    ],
)
def test_a_bad_upload_is_refused_whole(call, contents, request_json, cause):
    files = [SimpleUploadedFile("a.txt", content) for content in contents]
    reply = call.client.post("/v1/default/banks/acme/files/retain", {"files": files, "request": request_json})
    assert reply.status_code == 422 and cause in reply.text
    assert not Bank.objects.exists()


@pytest.mark.parametrize(
    ("error", "status", "shown"),
    [
        (errors.ProviderUnavailable("cause", retry_after=7), 503, True),
        (errors.BadReply("cause"), 502, True),
        (errors.SpendingCapReached("cause", datetime(2030, 1, 1, tzinfo=UTC)), 429, True),
        (errors.Misconfigured("cause"), 503, True),
        (OperationalError("password=cause"), 503, False),
        (KeyError("password=cause"), 500, False),
    ],
)
def test_failures_get_their_status_and_only_our_own_messages_are_shown(
    call, monkeypatch, error, status, shown
):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr(api, "recall", fail)
    reply = call("POST", "memories/recall", {"query": "a"})
    assert (reply.status_code, reply.json()["detail"] == "cause", "password" in reply.text) == (
        status,
        shown,
        False,
    )
    assert reply.get("Retry-After") == ("7" if isinstance(error, errors.ProviderUnavailable) else None)


def test_without_the_database_the_server_is_alive_but_not_ready(client, monkeypatch):
    def fail():
        raise OperationalError

    monkeypatch.setattr(APIKey.objects, "exists", fail)
    assert [client.get(f"/health{end}").status_code for end in ("", "/ready", "/live?_=1")] == [503, 503, 200]


def test_a_key_cannot_shed_a_token_cap_by_deleting_the_bank(call, acme):
    Bank.objects.update(daily_token_cap=10)
    assert call("DELETE", "").status_code == 403
    assert Bank.objects.get().daily_token_cap == 10


def test_an_empty_trace_id_is_no_filter(call):
    call.ok("PUT", "", {})
    assert call.ok("GET", "llm-requests?trace_id=")["items"] == []
    assert "UUID" in call.refused("GET", "llm-requests?trace_id=x")


def test_a_client_made_from_the_schema_changes_only_what_it_names_in_a_directive(call):
    fields = call.ok("GET", "/openapi.json")["components"]["schemas"]["DirectiveUpdate"]["properties"]
    defaults = {name: field.get("default") for name, field in fields.items()}
    made = call.ok(
        "POST", "directives", {"name": "Tone", "content": "Hi.", "priority": 3, "is_active": False}
    )
    changed = call.ok("PATCH", f"directives/{made['id']}", defaults | {"content": "Be brief."})
    assert (changed["priority"], changed["is_active"]) == (3, False)
