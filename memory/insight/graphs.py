"""A bank as a graph of memories, or of entities. Both are worked out from mentions when they are asked for."""

import uuid
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any

from django.db.models import Count, F, Max, QuerySet

from memory.models import CausalLink, Entity, MemoryUnit, Mention, ObservationSource

MAX_ENTITIES = 1000


@dataclass(frozen=True)
class Edge:
    source: uuid.UUID
    target: uuid.UUID
    kind: str
    weight: int = 1
    entity: str = ""
    last_seen: datetime | None = None


def memory_graph(units: QuerySet[MemoryUnit], limit: int) -> tuple[list[MemoryUnit], list[Edge]]:
    """The latest units, and the links among them.

    The units that name an entity are joined in a chain, by time. Joining every pair would be quadratic.
    """
    latest = units.order_by("-created_at", "-position", "pk")
    nodes = list(latest.select_related("document").prefetch_related("entities")[:limit])
    ids = [unit.pk for unit in nodes]
    naming = defaultdict(list)
    for unit in sorted(nodes, key=lambda unit: (unit.mentioned_at, unit.position)):
        for entity in sorted(unit.entities.all(), key=lambda entity: entity.name):
            naming[entity].append(unit.pk)
    edges = [
        Edge(earlier, later, "entity", entity=entity.name)
        for entity, chain in naming.items()
        for earlier, later in pairwise(chain)
    ]
    causes = CausalLink.objects.filter(effect__in=ids, cause__in=ids).values_list("effect", "cause")
    sources = ObservationSource.objects.filter(observation__in=ids, fact__in=ids)
    edges += [Edge(effect, cause, "caused_by") for effect, cause in causes.order_by("pk")]
    edges += [Edge(link.observation_id, link.fact_id, "derived_from") for link in sources.order_by("pk")]
    return nodes, edges


def entity_graph(
    units: QuerySet[MemoryUnit], limit: int, *, min_count: int = 1, entities: int = MAX_ENTITIES
) -> tuple[list[Any], list[Edge]]:
    """The `limit` pairs that the most units name together, among the most mentioned `entities`."""
    mentions = Mention.objects.filter(unit__in=units)
    ranked = mentions.values_list("entity").annotate(n=Count("pk")).order_by("-n", "entity")
    counts = dict(ranked[:entities])
    pairs = (
        mentions.filter(entity__in=counts)
        .annotate(other=F("unit__mentions__entity"))
        .filter(other__gt=F("entity"), other__in=counts)
        .values_list("entity", "other")
        .annotate(n=Count("pk"), last=Max("unit__mentioned_at"))
        .filter(n__gte=min_count)
        .order_by("-n", "-last", "entity", "other")
    )
    edges = [Edge(one, other, "cooccurrence", n, last_seen=last) for one, other, n, last in pairs[:limit]]
    nodes: list[Any] = list(Entity.objects.filter(pk__in={pk for e in edges for pk in (e.source, e.target)}))
    for entity in nodes:
        entity.mention_count = counts[entity.pk]
    return sorted(nodes, key=lambda entity: (-entity.mention_count, entity.name)), edges
