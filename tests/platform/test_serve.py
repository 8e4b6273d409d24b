"""`hindsight_serve`."""

import re
import socket

import pytest
import requests
from django.core.management import CommandError, call_command

from tests.platform.processes import MANAGE, wait_for

pytestmark = pytest.mark.slow


def serve(background, env):
    serving = background([*MANAGE, "hindsight_serve", "--port=0"], env=env)
    return serving, wait_for(lambda: re.search(r"http://127\.0\.0\.1:\d+", serving.output))[0]


def test_printed_password_opens_the_admin_and_is_printed_once(background, migrated):
    serving, url = serve(background, migrated)
    password = re.search(r"Admin password: (\S+)", serving.output)[1]
    browser = requests.Session()
    browser.trust_env = False

    login = browser.get(url)
    form = {"username": "admin", "password": password, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    assert "Log out" in browser.post(login.url, data=form).text
    assert browser.get(f"{url}/static/admin/css/base.css").headers["Content-Type"].startswith("text/css")
    assert "DEBUG" not in browser.get(f"{url}/no-such-page").text
    assert browser.get(url, headers={"Host": "elsewhere.example"}).status_code == 400

    assert serving.family()
    serving.process.terminate()
    assert serving.wait() == 0
    assert serving.family() == []

    serving, url = serve(background, migrated)
    assert "password" not in serving.output
    assert "Log out" in browser.get(url).text

    assert serving.family()
    serving.process.kill()
    wait_for(lambda: not serving.family())


def test_busy_port_gets_one_line(start):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        serving = start("hindsight_serve", f"--port={port}")
        assert serving.wait() == 1

    (line,) = serving.output.splitlines()
    assert f"Cannot listen on 127.0.0.1 port {port}: Address already in use" in line


def test_admin_and_its_static_files_are_served_with_debug_off(admin_client, settings):
    assert not settings.DEBUG
    assert admin_client.get("/", follow=True).redirect_chain == [("/admin/hindsight_memory/overview/", 302)]
    assert admin_client.get("/static/admin/css/base.css").status_code == 200


def test_serve_refuses_to_take_over_a_host_project(settings):
    settings.ROOT_URLCONF = "hindsight.api.urls"
    with pytest.raises(CommandError, match="standalone project"):
        call_command("hindsight_serve")
