"""Doing at start-up what the first request would otherwise wait for."""

from datetime import UTC, datetime

from memory.conf import conf
from memory.providers.embeddings import ENGLISH, FULL_PRECISION, get_embedder
from memory.providers.model_files import INT8_ONNX, ONNX, stored_file
from memory.text.dates import find_window

SAMPLE = "What happened on 3 May 2024?"


def warm_up() -> None:
    """Download and load the local embedding model. It needs no database. Call it after the server forks."""
    embedder = get_embedder(_likely_model())
    if not conf.EMBEDDING_MODEL.startswith("openai:"):  # A hosted one would bill for it.
        embedder.analyse([SAMPLE])
    find_window(SAMPLE, datetime.now(UTC))


def _likely_model() -> str:
    """A database with full-precision vectors goes on with that model, and so never downloads the other."""
    if conf.EMBEDDING_MODEL == ENGLISH and not stored_file(FULL_PRECISION, INT8_ONNX):
        return FULL_PRECISION if stored_file(FULL_PRECISION, ONNX) else ENGLISH
    return conf.EMBEDDING_MODEL
