import io
import shutil

import pytest
from django.core.management import CommandError, call_command

from consolidation.checks import check_models
from memory.api import recall, retain
from memory.errors import Misconfigured
from memory.models import EmbeddingSpace
from memory.providers import spaces
from memory.providers.local_embeddings import files_of


@pytest.fixture
def folder(tmp_path):
    files = files_of("english")
    shutil.copy(files.tokenizer, tmp_path)
    shutil.copy(files.weights, tmp_path / "model_quantized.onnx")
    return tmp_path


def printed(*arguments):
    call_command("hindsight_models", *arguments, stdout=(out := io.StringIO()))
    return out.getvalue()


def test_a_missing_model_is_named(settings, tmp_path):
    assert check_models() == []
    settings.HINDSIGHT_RERANKER_MODEL = str(tmp_path)

    [warning] = check_models()

    assert f"{tmp_path}, the model of HINDSIGHT_RERANKER_MODEL" in warning.msg
    assert printed() == f"HINDSIGHT_RERANKER_MODEL: {tmp_path}, missing\n"
    with pytest.raises(CommandError, match=r"has no tokenizer\.json"):
        printed("download")


def test_after_a_download_nothing_is_missing(real_embeddings):
    assert "HINDSIGHT_EMBEDDING_MODEL: Xenova/all-MiniLM-L6-v2, in /" in printed("download")
    assert check_models() == []


@pytest.mark.parametrize("to_folder", [True, False])
def test_the_same_model_in_a_folder_is_the_same_model(db, settings, folder, to_folder):
    before, after = ("english", str(folder)) if to_folder else (str(folder), "english")
    settings.HINDSIGHT_EMBEDDING_MODEL = before
    retain("acme", ["The cat sleeps.", "The invoice is due."])
    settings.HINDSIGHT_EMBEDDING_MODEL = after

    retain("acme", "The van is blue.")

    assert recall("acme", "kitten").results[0].text == "The cat sleeps."
    assert spaces.embedder_of(EmbeddingSpace.objects.get()).model is spaces.get_embedder(after).model


def test_another_model_in_a_folder_is_refused(db, settings, folder):
    retain("acme", "The cat sleeps.")
    settings.HINDSIGHT_EMBEDDING_MODEL = str(folder)

    with pytest.raises(Misconfigured, match="hindsight_reembed"):
        recall("acme", "kitten")
