"""Who may call what. The table of routes comes from the URL patterns, so a new route cannot be left out."""

import json
import re
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from hindsight.api import urls
from hindsight.models import APIKey
from memory import api
from memory.models import Bank
from tests.http.conftest import Caller, caller, fill

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
OPEN = {"/health", "/health/live", "/health/ready", "/version"}
BODIES = {  # Of the POSTs that only read.
    **{end: {"query": "depot"} for end in ("/recall", "/reflect", "/dry-run-refresh")},
    "/health/llm": None,
    "/dry-run-extract": {"content": "The kiln is hot."},
    "/prompts/preview": {},
    "/consolidation-strategies/preview": {"strategies": []},
}
READING_POSTS = tuple(BODIES)


def paths(values):
    patterns = {f"/{route.pattern}" for route in urls.urlpatterns}
    return sorted(
        re.sub(r"<(?:\w+:)?(\w+)>", lambda m: str(values.get(m[1], "x")), path) for path in patterns
    )


def key_command(*arguments):
    call_command("hindsight_key", *arguments, stdout=(out := StringIO()))
    return out.getvalue()


def test_only_health_and_version_answer_without_a_valid_key(acme):
    key, revoked = APIKey.objects.issue()
    APIKey.objects.revoke()
    assert len(paths(acme)) > 70
    for secret in (None, revoked, key.digest, key.prefix, "é"):
        call = Caller(secret)
        assert {call("GET", path).status_code for path in OPEN} == {200}
        for path in set(paths(acme)) - OPEN:
            for method in METHODS:
                response = call(method, path)
                assert (response.status_code, response.get("WWW-Authenticate")) == (401, "Bearer"), path


def test_another_banks_key_is_refused_alike_whether_or_not_the_bank_exists(acme):
    call = caller(banks=["other"])
    for bank_id in ("acme", "acme-old", "nowhere"):
        inside = [path for path in paths({**acme, "bank_id": bank_id}) if f"/{bank_id}" in path]
        replies = {(r.status_code, r.content) for r in (call(m, path) for path in inside for m in METHODS)}
        assert len(inside) > 55 and replies == {(403, b'{"detail": "The API key is not for this bank."}')}
    assert call.ok("GET", "/v1/default/banks?q=acme")["total"] == 0
    assert call("GET", f"/v1/default/chunks/{acme['chunk_id']}").status_code == 404
    assert call("GET", f"/v1/default/files/download/{acme['key']}").status_code == 404
    assert call("GET", "/metrics").status_code == 403
    assert call.ok("POST", "/v1/default/banks/other/memories", {"items": [{"content": "Mine."}]})["success"]


def test_another_banks_ids_are_not_found_under_ones_own_bank(acme):
    api.configure_bank("other")
    call, tried = caller(banks=["other"]), 0
    for template, item in urls.api.get_openapi_schema()["paths"].items():
        for method in item if template.count("{") == 2 else ():
            response = call(method.upper(), template.format(**{**acme, "bank_id": "other"}), {})
            assert response.status_code in (404, 422) or response.json()["status"] == "not_found", template
            tried += response.status_code == 404
    assert tried >= 20


def test_a_read_only_key_reads_everything_and_writes_nothing(acme):
    call = caller(read_only=True, banks=["acme"])
    for template, item in urls.api.get_openapi_schema()["paths"].items():
        path = template.format(**acme)
        for method in map(str.upper, item):
            if path.endswith(READING_POSTS):
                call.ok(method, path, next(body for end, body in BODIES.items() if path.endswith(end)))
            elif method != "GET":
                assert call(method, path, {}).json() == {"detail": "The API key is read-only."}, path
            elif path != "/metrics":
                assert call(method, path + "?q=depot" * path.endswith("/search")).status_code == 200, path
    for path in paths(acme):  # A reading POST opens no other method on its path.
        for method in ("PUT", "PATCH", "DELETE") if path.endswith(READING_POSTS) else ():
            assert call(method, path).status_code in (403, 405)


def test_a_key_stays_limited_when_its_only_bank_is_deleted(acme):
    fill("other")
    call = caller(banks=["other"])
    call.ok("DELETE", "/v1/default/banks/other")
    assert call("GET", "stats").status_code == 403


def test_the_command_creates_lists_and_revokes_keys(db):
    secret = key_command("create").splitlines()[-1]
    limited = json.loads(
        key_command("create", "--bank", "a", "--bank", "b", "--read-only", "--name", "CI", "--json")
    )

    assert Caller(secret).ok("PUT", "", {})["bank_id"] == "acme"
    assert (limited["banks"], limited["read_only"]) == (["a", "b"], True)
    assert secret[-64:] not in str(APIKey.objects.values()) + key_command("list") + key_command(
        "list", "--json"
    )
    assert json.loads(key_command("list", "--json"))[0]["last_used_at"]
    key_command("revoke", secret)
    assert "revoked" in key_command("revoke", limited["prefix"])
    assert Caller(secret)("GET", "stats").status_code == 401


@pytest.mark.parametrize(
    "arguments",
    [
        ["create", "acme"],
        ["create", "--bank", ""],
        ["create", "--bank", "a/b"],
        ["revoke"],
        ["revoke", "hs_0"],
    ],
)
def test_the_command_refuses_what_could_make_too_wide_a_key(db, arguments):
    with pytest.raises(CommandError):
        key_command(*arguments)
    assert not APIKey.objects.exists()


def test_the_admin_shows_a_new_key_once_and_revokes_it(admin_client):
    url = "/admin/hindsight_server/apikey/"
    page = admin_client.post(f"{url}add/", {"name": "<b>bot</b>", "banks": "acme\r\na,b\r\n"})
    secret, key = re.search(r"hs_\w{75}", page.text)[0], APIKey.objects.get()

    assert key.banks == ["acme", "a,b"] and "no-store" in page["Cache-Control"]
    assert Caller(secret).ok("PUT", "", {}) and Bank.objects.exists()
    for later in (admin_client.get(url), admin_client.get(f"{url}{key.pk}/change/")):
        assert key.prefix in later.text and secret not in later.text and "<b>bot" not in later.text
    admin_client.post(f"{url}{key.pk}/change/", {"banks": "acme", "read_only": "on"})
    assert Caller(secret)("PUT", "", {}).status_code == 403
    admin_client.post(url, {"action": "revoke", "_selected_action": key.pk})
    assert Caller(secret)("GET", "stats").status_code == 401


def test_staff_read_the_docs_with_no_cdn_but_their_session_opens_no_data(admin_client, acme):
    links = re.findall(r'(?:src|href)="([^"]+)"', admin_client.get("/docs").text)

    assert len(links) == 4 and {admin_client.get(f"/{link}").status_code for link in links} == {200}
    assert "/v1/default/banks/{bank_id}/memories" in admin_client.get("/openapi.json").json()["paths"]
    assert admin_client.get("/v1/default/banks").status_code == 401
