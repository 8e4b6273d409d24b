"""The search box of the memory list: recall's ranking first, then every other unit that holds all the words."""

import uuid

from django.contrib.postgres.fields import ArrayField
from django.db.models import F, Func, IntegerField, Q, QuerySet, UUIDField, Value
from django.db.models.functions import Cast
from django.http import HttpRequest

from memory.admin.kit import matching
from memory.admin.kit.base import may
from memory.admin.kit.lists import COUNT_LIMIT
from memory.admin.kit.tenants import visible
from memory.api import recall
from memory.conf import conf
from memory.errors import InvalidInput
from memory.inputs.scope import FACT_TYPES
from memory.models import Bank, EmbeddingSpace, MemoryUnit
from memory.text.words import digest, keywords

# Each bank is searched by itself.
MAX_BANKS = 5
# Recall always returns its nearest units. Below this cosine, and with no shared word, one is no match.
LEAST_SIMILARITY = 0.25


def may_recall(request: HttpRequest) -> bool:
    """A hosted model bills for each query, and someone who may only look must spend nothing."""
    if not may(request, "view", MemoryUnit):
        return False
    if may(request, "change", Bank):
        return True
    # During a change of model, queries still go to the old one.
    models = [conf.EMBEDDING_MODEL, *EmbeddingSpace.objects.values_list("model", flat=True)]
    return not any(model.startswith("openai:") for model in models)


def search(request: HttpRequest, units: QuerySet[MemoryUnit], query: str) -> list[uuid.UUID]:
    try:
        return [uuid.UUID(query.strip())]
    except ValueError:
        pass
    chosen, tags = matching.chosen_banks(request), matching.chosen_tags(request, MemoryUnit)
    kind = request.GET.get("fact_type__exact", "")
    banks = visible(request, Bank.objects.filter(pk__in=chosen) if chosen else Bank.objects.all())
    bank_ids = list(banks.values_list("pk", flat=True)[: MAX_BANKS + 1])
    if len(bank_ids) > MAX_BANKS:
        raise InvalidInput("Search looks inside a bank. Name one in the filter “By bank”.")
    found = [
        result
        for bank_id in (bank_ids if may_recall(request) else [])
        for result in recall(
            bank_id,
            query,
            tags=tags or None,
            tags_match="any_strict",
            types=[kind] if kind in FACT_TYPES else None,
            limit=100,
            max_tokens=1_000_000,
        ).results
        if result.bm25 > 0 or result.similarity >= LEAST_SIMILARITY
    ]
    ids = [result.id for result in sorted(found, key=lambda result: -result.score)]
    if (words := keywords(query)) and bank_ids:
        held = Q()
        for bank_id in bank_ids:
            held |= Q(keywords__terms__contains=[digest(bank_id, word) for word in words])
        ids += units.filter(held).order_by().values_list("pk", flat=True)[:COUNT_LIMIT]
    return list(dict.fromkeys(ids))


def rank(ids: list[uuid.UUID]) -> Func:
    """A unit's place in `ids`."""
    array = Cast(Value([str(pk) for pk in ids]), ArrayField(UUIDField()))
    return Func(array, F("pk"), function="array_position", output_field=IntegerField())
