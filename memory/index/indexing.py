"""The one path by which a unit gets its vector, keywords and fingerprint."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC

import numpy as np
from django.db import connection
from pgvector import HalfVector

from memory.errors import Conflict
from memory.models import Embedding, EmbeddingSpace, MemoryUnit, UnitTerms
from memory.providers.embeddings import Encoded
from memory.providers.spaces import active_space, begin_embedding, embeds_in_threads
from memory.text.sameness import gist
from memory.text.words import digest, keywords, speaker_term

# How much text may still be with the model when its transaction begins: about a second of one core.
OVERLAPPED_CHARACTERS = 40_000


class ModelChanged(Conflict):
    """`hindsight_reembed` switched spaces after the vectors were computed."""


class Vectors:
    """Vectors by text, computed before the transaction that stores them, or during its first writes."""

    def __init__(self, texts: Iterable[str] = (), space: EmbeddingSpace | None = None) -> None:
        self.space = space or active_space()
        self._done: dict[str, Encoded] = {}
        self._begun: dict[str, None] = {}
        self._wait: Callable[[], list[Encoded]] = list
        self.add(texts)

    def __contains__(self, text: str) -> bool:
        return text in self._done or text in self._begun

    @property
    def by_text(self) -> dict[str, Encoded]:
        self.finish()
        return self._done

    def add(self, texts: Iterable[str]) -> None:
        self.begin(texts)
        self.finish()

    def begin(self, texts: Iterable[str]) -> None:
        """A built-in model goes on in its own threads while the caller writes. Any other ends here."""
        missing = dict.fromkeys(text for text in texts if text not in self)
        if not missing:
            return
        wait = begin_embedding(self.space, list(missing))
        self.finish()
        self._begun, self._wait = missing, wait
        if not embeds_in_threads(self.space) or sum(map(len, missing)) > OVERLAPPED_CHARACTERS:
            self.finish()

    def finish(self) -> None:
        texts, wait = self._begun, self._wait
        self._begun, self._wait = {}, list
        self._done.update(zip(texts, wait(), strict=True))


def vector_literal(vector: np.ndarray) -> str:
    return f"[{('%.5g,' * len(vector) % tuple(vector.tolist()))[:-1]}]"


def fingerprint(unit: MemoryUnit) -> int:
    """The day is part of it: "I ran today" says something new each day."""
    day = unit.occurred_start and unit.occurred_start.astimezone(UTC).date()
    return digest(unit.bank_id, f"{day} {gist(unit.text)}")


def store_index(units: Sequence[MemoryUnit], vectors: Vectors) -> None:
    """For units that were just inserted with `indexed=True`. The caller holds the bank's lock."""
    if not units:
        return
    # Django does not wrap `copy`, whose errors would otherwise be psycopg's own.
    with connection.wrap_database_errors, connection.cursor() as cursor:
        # A change of model locks this row to switch, and so waits for us or is seen by us.
        cursor.execute(
            "SELECT FROM hindsight_embedding_space WHERE id = %s AND model = %s AND active FOR KEY SHARE",
            [vectors.space.pk, vectors.space.model],
        )
        if not cursor.rowcount:
            raise ModelChanged("The embedding model changed during the call. Try again.")
        with cursor.copy(
            "COPY hindsight_unit_terms (unit_id, bank_id, terms, fingerprint) FROM STDIN"
        ) as copy:
            for unit in units:
                words = keywords(f"{unit.text}\n{unit.context}") + (
                    [speaker_term(unit.speaker)] if unit.speaker else []
                )
                terms = ",".join(str(digest(unit.bank_id, word)) for word in words)
                copy.write_row((unit.pk, unit.bank_id, f"{{{terms}}}", fingerprint(unit)))
    store_vectors(units, vectors)  # Last, since the model may still be at work.


def store_vectors(units: Sequence[MemoryUnit], vectors: Vectors) -> None:
    """For units that have no vector in this space yet."""
    by_text = vectors.by_text
    statement = "COPY hindsight_embedding (unit_id, space_id, vector, signs) FROM STDIN (FORMAT binary)"
    with connection.wrap_database_errors, connection.cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(
            ["uuid", "int2", "bytea", "bytea"]
        )  # The vector's bytes are already in halfvec's wire form.
        for unit in units:
            encoded = by_text[unit.text]
            copy.write_row(
                (unit.pk, vectors.space.pk, HalfVector(encoded.vector).to_binary(), encoded.signs.tobytes())
            )


def replace_index(units: Sequence[MemoryUnit], vectors: Vectors) -> None:
    """For saved units whose text is as given. The vectors of every space go: they are of the old text."""
    if not units:
        return
    ids = [unit.pk for unit in units]
    MemoryUnit.objects.filter(pk__in=ids).update(indexed=True)
    Embedding.objects.filter(unit_id__in=ids).delete()
    UnitTerms.objects.filter(unit_id__in=ids).delete()
    store_index(units, vectors)


def copy_index(source: MemoryUnit, target: MemoryUnit) -> None:
    """For a saved unit that has taken the text and dates of `source`. It needs no model, so suits a transaction."""
    MemoryUnit.objects.filter(pk=target.pk).update(indexed=source.indexed)
    for model in (Embedding, UnitTerms):
        model.objects.filter(unit=target).delete()
    Embedding.objects.bulk_create(
        Embedding(unit=target, space_id=row.space_id, vector=row.vector, signs=row.signs)
        for row in Embedding.objects.filter(unit=source)
    )
    UnitTerms.objects.bulk_create(
        UnitTerms(unit=target, bank_id=row.bank_id, terms=row.terms, fingerprint=row.fingerprint)
        for row in UnitTerms.objects.filter(unit=source)
    )
