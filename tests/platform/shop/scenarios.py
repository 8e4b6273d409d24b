"""Run by `manage.py test` inside the host project, never by pytest."""

from django.contrib import admin
from django.http import HttpResponse
from django.test import TransactionTestCase, override_settings
from django.urls import path
from django_q.models import OrmQ

from consolidation.api import create_mental_model
from memory import testing
from memory.api import delete_bank, delete_document, retain
from memory.errors import ProviderError
from memory.models import AsyncOperation, Bank, Document, Entity, MemoryUnit

from .models import Bookmark, Heard, Order, Remark

FACT = "The depot of Harbour Motors shuts at six."


def place_order(request):
    Order.objects.create()
    retain("acme", FACT, background=True)
    if "fail" in request.GET:
        raise RuntimeError("The card was declined.")
    return HttpResponse()


urlpatterns = [path("order", place_order), path("admin/", admin.site.urls)]


def observe():
    retain("acme", [{"content": FACT, "document_id": name} for name in ["one", "two"]])
    testing.drain()
    return MemoryUnit.objects.get(fact_type="observation")


@testing.offline()
@override_settings(ROOT_URLCONF=__name__)
class HostTests(TransactionTestCase):
    def test_background_retain_commits_and_rolls_back_with_the_request(self):
        def written():
            return [model.objects.count() for model in [Order, Bank, AsyncOperation, OrmQ]]

        with self.assertRaises(RuntimeError):
            self.client.post("/order?fail")
        self.assertEqual(written(), [0, 0, 0, 0])
        self.client.post("/order")
        self.assertEqual(written(), [1, 1, 1, 1])

    def test_signals_are_sent_after_commit(self):
        def refuse(batch):
            raise ProviderError("No.")

        create_mental_model("acme", name="Depot", source_query="Depot?", refresh_after_consolidation=True)
        observe()
        with testing.scripted_planner(refuse):
            retain("acme", "The gate is blue.")
            testing.drain()

        heard = set(Heard.objects.values_list("signal", "in_transaction"))
        self.assertEqual(
            heard, {(name, False) for name in ["retained", "consolidated", "refreshed", "failed"]}
        )

    def test_foreign_keys_follow_a_withdrawn_observation(self):
        observation = observe()
        order = Order.objects.create(document=Document.objects.get(external_id="one"), reason=observation)
        Remark.objects.create(bookmark=Bookmark.objects.create(unit=observation))

        delete_document("acme", "one")

        order.refresh_from_db()
        self.assertEqual((order.document, order.reason, Remark.objects.count()), (None, None, 0))

    def test_foreign_keys_follow_an_orphaned_entity_and_a_deleted_bank(self):
        observe()
        order = Order.objects.create(bank_id="acme")
        order.about.add(Entity.objects.earliest("pk"))

        Document.objects.all().delete()
        self.assertEqual(Order.about.through.objects.count(), 0)
        delete_bank("acme")
        self.assertEqual(Order.objects.count(), 0)
