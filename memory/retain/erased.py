"""Keeping erased passages out of a document that is sent again, as chat clients do after every message."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from memory.models import ErasedPassages, Passage
from memory.models.documents import document_digest


def erased_from(bank_id: str, document_ids: Collection[str]) -> dict[str, ErasedPassages]:
    """By document id, for the documents that have lost passages."""
    names = {document_digest(name): name for name in document_ids}
    return {names[row.digest]: row for row in ErasedPassages.objects.named(bank_id, document_ids)}


def note_erased(bank_id: str, passages: Sequence[Passage]) -> list[int]:
    """Returns their digests. The caller holds the bank's lock."""
    names = [passage.document.external_id for passage in passages]
    rows = erased_from(bank_id, set(names))
    for name in set(names) - rows.keys():
        rows[name] = ErasedPassages(bank_id=bank_id, digest=document_digest(name))
    digests = [rows[name].digest_of(passage) for name, passage in zip(names, passages, strict=True)]
    for name, digest in zip(names, digests, strict=True):
        rows[name].passages.append(digest)
    ErasedPassages.objects.bulk_create(
        rows.values(), update_conflicts=True, unique_fields=["bank", "digest"], update_fields=["passages"]
    )
    return digests


def without_erased(
    erased: ErasedPassages, stored: Sequence[Passage], sent: Sequence[Passage], already_cut: Iterable[int]
) -> list[Passage]:
    """`sent` without what was erased. A passage that was erased in part gets the text that is left of it.

    Words that were erased once stay out once, so that a later "yes" is not lost with an earlier one.
    """
    known, digests = ([erased.digest_of(passage) for passage in side] for side in (stored, sent))
    ahead = Counter(digests)
    to_drop = (ahead - Counter(known)) & (Counter(erased.passages) - Counter(already_cut))
    neighbours = set(pairwise([None, *known]))
    rewritten = {passage.original: passage for passage in stored if passage.original}
    kept, last, after_gap = [], None, False
    for passage, digest in zip(sent, digests, strict=True):
        # Of equal passages, the one that still stands where it stood was not the one that was erased.
        goes = to_drop[digest] and ((last, digest) not in neighbours or ahead[digest] <= to_drop[digest])
        ahead[digest] -= 1
        if goes:
            to_drop[digest] -= 1
            if not (rest := rewritten.get(digest)):
                after_gap = True
                continue
            for name in ("text", "words", "heading", "entities"):
                setattr(passage, name, getattr(rest, name))
        passage.starts_item |= after_gap
        kept.append(passage)
        last, after_gap = digest, False
    return kept
