import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from memory.api import retain, update_memory
from memory.models import Event, MemoryUnit
from tests.admin.test_browser import CHROMIUM, browser  # noqa: F401
from tests.personal import site
from tests.personal.chats import chat, stored

SAID = ["I'm allergic to peanuts.", "Noted, no peanuts.", "I have two cats.", "Lovely.", "Thanks!"]


@pytest.fixture(autouse=True)
def host(settings):
    settings.ROOT_URLCONF, settings.HINDSIGHT_MEMORY_FOR = site.__name__, f"{site.__name__}.memory_for"


@pytest.fixture(params=["ana", "ben"])
def mine(request, client, django_user_model):
    client.force_login(django_user_model.objects.create_user(request.param))
    memory = site.memory_of(request.param)
    memory.remember(chat(*SAID), chat_id="Snacks")
    return memory


def read(client, path, **query):
    response = client.get(f"/memory/{path}", query)
    assert response.status_code == 200 and "no-store" in response["Cache-Control"]
    return response.text


def test_it_shows_the_profile_and_leads_to_all_the_rest(client, mine):
    cats = mine.search("cats")[0]
    update_memory(mine.bank_id, mine.search("Lovely")[0].id, invalidated=True)

    home, everything = read(client, ""), read(client, "everything/", page="x")

    assert re.search("Needs and preferences.*allergic to peanuts.*About you.*two cats", home, re.S)
    assert "Thanks!" not in home and "Noted" not in home
    assert all(text in everything for text in [*SAID[1:], "No longer current"])
    assert "two cats" in read(client, "", q="cats\0")
    assert re.search("Snacks.*Noted.*two cats.*Lovely", read(client, f"{cats.id}/"), re.S)


def test_nothing_of_anyone_else_is_shown_or_changed(client, mine):
    retain("team", "The cats sleep in the zebra room.")
    site.memory_of("cy").remember(chat("I have two cats and a zebra."), chat_id="Snacks")
    others = MemoryUnit.objects.filter(text__contains="zebra")
    ids = [str(fact.pk) for fact in others]

    pages = [read(client, ""), read(client, "everything/"), read(client, "", q="cats")]
    pages += [
        read(client, "delete/", about="cats", id=ids),
        client.post("/memory/download/").getvalue().decode(),
    ]
    assert all("cats" in page and "zebra" not in page for page in pages)
    for pk in ids:
        assert client.get(f"/memory/{pk}/").status_code == 404
        assert client.post(f"/memory/{pk}/", {"text": "Changed."}).status_code == 404
    client.post("/memory/delete/", {"id": ids})
    client.post("/memory/erase/")

    assert stored(mine) == [] and others.all().count() == 2
    assert Event.objects.filter(transport="page", actor__startswith="user:").exists()


def test_no_get_writes_and_no_post_passes_without_its_token(client, mine):
    pk, strict = mine.profile()[0].id, Client(enforce_csrf_checks=True)
    strict.cookies = client.cookies
    paths = ["", f"{pk}/", f"delete/?id={pk}", "pause/", "resume/", "download/", "erase/", "everything/"]

    with CaptureQueriesContext(connection) as queries:
        assert {client.get(f"/memory/{path}").status_code for path in paths} == {200, 405}
        assert {strict.post(f"/memory/{path}", {"text": "x"}).status_code for path in paths} == {403}

    assert [q["sql"] for q in queries if re.match(r"\s*(INSERT|UPDATE|DELETE)", q["sql"])] == []


def test_who_has_no_memory_gets_no_page(client, django_user_model):
    assert client.get("/memory/").url == "/accounts/login/?next=%2Fmemory%2F"
    client.force_login(django_user_model.objects.create_user("barred"))
    assert client.get("/memory/").status_code == 403
    client.force_login(django_user_model.objects.create_user("new"))
    assert "Nothing is remembered" in read(client, "")


def test_bad_input_is_refused_and_stored_text_stays_text(client, mine):
    assert "was not saved" in client.post("/memory/", {"text": " "}).text
    assert client.post("/memory/delete/", {"id": "x"}).status_code == 400
    client.post("/memory/", {"text": "<script>alert(1)</script>"})
    pk = mine.search("script alert")[0].id

    for page in (read(client, ""), read(client, f"{pk}/"), read(client, "delete/", id=pk)):
        assert "&lt;script&gt;" in page and "<script" not in page


def test_it_stands_in_the_hosts_base_template(client, mine, settings, tmp_path):
    (tmp_path / "base.html").write_text("<nav>Acme</nav>{% block content %}{% endblock %}")
    settings.TEMPLATES = [{**settings.TEMPLATES[0], "DIRS": [tmp_path]}]

    assert re.match("<nav>Acme</nav>.*two cats", read(client, ""), re.S)


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed.")
def test_on_a_phone_by_keyboard_with_no_javascript(browser, live_server, client, django_user_model):  # noqa: F811
    client.force_login(django_user_model.objects.create_user("ana"))
    mine = site.memory_of("ana")
    mine.remember(chat(*SAID, "Fine.", f"My password hint is {'x' * 200}."), chat_id="Snacks")
    phone = browser.new_context(java_script_enabled=False, viewport={"width": 320, "height": 640})
    phone.add_cookies([{"name": "sessionid", "value": client.session.session_key, "url": live_server.url}])
    page = phone.new_page()

    def press(role, name, row=""):
        with page.expect_navigation():
            (page.locator("li", has_text=row) if row else page).get_by_role(role, name=name).press("Enter")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320

    page.goto(f"{live_server.url}/memory/")
    press("link", "View or correct", "two cats")
    page.get_by_label("Correct it").fill("I have three cats.")
    press("button", "Save")
    press("link", "Delete", "peanuts")
    press("button", "Delete what is ticked")
    page.get_by_label("Add something").fill("I row.")
    press("button", "Add")
    press("button", "Pause remembering")
    assert mine.is_paused() and stored(mine)[0] == "I have three cats." and stored(mine)[-1] == "I row."
    press("button", "Resume")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download everything").press("Enter")
    assert "three cats" in (text := download.value.path().read_text()) and "peanuts" not in text
    press("link", "Erase everything")
    press("button", "Yes, erase everything")
    assert stored(mine) == [] and not mine.is_paused()
    phone.close()


@pytest.mark.parametrize("by", ["id", "about"])
def test_a_delete_ticks_what_was_asked_and_only_offers_the_rest(client, mine, by):
    mine.remember(chat("I have two dogs."), chat_id="Dogs")
    asked = mine.search("cats")[0].id if by == "id" else "two cats"

    shown = read(client, "delete/", **{by: asked})
    client.post("/memory/delete/", {"id": re.findall(r'value="([^"]+)" checked', shown)})

    assert "two dogs" in shown
    assert stored(mine) == [*SAID[:2], "Thanks!", "I have two dogs."]
