import io
import json

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from memory import testing
from memory.api import forget, recall, retain, update_memory
from memory.errors import Conflict, Misconfigured, ProviderUnavailable
from memory.index import reembed as module
from memory.index.reembed import reembed
from memory.models import Embedding, EmbeddingSpace, MemoryUnit
from memory.providers import spaces
from memory.providers.embeddings import get_embedder
from tests.data.helpers import SECRET, Narrow, Twin, Wide, fill_bank, model_name
from tests.replay import replayed
from tests.threads import elsewhere

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def small_slices(monkeypatch):
    monkeypatch.setattr(module, "SLICE", 2)
    monkeypatch.setattr(module, "GRACE_SECONDS", 0)


@pytest.fixture
@replayed
def bank():
    retain("other", "The yard floods.")
    return fill_bank()


def assert_all_from(model):
    space = EmbeddingSpace.objects.get()
    assert (space.model, space.active) == (model, True)
    units = list(MemoryUnit.objects.values_list("text", "embeddings__vector"))
    expected = get_embedder(model).embed([text for text, _ in units])
    assert np.allclose([np.array(json.loads(str(vector))) for _, vector in units], expected, atol=2e-3)


def vector_indexes():
    with connection.cursor() as cursor:
        cursor.execute("SELECT indexname FROM pg_indexes WHERE indexname LIKE 'hindsight_hnsw%'")
        return {name for (name,) in cursor.fetchall()} - {spaces.MIGRATED_INDEX}


def answer():
    return recall("acme", "vault codeword").results[0].text


def on_each_batch(monkeypatch, embedder, hook):
    encode = embedder.encode

    def hooked(self, texts):
        if texts != ["dimensions"]:
            hook(texts)
        return encode(self, texts)

    monkeypatch.setattr(embedder, "encode", hooked)


def test_the_model_and_its_dimension_change_in_place(bank, settings):
    for embedder in (Narrow, Wide, Twin):
        settings.HINDSIGHT_EMBEDDING_MODEL = model = model_name(embedder)
        for refused in (answer, lambda: retain("acme", "New.")):
            with pytest.raises(Misconfigured, match="hindsight_reembed"):
                refused()
        result = reembed()
        assert (result.embedded, result.dimensions) == (MemoryUnit.objects.count(), embedder.dimensions)
        assert_all_from(model)
        assert spaces.index_name(EmbeddingSpace.objects.get()) in vector_indexes()
        assert answer() == SECRET and not bank.is_stale
    assert reembed().embedded == 0
    assert len(vector_indexes()) == 1


def interrupt(monkeypatch, after):
    batches = []

    def fail(texts):
        batches.append(texts)
        if len(batches) > after:
            raise ProviderUnavailable("Down.")

    with monkeypatch.context() as patch, pytest.raises(ProviderUnavailable):
        on_each_batch(patch, Narrow, fail)
        reembed()


def test_an_interrupted_run_keeps_answering_and_resumes(bank, settings, monkeypatch):
    settings.HINDSIGHT_EMBEDDING_MODEL = model_name(Narrow)
    interrupt(monkeypatch, after=2)
    done = Embedding.objects.filter(space__active=False).count()
    assert done == 4 and answer() == SECRET
    assert reembed().embedded == MemoryUnit.objects.count() - done
    assert_all_from(model_name(Narrow))


def test_setting_the_model_back_abandons_a_run(bank, settings, monkeypatch):
    settings.HINDSIGHT_EMBEDDING_MODEL = model_name(Narrow)
    interrupt(monkeypatch, after=1)
    settings.HINDSIGHT_EMBEDDING_MODEL = testing.EMBEDDING_MODEL
    assert reembed().embedded == 0
    assert_all_from(testing.EMBEDDING_MODEL)


def test_a_running_server_follows_the_switch_and_a_new_one_is_told(bank, monkeypatch):
    with monkeypatch.context() as patch:  # As if in another process.
        patch.setattr(module, "conf", type("Conf", (), {"EMBEDDING_MODEL": model_name(Narrow)}))
        reembed()
    assert answer() == SECRET
    retain("acme", "Written after the switch.")
    assert_all_from(model_name(Narrow))
    spaces.reset("HINDSIGHT_EMBEDDING_MODEL")  # As in a new process.
    with pytest.raises(Misconfigured, match=f"set it to {model_name(Narrow)}"):
        answer()


def test_a_model_that_changed_under_its_name_is_never_mixed_in(bank, monkeypatch):
    monkeypatch.setattr(testing.HashEmbedder, "dimensions", 8)
    with pytest.raises(Misconfigured, match=r"8 dimensions.*hindsight_reembed"):
        retain("acme", "New.")
    reembed()
    assert_all_from(testing.EMBEDDING_MODEL)
    assert reembed(force=True).embedded == MemoryUnit.objects.count()
    assert answer() == SECRET


@pytest.mark.django_db(transaction=True)
def test_recall_and_writes_go_on_throughout(bank, settings, monkeypatch):
    settings.HINDSIGHT_EMBEDDING_MODEL = model_name(Narrow)
    seen = []

    def meanwhile(texts):
        seen.append(answer())
        retain("acme", f"Crate {len(seen)} came.")
        if "The depot shuts at six." in texts:
            update_memory(
                "acme", MemoryUnit.objects.get(document__external_id="hours").pk, text="It shuts at ten."
            )
        if "Bins go out on Friday." in texts:
            forget("acme", document_id="bins")
        with pytest.raises(Conflict, match="Another"):
            reembed()

    def until_the_switch(texts):
        if not EmbeddingSpace.objects.get(dimensions=16).active:
            elsewhere(lambda: meanwhile(texts))

    with monkeypatch.context() as patch:
        on_each_batch(patch, Narrow, until_the_switch)
        reembed()
    assert len(seen) > 4 and set(seen) == {SECRET}
    assert MemoryUnit.objects.filter(text="It shuts at ten.").exists()
    assert_all_from(model_name(Narrow))
    spaces.drop_index(EmbeddingSpace.objects.get())


@pytest.mark.parametrize("background", [False, True])
def test_a_write_that_straddles_the_switch_lands_in_the_new_space(bank, settings, monkeypatch, background):
    settings.HINDSIGHT_EMBEDDING_MODEL = model_name(Narrow)
    interrupt(monkeypatch, after=1)
    encode = testing.HashEmbedder.encode

    def switch_first(self, texts):
        if texts == ["Late."] and type(self) is testing.HashEmbedder:
            reembed()
        return encode(self, texts)

    monkeypatch.setattr(testing.HashEmbedder, "encode", switch_first)
    retain("acme", "Late.", background=background)
    testing.drain()
    assert MemoryUnit.objects.filter(text="Late.").count() == 1
    assert_all_from(model_name(Narrow))


def test_the_command(bank, settings):
    settings.HINDSIGHT_EMBEDDING_MODEL = "python:absent.Model"
    with pytest.raises(CommandError, match="cannot import"):
        call_command("hindsight_reembed")
    assert_all_from(testing.EMBEDDING_MODEL)
    settings.HINDSIGHT_EMBEDDING_MODEL = model_name(Narrow)
    call_command("hindsight_reembed", stdout=(out := io.StringIO()))
    assert "16 dimensions" in out.getvalue() and "Restart" in out.getvalue()


def test_a_change_to_the_default_model_gives_every_unit_its_sketch(settings):
    retain("b", ["The yard floods.", "The gate is open.", "The van is red."])
    assert MemoryUnit.objects.filter(sketch=None).count() == 3
    settings.HINDSIGHT_EMBEDDING_MODEL = "english"
    reembed()
    assert not MemoryUnit.objects.filter(sketch=None).exists()
    assert recall("b", "water damage").results[0].text == "The yard floods."
