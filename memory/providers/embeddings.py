"""The embedder contract, and choosing one by name."""

import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from django.utils.module_loading import import_string

from memory.errors import Misconfigured, ProviderError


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

    def encode(self, texts: list[str]) -> np.ndarray:
        """One row for each text."""
        raise NotImplementedError

    def encode_with_tokens(self, texts: list[str]) -> list[Encoded]:
        return [Encoded(vector) for vector in np.asarray(self.encode(texts), np.float32)]

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return np.array([encoded.vector for encoded in self.analyse(texts)])

    def analyse(self, texts: Sequence[str]) -> list[Encoded]:
        """With unit vectors, in the order of `texts`. Texts of like length share a batch, which saves padding."""
        order = sorted(range(len(texts)), key=lambda n: len(texts[n]))
        found: dict[int, Encoded] = {}
        for start in range(0, len(order), self.batch_size):
            numbers = order[start : start + self.batch_size]
            batch = self.encode_with_tokens([texts[n] for n in numbers])
            if len(batch) != len(numbers) or not all(
                e.vector.ndim == 1 and np.isfinite(e.vector).all() for e in batch
            ):
                raise ProviderError(f"{type(self).__name__} did not return one finite vector for each text.")
            for number, encoded in zip(numbers, batch, strict=True):
                length = max(float(np.linalg.norm(encoded.vector)), 1e-12)
                found[number] = replace(encoded, vector=encoded.vector / length)
        return [found[number] for number in range(len(texts))]


_loaded: dict[str, Embedder] = {}
_loading = threading.Lock()
# ONNX Runtime's threads do not survive a fork. A child loads its own, and never frees the parent's.
_inherited: list[Embedder] = []


def _after_fork() -> None:
    global _loading
    _inherited.extend(_loaded.values())
    _loaded.clear()
    _loading = threading.Lock()


os.register_at_fork(after_in_child=_after_fork)


def get_embedder(model: str) -> Embedder:
    """`model` is a Hugging Face name, a folder, `openai:MODEL` or `python:dotted.path`."""
    with _loading:
        if model not in _loaded:
            _loaded[model] = _load(model)
        return _loaded[model]


def _load(model: str) -> Embedder:
    kind, _, name = model.partition(":")
    if kind == "openai":
        return import_string("memory.providers.remote_embeddings.RemoteEmbedder")(name)
    if kind != "python":
        return import_string("memory.providers.onnx.OnnxEmbedder")(model)
    try:
        return import_string(name)()
    except ImportError as error:
        raise Misconfigured(f"HINDSIGHT_EMBEDDING_MODEL: cannot import {name}: {error}") from error
