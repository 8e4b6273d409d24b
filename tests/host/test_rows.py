"""From memories back to the host's rows, in code and in its admin."""

import pytest
from django.contrib import admin
from django.contrib.auth.models import Permission
from django.urls import path

from memory.admin import MemoryAdminMixin
from memory.api import recall, retain
from memory.errors import InvalidInput
from memory.testing import drain
from tests.host.conftest import bulk, new_ticket
from tests.host.desk.models import Customer, Message, Ticket

site = admin.AdminSite(name="desk")


@admin.register(Message, site=site)
class MessageAdmin(MemoryAdminMixin, admin.ModelAdmin):
    search_fields = ["body"]

    def get_queryset(self, request):
        return super().get_queryset(request).filter(ticket__customer__org=1)


@admin.register(Customer, site=site)
class CustomerAdmin(MemoryAdminMixin, admin.ModelAdmin):
    fields = ["org"]


urlpatterns = [path("desk/", site.urls)]


@pytest.fixture
def messages(ticket, settings):
    settings.ROOT_URLCONF = __name__
    rows = bulk(
        ticket, ["The parcel was late.", "The parcel was late.", "A printer <b>jams</b>.", "Late fees."]
    )
    bulk(new_ticket(org=2), ["Our parcel was late too."])
    drain()
    return rows


def test_objects_are_in_rank_order_from_one_query(messages, django_assert_num_queries):
    retain("org-1", "A late parcel.", document_id="desk.message:not-a-number")
    found = recall("org-1", "printer jams late")
    with django_assert_num_queries(1):
        rows = found.objects(Message)
    assert rows[0] == messages[2] and sorted(row.pk for row in rows) == [row.pk for row in messages]
    assert found.objects(Message.objects.filter(body__contains="fees")) == [messages[3]]
    assert found.objects(Ticket) == []


def test_an_observation_leads_to_the_rows_of_its_sources(messages):
    assert set(recall("org-1", "parcel", types=["observation"]).objects(Message)) == set(messages[:2])


def test_recall_filters_by_metadata(db):
    retain("acme", "The parcel was late.", metadata={"channel": "mail", "labels": ["a", "100%"]})
    retain("acme", "The parcel was lost.", metadata={"channel": "chat"})

    for wanted in [{"channel": "mail"}, {"labels": ["100%"]}]:
        assert [hit.text for hit in recall("acme", "parcel", metadata=wanted).results] == [
            "The parcel was late."
        ]
    assert recall("acme", "parcel", metadata={"channel": "it's {none}"}).results == []
    with pytest.raises(InvalidInput, match="metadata must be a dict"):
        recall("acme", "parcel", metadata="mail")


def listed(client, model, query):
    return list(client.get(f"/desk/desk/{model}/", {"q": query}).context["cl"].result_list)


def test_the_hosts_admin_searches_by_meaning_inside_its_own_queryset(messages, admin_client):
    assert listed(admin_client, "message", "jamming printers") == [messages[2]]
    assert set(listed(admin_client, "message", "parcels")) == set(messages[:2])
    assert listed(admin_client, "message", "rcel")  # Its own search still counts.
    assert listed(admin_client, "customer", "jamming printers") == [messages[2].ticket.customer]


def test_the_panel_shows_a_rows_memories_to_those_who_may_see_their_source(
    messages, admin_client, client, django_user_model
):
    customer = f"/desk/desk/customer/{messages[0].ticket.customer_id}/change/"
    page = admin_client.get(f"/desk/desk/message/{messages[2].pk}/change/").text
    assert "</span> A printer &lt;b&gt;jams&lt;/b&gt;." in page and "parcel" not in page
    assert (
        "Late fees." in admin_client.get(customer).text and "late too" not in admin_client.get(customer).text
    )
    assert "Remembered" not in admin_client.get("/desk/desk/message/add/").text
    assert admin_client.post(customer, {"org": 1}).status_code == 302

    user = django_user_model.objects.create_user("clerk", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename="view_customer"))
    client.force_login(user)
    assert "Nothing yet." in client.get(customer).text
