import asyncio
import json

import pytest
from django.test import Client
from hindsight_client import Hindsight

from consolidation.api import create_mental_model, create_page
from consolidation.models import Directive
from hindsight.models import APIKey
from hindsight.webhooks.definitions import create_webhook
from memory import api, testing
from memory.banks.aliases import add_alias
from memory.models import Bank, Event
from tests.replay import replayed


class Caller:
    """Calls without a socket. A path with no leading slash is inside the bank `acme`."""

    def __init__(self, secret):
        self.client = Client(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"} if secret else {}
        )

    def __call__(self, method, path, body=None, **options):
        url = path if path.startswith("/") else f"/v1/default/banks/acme/{path}".rstrip("/")
        data = body if isinstance(body, str | bytes) else "" if body is None else json.dumps(body)
        return self.client.generic(method, url, data, "application/json", **options)

    def ok(self, method, path, body=None):
        response = self(method, path, body)
        assert response.status_code in (200, 201, 202), response.content
        return response.json()

    def refused(self, method, path, body=None):
        """The text of a 422."""
        response = self(method, path, body)
        assert response.status_code == 422, response.content
        return " ".join(problem["msg"] for problem in response.json()["detail"])


def caller(**key):
    return Caller(APIKey.objects.issue(**key)[1])


@replayed
def fill(bank_id):
    """One of everything. Returns the values of the path parameters."""
    for name in ("note-1", "note-2"):
        item = {"content": "The depot shuts at six.", "document_id": name, "entities": ["Depot"]}
        api.retain(bank_id, item, tags=["depot"])
    create_mental_model(bank_id, name="Depot", source_query="When does the depot shut?", slug="hours")
    page = create_page(bank_id, "Opening hours", source_query="When is the depot open?")
    add_alias(bank_id, f"{bank_id}-old")
    testing.drain()
    bank = Bank.objects.get(pk=bank_id)
    return {
        "bank_id": bank_id,
        "memory_id": bank.units.facts().first().pk,
        "document_id": "note-1",
        "chunk_id": bank.passages.first().pk,
        "entity_id": bank.entities.first().pk,
        "mental_model_id": "hours",
        "directive_id": Directive.objects.create(bank=bank, name="Tone", content="Be brief.").pk,
        "operation_id": bank.operations.first().pk,
        "log_id": Event.objects.filter(bank_id=bank_id).first().pk,
        "webhook_id": create_webhook(bank_id, url="https://hooks.example/", enabled=False).pk,
        "page_id": page.pk,
        "node_id": page.pk,
        "alias": f"{bank_id}-old",
        "key": bank.operations.create(
            operation_type="export_bank", status="completed", task_payload={"parts": {}, "document_keys": []}
        ).pk,
    }


@pytest.fixture
def call(db):
    return caller()


@pytest.fixture
def acme(db):
    return fill("acme")


@pytest.fixture
def secret(transactional_db):
    return APIKey.objects.issue()[1]


@pytest.fixture
def wait():
    """Runs a coroutine on the loop that the client's synchronous methods use."""
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    yield loop.run_until_complete
    asyncio.set_event_loop(None)
    loop.close()


@pytest.fixture
def hs(live_server, secret, wait):
    with Hindsight(live_server.url, api_key=secret, max_attempts=1) as client:
        yield client
