"""The graph that is built by hand, and the trained additions to it."""

import numpy as np
import pytest
from safetensors.numpy import save_file

from consolidation.changes.local import local_judge
from memory.conf import Conf
from memory.errors import Misconfigured
from memory.providers.model_files import SAFETENSORS, ModelFiles
from memory.providers.onnx import OnnxModel

pytestmark = pytest.mark.slow
# The logits of transformers 5.27 on PyTorch, for the same revision.
REFERENCE = {
    ("I live in Porto.", "I moved to Berlin."): [4.4802, -3.6453, -1.0417],
    ("Tom has two children.", "Tom is a father of two."): [-4.6559, 3.7829, -0.8573],
    (
        "The kiln needs a new door, which the potter, who has been saving since the spring and has asked three "
        "firms for a price, hopes to order before the first frost.",
        "Owls hunt at dusk, and café prices rose by 4.5%.",
    ): [4.3601, -4.7779, 0.0648],
}


@pytest.fixture
def files():
    return ModelFiles(Conf.NLI_MODEL, [SAFETENSORS])


def test_the_graph_gives_the_logits_of_the_reference_implementation(files):
    logits, _ = OnnxModel(files, threads=1).run(list(REFERENCE))
    np.testing.assert_allclose(logits, list(REFERENCE.values()), atol=1e-3)


def test_additions_that_were_fitted_to_another_model_are_refused(files, tmp_path):
    save_file({"fits": np.zeros((3, 384), np.float32)}, tmp_path / "other.safetensors")
    with pytest.raises(Misconfigured, match="is not the model"):
        OnnxModel(files, adapter=tmp_path / "other.safetensors")


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("I live in Porto.", "I moved to Berlin and it is great.", "replaces"),
        ("I work at Acme.", "I hired a plumber.", "both hold"),
        ("I live in Porto.", "I moved to Python 3.12.", "both hold"),
        ("Please don't use tables.", "You can use tables again.", "takes back"),
        ("My dog is called Rex.", "My dog's name is Rex.", "same"),
        ("Ich habe einen Hund und er ist alt.", "Ich habe eine Katze und sie ist jung.", "both hold"),
    ],
)
def test_the_trained_judge_gives_each_verdict(real_model, old, new, verdict):
    assert local_judge().judge([(old, new)])[0].verdict == verdict
