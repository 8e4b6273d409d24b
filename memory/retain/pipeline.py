"""The way from checked items to rows, which every retain takes: cut, compare, extract, store."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TypeVar

from memory import signals
from memory.index.indexing import ModelChanged, Vectors
from memory.models import Document
from memory.retain import rows
from memory.retain.comparing import compare
from memory.retain.cutting import cut
from memory.retain.extraction import Extraction
from memory.retain.items import Submitted

T = TypeVar("T")
Store = Callable[[], Counter[str]]


class Outdated(Exception):
    """Another writer removed a passage that was to be kept."""


def write(
    documents: Sequence[Submitted],
    submitted_at: datetime,
    extraction: Extraction,
    transaction: Callable[[Store], T],
) -> T:
    """Do the slow work, and then run `transaction`, which takes the bank's lock and calls what it is given."""
    bank = extraction.bank
    sent = [(document, cut(bank, document, submitted_at)) for document in documents]
    extraction.run(compare(bank.pk, sent, submitted_at).added)

    def store() -> Counter[str]:
        difference = compare(bank.pk, sent, submitted_at)  # Again, now that nobody else can write.
        if any(passage.pk not in extraction.attempted for passage in difference.added):
            raise Outdated
        counts = rows.store(difference, extraction)
        names = [document["document_id"] for document in documents]
        signals.announce(signals.retained, Document, bank_id=bank.pk, document_ids=names)
        return counts

    try:
        return transaction(store)
    except Outdated:  # With all of them extracted, a third writer can take nothing away.
        extraction.run([passage for _, passages in sent for passage in passages])
    except ModelChanged:
        extraction.vectors = Vectors(extraction.vectors.by_text)
    return transaction(store)
