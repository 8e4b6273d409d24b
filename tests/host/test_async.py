"""The `a` functions."""

import asyncio
import threading

import pytest
from asgiref.sync import ThreadSensitiveContext, async_to_sync
from django.db import connection

from consolidation.api import acontext, areflect
from memory.api import aforget, arecall, aretain, retain, warm_up
from memory.errors import NotFound
from memory.models import MemoryUnit
from memory.testing import HashEmbedder
from tests.platform.processes import wait_for

REQUESTS = 20


class Gated(HashEmbedder):
    gate = None

    def encode(self, texts):
        if self.gate:
            self.gate.wait(30)
        return super().encode(texts)


def test_each_does_what_its_twin_does_inside_the_callers_transaction(db):
    @async_to_sync
    async def use():
        await aretain("acme", "The depot shuts at six.", document_id="note")
        texts = [
            (await arecall("acme", "depot")).results[0].text,
            (await areflect("acme", "depot")).text,
            (await acontext("acme", "depot")).text,
        ]
        with pytest.raises(NotFound):
            await arecall("other", "depot")
        return texts, (await aforget("acme", document_ids=["note"])).facts

    texts, forgotten = use()
    assert all("shuts at six" in text for text in texts)
    assert forgotten == 1 and not MemoryUnit.objects.exists()


def test_requests_run_side_by_side_and_leave_no_connection(transactional_db, settings, monkeypatch):
    settings.HINDSIGHT_EMBEDDING_MODEL = f"python:{__name__}.Gated"
    retain("acme", "The depot shuts at six.")
    # It opens only if every request is inside at once, and the loop is free to join them.
    monkeypatch.setattr(Gated, "gate", threading.Barrier(REQUESTS + 1))

    async def request():
        async with ThreadSensitiveContext():  # As Django's ASGI handler does.
            return (await arecall("acme", "depot")).results[0].text

    async def serve():
        *texts, _ = await asyncio.gather(
            *(request() for _ in range(REQUESTS)), asyncio.to_thread(Gated.gate.wait, 30)
        )
        return texts

    assert asyncio.run(serve()) == ["The depot shuts at six."] * REQUESTS
    others = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle'"
    wait_for(lambda: not connection.cursor().execute(others).rowcount, 10)


def test_warm_up_loads_the_model_without_a_database(settings, monkeypatch):
    settings.HINDSIGHT_EMBEDDING_MODEL = f"python:{__name__}.Gated"
    calls = []
    monkeypatch.setattr(Gated, "encode", lambda self, texts: calls.append(texts) or [[1.0]])
    warm_up()
    assert len(calls) == 1
