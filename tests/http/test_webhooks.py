"""Webhooks, against receivers that each test starts on this machine."""

import gzip
import hmac
import io
import json
import logging
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.db import transaction

from consolidation.api import create_mental_model, export_bank
from hindsight.webhooks import deliveries, targets
from memory import api, testing
from memory.errors import InvalidInput, ProviderError
from memory.models import AsyncOperation, MemoryUnit
from memory.operations import runner, tick, waiting
from tests.http.conftest import caller

SHUTS = "The depot shuts at six."
SECRET, TOKEN = "s3cr3t-signing", "t0k3n-header"


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append((self.path, self.headers, body))
        self.server.arrived.set()
        self.server.may_answer.wait()
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *args):
        pass


@pytest.fixture
def receiver(settings):
    settings.HINDSIGHT_WEBHOOK_ALLOWED_HOSTS = ["127.0.0.1"]
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.received, server.status, server.url = [], 204, f"http://127.0.0.1:{server.server_port}/in"
        server.arrived, server.may_answer = threading.Event(), threading.Event()
        server.may_answer.set()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.may_answer.set()
        server.shutdown()


def subscribe(call, url, *types, **more):
    return call.ok("POST", "webhooks", {"url": url, "secret": SECRET, "event_types": types or None, **more})


def bodies(receiver):
    return [json.loads(body) for _, _, body in receiver.received]


def resolve_to(monkeypatch, *addresses):
    real = socket.getaddrinfo

    def resolver(host, port, *args, **options):
        if host != "hooks.example":
            return real(host, port, *args, **options)
        return [(0, 0, 0, "", (address, port)) for address in addresses]

    monkeypatch.setattr(socket, "getaddrinfo", resolver)


def test_each_kind_of_event_is_delivered_and_signed(call, receiver):
    def refuse(batch):
        raise ProviderError("No.")

    subscribe(call, receiver.url, http_config={"headers": {"X-Token": TOKEN}, "params": {"k": "v"}})
    api.retain("acme", [{"content": SHUTS, "document_id": name} for name in "ab"], tags=["depot"])
    create_mental_model("acme", name="Depot", source_query="When does it shut?", slug="hours")
    testing.drain()
    with testing.scripted_planner(refuse):
        api.retain("acme", "The gate is blue.", document_id="c")
        testing.drain()

    sent = [(body["event"], body["status"], body["data"]) for body in bodies(receiver)]
    counts = {"observations_created": 0, "observations_updated": 0, "observations_deleted": 0}
    for expected in [
        ("retain.completed", "completed", {"document_id": "b", "tags": ["depot"], "memory_unit_count": 1}),
        (
            "consolidation.completed",
            "completed",
            {**counts, "observations_created": 1, "error_message": None},
        ),
        ("consolidation.completed", "failed", {**counts, "error_message": "No."}),
        ("mental_model.refreshed", "completed", {"mental_model_id": "hours", "changed": True}),
        ("operation.failed", "failed", {"operation_type": "consolidation", "error_message": "No."}),
    ]:
        assert expected in sent
    assert len({body["event_id"] for body in bodies(receiver)}) == len(sent) == 7
    path, headers, body = receiver.received[0]
    assert (path, headers["X-Token"]) == ("/in?k=v", TOKEN)
    signature = "sha256=" + hmac.new(SECRET.encode(), body, "sha256").hexdigest()
    assert headers["X-Hindsight-Signature"] == headers["X-Hub-Signature-256"] == signature
    seconds, signed = (part.partition("=")[2] for part in headers["X-Hindsight-Signature-V2"].split(","))
    assert signed == hmac.new(SECRET.encode(), f"{seconds}.".encode() + body, "sha256").hexdigest()


@pytest.mark.parametrize("status", [500, 307])
def test_a_refused_delivery_backs_off_and_can_be_retried(call, receiver, status, monkeypatch):
    monkeypatch.setattr(deliveries, "WAITS", [60])
    hook = subscribe(call, receiver.url, "retain.completed", "operation.failed")
    receiver.status = status
    api.retain("acme", SHUTS)
    testing.drain()
    [waits] = call.ok("GET", f"webhooks/{hook['id']}/deliveries")["items"]
    assert (waits["status"], waits["last_response_status"]) == ("pending", status) and waits["next_retry_at"]

    AsyncOperation.objects.update(available_at=waits["created_at"])
    testing.drain()
    assert AsyncOperation.objects.get(operation_type="webhook_delivery").status == "failed"
    receiver.status = 200
    api.retry_operation(waits["id"])
    testing.drain(raise_errors=True)
    seen = [(path, headers["X-Hindsight-Event-Id"]) for path, headers, _ in receiver.received]
    assert seen == [("/in", waits["event_id"])] * 3


def test_a_lost_worker_does_not_cut_short_a_deliverys_attempts(call, receiver):
    subscribe(call, receiver.url, "retain.completed")
    api.retain("acme", SHUTS)
    delivery = AsyncOperation.objects.filter(operation_type="webhook_delivery")
    delivery.update(status="processing", failures=len(deliveries.WAITS) - 1)  # With no lease.
    tick.recover_abandoned()
    testing.drain(raise_errors=True)
    assert (delivery.get().status, len(receiver.received)) == ("completed", 1)


def test_a_delivery_is_queued_in_the_transaction_of_its_event_and_pages_by_cursor(call, receiver):
    hook = subscribe(call, receiver.url, "retain.completed")
    with transaction.atomic():
        api.retain("acme", SHUTS)
        transaction.set_rollback(True)
    api.retain("acme", ["One thing.", "Another thing.", "A third thing."])
    first = call.ok("GET", f"webhooks/{hook['id']}/deliveries?limit=2")
    rest = call.ok("GET", f"webhooks/{hook['id']}/deliveries?cursor={first['next_cursor']}")
    assert len({item["id"] for item in first["items"] + rest["items"]}) == 3 and rest["next_cursor"] is None
    call.ok("DELETE", f"webhooks/{hook['id']}")
    testing.drain()
    assert receiver.received == []


def test_a_slow_receiver_holds_up_no_memory_work(transactional_db, receiver):
    subscribe(caller(), receiver.url, "retain.completed")
    receiver.may_answer.clear()
    api.retain("acme", SHUTS)
    while not waiting.running():
        runner.work()
    assert receiver.arrived.wait(30)

    api.retain("acme", "The gate is blue.", background=True)
    while runner.anything_due():
        runner.work()
    assert MemoryUnit.objects.count() == 2 and len(receiver.received) == 1

    receiver.may_answer.set()
    for thread in threading.enumerate():
        if thread.name == waiting.NAME:
            thread.join(30)
    assert len(receiver.received) == 2 and not AsyncOperation.objects.in_flight().exists()


def test_run_due_returns_once_its_deliveries_are_made(transactional_db, receiver):
    subscribe(caller(), receiver.url, "retain.completed")
    api.retain("acme", SHUTS)
    api.run_due()
    assert len(receiver.received) == 1 and not AsyncOperation.objects.in_flight().exists()


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.0.0.8", "192.168.1.1", "169.254.0.9", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("::1", "fe80::1", "fd00::1", "::ffff:10.0.0.8", "64:ff9b::a00:8", "2002:a00:8::1"),
    ],
)
def test_the_guard_refuses_a_name_with_any_address_that_is_not_public(monkeypatch, address):
    """It only resolves, with a fake resolver, and connects to nothing."""
    resolve_to(monkeypatch, "8.8.8.8", "::ffff:8.8.8.8")
    assert len(targets.addresses_for("hooks.example", 443)) == 2
    resolve_to(monkeypatch, "8.8.8.8", address)
    with pytest.raises(InvalidInput, match="HINDSIGHT_WEBHOOK_ALLOWED_HOSTS"):
        targets.addresses_for("hooks.example", 443)


def test_the_guard_runs_at_each_delivery(call, receiver, monkeypatch, settings):
    resolve_to(monkeypatch, "127.0.0.1")
    hook = subscribe(call, receiver.url.replace("127.0.0.1", "hooks.example"), "retain.completed")
    for allowed in (["hooks.example"], []):
        settings.HINDSIGHT_WEBHOOK_ALLOWED_HOSTS = allowed
        api.retain("acme", SHUTS)
        testing.drain()
    assert [headers["Host"] for _, headers, _ in receiver.received] == [
        f"hooks.example:{receiver.server_port}"
    ]
    refused = call.ok("GET", f"webhooks/{hook['id']}/deliveries")["items"][0]
    assert refused["status"] == "failed" and "private" in refused["last_error"]


def test_secrets_are_never_shown_logged_or_exported(call, receiver, admin_client, caplog):
    caplog.set_level(logging.DEBUG)
    receiver.status = 500
    hook = subscribe(call, receiver.url, http_config={"headers": {"X-Token": TOKEN}, "params": {"k": TOKEN}})
    updated = call.ok("PATCH", f"webhooks/{hook['id']}", {"http_config": hook["http_config"]})
    api.retain("acme", SHUTS)
    testing.drain()
    export_bank("acme", archive := io.BytesIO())
    page = admin_client.get(f"/admin/hindsight_server/webhook/{hook['id']}/change/")

    assert receiver.received[0][1]["X-Token"] == TOKEN and page.status_code == 200
    shown = [call.ok("GET", path) for path in ("webhooks", "audit-logs", f"webhooks/{hook['id']}/deliveries")]
    seen = str([hook, updated, shown, page.text, caplog.text, gzip.decompress(archive.getvalue())])
    assert SECRET not in seen and TOKEN not in seen


@pytest.mark.parametrize(
    "body",
    [
        {"url": "ftp://hooks.example/"},
        {"url": "https://ann:password@hooks.example/"},
        {"url": "https://hooks.example:port/"},
        {"event_types": ["retain.started"]},
        {"event_types": []},
        {"http_config": {"headers": {"X-Token": "a\r\nHost: b"}}},
        {"http_config": {"timeout_seconds": 0}},
    ],
)
def test_a_webhook_that_could_not_work_is_refused(call, body):
    assert call.refused("POST", "webhooks", {"url": "https://hooks.example/"} | body)


def test_a_reply_that_trickles_in_is_cut_off_at_the_timeout(call, receiver, monkeypatch):
    def trickle(handler):
        with suppress(OSError):
            for byte in b"HTTP/1.1 204 No Content\r\nX-Padding: " + b"a" * 60 + b"\r\n\r\n":
                handler.wfile.write(bytes([byte]))
                time.sleep(0.1)

    monkeypatch.setattr(Receiver, "do_POST", trickle)
    subscribe(call, receiver.url, "retain.completed", http_config={"timeout_seconds": 1})
    api.retain("acme", SHUTS)
    testing.drain()
    delivery = AsyncOperation.objects.get(operation_type="webhook_delivery")
    assert (delivery.status, delivery.error_message) == ("pending", "The receiver did not answer within 1 s.")


def test_a_receiver_that_drops_known_operation_ids_loses_no_document(call, receiver):
    subscribe(call, receiver.url, "retain.completed")
    items = [{"content": SHUTS, "document_id": name} for name in "abc"]
    queued = str(api.retain("acme", items, background=True).operation_id)
    testing.drain()

    ids = {body["operation_id"] for body in bodies(receiver)}
    assert len(ids) == 3 and queued in ids
    assert {body["source_operation_id"] for body in bodies(receiver)} == {queued}
