"""What text that was written from memories must note of them, so that an erasure finds it after they are gone.

A row that holds such text has `evidence`, and the fields that `origins_of` returns.
"""

import uuid
from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import BooleanField, Func, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from memory.models import MemoryUnit, ObservationSource, Supersession
from memory.models.documents import document_digest
from memory.retain.parts import whole_of

# Beyond this many facts the sources are noted as unknown, and any erasure may then take the text.
MAX_SOURCES = 2000
UNKNOWN: dict[str, Any] = {"sources": None, "origins": [], "first_said_at": None}


class AnyMissing(Func):
    """Whether an array names a unit that is gone."""

    template = (
        "EXISTS (SELECT FROM unnest(%(expressions)s) AS shown (id)"
        " WHERE NOT EXISTS (SELECT FROM hindsight_unit u WHERE u.id = shown.id))"
    )
    output_field = BooleanField()


class AnyAmong(Func):
    """Whether an array holds a value of a subquery. `overlap` would compare each with each."""

    template = "EXISTS (SELECT FROM unnest(%(expressions)s)"
    arg_joiner = ") AS shown (id) WHERE shown.id IN "
    output_field = BooleanField()


LOST_A_SOURCE = Q(AnyMissing(Coalesce("sources", "evidence")))


def document_marks(document_ids: Iterable[str]) -> list[str]:
    return [document_digest(name).hex for name in document_ids]


def tag_marks(tags: Iterable[str]) -> list[str]:
    return document_marks(f"\0{tag}" for tag in tags)  # No document id holds a NUL.


def written_from(facts: QuerySet[MemoryUnit]) -> Q:
    own = Subquery(facts.values("pk"))
    observations = Subquery(ObservationSource.objects.filter(fact__in=facts).values("observation"))
    cited = Q(AnyAmong("evidence", own)) | Q(AnyAmong("evidence", observations))
    return Q(AnyAmong("sources", own)) | (Q(sources=None) & cited)


def origins_of(evidence: Collection[uuid.UUID]) -> dict[str, Any]:
    """An observation stands for its sources, and for the facts that they replaced, which its history quotes."""
    shown = set(MemoryUnit.objects.filter(pk__in=evidence).values_list("pk", flat=True))
    links = ObservationSource.objects.filter(observation__in=shown)
    sources = links.values_list("fact", flat=True)[: MAX_SOURCES + 1]
    replacing = Supersession.objects.in_force()
    found = replacing.reached(sources, backwards=True, enough=lambda facts: len(facts) > MAX_SOURCES)
    if len(shown) < len(set(evidence)) or len(found) > MAX_SOURCES:
        return UNKNOWN
    facts = MemoryUnit.objects.facts().filter(pk__in=shown | found)
    rows = list(facts.values_list("pk", "document__external_id", "tags", "mentioned_at"))
    names = {name for _, name, _, _ in rows if name}
    tags = {tag for _, _, own, _ in rows for tag in own}
    return {
        "sources": [row[0] for row in rows],
        "origins": sorted([*document_marks({*names, *map(whole_of, names)}), *tag_marks(tags)]),
        "first_said_at": min((row[3] for row in rows), default=None),
    }
