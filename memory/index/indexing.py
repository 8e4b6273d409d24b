"""The one path by which a unit gets its vector, keywords, fingerprint and the kinds of its sentences."""

import uuid
from collections.abc import Iterable, Sequence
from datetime import UTC
from typing import Any

import numpy as np
from pgvector import Bit, HalfVector

from memory.database import copy_rows, execute
from memory.errors import Conflict
from memory.index.statements import Personal, about_speakers, read_sentences
from memory.models import Embedding, EmbeddingSpace, MemoryUnit, UnitTerms
from memory.providers.embeddings import ENGLISH, FULL_PRECISION, Encoded
from memory.providers.spaces import active_space, begin_embedding
from memory.text.sameness import gist
from memory.text.words import digest, keywords, speaker_term

# The signs of another model's vectors may say little of how close they are.
SKETCHED_MODELS = (ENGLISH, FULL_PRECISION)
# A change of model locks this row to switch, and so waits for us or is seen by us.
HOLD_SPACE = "SELECT 1 FROM hindsight_embedding_space WHERE id = %s AND model = %s AND active FOR KEY SHARE"
SAVE_MARKS = """
    UPDATE hindsight_unit u SET personal = m.personal, sketch = m.sketch
    FROM unnest(%s::uuid[], %s::int2[], %s::varbit[]) m (id, personal, sketch) WHERE u.id = m.id
"""


class ModelChanged(Conflict):
    """`hindsight_reembed` switched spaces after the vectors were computed."""


class Vectors:
    """Vectors by text, computed before the transaction that stores them."""

    def __init__(self, texts: Iterable[str] = (), space: EmbeddingSpace | None = None) -> None:
        self.space = space or active_space()
        self.by_text: dict[str, Encoded] = {}
        self.sentences: dict[tuple[str, str], np.ndarray] = {}  # By text and speaker.
        self.marked: dict[uuid.UUID, bytes] = {}  # As they are stored, by unit.
        self.add(texts)

    def __contains__(self, text: str) -> bool:
        return text in self.by_text

    def add(self, texts: Iterable[str], speakers: Iterable[str] = ()) -> None:
        """Given each text's speaker, their sentences are read too, while the model's threads are at work."""
        texts = list(texts)
        missing = list(dict.fromkeys(text for text in texts if text not in self))
        wait = begin_embedding(self.space, missing) if missing else list
        self.read(zip(texts, speakers, strict=False))
        self.by_text.update(zip(missing, wait(), strict=True))

    def read(self, said: Iterable[tuple[str, str]]) -> None:
        if missing := list(dict.fromkeys(each for each in said if each not in self.sentences)):
            self.sentences.update(zip(missing, read_sentences(missing), strict=True))

    def mark(self, units: Sequence[MemoryUnit]) -> list[MemoryUnit]:
        """Set what a unit's own row holds of its index. Returns those that this changed."""
        said = [(unit.text, unit.speaker) for unit in units]
        self.read(said)
        changed, sketched = [], self.space.model in SKETCHED_MODELS
        for unit, (level, sentences) in zip(
            units, about_speakers(units, [self.sentences[s] for s in said]), strict=True
        ):
            self.marked[unit.pk] = sentences
            signs = Bit(self.by_text[unit.text].vector.astype(np.float16) > 0).to_text() if sketched else None
            if (unit.personal, unit.sketch) != (level, signs):
                unit.personal, unit.sketch = level, signs
                changed.append(unit)
        return changed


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
    if not execute(HOLD_SPACE, [vectors.space.pk, vectors.space.model]):
        raise ModelChanged("The embedding model changed during the call. Try again.")
    save_marks(vectors.mark([unit for unit in units if unit.pk not in vectors.marked]))
    copy_rows(
        "hindsight_unit_terms (unit_id, bank_id, terms, fingerprint, sentences)",
        ((u.pk, u.bank_id, terms_of(u), fingerprint(u), vectors.marked.pop(u.pk)) for u in units),
    )
    store_vectors(units, vectors)


def terms_of(unit: MemoryUnit) -> str:
    """As an array's literal."""
    words = keywords(f"{unit.text}\n{unit.context}") + ([speaker_term(unit.speaker)] if unit.speaker else [])
    return f"{{{','.join(str(digest(unit.bank_id, word)) for word in words)}}}"


def save_marks(units: Sequence[MemoryUnit]) -> None:
    if units:
        execute(
            SAVE_MARKS, [[u.pk for u in units], [int(u.personal) for u in units], [u.sketch for u in units]]
        )


def store_vectors(units: Sequence[MemoryUnit], vectors: Vectors) -> None:
    """For units that have no vector in this space yet."""
    encoded = ((unit.pk, vectors.by_text[unit.text]) for unit in units)
    copy_rows(
        "hindsight_embedding (unit_id, space_id, vector, signs)",
        ((pk, vectors.space.pk, HalfVector(e.vector).to_binary(), e.signs.tobytes()) for pk, e in encoded),
        ["uuid", "int2", "bytea", "bytea"],  # The vector's bytes are already in halfvec's wire form.
    )


def replace_index(units: Sequence[MemoryUnit], vectors: Vectors) -> None:
    """For saved units whose text is as given. The vectors of every space go: they are of the old text."""
    if not units:
        return
    ids = [unit.pk for unit in units]
    MemoryUnit.objects.filter(pk__in=ids).update(indexed=True, personal=Personal.NO, sketch=None)
    for unit in units:
        unit.personal, unit.sketch = Personal.NO, None
    Embedding.objects.filter(unit_id__in=ids).delete()
    UnitTerms.objects.filter(unit_id__in=ids).delete()
    store_index(units, vectors)


def copy_index(source: MemoryUnit, target: MemoryUnit) -> None:
    """For a saved unit that has taken the text and dates of `source`. It needs no model, so suits a transaction."""
    MemoryUnit.objects.filter(pk=target.pk).update(indexed=source.indexed, sketch=source.sketch)
    for model in (Embedding, UnitTerms):
        model.objects.filter(unit=target).delete()
        copies: list[Any] = list(model.objects.filter(unit=source))
        for row in copies:
            row.unit = target
        model.objects.bulk_create(copies)
