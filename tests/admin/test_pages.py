"""What the pages show."""

import functools
import re
from datetime import timedelta

import pytest
from django.contrib import admin
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from consolidation.api import create_mental_model, submit_refresh, update_mental_model
from consolidation.models import MentalModel
from memory.admin.kit import lists
from memory.api import cancel_operation, configure_bank, retain, update_memory
from memory.models import AsyncOperation, Bank, Entity, MemoryUnit, ObservationHistory, WorkerPulse
from memory.operations import leases, queue
from memory.templatetags.hindsight_admin import markdown, page_url
from memory.testing import drain
from tests.admin import sample
from tests.admin.sample import SHUTS, every_page, links, our_models, text, url

OVERVIEW = "memory.overview"
STALE = "consolidation.stalementalmodel"
IN_FLIGHT = "memory.inflightoperation"
UNITS = "memory.memoryunit"


@pytest.fixture
def read(admin_client):
    return lambda model, **query: text(admin_client.get(page_url(model, **query)))


def detail_pages(depot):
    rows = [depot.fact, depot.observation, depot.document, depot.bank, depot.model]
    return [*map(url, rows), *(url(row, "delete") for row in rows)]


def test_empty_install_says_what_to_do_next(admin_client, read):
    assert "Nothing is remembered yet Add a bank" in read(OVERVIEW)
    assert "No worker is running" in read(OVERVIEW)
    assert "Nothing is queued or running." in read(IN_FLIGHT)
    assert {admin_client.get(page).status_code for page in every_page()} == {200}


def test_overview_reports_health_work_and_spending(depot, read, settings):
    assert "Healthy" in read(OVERVIEW)
    assert "Engine No LLM" in read(OVERVIEW)

    settings.HINDSIGHT_DAILY_TOKEN_CAP = 750
    configure_bank("acme", daily_token_cap=700)
    retain("acme", "Later.", background=True)
    leases.claim().write(lambda operation: queue.fail(operation, "The key was refused."))
    retain("acme", "The depot has a new gate.", tags=["depot"])
    settings.HINDSIGHT_LLM_MODEL = "some-model"
    page = read(OVERVIEW)

    for words in (
        "Needs attention 1 operation failed",
        "93% of the token cap is spent",
        "1 bank is at or near its token cap",
        "1 Stale mental models",
        "1 In-flight operations",
        "700 Tokens today of 750",
        "Backlog by bank acme 1",
        "The key was refused.",
        "LLM: some-model",
    ):
        assert words in page


def test_overview_numbers_equal_the_lists_that_they_link_to(admin_client, depot):
    retain("acme", "The depot has a new gate.", tags=["depot"])
    retain(configure_bank("plain", enable_observations=False).pk, "This waits for nothing.")
    page = admin_client.get(page_url(OVERVIEW)).context
    numbers = [(tile["count"], tile["url"]) for tile in page["tiles"][:-1]]
    numbers += [(item["bar"].count, item["bar"].url) for c in page["charts"][:2] for item in c["bars"][-2:]]
    assert sum(count for count, _ in numbers) > 10
    for count, link in numbers:
        assert admin_client.get(link).context["cl"].result_count == count, link


def test_no_link_is_broken_even_for_a_bank_with_an_awkward_id(admin_client, db):
    depot = sample.depot(bank="a_5F b?&#%é")
    get = functools.cache(admin_client.get)
    targets = set().union(*(links(get(page)) for page in {*every_page(), *detail_pages(depot)}))
    assert len(targets) > 50
    assert [target for target in targets if get(target).status_code != 200] == []


def test_stale_list_says_why_and_what_will_refresh(depot, read):
    assert "Every mental model is up to date." in read(STALE)
    create_mental_model(
        "acme", name="Nightly", source_query="Bills?", tags=["billing"], refresh_cron="0 3 1 1 *"
    )
    by_hand = create_mental_model("acme", name="By hand", source_query="Anything?", tags=["other"])
    assert re.search(r"Nightly acme never refreshed (just now|\d+ s ago) Queued\.", read(STALE))

    drain()
    update_mental_model(by_hand, source_query="Something else?")
    retain("acme", "Invoices go by post.", tags=["billing"])
    update_memory(
        "acme", MemoryUnit.objects.get(text__startswith="Forklifts").pk, occurred_start="2024-01-01"
    )
    retain("acme", "The depot has a new gate.", tags=["depot"])
    page = read(STALE)
    assert re.search(r"By hand acme edited question (just now|\d+ s ago) Only on request\.", page)
    assert re.search(r"Nightly acme new memories (just now|\d+ s ago) Cron 0 3 1 1 \*, in \d+", page)
    assert re.search(r"Depot acme new memories changed memories [\w ]+ When consolidation ends\.", page)

    AsyncOperation.objects.in_flight().delete()
    assert "Within a minute." in read(STALE)
    cancel_operation(submit_refresh(depot.model).operation_id)
    assert "15 min after the last one was cancelled." in read(STALE)

    MentalModel.objects.update(refresh_failures=2, last_refresh_failed_at=timezone.now())
    assert "After 2 failed, another try, in 9 min." in read(STALE)


def test_in_flight_list_says_what_each_operation_does_or_waits_for(depot, read):
    for _ in range(2):
        retain("acme", ["One.", "Two."], background=True)
    assert "Waits for: A free worker." in read(IN_FLIGHT)
    assert "Waits for: An earlier retain of this bank." in read(IN_FLIGHT)

    lease = leases.claim()
    lease.write(lambda operation: queue.advance(operation, 1, 2))
    submit_refresh(depot.model)
    WorkerPulse.objects.all().delete()
    page = read(IN_FLIGHT)
    assert f"1 of 2 {lease.operation.worker}, lease ends in" in page
    assert "Waits for: The one that is running to finish." in page
    assert re.search(r"Refresh of Depot acme pending .* A worker\. None is running\.", page)
    assert "3 in-flight operations" in page

    AsyncOperation.objects.processing().update(lease_expires_at=timezone.now() - timedelta(seconds=1))
    assert "lease expired" in read(IN_FLIGHT)
    lease.write(lambda operation: queue.requeue(operation, reason="The cap is spent.", delay=600))
    assert "Waits for: The cap is spent. Due in 9 min." in read(IN_FLIGHT)


def test_operation_page_shows_neither_queued_text_nor_the_fencing_token(admin_client, db):
    retain("acme", "A private sentence.", document_id="note", background=True)
    operation = leases.claim().operation
    page = admin_client.get(url(operation)).content.decode()
    assert "document_ids" in page
    assert "A private sentence." not in page
    assert str(operation.token) not in page


def test_provenance_links_run_both_ways(admin_client, depot):
    chain = [depot.model, depot.observation, depot.fact, depot.document]
    pages = [links(admin_client.get(url(row))) for row in chain]
    for n in range(3):
        assert url(chain[n + 1]) in {link.partition("?")[0] for link in pages[n]}
    for n in range(1, 4):
        assert {url(row) for row in chain[:n]} <= pages[n]


def test_mental_model_shows_markdown_and_history_as_a_diff(admin_client, depot):
    page = admin_client.get(url(depot.model)).content.decode()
    assert f"<li>{SHUTS}" in page
    assert "<ins>• Forklifts charge overnight" in page


def test_observation_history_reads_as_a_timeline(admin_client, depot):
    ObservationHistory.objects.record(depot.observation, added_sources=[depot.fact.pk], reason="New hours")
    MemoryUnit.objects.filter(pk=depot.observation.pk).update(text="The Leeds depot shuts at seven.")
    response = admin_client.get(url(depot.observation))
    assert "<del>six.</del><ins>seven.</ins>" in response.content.decode()
    assert re.search(
        f"Reworded .* New hours .* Because of {SHUTS} Confirmed .* First observed .* {SHUTS}", text(response)
    )


@pytest.mark.parametrize(
    "source",
    [
        "<script>a()</script>",
        "<img src=x>",
        "![a](https://example.com/a.png)",
        "[a](javascript:a())",
        "[a](data:text/html,a)",
    ],
)
def test_markdown_neither_runs_nor_loads_anything(source):
    assert not re.search(r'<script|<img|href="(javascript|data)', markdown(source))


def test_stored_text_is_escaped_on_every_page(admin_client, db):
    marker = "\"'><mark id=x>"
    depot = sample.depot(bank=f"b{marker}", extra=marker)
    retain(depot.bank.pk, marker, document_id=marker, background=True)
    leases.claim().write(lambda operation: queue.retry_or_fail(operation, marker, delay=60))
    MentalModel.objects.update(
        content=marker, note=marker, refresh_cron=marker, refresh_after_consolidation=False, answered=""
    )
    question = {"query": f"depot {marker}", "tags_match": "any", "budget": "low"}
    responses = [
        *map(admin_client.get, [*every_page(), *detail_pages(depot), page_url(UNITS, tag=marker, q=marker)]),
        *(
            admin_client.post(f"{url(depot.bank, 'playground')}?verb={v}", question)
            for v in ("recall", "reflect")
        ),
        admin_client.post(url(depot.model, "preview")),
        admin_client.post(url(depot.document, "forget")),
        admin_client.post(url(depot.bank, "forget"), {"tags": marker, "tags_match": "any"}),
    ]
    assert {response.status_code for response in responses} == {200}
    assert [r.request["PATH_INFO"] for r in responses if b"<mark" in r.content] == []
    assert sum(b"&lt;mark id=x&gt;" in response.content for response in responses) > 40


def test_queries_do_not_grow_with_the_data_and_never_read_vectors(admin_client, depot):
    def grow(n):
        sample.depot(bank=f"bank-{n}")
        retain("acme", SHUTS, document_id=f"again-{n}", tags=["depot"])
        retain(
            "acme", f"The depot has {n} gates.", document_id="note-1", update_mode="append", tags=["depot"]
        )
        create_mental_model("acme", name=f"Model {n}", source_query="Depot?")
        drain()
        ObservationHistory.objects.record(depot.observation, added_sources=[depot.fact.pk])

    def queries():
        for bank in Bank.objects.all():
            retain(bank.pk, "The depot is busy.", tags=["depot"])
        counts = {}
        for page in [*(page_url(model._meta.label_lower) for model in our_models()), *detail_pages(depot)]:
            with CaptureQueriesContext(connection) as captured:
                assert admin_client.get(page).status_code == 200
            assert not any('"hindsight_embedding"' in query["sql"] for query in captured)
            counts[page] = len(captured)
        return counts

    grow(0)
    before = queries()
    for n in (1, 2, 3):
        grow(n)
    assert {page: count for page, count in queries().items() if count > before[page]} == {}


def test_no_form_or_filter_lists_the_banks(admin_client, depot):
    configure_bank("unrelated-bank")
    forms = [page_url(f"consolidation.{name}", "add") for name in ("mentalmodel", "directive")]
    for page in [*forms, page_url(UNITS), page_url(STALE), url(depot.fact), url(depot.model)]:
        assert b"unrelated-bank" not in admin_client.get(page).content


def test_units_filter_by_bank_type_tag_date_and_state(depot, found):
    retain("other", "Not yet consolidated.")
    update_memory("acme", MemoryUnit.objects.get(text__startswith="Forklifts").pk, invalidated=True)
    assert found(bank="other") == found(state="waiting") == ["Not yet consolidated."]
    assert found(fact_type__exact="observation") == found(rests_on=depot.fact.pk) == [SHUTS]
    assert found(supports=depot.observation.pk) == [SHUTS, SHUTS]
    assert (
        found(tag="billing")
        == found(**{"from": "2024-03-05", "until": "2024-03-05"})
        == ["Invoices are paid monthly."]
    )
    assert found(until="2024-03-04") == found(state="set aside") == []
    assert found(state="invalidated") == found(q="forklift") == ["Forklifts charge overnight at the depot."]
    assert len(found(state="consolidated")) == 3


def test_search_finds_by_meaning_by_keyword_and_by_id(real_embeddings, db, found):
    retain("acme", ["The warehouse closes in the evening.", "Invoice ZX-4471 is disputed.", "Cats purr."])
    retain("other", "The warehouse closes at noon.")
    assert found(bank="acme", q="When does the depot shut?")[0] == "The warehouse closes in the evening."
    assert found(q="ZX-4471") == ["Invoice ZX-4471 is disputed."]
    assert found(q=str(MemoryUnit.objects.get(text="Cats purr.").pk)) == ["Cats purr."]


def test_search_among_many_banks_asks_for_one(depot, read):
    for n in range(5):
        retain(f"bank-{n}", "The depot is busy.")
    forklifts = Entity.objects.get(key="forklifts").pk
    assert "Forklifts charge overnight" in read(UNITS, q="charging", entity=forklifts)
    assert "Search looks inside a bank" in read(UNITS, q="depot")
    assert SHUTS in read(UNITS, q="depot", bank="acme")


@pytest.mark.parametrize(
    "query",
    [
        "bank=%00",
        "tag=%00",
        "q=%00",
        "from=soon",
        "until=9999-12-31",
        "entity=x",
        "document=x",
        "state=x",
        "p=x",
        "q=the",
    ],
)
def test_bad_filter_is_no_server_error(admin_client, db, query):
    retain("acme", SHUTS)
    assert admin_client.get(f"{page_url(UNITS)}?{query}", follow=True).status_code == 200


def test_long_list_counts_up_to_a_limit_and_every_page_can_be_reached(db, read):
    configure_bank("acme")
    MemoryUnit.objects.bulk_create(
        MemoryUnit(bank_id="acme", text=f"Fact {n}.") for n in range(lists.COUNT_LIMIT + 60)
    )
    assert "More than 1,000 memory units" in read(UNITS)
    assert "Fact 0." in read(UNITS, p=22)
    assert " 1,060 memory units" in read(UNITS, p=20)


def test_no_page_has_ten_ancestors():
    pages = [type(admin.site.get_model_admin(model)) for model in our_models()]
    assert max(len(page.__mro__) - 1 for page in pages) < 10
