"""The models that the settings have this machine run."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from consolidation.changes.local import LocalJudge
from memory.conf import conf
from memory.providers.embeddings import get_embedder
from memory.providers.local_embeddings import files_of
from memory.providers.model_files import SAFETENSORS, ModelFiles
from memory.recall import rerank

ELSEWHERE = ("openai:", "python:")


class LocalModel(NamedTuple):
    setting: str
    files: ModelFiles
    load: Callable[[], object]  # It downloads what is missing, and fails on damaged files.


def local_models() -> Iterator[LocalModel]:
    embedder, judge, reranker = conf.EMBEDDING_MODEL, conf.NLI_MODEL, conf.RERANKER_MODEL
    if not embedder.startswith(ELSEWHERE):
        yield LocalModel("HINDSIGHT_EMBEDDING_MODEL", files_of(embedder), lambda: get_embedder(embedder))
    if conf.uses_local_model and not judge.startswith(ELSEWHERE):
        files = ModelFiles(judge, [SAFETENSORS])
        yield LocalModel("HINDSIGHT_NLI_MODEL", files, lambda: LocalJudge(judge))
    if reranker and not reranker.startswith(ELSEWHERE):
        yield LocalModel(
            "HINDSIGHT_RERANKER_MODEL", ModelFiles(reranker), lambda: rerank.load(reranker, os.getpid())
        )
