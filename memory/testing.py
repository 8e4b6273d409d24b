"""For tests, a host's or ours: no model download, no worker and no LLM."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from django.test import override_settings

from memory.operations import leases, runner
from memory.operations.tick import tick
from memory.planning import Batch, Create, Delete, Plan, Planner, Update
from memory.providers.embeddings import Embedder
from memory.text.words import digest, keywords

__all__ = [
    "EMBEDDING_MODEL",
    "Batch",
    "Create",
    "Delete",
    "HashEmbedder",
    "Plan",
    "ScriptedPlanner",
    "Update",
    "drain",
    "offline",
    "run_next",
    "scripted_planner",
]

EMBEDDING_MODEL = "python:memory.testing.HashEmbedder"


class HashEmbedder(Embedder):
    """Texts are as close as the words that they share."""

    dimensions = 384

    def encode(self, texts: list[str]) -> np.ndarray:
        vectors = np.zeros((len(texts), self.dimensions))
        for vector, text in zip(vectors, texts, strict=True):
            for word in keywords(text) or [text]:
                vector += np.random.default_rng(abs(digest("", word))).standard_normal(self.dimensions)
        return vectors


def offline() -> override_settings:
    """A decorator or context manager: the hash embedder, and no LLM or reranker."""
    return override_settings(
        HINDSIGHT_EMBEDDING_MODEL=EMBEDDING_MODEL,
        HINDSIGHT_LLM_MODEL="",
        HINDSIGHT_LLM_PROVIDER="",
        HINDSIGHT_RERANKER_MODEL="",
    )


def run_next() -> bool:
    """Run one due operation in this thread, as a worker would. False if there is none."""
    if lease := leases.claim():
        runner.run(lease)
    return lease is not None


def drain(*, with_tick: bool = True, limit: int = 10_000) -> int:
    """Run operations until none is due, and return how many ran."""
    for count in range(limit):
        if not run_next():
            if with_tick:
                tick()
            if not run_next():
                return count
    raise AssertionError(f"Operations were still due after {limit} had run.")


class ScriptedPlanner(Planner):
    """Plans with a function, and keeps the batches that it was shown."""

    def __init__(self, script: Callable[[Batch], Plan], batch_size: int = 8, concurrency: int = 1) -> None:
        self.script, self.batch_size, self.concurrency = script, batch_size, concurrency
        self.batches: list[Batch] = []

    def plan(self, batch: Batch) -> Plan:
        self.batches.append(batch)
        return self.script(batch)


@contextmanager
def scripted_planner(script: Callable[[Batch], Plan], **options: int) -> Iterator[ScriptedPlanner]:
    planner = ScriptedPlanner(script, **options)
    with override_settings(HINDSIGHT_PLANNER=planner):
        yield planner
