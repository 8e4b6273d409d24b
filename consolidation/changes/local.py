"""The judge that needs no LLM: an entailment model, with additions that `training/changes/` fits."""

import logging
import os
import time
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from django.utils.module_loading import import_string

from consolidation.changes.verdicts import Judge, Judgement, Verdict
from memory.conf import conf
from memory.errors import HindsightError, ProviderUnavailable
from memory.providers.model_files import SAFETENSORS, ModelFiles
from memory.text.languages import is_foreign

logger = logging.getLogger(__name__)

ADAPTER = Path(__file__).with_name("adapter.safetensors")
MAX_TOKENS = 96
RETRY_SECONDS = 600


class LocalJudge:
    def __init__(self, model: str) -> None:
        from memory.providers.onnx import OnnxModel  # Only a worker loads it.

        files = ModelFiles(model, [SAFETENSORS])
        # Inputs this short cost more to share among threads than to run.
        self.model = OnnxModel(files, quantize=True, threads=1, max_tokens=MAX_TOKENS, adapter=ADAPTER)

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        """One pair at a time: in a batch, the rounding of each would depend on the others."""
        return [self.judge_pair(pair) for pair in pairs]

    def judge_pair(self, pair: tuple[str, str]) -> Judgement:
        if is_foreign(" ".join(pair)):  # It was trained on English alone.
            return Judgement(Verdict.BOTH_HOLD, 1)
        [logits], _ = self.model.run([pair])
        odds = np.exp(logits - logits.max())
        same, replaces, takes_back, both_hold = (odds / odds.sum()).tolist()
        if (change := replaces + takes_back) > max(same, both_hold):
            return Judgement(Verdict.REPLACES if replaces >= takes_back else Verdict.TAKES_BACK, change)
        return Judgement(Verdict.SAME, same) if same > both_hold else Judgement(Verdict.BOTH_HOLD, 1 - change)


_failures: dict[str, tuple[float, str]] = {}


def recent_failure() -> str:
    """Why this process could not have the model in the last few minutes, if it could not."""
    retry_at, reason = _failures.get(conf.NLI_MODEL, (0, ""))
    return reason if time.monotonic() < retry_at else ""


def local_judge() -> Judge:
    """Raises ProviderUnavailable with the reason, and then does not try again for some minutes."""
    name = conf.NLI_MODEL
    if not (reason := recent_failure()):
        try:
            return _load(name, os.getpid())
        except Exception as error:  # Damaged files raise the errors of four libraries.
            reason = str(error) if isinstance(error, HindsightError) else f"Could not load {name}: {error!r}"
            logger.warning("HINDSIGHT_NLI_MODEL: %s", reason)
            _failures[name] = time.monotonic() + RETRY_SECONDS, reason
    raise ProviderUnavailable(reason)


@lru_cache
def _load(name: str, process: int) -> Judge:
    """Once in each process, since ONNX Runtime's state does not survive a fork."""
    return import_string(name.removeprefix("python:"))() if name.startswith("python:") else LocalJudge(name)
