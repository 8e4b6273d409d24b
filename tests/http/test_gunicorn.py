"""What depends on the production web server."""

import json
import re
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.platform.conftest import *  # noqa: F403
from tests.platform.processes import MANAGE, run, wait_for

pytestmark = pytest.mark.slow


def test_a_client_that_sends_too_much_or_in_chunks_gets_its_answer(background, server, fresh):
    server.start()
    serving = background([*MANAGE, "hindsight_serve", "--port=0", "--workers=0"], env=fresh)
    port = int(wait_for(lambda: re.search(r"http://127\.0\.0\.1:(\d+)", serving.output))[1])
    key = run([*MANAGE, "hindsight_key", "create"], env=fresh).stdout.splitlines()[-1]

    def put(body, **headers):
        with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request(
                "PUT", "/v1/default/banks/acme", body, {"Authorization": f"Bearer {key}", **headers}
            )
            return json.load(connection.getresponse())

    assert put(iter([b'{"name": ', b'"Acme"}']))["name"] == "Acme"
    assert "16 MB" in put(b" " * 40_000_000)["detail"]
    assert "16 MB" in put(None, **{"Content-Length": "40000000"})["detail"]  # Before any of it is sent.
