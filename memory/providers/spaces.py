"""Which embedding model the stored vectors belong to."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from django.core.signals import setting_changed
from django.db.models import Max
from django.dispatch import receiver

from memory.conf import conf
from memory.database import atomic, connection, execute
from memory.errors import Misconfigured
from memory.models import Embedding, EmbeddingSpace
from memory.providers.embeddings import ENGLISH, FULL_PRECISION, Embedder, Encoded, get_embedder
from memory.providers.model_files import is_folder

MAX_INDEXED_DIMENSIONS = 4000  # pgvector's limit for HNSW on halfvec. Wider vectors are scanned.
MIGRATED_INDEX = "hindsight_hnsw_1_384"
SPACES_LOCK = 0x68696E64
# Ends the name of a space whose model has changed under its name, and so can embed no query any more.
OUTDATED = " (outdated)"
# One model in 8-bit integers and in full precision agrees with itself more than this, and two models far less.
SAME_MODEL, COMPARED_VECTORS = 0.97, 8

# The settings that were right at some time in this process. When `hindsight_reembed` moves on from one,
# a running server follows the database; only a process that starts with a wrong setting is refused.
_once_valid: set[str] = set()
# A process that has embedded nothing yet, or is forked later, has only its age to show for that.
_configured_at = time.time()
# By a space's model: the setting that names the same model in another place.
_moved_to: dict[str, str] = {}


def active_space() -> EmbeddingSpace:
    """The space that recall reads and retain writes. The first call ever made creates it."""
    return active_among(list(EmbeddingSpace.objects.all()))


def active_among(spaces: list[EmbeddingSpace]) -> EmbeddingSpace:
    """For a caller that has just read all the spaces."""
    model = conf.EMBEDDING_MODEL
    active = next((space for space in spaces if space.active), None)
    if active and active.model.endswith(OUTDATED):
        raise Misconfigured("The stored vectors are being rebuilt. Let `hindsight_reembed` run to its end.")
    accepted = (model, FULL_PRECISION) if model == ENGLISH else (model,)
    if active and any(space.model in accepted for space in spaces):
        _once_valid.add(model)
        return active
    if active and (
        model in _once_valid or (active.switched_at and active.switched_at.timestamp() > _configured_at)
    ):
        return active
    if active and Embedding.objects.exists():
        if (is_folder(model) or is_folder(active.model)) and gives_vectors_of(active, model):
            _moved_to[active.model] = model
            _once_valid.add(model)
            return active
        raise Misconfigured(
            f"HINDSIGHT_EMBEDDING_MODEL is {model}, but the stored vectors are from {active.model}. "
            f"Run `hindsight_reembed` to change them, or set it to {active.model}."
        )
    space = create_space(model, active=True)
    _once_valid.add(model)
    return space


@receiver(setting_changed)
def reset(setting: str, **kwargs: Any) -> None:
    global _configured_at
    if setting == "HINDSIGHT_EMBEDDING_MODEL":
        _configured_at = time.time()
        _once_valid.clear()
        _moved_to.clear()


def gives_vectors_of(space: EmbeddingSpace, model: str) -> bool:
    """A folder's name says nothing of what is in it, so some stored texts are embedded again."""
    stored = list(space.embeddings.filter(unit__indexed=True).select_related("unit")[:COMPARED_VECTORS])
    if not stored:
        return False
    vectors = get_embedder(model).embed([each.unit.text for each in stored])
    if vectors.shape[1] != space.dimensions:
        return False
    return bool(np.median((vectors * [each.vector for each in stored]).sum(axis=1)) >= SAME_MODEL)


def embedder_of(space: EmbeddingSpace) -> Embedder:
    return get_embedder(_moved_to.get(space.model, space.model), space.reading)


def dimensions_of(model: str) -> int:
    return get_embedder(model).embed(["dimensions"]).shape[1]


def embed_in(space: EmbeddingSpace, texts: Sequence[str]) -> list[Encoded]:
    return begin_embedding(space, texts)()


def begin_embedding(space: EmbeddingSpace, texts: Sequence[str]) -> Callable[[], list[Encoded]]:
    """Call the result to wait for the vectors."""
    wait = embedder_of(space).begin(texts)
    return lambda: [_fitting(space, encoded) for encoded in wait()]


def embed_query(space: EmbeddingSpace, text: str) -> Encoded:
    return _fitting(space, embedder_of(space).analyse_query(text))


def _fitting(space: EmbeddingSpace, encoded: Encoded) -> Encoded:
    if (dimensions := len(encoded.vector)) != space.dimensions:
        raise Misconfigured(
            f"{space.model} now gives vectors of {dimensions} dimensions, and the stored ones have "
            f"{space.dimensions}. Run `hindsight_reembed` to change them."
        )
    return encoded


def create_space(model: str, *, active: bool) -> EmbeddingSpace:
    dimensions, reading = dimensions_of(model), dict(get_embedder(model).reading)
    with atomic():
        execute("SELECT pg_advisory_xact_lock(%s)", [SPACES_LOCK])
        if known := EmbeddingSpace.objects.filter(model=model).first():
            return known
        if active:
            EmbeddingSpace.objects.filter(embeddings=None).delete()
        number = (EmbeddingSpace.objects.aggregate(last=Max("id"))["last"] or 0) + 1
        space = EmbeddingSpace.objects.create(
            id=number, model=model, dimensions=dimensions, reading=reading, active=active
        )
        [[index]] = execute("SELECT to_regclass(%s)", [index_name(space)])
        if not index and dimensions <= MAX_INDEXED_DIMENSIONS:
            execute(
                f"CREATE INDEX {index_name(space)} ON hindsight_embedding "
                f"USING hnsw ((vector::halfvec({dimensions})) halfvec_ip_ops) WHERE {index_condition(space)}"
            )
    return space


def drop_index(space: EmbeddingSpace) -> None:
    if index_name(space) != MIGRATED_INDEX:
        # A plain DROP would queue every recall behind the longest running transaction.
        how = "" if connection.in_atomic_block else "CONCURRENTLY"
        execute(f"DROP INDEX {how} IF EXISTS {index_name(space)}")


def index_name(space: EmbeddingSpace) -> str:
    return f"hindsight_hnsw_{space.pk:d}_{space.dimensions:d}"


def index_condition(space: EmbeddingSpace) -> str:
    """A query must repeat this to use the space's index."""
    return f"space_id = {space.pk:d} AND vector_dims(vector) = {space.dimensions:d}"
