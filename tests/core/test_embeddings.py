import huggingface_hub
import numpy as np
import pytest
from huggingface_hub.errors import LocalEntryNotFoundError

from memory.api import retain
from memory.errors import Misconfigured, ProviderUnavailable
from memory.models import Bank
from memory.providers.embeddings import get_embedder
from memory.providers.local_embeddings import OnnxEmbedder
from memory.providers.model_files import INT8_ONNX, ONNX, model_file

MODEL = "Xenova/all-MiniLM-L6-v2"


def test_a_folder_gives_the_same_vectors_as_the_name_and_a_batch_as_one_text(tmp_path):
    for name in ("tokenizer.json", "onnx/model.onnx"):
        source = model_file(MODEL, name)
        (tmp_path / source.name).symlink_to(source)
    texts = ["The depot shuts at six, and the gate is locked an hour later.", "Soup."]
    one_by_one = [get_embedder(MODEL).embed([text])[0] for text in texts]
    assert np.allclose(get_embedder(str(tmp_path)).embed(texts), one_by_one, atol=1e-4)


def test_the_full_precision_model_is_not_served_by_the_8_bit_weights_in_its_cache(monkeypatch):
    download = huggingface_hub.hf_hub_download
    model_file(MODEL, INT8_ONNX)

    def without_full_weights(model, name, **options):
        if name == ONNX:
            raise LocalEntryNotFoundError("no connection")
        return download(model, name, **options)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", without_full_weights)
    with pytest.raises(ProviderUnavailable, match="Could not download"):
        OnnxEmbedder(MODEL)


def test_an_incomplete_folder_is_named(tmp_path):
    with pytest.raises(Misconfigured, match=r"has no tokenizer\.json"):
        get_embedder(str(tmp_path))


@pytest.mark.django_db
def test_offline_the_message_says_what_to_do_and_nothing_is_written(settings, monkeypatch):
    def offline(*args, **kwargs):
        raise LocalEntryNotFoundError("no connection")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    settings.HINDSIGHT_EMBEDDING_MODEL = "example/not-cached"
    with pytest.raises(ProviderUnavailable, match=r"Could not download example/not-cached.*folder"):
        retain("b", "The depot shuts at six.")
    assert not Bank.objects.exists()
