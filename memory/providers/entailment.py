"""The local model that says whether one sentence follows from another, or contradicts it."""

import logging
import os
import time
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np
from django.utils.module_loading import import_string

from memory.conf import conf
from memory.errors import HindsightError, Misconfigured, ProviderUnavailable
from memory.providers.model_files import CONFIG, SAFETENSORS, ModelFiles

logger = logging.getLogger(__name__)

# The error rates in the docs are those of this revision.
REVISIONS = {"cross-encoder/nli-deberta-v3-xsmall": "a150876415327c80daeff35ca6f68f5ed8cf5c24"}
MAX_TOKENS = 128
RETRY_SECONDS = 600


class Inference(NamedTuple):
    """Probabilities. What is left over is that the two are unrelated."""

    entailment: float
    contradiction: float


class EntailmentModel(Protocol):
    def infer(self, premise: str, hypothesis: str) -> Inference: ...


class OnnxEntailment:
    def __init__(self, model: str) -> None:
        from memory.providers.onnx import OnnxModel  # Only a worker loads it.

        files = ModelFiles(model, [SAFETENSORS], REVISIONS.get(model))
        config = files.settings(CONFIG)
        labels = {name.lower(): number for name, number in config.get("label2id", {}).items()}
        if not labels.keys() >= set(Inference._fields):
            raise Misconfigured(f"{model} has no labels for entailment and contradiction.")
        self.columns = [labels[name] for name in Inference._fields]
        # Inputs this short cost more to share among threads than to run.
        self.model = OnnxModel(files, quantize=True, threads=1, max_tokens=MAX_TOKENS)

    def infer(self, premise: str, hypothesis: str) -> Inference:
        """One pair at a time: in a batch, the rounding of each would depend on the others."""
        [logits], _ = self.model.run([(premise, hypothesis)])
        odds = np.exp(logits - logits.max())
        return Inference(*(odds / odds.sum())[self.columns].tolist())


_failures: dict[str, tuple[float, str]] = {}


def get_entailment_model() -> EntailmentModel:
    """Raises ProviderUnavailable with the reason, and then does not try again for some minutes."""
    name = conf.NLI_MODEL
    retry_at, reason = _failures.get(name, (0, ""))
    if time.monotonic() >= retry_at:
        try:
            return _load(name, os.getpid())
        except Exception as error:  # Damaged files raise the errors of four libraries.
            reason = str(error) if isinstance(error, HindsightError) else f"Could not load {name}: {error!r}"
            logger.warning("HINDSIGHT_NLI_MODEL: %s", reason)
            _failures[name] = time.monotonic() + RETRY_SECONDS, reason
    raise ProviderUnavailable(reason)


@lru_cache
def _load(name: str, process: int) -> EntailmentModel:
    """Once in each process, since ONNX Runtime's state does not survive a fork."""
    return (
        import_string(name.removeprefix("python:"))() if name.startswith("python:") else OnnxEntailment(name)
    )
