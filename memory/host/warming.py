"""Doing at start-up what the first request would otherwise wait for."""

from datetime import UTC, datetime

from memory.conf import conf
from memory.providers.embeddings import get_embedder
from memory.text.dates import find_window

SAMPLE = "What happened on 3 May 2024?"


def warm_up() -> None:
    """Download and load the local embedding model. It needs no database. Call it after the server forks."""
    embedder = get_embedder(conf.EMBEDDING_MODEL)
    if not conf.EMBEDDING_MODEL.startswith("openai:"):  # A hosted one would bill for it.
        embedder.analyse([SAMPLE])
    find_window(SAMPLE, datetime.now(UTC))
