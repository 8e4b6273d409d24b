"""Changing the embedding model in place.

New vectors are written beside the old ones, which recall keeps using. One small transaction then switches
spaces, and the old vectors are deleted. The rows are the only state, so a rerun resumes at any point.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from tqdm import tqdm

from memory.banks.locking import under_lock
from memory.conf import conf
from memory.database import atomic
from memory.errors import Conflict, NotFound
from memory.index.indexing import SKETCHED_MODELS, Vectors, replace_index, save_marks, store_vectors
from memory.models import Embedding, EmbeddingSpace, MemoryUnit
from memory.models.batches import in_batches
from memory.operations.exclusive import try_lock
from memory.providers import spaces

SLICE = 256
REEMBED_LOCK = spaces.SPACES_LOCK + 1
# A recall that chose the old space just before the switch still has to read it.
GRACE_SECONDS = 2.0


@dataclass(frozen=True)
class ReembedResult:
    model: str
    dimensions: int
    previous_model: str | None
    embedded: int


def reembed(*, force: bool = False, progress: bool = False) -> ReembedResult:
    """Bring every bank's vectors to HINDSIGHT_EMBEDDING_MODEL. `force` is for a model that kept its name."""
    model = conf.EMBEDDING_MODEL
    dimensions = spaces.dimensions_of(model)  # A model that does not load changes nothing.
    with try_lock(REEMBED_LOCK) as alone:
        if not alone:
            raise Conflict("Another hindsight_reembed is running.")
        previous = EmbeddingSpace.objects.filter(active=True).first()
        namesake = EmbeddingSpace.objects.filter(model=model).first()
        if namesake and (namesake.dimensions != dimensions or (force and namesake.active)):
            namesake.model = f"{model} {namesake.pk}{spaces.OUTDATED}"
            namesake.save(update_fields=["model"])
        target = spaces.create_space(model, active=previous is None)
        with tqdm(
            total=lacking(target).count(), desc="Embedding", unit=" memories", disable=not progress
        ) as bar:
            embedded = fill(target, bar.update)
            if not target.active:
                embedded += fill(target, bar.update)  # What was written during the long first pass.
                switch_to(target)
                embedded += fill(target, bar.update)  # No writer adds to the old space any more.
                time.sleep(GRACE_SECONDS)
        for space in EmbeddingSpace.objects.exclude(pk=target.pk):
            drop(space)
    return ReembedResult(model, dimensions, previous.model if previous else None, embedded)


def lacking(space: EmbeddingSpace) -> QuerySet[MemoryUnit]:
    """An unindexed unit is left to the reindex operation, which gives it its keywords too."""
    present = Embedding.objects.filter(unit=OuterRef("pk"), space=space)
    return MemoryUnit.objects.filter(~Exists(present), indexed=True)


def slices(units: QuerySet[MemoryUnit]) -> Iterator[QuerySet[MemoryUnit]]:
    """`units`, a few of one bank at a time."""
    for bank_id in list(units.order_by("bank_id").values_list("bank_id", flat=True).distinct()):
        for some in in_batches(units.filter(bank_id=bank_id), SLICE):
            yield units.filter(pk__in=some)


def fill(space: EmbeddingSpace, advance: Callable[[int], object]) -> int:
    def store(units: QuerySet[MemoryUnit], vectors: Vectors) -> int:
        store_vectors(current := still_current(units, vectors), vectors)
        if space.model in SKETCHED_MODELS:
            save_marks(vectors.mark(current))
        return len(current)

    return embed_slices(lacking(space), space, store, advance)


def index_bank(bank_id: str) -> int:
    """Give an imported bank's units their vectors and keywords, and leave their entities as they came."""

    def store(units: QuerySet[MemoryUnit], vectors: Vectors) -> int:
        replace_index(current := still_current(units, vectors), vectors)
        return len(current)

    waiting = MemoryUnit.objects.filter(bank_id=bank_id, indexed=False)
    return embed_slices(waiting, spaces.active_space(), store, lambda count: None)


def embed_slices(
    units: QuerySet[MemoryUnit],
    space: EmbeddingSpace,
    store: Callable[[QuerySet[MemoryUnit], Vectors], int],
    advance: Callable[[int], object],
) -> int:
    total = 0
    for some in slices(units):
        if rows := list(some.values_list("bank_id", "text")):
            vectors = Vectors([text for _, text in rows], space)
            with suppress(NotFound):  # The bank was deleted meanwhile.
                total += under_lock(rows[0][0], partial(store, some, vectors))
            advance(len(rows))
    return total


def still_current(units: QuerySet[MemoryUnit], vectors: Vectors) -> list[MemoryUnit]:
    """A unit that was edited while its old text was being embedded waits for the next pass."""
    return [unit for unit in units.select_for_update(no_key=True) if unit.text in vectors.by_text]


def switch_to(target: EmbeddingSpace) -> None:
    with atomic():
        # Each writer holds a share of this lock: it commits first, or finds that the model has changed.
        list(EmbeddingSpace.objects.filter(active=True).select_for_update())
        EmbeddingSpace.objects.filter(active=True).update(active=False)
        EmbeddingSpace.objects.filter(pk=target.pk).update(active=True, switched_at=timezone.now())


def drop(space: EmbeddingSpace) -> None:
    """In slices, so that a writer never waits long for a row."""
    old = Embedding.objects.filter(space=space)
    for some in in_batches(old, 5000, "unit_id"):
        old.filter(unit_id__in=some).delete()
    spaces.drop_index(space)
    space.delete()
