"""The pages say what is so, and offer only what works."""

import re
from datetime import timedelta

import pytest
from django.contrib import admin
from django.utils import timezone

from consolidation.api import create_mental_model, delete_mental_model, submit_refresh
from consolidation.models import MentalModel
from memory.admin.pages.documents import PASSAGES_PER_PAGE
from memory.api import configure_bank, retain
from memory.models import Document
from memory.operations import leases, queue
from memory.templatetags.hindsight_admin import page_url
from memory.testing import drain
from tests.admin.sample import SHUTS, every_page, links, our_models, text, url

OVERVIEW = "memory.overview"
UNITS = "memory.memoryunit"


def fail_refresh(model):
    submit_refresh(model)
    leases.claim().write(lambda operation: queue.fail(operation, "The key was refused."))


@pytest.mark.parametrize("mend", [submit_refresh, delete_mental_model])
def test_a_failed_refresh_is_named_and_explained_until_it_is_made_good(admin_client, depot, mend):
    def read(address):
        return text(admin_client.get(address, follow=True))

    fail_refresh(depot.model)
    assert re.search("1 operation failed.*Latest failures Refresh of Depot", read(page_url(OVERVIEW)))
    assert "The last refresh failed: The key was refused." in read(url(depot.model))
    mend(depot.model)
    drain()
    assert "Healthy" in read(page_url(OVERVIEW))
    assert "was refused" not in read(page_url(OVERVIEW)) + read(url(depot.model))


def test_a_user_who_may_not_see_operations_is_not_told_that_all_is_well(staff, depot):
    fail_refresh(depot.model)
    page = text(staff("view_bank").get(page_url(OVERVIEW)))
    assert "A worker is running" in page and "Healthy" not in page and "fail" not in page


def test_history_begins_with_the_first_content(admin_client, db):
    model = create_mental_model("acme", name="Depot", source_query="When does the depot shut?")
    drain()
    for sentence in (SHUTS, "The depot has a gate."):
        retain("acme", sentence)
        submit_refresh(model)
        drain()
        first = text(admin_client.get(url(model))).partition("First content")[2].partition("Created")[0]
        assert SHUTS in first and "gate" not in first


def test_the_cron_hint_says_what_the_scheduler_will_do(admin_client, depot):
    def hint(**typed):
        typed = {"id": depot.model.pk, "refresh_cron": "0 3 1 1 *", **typed}
        return admin_client.get(page_url("consolidation.mentalmodel", "hints", **typed)).json()["cron"][
            "text"
        ]

    assert "at 03:00 UTC if it is stale by then, or else as soon as it is." in hint()
    assert "overrides it" in hint(refresh_after_consolidation="on")
    assert "first refresh is queued when you save" in hint(id="")
    later = timezone.now() + timedelta(days=800)
    assert f"{later:%d %b %Y}" in hint(min_refresh_interval_seconds=800 * 86_400)
    MentalModel.objects.update(last_refreshed_at=timezone.now() - timedelta(days=400))
    assert "comes as soon as it is stale" in hint()
    retain("acme", "The depot has a new gate.", tags=["depot"])
    assert "within a minute of saving" in hint()


@pytest.mark.parametrize(
    "granted",
    [
        "view_bank",
        "view_mentalmodel add_mentalmodel change_mentalmodel view_passage",
        "view_memoryunit view_directive view_knowledgenode",
        "view_document view_asyncoperation view_mentalmodelhistory view_observationsource",
        "view_bank view_memoryunit view_mentalmodel",
        "view_entity view_llmcall view_observationhistory view_apikey",
    ],
)
def test_no_link_leads_to_a_page_that_the_user_may_not_open(staff, depot, granted):
    fail_refresh(depot.model)
    client, offered, opened = staff(*granted.split()), set(), set()
    landing = client.get("/", follow=True)
    assert landing.status_code == 200
    for address in [*every_page(), url(depot.observation), url(depot.bank, "graphs")]:
        if (page := client.get(address)).status_code == 200:
            assert 'href=""' not in page.text, address
            offered |= links(page)
            opened.add(address)
    assert [address for address in offered - opened if client.get(address).status_code != 200] == []


def test_deleting_an_observation_says_that_it_comes_back(admin_client, depot):
    page = text(admin_client.get(url(depot.observation, "delete")))
    assert "drawn again from its facts" in page and "cannot be undone" not in page
    assert "cannot be undone" in text(admin_client.get(url(depot.fact, "delete")))
    assert "cannot be undone" in text(admin_client.post(url(depot.fact, "forget")))


def test_part_of_a_bank_or_tag_will_do_but_a_whole_name_stands_alone(admin_client, db, found):
    for bank, tag in [("Acme", "user:1"), ("Acme", "user:10"), ("Acme-EU", "vip")]:
        retain(bank, f"Crate of {tag}.", tags=[tag])
    assert len(found(bank="acm")) == 3 and len(found(bank=" acme")) == len(found(tag="USER")) == 2
    assert found(tag="user:1") == found(tag="User:1", q="crate") == ["Crate of user:1."]
    assert found(bank="eu", q="crate") == ["Crate of vip."] and found(tag="none") == []
    suggested = admin_client.get(page_url(UNITS, "suggestions", filter="tag", term="", bank="Acme"))
    assert suggested.json() == {"names": ["user:1", "user:10"]}


def test_every_list_sorts_by_each_column_that_offers_it(admin_client, depot, found):
    MentalModel.objects.update(answered="")
    retain("acme", "Later.", background=True)
    for model in our_models():
        if admin.site.get_model_admin(model).list_display != ("__str__",):
            address = page_url(model._meta.label_lower)
            orders = set(re.findall(r'href="(\?o=-?\d+)', admin_client.get(address).text))
            assert orders or not model.objects.exists(), address
            assert {admin_client.get(address + order).status_code for order in orders} <= {200}
    assert found(o="1") == sorted(found()) and found(o="-1", q="depot") == sorted(found(q="depot"))[::-1]


def test_every_passage_of_a_long_document_can_be_read(admin_client, db):
    configure_bank("acme", enable_observations=False)
    retain("acme", [f"Crate {n} arrived." for n in range(PASSAGES_PER_PAGE + 1)], document_id="long")
    address = url(Document.objects.get())
    assert 'rel="next" href="?passages=2"' in admin_client.get(address).text
    assert f"Crate {PASSAGES_PER_PAGE} arrived." in text(admin_client.get(f"{address}?passages=2"))


def test_labels_read_as_english(admin_client, depot):
    page = text(admin_client.get(page_url("consolidation.mentalmodelhistory", of=depot.model.pk)))
    assert "By mental model" in page and "1 earlier version" in page
    MentalModel.objects.update(answered="")
    assert "Stale since after its last refresh" in text(admin_client.get(url(depot.model)))
