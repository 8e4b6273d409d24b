"""Which embedding model the stored vectors belong to."""

from django.db import connection, transaction
from django.db.models import Max

from memory.conf import conf
from memory.errors import Misconfigured
from memory.models import Embedding, EmbeddingSpace
from memory.providers.embeddings import get_embedder

MAX_INDEXED_DIMENSIONS = 4000  # pgvector's limit for HNSW on halfvec. Wider vectors are scanned.
SPACES_LOCK = 0x68696E64


def active_space() -> EmbeddingSpace:
    """The space that recall reads and retain writes. The first call ever made creates it."""
    spaces = list(EmbeddingSpace.objects.all())
    active = next((space for space in spaces if space.active), None)
    if active and any(space.model == conf.EMBEDDING_MODEL for space in spaces):
        return active
    if active and Embedding.objects.exists():
        raise Misconfigured(
            f"HINDSIGHT_EMBEDDING_MODEL is {conf.EMBEDDING_MODEL}, but the stored vectors are from "
            f"{active.model}. Run `hindsight_reembed` to change them, or set it back."
        )
    return create_space(conf.EMBEDDING_MODEL, active=True)


def create_space(model: str, *, active: bool) -> EmbeddingSpace:
    dimensions = get_embedder(model).embed(["dimensions"]).shape[1]
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [SPACES_LOCK])
        if known := EmbeddingSpace.objects.filter(model=model).first():
            return known
        if active:
            EmbeddingSpace.objects.filter(embeddings=None).delete()
        number = (EmbeddingSpace.objects.aggregate(last=Max("id"))["last"] or 0) + 1
        space = EmbeddingSpace.objects.create(id=number, model=model, dimensions=dimensions, active=active)
        cursor.execute("SELECT to_regclass(%s)", [index_name(space)])
        if cursor.fetchone() == (None,) and dimensions <= MAX_INDEXED_DIMENSIONS:
            cursor.execute(
                f"CREATE INDEX {index_name(space)} ON hindsight_embedding "
                f"USING hnsw ((vector::halfvec({dimensions})) halfvec_ip_ops) WHERE {index_condition(space)}"
            )
    return space


def index_name(space: EmbeddingSpace) -> str:
    return f"hindsight_hnsw_{space.pk:d}_{space.dimensions:d}"


def index_condition(space: EmbeddingSpace) -> str:
    """A query must repeat this to use the space's index."""
    return f"space_id = {space.pk:d} AND vector_dims(vector) = {space.dimensions:d}"
