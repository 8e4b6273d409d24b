"""API keys and a user's limit: what is recorded, and mistyped banks."""

from django.urls import reverse

from hindsight.models import APIKey, UserBanks
from memory.api import configure_bank
from memory.models import Event
from tests.admin.sample import filled, url


def changes(bank):
    events = Event.objects.filter(action="key", bank_id=bank).order_by("created_at")
    return sorted(event.details["change"] for event in events)


def edit(client, key, **typed):
    return client.post(url(key), filled(client.get(url(key)), **typed), follow=True)


def test_a_key_is_revoked_once_and_a_bank_learns_that_it_was_taken_off(admin_client):
    key, _ = APIKey.objects.issue(banks=["acme", "other"])
    edit(admin_client, key, banks="acme")
    admin_client.post(url(key, "revoke"))
    edit(admin_client, key, name="Old")
    assert changes("other") == ["bank_removed", "created"]
    assert changes("acme") == ["created", "revoked", "updated", "updated"]


def test_a_mistyped_bank_is_saved_with_a_warning(admin_client, django_user_model):
    configure_bank("acme")
    key, _ = APIKey.objects.issue(banks=["acme"])
    assert "No bank is called acne yet" in edit(admin_client, key, banks="acme, acne").text

    page = reverse("admin:auth_user_change", args=[django_user_model.objects.create_user("ann").pk])
    opened = admin_client.get(page)
    prefix = opened.context["inline_admin_formsets"][0].formset.prefix
    form = filled(opened, **{f"{prefix}-0-banks": "acme, acne"}, groups=None, user_permissions=None)
    assert "No bank is called acne yet" in admin_client.post(page, form, follow=True).text
    assert UserBanks.objects.get().banks == ["acme", "acne"]
