"""Forms that are sent late, twice, too large, or for something that is gone."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from django.db import connections
from django.test import Client

from consolidation.api import submit_refresh, update_mental_model
from consolidation.models import Directive, MentalModel
from hindsight.models import APIKey
from memory.admin.kit.saving import SavingAdmin
from memory.api import configure_bank, delete_bank, retain, update_document, update_memory
from memory.errors import ProviderUnavailable
from memory.models import AsyncOperation, Bank, Document, MemoryUnit
from memory.operations import leases
from memory.templatetags.hindsight_admin import page_url
from memory.testing import drain
from tests.admin.sample import act, filled, text, url

MODELS = "consolidation.mentalmodel"
KEYS = "server.apikey"


@pytest.fixture
def open_form(admin_client):
    """Opens a page, and returns the function that sends its form."""

    def opened(address):
        page = admin_client.get(address)
        return lambda **typed: admin_client.post(address, filled(page, **typed), follow=True)

    return opened


def test_an_older_form_saves_only_what_its_user_changed(depot, open_form):
    key, _ = APIKey.objects.issue(banks=["acme"])
    directive = Directive.objects.get()
    rows = [depot.fact, depot.bank, depot.model, depot.document, directive, key]
    fact, bank, model, document, rule, access = (open_form(url(row)) for row in rows)
    day = datetime(2020, 1, 2, tzinfo=UTC)
    update_memory(
        "acme", depot.fact.pk, text="New.", invalidated=True, invalidation_reason="Old.", mentioned_at=day
    )
    configure_bank("acme", daily_token_cap=5, enable_observations=False)
    update_mental_model(depot.model, tags=["b", "a"], source_query="Why?", fact_types=["world"])
    update_document("acme", "note-1", tags=["moved"])
    Directive.objects.update(is_active=False)
    APIKey.objects.update(read_only=True, banks=["other"])

    for saved in (
        fact(context="Heard"),
        bank(name="A"),
        model(name="B"),
        document(),
        rule(name="C"),
        access(name="D"),
    ):
        assert "was changed successfully" in text(saved)

    units = MemoryUnit.objects.filter(pk=depot.fact.pk).exclude(invalidated_at=None)
    assert units.values_list("context", "text", "invalidation_reason", "mentioned_at").get() == (
        "Heard",
        "New.",
        "Old.",
        day,
    )
    assert Bank.objects.values_list("name", "daily_token_cap", "enable_observations").get() == ("A", 5, False)
    model = MentalModel.objects.get(name="B")
    assert (set(model.tags), model.source_query, model.fact_types) == ({"a", "b"}, "Why?", ["world"])
    assert Document.objects.get(pk=depot.document.pk).tags == ["moved"]
    assert Directive.objects.values_list("name", "is_active").get() == ("C", False)
    assert APIKey.objects.values_list("name", "read_only", "banks").get() == ("D", True, ["other"])


@pytest.mark.parametrize(
    ("newer", "typed", "shown"),
    [
        ({"text": "Theirs."}, {"text": "Mine."}, "Theirs."),
        ({"tags": ["a, b", "c"]}, {"tags": "mine"}, '"a, b", c'),
        ({"mentioned_at": "2020-01-02T03:04:05Z"}, {"mentioned_at_0": "2021-01-01"}, "2020-01-02 03:04:05"),
    ],
)
def test_two_edits_of_one_field_are_a_conflict_that_saving_again_settles(
    admin_client, depot, open_form, newer, typed, shown
):
    stored = MemoryUnit.objects.filter(pk=depot.fact.pk).values(*newer)
    send = open_form(url(depot.fact))
    update_memory("acme", depot.fact.pk, **newer)
    theirs = stored.get()
    refused = send(**typed)
    assert f"This was changed to “{shown}" in text(refused) and stored.get() == theirs
    again = filled(refused)
    for _ in range(2):
        assert admin_client.post(url(depot.fact), again).status_code == 302
    assert stored.get() != theirs


def test_an_invalidation_reason_needs_the_tick(depot, open_form):
    send = open_form(url(depot.fact))
    assert "Tick this to invalidate" in text(send(invalidation_reason="Wrong."))
    send(invalidation_reason="Wrong.", invalidated="on")
    assert MemoryUnit.objects.exclude(invalidated_at=None).get().invalidation_reason == "Wrong."
    open_form(url(depot.fact))(invalidated=None)
    assert not MemoryUnit.objects.exclude(invalidated_at=None).exists()


@pytest.mark.parametrize(
    ("label", "rows", "typed"),
    [
        (MODELS, MentalModel, {"source_query": "Who?"}),
        ("consolidation.directive", Directive, {"content": "Be kind."}),
        (KEYS, APIKey, {}),
    ],
)
def test_a_form_adds_once_unless_it_is_changed_or_opened_again(open_form, label, rows, typed):
    configure_bank("acme")
    address = page_url(label, "add", bank="acme")
    send = open_form(address)
    send(name="One", **typed)
    again = send(name="One", **typed)
    assert "already sent" in text(again) and 'id="secret"' not in again.text
    assert rows.objects.count() == 1
    send(name="Two", **typed)
    open_form(address)(name="One", **typed)
    assert rows.objects.count() == 3


def test_racing_copies_of_a_form_make_one_key(transactional_db, admin_client, monkeypatch):
    address, both_checked, save_form = page_url(KEYS, "add"), threading.Barrier(2), SavingAdmin.save_form
    form = filled(admin_client.get(address))

    def together(*args, **kwargs):
        both_checked.wait(20)
        return save_form(*args, **kwargs)

    def send(_):
        client = Client()
        client.cookies = admin_client.cookies
        try:
            return client.post(address, form).status_code
        finally:
            connections.close_all()

    monkeypatch.setattr(SavingAdmin, "save_form", together)
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(send, range(2))) == [200, 302]
    assert APIKey.objects.count() == 1


def test_a_retain_is_queued_once_and_a_refused_one_can_be_sent_again(open_form, monkeypatch):
    def down(*args, **kwargs):
        raise ProviderUnavailable("It is down.")

    send = open_form(f"{url(configure_bank('acme'), 'playground')}?verb=retain")
    with monkeypatch.context() as patch:
        patch.setattr("memory.api.retain", down)
        assert "It is down." in text(send(content="Gate 4 is new."))
    assert "The text is queued." in text(send(content="Gate 4 is new."))
    drain()
    assert "already sent" in text(send(content="Gate 4 is new."))
    drain()
    assert MemoryUnit.objects.count() == 1


def test_a_refresh_that_is_pending_or_running_is_enough(admin_client, depot):
    def click():
        return text(admin_client.post(url(depot.model, "refresh"), follow=True))

    refreshes = AsyncOperation.objects.in_flight().filter(operation_type="refresh_mental_model")
    assert "Refresh queued: 1 mental model." in click()
    assert "already pending" in text(act(admin_client, MODELS, "refresh", [depot.model]))
    leases.claim()
    assert "already pending or running" in click() and refreshes.count() == 1
    retain("acme", "The running one has not read this.", tags=["depot"])
    assert "Refresh queued" in click() and refreshes.count() == 2
    submit_refresh(depot.model)
    assert refreshes.count() == 3


def test_refresh_now_brings_a_parked_refresh_forward(admin_client, depot):
    update_mental_model(depot.model, min_refresh_interval_seconds=3600)
    retain("acme", "The depot has a new gate.", tags=["depot"])
    drain()
    parked = AsyncOperation.objects.pending().get()
    admin_client.post(url(depot.model, "refresh"))
    assert AsyncOperation.objects.pending().get() == parked
    drain()
    assert not MentalModel.objects.get(pk=depot.model.pk).is_stale


@pytest.mark.parametrize(
    ("typed", "banks"),
    [
        ("acme, demo", ["acme", "demo"]),
        ("acme,demo,", ["acme", "demo"]),
        ("acme, demo\r\na,b", ["acme", "demo", "a,b"]),
        ("Smith, Jones", ["Smith, Jones"]),
    ],
)
def test_the_key_form_reads_commas_and_a_keys_page_revokes_it(admin_client, open_form, typed, banks):
    configure_bank("Smith, Jones")
    open_form(page_url(KEYS, "add"))(banks=typed)
    key = APIKey.objects.get()
    assert key.banks == banks and url(key, "revoke") in admin_client.get(url(key)).text
    assert url(key, "revoke") not in admin_client.post(url(key, "revoke"), follow=True).text
    assert not APIKey.objects.active().exists()


def test_a_form_that_is_too_large_says_so_and_the_csrf_check_stays(admin_user, depot):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin_user)
    for address in (
        f"{url(depot.bank, 'playground')}?verb=retain",
        url(depot.fact),
        url(depot.bank, "forget"),
    ):
        form = filled(client.get(url(depot.fact)), content="x" * 3_000_000)
        assert "too large. The limit is 2.5 MB." in text(client.post(address, form, follow=True))
        assert client.post(address, {"content": "No token."}).status_code == 403


def test_what_was_deleted_in_another_tab_is_said_to_be_gone(admin_client, depot):
    addresses = [url(depot.model, "refresh"), url(depot.fact, "forget"), url(depot.bank, "playground")]
    addresses += [url(depot.document, "delete"), url(depot.fact)]
    delete_bank("acme")
    for address in addresses:
        assert "Perhaps it was deleted?" in text(admin_client.post(address, {"post": "yes"}, follow=True))
    assert "no longer in this list" in text(act(admin_client, MODELS, "refresh", [depot.model]))


def test_reprocessing_twice_queues_one_operation(depot, admin_client):
    other = Document.objects.get(external_id="bills")
    act(admin_client, "memory.document", "reprocess", [depot.document])
    again = act(admin_client, "memory.document", "reprocess", [depot.document, other])
    assert "already pending or running" in text(again)
    assert AsyncOperation.objects.filter(operation_type="reprocess").count() == 2
