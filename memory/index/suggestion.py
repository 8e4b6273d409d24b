"""Suggesting the multilingual embedding model to a bank whose text the English one cannot read."""

from collections.abc import Sequence

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import OuterRef
from django.db.models.functions import Left

from memory.models import Bank, EmbeddingSpace, MemoryUnit
from memory.providers.embeddings import ENGLISH, FULL_PRECISION, MULTILINGUAL
from memory.text.languages import is_foreign

ENGLISH_MODELS = (ENGLISH, FULL_PRECISION)
SUGGESTION = (
    "Some of this bank's text is not in English, so it is found only by its exact words. To find it by meaning, "
    f"set HINDSIGHT_EMBEDDING_MODEL={MULTILINGUAL} and run `hindsight_reembed`."
)
FOREIGN_SHARE = 0.2
SAMPLED_UNITS = 30
SAMPLED_CHARACTERS = 300


def suggestions(space: EmbeddingSpace, texts: Sequence[str]) -> list[str]:
    """A note for the caller, if enough of these texts of a bank call for it."""
    if space.model not in ENGLISH_MODELS:
        return []
    foreign = sum(is_foreign(text[:SAMPLED_CHARACTERS]) for text in texts)
    return [SUGGESTION] if foreign > FOREIGN_SHARE * len(texts) else []


def suggestions_by_bank(bank_ids: Sequence[str]) -> dict[str, str]:
    """Judged by a few of each bank's memories."""
    if not (space := EmbeddingSpace.objects.filter(active=True, model__in=ENGLISH_MODELS).first()):
        return {}
    units = MemoryUnit.objects.filter(bank=OuterRef("pk"), invalidated_at=None).order_by("-created_at")
    sample = ArraySubquery(units.values(start=Left("text", SAMPLED_CHARACTERS))[:SAMPLED_UNITS])
    banks = Bank.objects.filter(pk__in=bank_ids).order_by("pk").values_list("pk", sample)
    return {bank_id: note for bank_id, texts in banks for note in suggestions(space, texts)}
