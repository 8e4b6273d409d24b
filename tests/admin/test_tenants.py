"""A member of staff with every permission, but only for the bank `acme`, on a second admin site."""

import re
from urllib.parse import urljoin

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Permission, User
from django.urls import path, reverse

from consolidation.admin import register
from consolidation.api import create_mental_model, create_page
from consolidation.models import Directive
from hindsight.models import APIKey, UserBanks
from hindsight.webhooks.definitions import create_webhook
from hindsight.webhooks.models import Webhook
from memory.api import retain
from memory.errors import Misconfigured
from memory.models import AsyncOperation, Bank, Event
from tests.admin import sample

pytestmark = pytest.mark.urls(__name__)

site = admin.AdminSite(name="tenants")
register(site)
urlpatterns = [path("admin/", admin.site.urls), path("desk/", site.urls)]

SECRET = "Zanzibar"


@pytest.fixture
def tenant(client, db):
    user = User.objects.create_user("tenant", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(content_type__app_label__startswith="hindsight_"))
    UserBanks.objects.create(user=user, banks=["acme", "acme-new"])
    client.force_login(user)
    return client


def all_rows():
    models = [m for m in apps.get_models() if m._meta.app_label.startswith("hindsight_")]
    return {
        model: {row["pk"]: row for row in model._base_manager.values("pk", *columns(model))}
        for model in models
    }


def columns(model):
    return [field.attname for field in model._meta.concrete_fields if field.name != "vector"]


def add_rival():
    """A second bank with a row of every kind. Returns the keys of its rows, by model."""
    before = all_rows()
    sample.depot("rival", SECRET)
    create_mental_model("rival", name=SECRET, source_query=SECRET)
    create_page("rival", SECRET, source_query=SECRET)
    create_webhook("rival", url=f"https://hooks.example/{SECRET}", enabled=False)
    failed = retain("rival", SECRET, background=True).operation_id
    AsyncOperation.objects.filter(pk=failed).update(status="failed", error_message=SECRET)
    APIKey.objects.issue(name=SECRET, banks=["acme", "rival"])
    Event.objects.filter(bank_id="acme", action="key").delete()  # A key for one's bank is one's business.
    APIKey.objects.issue(name=SECRET)
    return {model: [pk for pk in rows if pk not in before[model]] for model, rows in all_rows().items()}


def routes(keys):
    """Every URL of every page: without an object, or with one of `keys`."""
    for model, page in site._registry.items():
        for route in page.urls:
            if route.name and not route.pattern.converters:
                yield reverse(f"tenants:{route.name}")
            elif route.name and keys[model]:
                yield reverse(f"tenants:{route.name}", args=[admin.utils.quote(min(keys[model]))])


def steady(response):
    return re.sub(
        r'<time.*?</time>|value="\w{64}"|name="submission" value="[^"]*"', "", response.content.decode()
    )


def and_where_they_lead(client, answers):
    """Many answers redirect to one page, so each is fetched once. Their messages wait for the next page."""
    targets = {urljoin(answer.request["PATH_INFO"], answer.url) for answer in answers if "Location" in answer}
    return answers + [client.get(url, follow=True) for url in sorted(targets)]


def test_the_second_site_has_every_page():
    ours = {model for model in admin.site._registry if model._meta.app_label.startswith("hindsight_")}
    assert set(site._registry) == ours


def test_every_page_links_only_to_its_own_site_and_another_bank_changes_none(depot, tenant):
    queries = ["", "?q=depot", "?bank=rival", "?bank=rival&q=depot"]
    urls = [url + query for url in routes({model: [] for model in site._registry}) for query in queries]
    suggestions = [url for url in urls if url.endswith("/suggestions/")]
    urls += [f"{url}?filter={box}" for url in suggestions for box in ("bank", "tag&bank=rival")]
    urls += routes(all_rows())
    urls.append("/desk/autocomplete/?app_label=hindsight_consolidation&model_name=directive&field_name=bank")

    def crawl():
        return and_where_they_lead(tenant, [tenant.get(url) for url in dict.fromkeys(urls)])

    before = crawl()
    assert len({page.request["PATH_INFO"] for page in before if 'href="/desk/' in page.text}) > 40
    assert not any('="/admin/' in page.text for page in before)
    add_rival()
    for old, new in zip(before, crawl(), strict=True):
        assert (new.get("Location"), steady(new)) == (old.get("Location"), steady(old)), old.wsgi_request


def test_no_url_form_or_action_reaches_another_banks_rows(depot, tenant):
    rival = add_rival()
    stored = all_rows()
    form = {"bank": "rival", "banks": "rival", "id": "rival", "post": "yes", "name": "x", "content": "x"}
    form |= {"text": "x", "tags": "depot", "tags_match": "any", "source_query": "x", "query": "depot"}
    form |= {"step": "find", "url": "https://hooks.example/", "event_types": "retain.completed"}
    form |= {"timeout_seconds": 5}
    answers = [tenant.get(url) for url in routes(rival)]
    answers += [tenant.post(f"{url}?bank=rival", form) for url in routes(rival)]
    for model, page in site._registry.items():
        url = reverse(f"tenants:{model._meta.app_label}_{model._meta.model_name}_changelist")
        for action in page.actions or []:
            chosen = {"action": action, "_selected_action": rival[model], "post": "yes"}
            answers.append(tenant.post(url, chosen))
            answers.append(tenant.post(f"{url}?bank=rival", chosen | {"select_across": 1}))
    answers = and_where_they_lead(tenant, answers)
    assert not [answer.request["PATH_INFO"] for answer in answers if SECRET in answer.content.decode()]
    assert Webhook.objects.count() == 1
    now = all_rows()
    for model in site._registry:
        assert [now[model].get(pk) for pk in rival[model]] == [stored[model][pk] for pk in rival[model]], (
            model
        )


def test_a_form_takes_only_the_users_own_banks(depot, tenant):
    Bank.objects.create(pk="rival")
    directive = {"name": "New", "content": "Be kind.", "priority": 0}
    for bank_id in ["rival", "acme"]:
        tenant.post("/desk/hindsight_consolidation/directive/add/", directive | {"bank": bank_id})
    assert Directive.objects.get(name="New").bank_id == "acme"

    for banks in ["", "rival", "acme\nrival", "acme"]:
        tenant.post("/desk/hindsight_server/apikey/add/", {"banks": banks})
    assert APIKey.objects.get().banks == ["acme"]

    add = "/desk/hindsight_memory/bank/add/"
    defaults = {f.name: f.value() for f in tenant.get(add).context["adminform"].form if f.value() is not None}
    for bank_id in ["rival", "unused"]:  # Whether it exists is not given away.
        errors = tenant.post(add, defaults | {"id": bank_id}).context["adminform"].form.errors
        assert errors == {"id": [f"Your account has no access to a bank called {bank_id}."]}
    tenant.post(add, defaults | {"id": "acme-new"})
    assert set(Bank.objects.values_list("pk", flat=True)) == {"acme", "acme-new", "rival"}


def test_an_administrator_gives_a_user_banks(admin_client, staff):
    Bank.objects.bulk_create([Bank(pk="acme"), Bank(pk="rival")])
    client = staff("view_bank")
    user = User.objects.get(is_superuser=False)

    def seen():
        return [bank.pk for bank in client.get("/admin/hindsight_memory/bank/").context["cl"].result_list]

    assert seen() == ["acme", "rival"]
    url = f"/admin/auth/user/{user.pk}/change/"
    prefix = admin_client.get(url).context["inline_admin_formsets"][0].formset.prefix
    form = {"username": user.username, "is_staff": "on", "is_active": "on"}
    form |= {"date_joined_0": "2025-01-01", "date_joined_1": "10:00"}
    form |= {"user_permissions": [p.pk for p in user.user_permissions.all()]}
    form |= {f"{prefix}-TOTAL_FORMS": 1, f"{prefix}-INITIAL_FORMS": 0, f"{prefix}-0-banks": "acme\r\n"}
    assert admin_client.post(url, form).status_code == 302
    assert seen() == ["acme"]


def no_banks(request):
    return []


def one_string(request):
    return "acme"


def test_an_empty_list_shows_nothing_and_a_string_is_refused(depot, tenant, settings):
    settings.HINDSIGHT_BANKS_FOR = f"{__name__}.no_banks"
    assert tenant.get("/desk/hindsight_memory/memoryunit/").context["cl"].result_count == 0
    settings.HINDSIGHT_BANKS_FOR = f"{__name__}.one_string"
    with pytest.raises(Misconfigured, match="list of bank ids"):
        tenant.get("/desk/hindsight_memory/memoryunit/")
