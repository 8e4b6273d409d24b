"""The optional cross-encoder, which reorders the top of a ranking within a deadline."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from time import monotonic

import numpy as np
from django.utils.module_loading import import_string

from memory.conf import conf
from memory.errors import HindsightError, Misconfigured
from memory.providers.model_files import ModelFiles
from memory.recall.candidates import Candidate

Scorer = Callable[[Sequence[tuple[str, str]]], Sequence[float]]

MAX_POOL = 50
BATCH = 4
MAX_CHARACTERS = 1000
DEADLINE_SECONDS = 1.0
WEIGHT = 0.25

_loading = threading.Lock()


def rerank(query: str, units: list[Candidate], signals: dict[str, np.ndarray], pool: int) -> list[str]:
    """Add a `reranker` signal if one is set. Returns notes for the caller."""
    if not conf.RERANKER_MODEL:
        return []
    with _loading:
        score = load(conf.RERANKER_MODEL, os.getpid())
    best = np.argsort(-np.sum(list(signals.values()), axis=0))[: min(pool, MAX_POOL)]
    pairs = [(query[:MAX_CHARACTERS], units[number].text[:MAX_CHARACTERS]) for number in best]
    logits: list[float] = []
    stop_at = monotonic() + DEADLINE_SECONDS
    for start in range(0, len(pairs), BATCH):
        if monotonic() > stop_at:
            return ["The reranker ran out of time, so the results are in the order of the other signals."]
        logits.extend(score(pairs[start : start + BATCH]))
    signals["reranker"] = np.zeros(len(units))
    # Never negative, so that nothing it read falls below what it did not.
    signals["reranker"][best] = WEIGHT * (np.array(logits) - min(logits))
    return []


@cache
def load(model: str, process: int) -> Scorer:
    """`model` is a Hugging Face name, a folder, or `python:dotted.path` to a function that scores pairs.

    Once in each process, since ONNX Runtime's state does not survive a fork.
    """
    try:
        if model.startswith("python:"):
            return import_string(model.removeprefix("python:"))
        network = import_string("memory.providers.onnx.OnnxModel")(ModelFiles(model))
    except (ImportError, HindsightError) as error:
        raise Misconfigured(f"HINDSIGHT_RERANKER_MODEL: {error}") from error
    if network.run([("query", "text")])[0].ndim != 2:
        raise Misconfigured(f"HINDSIGHT_RERANKER_MODEL: {model} is not a cross-encoder: it gives no score.")
    return lambda pairs: network.run(pairs)[0][:, -1].tolist()
