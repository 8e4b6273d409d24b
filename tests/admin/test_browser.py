"""The main journeys, in Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from consolidation.api import create_page
from consolidation.models import MentalModel
from hindsight.models import APIKey
from memory.api import configure_bank, retain
from memory.models import AsyncOperation, MemoryUnit
from memory.templatetags.hindsight_admin import page_url
from memory.testing import drain
from tests.admin import sample
from tests.admin.sample import SHUTS, url

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not on PATH."),
]
expect.set_options(timeout=20_000)

UNUSED_FEATURES = [
    # The pages that make up the browser's own window, and processes and frames that it makes in advance.
    *("InitialWebUI", "PreloadTopChromeWebUI", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup"),
    *("RenderDocument", "SpareRendererForSitePerProcess"),
    # From Playwright's own list, which this one replaces.
    *("AimEnabled", "AvoidCorsURLLoaderRestartOnRedirect", "AvoidUnnecessaryBeforeUnloadCheckSync"),
    *("HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades", "LensOverlay", "MediaRouter", "PaintHolding"),
    *("NetworkTimeServiceQuerying", "OptimizationHints", "PreconnectToSearch"),
]
# These save over a third of Chromium's CPU time.
FLAGS = [
    *("--disable-gpu", "--disable-software-rasterizer", "--in-process-gpu"),
    f"--disable-features={','.join(UNUSED_FEATURES)}",
]


@pytest.fixture(scope="module")
def browser(django_db_setup):
    # Playwright keeps an event loop in this thread, which Django takes for async code.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        with sync_playwright() as playwright:
            yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def page(browser, live_server, admin_client):
    """Logged in. A script error, a failed request or one to another host fails the test."""
    context = browser.new_context(base_url=live_server.url)
    context.add_cookies(
        [{"name": "sessionid", "value": admin_client.session.session_key, "url": live_server.url}]
    )
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda r: r.url.startswith(live_server.url) or faults.append(r.url))
    page.on("response", lambda r: r.status < 400 or "favicon" in r.url or faults.append(r.url))
    yield page
    page.goto("about:blank")
    context.close()
    assert faults == []


def content(page):
    return page.locator("#content-start")


def follow(page, name):
    content(page).get_by_role("link", name=name).first.click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def poll(page):
    """Skip the wait for the page's next look at the server. It needs `page.clock.install()` first."""
    page.wait_for_load_state()
    page.clock.fast_forward(5000)


def test_new_user_goes_from_an_empty_install_to_an_explained_recall(page):
    page.goto("/")
    follow(page, "Add a bank")
    page.get_by_label("Id:").fill("acme")
    press(page, "Save and continue editing")
    follow(page, "Playground")
    follow(page, "Retain")
    page.get_by_label("Text").fill(SHUTS)
    press(page, "Retain")
    page.clock.install()
    follow(page, "Follow its progress")
    expect(content(page)).to_contain_text("A worker. None is running.")
    drain()
    poll(page)
    expect(page.locator(".hs-badge")).to_have_text("completed")

    follow(page, "acme")
    follow(page, "Playground")
    page.get_by_label("Question").fill("When does the depot shut?")
    press(page, "Recall")
    expect(page.locator(".hs-results")).to_contain_text(SHUTS)
    expect(page.locator(".hs-score")).to_be_visible()
    follow(page, "Reflect")
    page.get_by_label("Question").fill("When does the depot shut?")
    press(page, "Reflect")
    expect(page.locator(".hs-prose li")).to_contain_text(SHUTS)


def test_operator_traces_a_belief_corrects_it_and_sees_the_model_follow(page):
    depot = sample.depot()
    MentalModel.objects.update(refresh_after_consolidation=False)
    page.goto(url(depot.model))
    page.locator("#evidence li", has_text="observation").get_by_role("link").click()
    expect(page.locator("#content h1")).to_have_text("Observation")
    follow(page, SHUTS)
    page.get_by_label("Text:", exact=True).fill("The Leeds depot shuts at nine.")
    press(page, "Save")

    follow(page, "Overview")
    follow(page, "1 Stale mental models")
    expect(content(page)).to_contain_text("awaiting rebuild")
    press(page, "Refresh all")
    expect(content(page)).to_contain_text("Queued.")
    page.clock.install()
    page.get_by_role("link", name="Depot", exact=True).click()
    expect(page.locator("#content h1")).to_have_text("Depot")
    drain()
    poll(page)
    expect(page.locator(".hs-prose")).to_contain_text("shuts at nine")
    expect(page.locator("details[open] .hs-diff ins", has_text="shuts at nine")).to_be_visible()


def test_in_flight_list_updates_itself_keeps_a_selection_and_cancels(page):
    page.clock.install()
    page.goto(page_url("memory.inflightoperation"))
    retain("acme", "One.", background=True)
    poll(page)
    page.locator("input.action-select").check()
    expect(page.locator(".action-counter")).to_have_text("1 of 1 selected")
    retain("other", "Two.", background=True)
    poll(page)
    expect(page.locator("body")).to_have_attribute("data-live-state", "paused")
    expect(page.locator("input.action-select")).to_be_checked()
    page.locator("select[name=action]").select_option("cancel")
    press(page, "Go")
    expect(content(page)).to_contain_text("Cancelled: 1 operation.")
    assert AsyncOperation.objects.get(status="cancelled").bank_id == "acme"
    drain()
    poll(page)
    expect(content(page)).to_contain_text("Nothing is queued or running.")


def test_mental_model_form_counts_its_scope_and_checks_cron_as_you_type(page):
    sample.depot()
    page.goto(page_url("consolidation.mentalmodel", "add"))
    page.locator(".field-bank .select2").click()
    page.get_by_role("option", name="acme").click()
    expect(content(page)).to_contain_text("This scope matches 5 memories.")
    page.get_by_label("Tags:").fill("billing")
    expect(content(page)).to_contain_text("This scope matches 1 memory.")
    page.get_by_label("Refresh cron:").fill("0 3 * *")
    expect(content(page)).to_contain_text("is not a cron line")
    page.get_by_label("Refresh cron:").fill("0 3 * * *")
    expect(content(page)).to_contain_text("at 03:00 UTC")
    page.get_by_label("Name:").fill("Bills")
    page.get_by_label("Source query:").fill("When are invoices paid?")
    press(page, "Save")
    press(page, "Preview a refresh")
    expect(page.locator(".hs-prose")).to_contain_text("Invoices are paid monthly.")


def test_operator_finds_a_memory_and_forgets_it(page):
    sample.depot()
    page.goto(page_url("memory.memoryunit"))
    page.get_by_label("By bank", exact=True).fill("acme")
    press(page, "Filter by bank")
    expect(content(page)).to_contain_text("Clear all filters")
    page.locator("#searchbar").fill("invoices")
    press(page, "Search")
    expect(page.locator("input.action-select")).to_have_count(1)
    page.locator("#action-toggle").check()
    page.locator("select[name=action]").select_option("forget")
    press(page, "Go")
    expect(page.locator(".hs-table")).to_contain_text("Facts erased")
    press(page, "Yes, forget")
    expect(content(page)).to_contain_text("Facts erased: 1.")
    assert not MemoryUnit.objects.filter(tags=["billing"]).exists()
    assert MemoryUnit.objects.count() == 4


def test_pages_fit_a_phone_and_follow_the_theme(page):
    depot = sample.depot(extra="x" * 120)
    page.set_viewport_size({"width": 375, "height": 700})
    lists = map(page_url, ["memory.overview", "memory.memoryunit", "memory.asyncoperation"])
    for address in [*lists, *map(url, [depot.bank, depot.fact, depot.document, depot.model])]:
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, address
    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.add(page.locator(".hs-card").first.evaluate("card => getComputedStyle(card).backgroundColor"))
    assert len(colours) == 2


def test_a_stale_models_page_follows_its_refresh_and_keeps_a_diff_open(page):
    depot = sample.depot()
    retain("acme", "The depot has a new gate.", tags=["depot"])
    page.clock.install()
    page.goto(url(depot.model))
    page.get_by_text("First content").click()
    drain()
    poll(page)
    expect(page.locator(".hs-prose")).to_contain_text("new gate")
    expect(page.locator("#hs-first-version .hs-diff")).to_be_visible()


def test_filter_boxes_and_search_go_together_and_suggest_names(page):
    sample.depot()
    page.goto(page_url("memory.memoryunit"))
    page.get_by_label("By bank", exact=True).fill("AC")
    expect(page.locator("#hs-suggested-bank option")).to_have_text(["acme"])
    page.locator("#searchbar").fill("invoices")
    page.get_by_label("By tag", exact=True).fill("bill")
    page.keyboard.press("Enter")
    expect(content(page)).to_contain_text("Matches acme.")
    expect(content(page)).to_contain_text("Matches billing.")
    expect(page.locator("#searchbar")).to_have_value("invoices")


def test_a_double_click_shows_the_one_key_and_a_long_text_stays_in_its_box(page):
    page.goto(page_url("server.apikey", "add"))
    page.get_by_role("button", name="Save", exact=True).dblclick()
    assert page.locator("#secret").inner_text().startswith(APIKey.objects.get().prefix)
    page.reload()
    expect(content(page)).to_contain_text("no second key was made")

    page.goto(f"{url(configure_bank('acme'), 'playground')}?verb=retain")
    page.get_by_label("Text").evaluate("box => { box.value = 'x'.repeat(3e6); box.hidden = true }")
    press(page, "Retain")
    expect(page.get_by_role("alert")).to_contain_text("too large")
    assert page.locator("textarea").evaluate("box => box.value.length") == 3_000_000


def test_a_long_name_leaves_a_lists_columns_in_view(page):
    sample.depot(bank="b" * 200, extra="x" * 180)
    MentalModel.objects.update(answered="")
    page.set_viewport_size({"width": 1280, "height": 800})
    hidden = {}
    for model in sample.our_models():
        page.goto(page_url(model._meta.label_lower))
        for table in page.locator(".results").all():
            hidden[model.__name__] = table.evaluate("box => box.scrollWidth - box.clientWidth")
    assert hidden and {name: pixels for name, pixels in hidden.items() if pixels} == {}


def test_back_and_signing_in_again_end_on_a_page(page):
    depot = sample.depot()
    for verb, result in [("Recall", ".hs-results"), ("Context", ".hs-quote"), ("Reflect", None)]:
        page.goto(f"{url(depot.bank, 'playground')}?verb={verb.lower()}")
        page.get_by_label("Question").fill("When does the depot shut?")
        press(page, verb)
        follow(page, SHUTS)
        page.wait_for_url("**/change/")
        page.go_back()
        expect(page.get_by_label("Question")).to_have_value("When does the depot shut?")
        if result:
            expect(page.locator(result)).to_contain_text(SHUTS)

    page.goto(url(depot.model, "preview"))
    expect(page.locator("#content h1")).to_have_text("Depot")

    page.goto(url(depot.bank))
    follow(page, "One person")
    page.get_by_label("Their tag").fill("depot")
    page.context.clear_cookies(name="sessionid")
    press(page, "Find")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill("password")
    press(page, "Log in")
    expect(page.get_by_label("Their tag")).to_be_visible()


def test_a_form_works_at_once_after_a_download(page):
    page.goto(url(sample.depot().bank, "person"))
    page.get_by_label("Their tag").fill("depot")
    press(page, "Find")
    for button, name in [("Export as text", "person.txt"), ("Export as an archive", "person.jsonl.gz")]:
        with page.expect_download() as download:
            press(page, button)
        assert download.value.suggested_filename == name
    press(page, "Erase…")
    press(page, "Yes, forget")
    expect(content(page)).to_contain_text("Facts erased: 3.")


def test_an_open_page_and_its_tree_turn_stale_and_fresh_together(page):
    sample.depot()
    node = create_page("acme", "Hours", source_query="When does the depot shut?")
    drain()
    page.clock.install()
    page.goto(url(node))
    retain("acme", "The depot has a new gate.")
    poll(page)
    expect(page.locator("#hs-page")).to_contain_text("new memories")
    expect(page.locator("#hs-tree")).to_contain_text("stale")
    drain()
    poll(page)
    expect(page.locator("#hs-page .hs-footer")).to_contain_text("fresh")
    expect(page.locator("#hs-tree")).not_to_contain_text("stale")


def test_a_new_key_is_copied(page):
    page.context.grant_permissions(["clipboard-read"])
    page.goto(page_url("server.apikey", "add"))
    press(page, "Save")
    press(page, "Copy")
    assert page.evaluate("navigator.clipboard.readText()") == page.locator("#secret").inner_text()


def test_an_operator_merges_two_names_and_recall_follows(page, real_embeddings):
    for speaker, words in [
        ("Mary", "I play the violin."),
        ("Jon", "I play the trumpet."),
        ("John", "Hello."),
    ]:
        retain("acme", {"content": words, "speaker": speaker})
    page.goto(page_url("memory.entity", q="jo"))
    page.locator("#action-toggle").check()
    page.locator("select[name=action]").select_option("merge")
    press(page, "Go")
    page.get_by_label("John").check()
    press(page, "Yes, merge")
    expect(page.locator(".field-other_names")).to_have_text("Jon")
    page.goto(page_url("memory.bank", "playground", "acme"))
    page.get_by_label("Question").fill("What instrument does John play?")
    press(page, "Recall")
    expect(page.locator(".hs-results > li").first).to_contain_text("trumpet")
