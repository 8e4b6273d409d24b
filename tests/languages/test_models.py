import json

import huggingface_hub
import numpy as np
import onnx
import pytest
from django.core.management import call_command

from memory.api import recall, retain, warm_up
from memory.errors import Misconfigured
from memory.index.reembed import reembed
from memory.index.suggestion import SUGGESTION
from memory.models import EmbeddingSpace
from memory.providers import embeddings
from memory.providers.embeddings import FULL_PRECISION, get_embedder
from memory.providers.local_embeddings import OnnxEmbedder
from memory.providers.model_files import INT8_ONNX, TOKENIZER, model_file
from memory.recall import rerank

E5 = "intfloat/e5-small-v2"
ANSWERS = {
    "When does the warehouse close?": "Das Lager schließt werktags um sechs Uhr.",
    "Who is allergic to nuts?": "Mi hermana es alérgica a los frutos secos.",
    "Why was the train late?": "Der Zug hatte wegen des Schnees eine Stunde Verspätung.",
    "What pet do I have?": "我养了一只猫。",
    "Where did I eat?": "駅の近くのレストランで寿司を食べました。",
    "What is my job?": "저는 병원에서 간호사로 일해요.",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "tokenizer.json").symlink_to(model_file(FULL_PRECISION, TOKENIZER))
    (tmp_path / "model.onnx").symlink_to(model_file(FULL_PRECISION, INT8_ONNX))
    return tmp_path


def describe(folder, name, **content):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(content))


def test_the_multilingual_model_is_suggested_and_then_answers_english_questions(
    db, real_embeddings, settings, capsys
):
    retain("english", ["The café shuts at six.", "Björn flew to Zürich."])
    retain("mixed", list(ANSWERS.values()))
    assert recall("english", "When does it close?").notes == []
    assert recall("mixed", "When does it close?").notes == [SUGGESTION]
    call_command("hindsight_status")
    assert [line for line in capsys.readouterr().out.splitlines() if SUGGESTION in line] == [
        f"mixed: {SUGGESTION}"
    ]

    settings.HINDSIGHT_EMBEDDING_MODEL = "multilingual"
    reembed()

    for question, answer in ANSWERS.items():
        found = recall("mixed", question)
        assert (found.results[0].text, found.notes) == (answer, [])
        assert get_embedder("multilingual").analyse_query(answer).unread == 0
    assert get_embedder("english").analyse_query("我养了一只猫。").unread == 1


def test_e5_reads_with_its_prefixes_and_loads_again_with_no_network(monkeypatch):
    get_embedder(E5)
    download = huggingface_hub.hf_hub_download

    def only_cached(*args, local_files_only=False, **kwargs):
        return (
            download(*args, local_files_only=True, **kwargs)
            if local_files_only
            else pytest.fail("Went online.")
        )

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", only_cached)
    embedder = OnnxEmbedder(E5)

    assert embedder.reading == {"query_prefix": "query: ", "passage_prefix": "passage: ", "max_tokens": 512}
    # From sentence-transformers, for "passage: The depot shuts at six."
    assert np.allclose(
        embedder.embed(["The depot shuts at six."])[0][:3], [-0.02652, 0.0255, 0.01805], atol=1e-4
    )


def test_a_cross_encoder_scores_as_it_does_in_pytorch():
    score = rerank.load("cross-encoder/ms-marco-MiniLM-L6-v2", 0)
    pairs = [
        ("When does it close?", text)
        for text in ("The depot shuts at six.", "Der Vertrag läuft im März aus.")
    ]
    assert np.allclose(score(pairs), [-5.9562, -11.0546], atol=1e-3)


def test_pooling_prefixes_and_length_come_from_the_models_files(folder):
    describe(folder, "1_Pooling/config.json", pooling_mode_cls_token=True, pooling_mode_mean_tokens=False)
    describe(folder, "config_sentence_transformers.json", prompts={"query": "Find: ", "document": ""})
    describe(folder, "sentence_bert_config.json", max_seq_length=7)
    embedder = get_embedder(str(folder))

    asked = embedder.analyse_query("the depot shut at six on weekdays")

    [tokens], _ = get_embedder("english").model.run(["Find: the depot shut"])
    assert np.allclose(asked.vector, tokens[0] / np.linalg.norm(tokens[0]), atol=1e-3)
    assert set(asked.words) == {"depot", "shut"}
    assert embedder.reading == {"pooling": "cls", "query_prefix": "Find: ", "max_tokens": 7}


def test_a_pooling_that_cannot_be_run_is_named(folder):
    describe(folder, "1_Pooling/config.json", pooling_mode="weightedmean")
    with pytest.raises(Misconfigured, match="pools by weightedmean"):
        get_embedder(str(folder))


def test_weights_may_lie_beside_the_graph(folder):
    model = onnx.load(folder / "model.onnx")
    (folder / "model.onnx").unlink()
    onnx.save(model, folder / "model.onnx", save_as_external_data=True, location="model.onnx_data")

    assert OnnxEmbedder(str(folder)).embed(["Soup."])[0] @ get_embedder("english").embed(["Soup."])[0] > 0.999

    (folder / "model.onnx_data").unlink()
    with pytest.raises(Misconfigured, match=r"has no onnx/model\.onnx_data"):
        OnnxEmbedder(str(folder))


def test_stored_vectors_keep_the_reading_that_made_them(db, folder, settings, monkeypatch):
    settings.HINDSIGHT_EMBEDDING_MODEL = str(folder)
    retain("b", "The depot shuts at six.")
    describe(folder, "1_Pooling/config.json", pooling_mode="cls")
    monkeypatch.setattr(embeddings, "_loaded", {})  # As in a new process.

    assert recall("b", "The depot shuts at six.").results[0].similarity > 0.99

    reembed(force=True)
    assert EmbeddingSpace.objects.get().reading == {"pooling": "cls"}
    assert recall("b", "The depot shuts at six.").results[0].similarity > 0.99


def test_full_precision_vectors_go_on_under_the_default_until_embedded_again(db, settings, monkeypatch):
    settings.HINDSIGHT_EMBEDDING_MODEL = FULL_PRECISION
    retain("b", "The depot shuts at six.")
    del settings.HINDSIGHT_EMBEDDING_MODEL
    with monkeypatch.context() as patch:
        patch.setattr(embeddings, "_loaded", {})
        patch.setattr("memory.host.warming.stored_file", lambda model, name: name != INT8_ONNX)
        warm_up()
        retain("b", "The yard opens at seven.")
        assert len(recall("b", "When does it close?").results) == 2
        assert {model for model, _ in embeddings._loaded} == {FULL_PRECISION}

    assert (reembed().previous_model, EmbeddingSpace.objects.get().model) == (FULL_PRECISION, "english")
