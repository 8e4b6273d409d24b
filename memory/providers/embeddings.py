"""The embedder contract, and choosing one by name."""

import math
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from django.utils.module_loading import import_string

from memory.errors import Misconfigured, ProviderError

ENGLISH, MULTILINGUAL = "english", "multilingual"
# `english` is this model in 8-bit integers. A database that holds its vectors goes on with it.
FULL_PRECISION = "Xenova/all-MiniLM-L6-v2"
# More than a live chat sends at once, and fewer than a step of an import.
FEW_TEXTS = 128


@dataclass(frozen=True)
class Encoded:
    vector: np.ndarray
    # For models that show their tokens: the sign bits of each content token's vector, a row a token,
    # and the word that each is part of. They let recall match a query word by word.
    signs: np.ndarray = field(default_factory=lambda: np.zeros((0, 0), np.uint8))
    words: Sequence[str] = ()
    # The share of the text that is in a script which the model does not know, or can only spell out.
    unread: float = 0


class Embedder:
    """Subclasses implement `encode`."""

    batch_size = 32
    batch_characters = math.inf  # With its padding. A longer text is a batch by itself.
    concurrency = 1  # Batches at a time.
    reading: Mapping[str, Any] = {}  # Whatever besides the model decides its vectors. A space stores it.

    def encode(self, texts: list[str]) -> np.ndarray:
        """One row for each text."""
        raise NotImplementedError

    def encode_with_tokens(self, texts: list[str]) -> list[Encoded]:
        return [Encoded(vector) for vector in np.asarray(self.encode(texts), np.float32)]

    def encode_queries(self, texts: list[str]) -> list[Encoded]:
        """For a model that reads a question differently from a passage."""
        return self.encode_with_tokens(texts)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return np.array([encoded.vector for encoded in self.analyse(texts)])

    def analyse(self, texts: Sequence[str]) -> list[Encoded]:
        """With unit vectors, in the order of `texts`."""
        return self.begin(texts)()

    def analyse_query(self, text: str) -> Encoded:
        return self._normalized(self.encode_queries([text]), 1)[0]

    def begin(self, texts: Sequence[str]) -> Callable[[], list[Encoded]]:
        """Start `analyse`, in other threads if the embedder has any. Call the result to wait for it."""
        # Texts of like length share a batch, which saves padding. The longest go first, so threads end together.
        order = sorted(range(len(texts)), key=lambda n: -len(texts[n]))
        batches = self._batches([texts[n] for n in order])
        threads = self._threads_for_few if len(texts) <= FEW_TEXTS else self._threads
        encoded = (threads.map if self.concurrency > 1 else map)(self._analyse_batch, batches)

        def wait() -> list[Encoded]:
            found = dict(zip(order, (each for batch in encoded for each in batch), strict=True))
            return [found[number] for number in range(len(texts))]

        return wait

    def _batches(self, longest_first: list[str]) -> Iterator[list[str]]:
        most, start = min(self.batch_size, len(longest_first) // self.concurrency), 0
        while start < len(longest_first):
            size = max(1, int(min(most, self.batch_characters / (len(longest_first[start]) or 1))))
            yield longest_first[start : start + size]
            start += size

    @cached_property
    def _threads(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.concurrency, "hindsight-embed")

    @cached_property
    def _threads_for_few(self) -> ThreadPoolExecutor:
        """So that a live message does not queue behind an import's batches."""
        return ThreadPoolExecutor(self.concurrency, "hindsight-embed")

    def _analyse_batch(self, texts: list[str]) -> list[Encoded]:
        return self._normalized(self.encode_with_tokens(texts), len(texts))

    def _normalized(self, batch: list[Encoded], count: int) -> list[Encoded]:
        if len(batch) != count or not all(e.vector.ndim == 1 and np.isfinite(e.vector).all() for e in batch):
            raise ProviderError(f"{type(self).__name__} did not return one finite vector for each text.")
        return [replace(e, vector=e.vector / max(float(np.linalg.norm(e.vector)), 1e-12)) for e in batch]


_loaded: dict[tuple[str, str | None], Embedder] = {}
_loading = threading.Lock()
# ONNX Runtime's threads do not survive a fork. A child loads its own, and never frees the parent's.
_inherited: list[Embedder] = []


def _after_fork() -> None:
    global _loading
    _inherited.extend(_loaded.values())
    _loaded.clear()
    _loading = threading.Lock()


if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(after_in_child=_after_fork)


def get_embedder(model: str, reading: Mapping[str, Any] | None = None) -> Embedder:
    """`model` is `english`, `multilingual`, a Hugging Face name, a folder, `openai:MODEL` or `python:dotted.path`.

    `reading` is that of stored vectors. Without it, a local model is read as its own files say.
    """
    key = model, None if reading is None else _spelled(reading)
    with _loading:
        if key not in _loaded:
            loaded = _loaded[key] = _load(model, reading)
            _loaded.setdefault((model, _spelled(loaded.reading)), loaded)
            if reading is not None and not _has_own_files(model):
                _loaded.setdefault((model, None), loaded)
        return _loaded[key]


def _spelled(reading: Mapping[str, Any]) -> str:
    return repr(sorted(reading.items()))


def _has_own_files(model: str) -> bool:
    return model not in (ENGLISH, MULTILINGUAL, FULL_PRECISION) and not model.startswith(
        ("openai:", "python:")
    )


def _load(model: str, reading: Mapping[str, Any] | None) -> Embedder:
    kind, _, name = model.partition(":")
    if kind == "openai":
        return import_string("memory.providers.remote_embeddings.RemoteEmbedder")(name)
    if kind != "python":
        return import_string("memory.providers.local_embeddings.OnnxEmbedder")(model, reading)
    try:
        return import_string(name)()
    except ImportError as error:
        raise Misconfigured(f"HINDSIGHT_EMBEDDING_MODEL: cannot import {name}: {error}") from error
