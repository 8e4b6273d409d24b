"""The embedder contract, and choosing one by name."""

import os
import threading
from collections.abc import Sequence

import numpy as np
from django.utils.module_loading import import_string

from memory.errors import Misconfigured, ProviderError


class Embedder:
    """Subclasses implement `encode`."""

    batch_size = 32

    def encode(self, texts: list[str]) -> np.ndarray:
        """One row for each text."""
        raise NotImplementedError

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors, in the order of `texts`. Texts of like length share a batch, which saves padding."""
        order = sorted(range(len(texts)), key=lambda n: len(texts[n]))
        batches = [order[start : start + self.batch_size] for start in range(0, len(order), self.batch_size)]
        vectors = np.concatenate(
            [self.encode([texts[n] for n in batch]) for batch in batches], dtype=np.float32
        )
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise ProviderError(f"{type(self).__name__} did not return one finite vector for each text.")
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors[np.argsort(order)]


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
