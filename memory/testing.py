"""For tests, a host's or ours: no model download, no worker and no LLM."""

import json
import unittest
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
from django.test import override_settings

from memory.conf import conf
from memory.errors import HindsightError, InvalidInput
from memory.models import AsyncOperation, LLMCall
from memory.operations import leases, runner
from memory.operations.tick import tick
from memory.planning import Batch, Create, Delete, Plan, Planner, Update
from memory.providers.embeddings import Embedder
from memory.providers.llm import Provider, Reply, Request
from memory.providers.llm.spending import committed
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
    "scripted_llm",
    "scripted_planner",
]

EMBEDDING_MODEL = "python:memory.testing.HashEmbedder"
SCRIPTED_MODEL = "scripted_llm"


class HashEmbedder(Embedder):
    """Texts are as close as the words that they share."""

    dimensions = 384

    def encode(self, texts: list[str]) -> np.ndarray:
        vectors = np.zeros((len(texts), self.dimensions))
        for vector, text in zip(vectors, texts, strict=True):
            for word in keywords(text) or [text]:
                vector += _word_vector(word, self.dimensions)
        return vectors


@lru_cache(maxsize=1024)
def _word_vector(word: str, dimensions: int) -> np.ndarray:
    return np.random.default_rng(abs(digest("", word))).standard_normal(dimensions)


class _Overrides(override_settings):
    def decorate_class(self, cls: Any) -> Any:
        """Django's own takes only its test cases."""
        if issubclass(cls, unittest.TestCase):
            return super().decorate_class(cls)
        import pytest

        @pytest.fixture(autouse=True)
        def overridden(test: object) -> Iterator[None]:
            with override_settings(**self.options):
                yield

        cls._hindsight_offline = overridden
        return cls


def offline() -> override_settings:
    """A decorator or context manager: the hash embedder, and no other model, planner or queue."""
    return _Overrides(
        HINDSIGHT_EMBEDDING_MODEL=EMBEDDING_MODEL,
        HINDSIGHT_LLM_MODEL="",
        HINDSIGHT_LLM_PROVIDER="",
        HINDSIGHT_RERANKER_MODEL="",
        HINDSIGHT_NLI_MODEL="",
        HINDSIGHT_PLANNER="",
        HINDSIGHT_WAKE="",
    )


def run_next(*, raise_errors: bool = False) -> bool:
    """Run one due operation in this thread, as a worker would. False if there is none.

    A worker records an error on its operation and goes on. With `raise_errors` it is raised here too.
    """
    if not (lease := leases.claim()):
        return False
    runner.run(lease)
    if raise_errors and lease.error:
        raise lease.error
    if raise_errors and (failed := AsyncOperation.objects.failed().filter(pk=lease.operation.pk).first()):
        raise HindsightError(failed.error_message)
    return True


def drain(*, with_tick: bool = True, limit: int = 10_000, raise_errors: bool = False) -> int:
    """Run operations until none is due, and return how many ran."""
    for count in range(limit):
        if not run_next(raise_errors=raise_errors):
            if with_tick:
                tick()
            if not run_next(raise_errors=raise_errors):
                return count
    raise AssertionError(f"Operations were still due after {limit} had run.")


class ScriptedLLM(Provider):
    """Answers with the script that `scripted_llm` has put in the settings."""

    def complete(self, request: Request) -> Reply:
        reply = conf.LLM_OPTIONS["script"](request)
        if isinstance(reply, Exception):
            raise reply
        if isinstance(reply, Reply):
            return reply
        return Reply(reply if isinstance(reply, str) else json.dumps(reply))


@contextmanager
def scripted_llm(*replies: Any) -> Iterator[list[Request]]:
    """Answer the LLM's calls with `replies` in turn, the last for good. The value is the list of requests.

    A reply is text, JSON data, a `Reply`, an error to raise, or a function of the request that gives one.
    """
    if not replies:
        raise InvalidInput("scripted_llm needs at least one reply.")
    requests: list[Request] = []

    def script(request: Request) -> Any:
        requests.append(request)
        reply = replies[min(len(requests), len(replies)) - 1]
        return reply(request) if callable(reply) else reply

    with override_settings(
        HINDSIGHT_LLM_PROVIDER="memory.testing.ScriptedLLM",
        HINDSIGHT_LLM_MODEL=SCRIPTED_MODEL,
        HINDSIGHT_LLM_OPTIONS={"script": script},
        HINDSIGHT_LLM_CONCURRENCY=1 if len(replies) > 1 else conf.LLM_CONCURRENCY,
    ):
        try:
            yield requests
        finally:  # The ledger commits by itself, so a test's rollback would leave its rows.
            if requests:
                committed(LLMCall.objects.filter(model=SCRIPTED_MODEL).delete)


class ScriptedPlanner(Planner):
    """Plans with a function, and keeps the batches that it was shown."""

    def __init__(self, script: Callable[[Batch], Plan], batch_size: int = 8) -> None:
        self.script, self.batch_size = script, batch_size
        self.batches: list[Batch] = []

    def plan(self, batch: Batch) -> Plan:
        self.batches.append(batch)
        return self.script(batch)


@contextmanager
def scripted_planner(script: Callable[[Batch], Plan], **options: int) -> Iterator[ScriptedPlanner]:
    planner = ScriptedPlanner(script, **options)
    with override_settings(HINDSIGHT_PLANNER=planner):
        yield planner
