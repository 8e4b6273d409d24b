"""The search box of the memory list: what holds the typed text, recall's matches, and then the other matches."""

import uuid
from contextlib import suppress

from django.contrib.admin.views.main import ORDER_VAR, PAGE_VAR, SEARCH_VAR
from django.contrib.postgres.fields import ArrayField
from django.db.models import (
    Exists,
    F,
    FloatField,
    Func,
    IntegerField,
    OuterRef,
    Q,
    QuerySet,
    UUIDField,
    Value,
)
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast
from django.http import HttpRequest

from memory.admin.kit import matching
from memory.admin.kit.base import may
from memory.admin.kit.lists import COUNT_LIMIT
from memory.api import Recalled, recall
from memory.conf import conf
from memory.errors import InvalidInput
from memory.index.indexing import vector_literal
from memory.inputs.scope import FACT_TYPES
from memory.inputs.values import clean_text
from memory.models import Bank, Embedding, EmbeddingSpace, MemoryUnit
from memory.providers.spaces import active_space, embed_query
from memory.text.words import digest, keywords

MAX_BANKS = 5
RECALLED = 100
# The filters that recall knows, and the parameters that filter nothing.
KNOWN_TO_RECALL = {"bank", "tag", "fact_type__exact", SEARCH_VAR, ORDER_VAR, PAGE_VAR}
# With any other filter, this many of the latest units that it leaves are compared with the query one by one.
COMPARED = 5000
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
    """`units` are those that the list's filters leave."""
    query, units = clean_text(query).strip(), units.order_by("-created_at")
    with suppress(ValueError):
        return [uuid.UUID(query)]
    banks = Bank.objects.filter(Exists(units.filter(bank=OuterRef("pk"))))
    bank_ids = list(banks.values_list("pk", flat=True)[: MAX_BANKS + 1])
    if len(bank_ids) > MAX_BANKS:
        raise InvalidInput("Search looks inside a bank. Name one in the filter “By bank”.")
    if not bank_ids or not query:
        return []
    found = []
    if may_recall(request):
        found = recalled(request, bank_ids, query)
        if any(value for name, value in request.GET.items() if name not in KNOWN_TO_RECALL):
            found += close_in_meaning(units, query)
    holding = units.filter(text__icontains=query)
    best = set(first_ids(holding.filter(pk__in=found)))
    ranked = [*(pk for pk in found if pk in best), *first_ids(holding), *found]
    return list(dict.fromkeys([*ranked, *with_all_words(units, bank_ids, query)]))


def is_match(result: Recalled) -> bool:
    return result.bm25 > 0 or result.similarity >= LEAST_SIMILARITY


def first_ids(units: QuerySet[MemoryUnit]) -> list[uuid.UUID]:
    return list(units.values_list("pk", flat=True)[:COUNT_LIMIT])


def recalled(request: HttpRequest, bank_ids: list[str], query: str) -> list[uuid.UUID]:
    kind = request.GET.get("fact_type__exact", "")
    found = recall(
        bank_ids,
        query,
        tags=matching.chosen_tags(request, MemoryUnit) or None,
        tags_match="any_strict",
        types=[kind] if kind in FACT_TYPES else None,
        limit=RECALLED,
        max_tokens=1_000_000,
    )
    return [result.id for result in found.results if is_match(result)]


def close_in_meaning(units: QuerySet[MemoryUnit], query: str) -> list[uuid.UUID]:
    space = active_space()
    vector = vector_literal(embed_query(space, query).vector)
    stored = Embedding.objects.filter(space=space, unit__in=units.values("pk")[:COMPARED])
    scored = stored.alias(similarity=RawSQL("-(vector <#> %s::halfvec)", [vector], FloatField()))
    close = scored.filter(similarity__gte=LEAST_SIMILARITY).order_by("-similarity")
    return list(close.values_list("unit", flat=True)[:RECALLED])


def with_all_words(units: QuerySet[MemoryUnit], bank_ids: list[str], query: str) -> list[uuid.UUID]:
    if not (words := keywords(query)):
        return []
    held = [Q(keywords__terms__contains=[digest(bank_id, word) for word in words]) for bank_id in bank_ids]
    return first_ids(units.filter(Q(*held, _connector=Q.OR)).order_by())


def rank(ids: list[uuid.UUID]) -> Func:
    """A unit's place in `ids`."""
    array = Cast(Value([str(pk) for pk in ids]), ArrayField(UUIDField()))
    return Func(array, F("pk"), function="array_position", output_field=IntegerField())
