"""What depends on the production web server."""

import json
import re
import socket
import sys
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import psutil
import pytest

from hindsight import cli
from hindsight.models import APIKey
from tests.platform.conftest import *  # noqa: F403
from tests.platform.processes import MANAGE, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def serving(start):
    return start("hindsight_serve", "--port=0", "--workers=0")


@pytest.fixture
def port(serving):
    return int(wait_for(lambda: re.search(r"http://127\.0\.0\.1:(\d+)", serving.output))[1])


def test_a_client_that_sends_too_much_or_in_chunks_gets_its_answer(port):
    key = APIKey.objects.issue()[1]

    def put(body, **headers):
        with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request(
                "PUT", "/v1/default/banks/acme", body, {"Authorization": f"Bearer {key}", **headers}
            )
            return json.load(connection.getresponse())

    assert put(iter([b'{"name": ', b'"Acme"}']))["name"] == "Acme"
    assert "16 MB" in put(b" " * 40_000_000)["detail"]
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("PUT", "/v1/default/banks/acme", headers={"Content-Length": "400000000"})
        assert connection.getresponse().status == 413  # Before any of it is sent.


def test_stalled_clients_hold_up_neither_others_nor_a_stop(serving, port):
    halves = [
        b"GET /health/live HTTP/1.1\r\nHost: loc",
        b"POST /admin/login/ HTTP/1.1\r\nHost: localhost\r\nCookie: csrftoken=" + b"a" * 32 + b"\r\n"
        b"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: 100\r\n\r\nusername=",
    ]
    with ExitStack() as stack:
        for half in halves * 200:
            stack.enter_context(socket.create_connection(("127.0.0.1", port))).sendall(half)
        connection = stack.enter_context(closing(HTTPConnection("127.0.0.1", port, timeout=20)))
        for method in ("HEAD", "GET", "HEAD", "GET"):  # On one connection, which a stray body would garble.
            connection.request(method, "/health/live")
            response = connection.getresponse()
            assert (response.status, bool(response.read())) == (200, method == "GET")
        connection.request("HEAD", "/health/live", headers={"X-Forwarded-Proto": "https"})
        assert connection.getresponse().status == 200
        serving.process.terminate()
        assert serving.wait() == 0


def test_a_web_process_that_dies_is_replaced(background, migrated):
    serving = background(
        [*MANAGE, "hindsight_serve", "--port=0", "--workers=0"], env={**migrated, "WEB_CONCURRENCY": "2"}
    )
    port = int(wait_for(lambda: re.search(r"http://127\.0\.0\.1:(\d+)", serving.output))[1])
    [leader] = wait_for(psutil.Process(serving.process.pid).children)
    wait_for(lambda: len(leader.children()) == 2)
    for process in leader.children():
        process.kill()
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", "/health/live")
        assert connection.getresponse().status == 200


def test_a_missing_extra_gets_one_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "ninja", None)
    with pytest.raises(SystemExit, match=r"^CommandError: This needs the `server` extra.*pip install"):
        cli.main()
