"""Checking the invariants on live data. Each is one statement, so work in progress is never a breach."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce

from consolidation.observations.chain import waiting
from memory.banks.configuration import get_bank
from memory.host.followers import FOLLOWERS
from memory.host.vanished import vanished
from memory.models import AsyncOperation, Bank, Embedding, FollowedRow, MemoryUnit, ObservationSource, Passage

EXAMPLES = 5

MISCOUNTED = """
SELECT bank_id FROM (
    SELECT bank_id, hindsight_tag_set(tags) AS tags, fact_type, count(*) AS units FROM hindsight_unit
    WHERE %s::text IS NULL OR bank_id = %s GROUP BY bank_id, hindsight_unit.tags, fact_type
    UNION ALL SELECT bank_id, tags, fact_type, -units FROM hindsight_scope_revision
) sides GROUP BY bank_id, tags, fact_type HAVING sum(units) <> 0
"""


@dataclass(frozen=True)
class Finding:
    """One invariant. With a `count` of 0 it holds."""

    name: str
    count: int
    examples: list[str]
    remedy: str


def audit(bank_id: str | None = None) -> list[Finding]:
    bank_id = None if bank_id is None else get_bank(bank_id).pk
    findings = []
    for name, rows, remedy in breaches(bank_id):
        if bank_id is not None:
            rows = rows.filter(**{"pk" if rows.model is Bank else "bank_id": bank_id})
        ids = list(rows.values_list("key" if rows.model is FollowedRow else "pk", flat=True))
        findings.append(Finding(name, len(ids), [str(pk) for pk in ids[:EXAMPLES]], remedy if ids else ""))
    return findings


def breaches(bank_id: str | None) -> Iterator[tuple[str, QuerySet[Any], str]]:
    observations = MemoryUnit.objects.observations()
    links = ObservationSource.objects.filter(observation=OuterRef("pk"))
    rederive = "Delete them; their facts are consolidated again."
    yield "observations without a source", observations.exclude(Exists(links)), "Delete them."

    sources = Subquery(links.values("observation").annotate(count=Count("*")).values("count"))
    miscounted = observations.exclude(proof_count=Coalesce(sources, F("proof_count")))
    yield "observations with a wrong proof count", miscounted, rederive

    valid = MemoryUnit.objects.facts().filter(bank=OuterRef("observation__bank"), invalidated_at=None)
    unsound = links.exclude(Exists(valid.filter(pk=OuterRef("fact"))))
    yield "observations with an invalid source", observations.filter(Exists(unsound)), rederive

    chains = AsyncOperation.objects.in_flight().filter(bank=OuterRef("pk"), operation_type="consolidation")
    yield (
        "banks with a backlog and no operation",
        Bank.objects.filter(Exists(waiting().filter(bank=OuterRef("pk"))), ~Exists(chains)),
        "Start `hindsight_worker`. If it runs, see why the last consolidation ended, and retry it.",
    )
    yield (
        "operations with an expired lease",
        AsyncOperation.objects.abandoned(),
        "Start `hindsight_worker`; its tick queues them again.",
    )

    retains = AsyncOperation.objects.exclude(status="completed").filter(
        bank=OuterRef("bank"),
        operation_type="retain",
        task_payload__document_ids__has_key=OuterRef("document__external_id"),
    )
    yield (
        "passages without facts or an operation",
        Passage.objects.filter(~Exists(retains), extracted=False),
        "Retain their documents again.",
    )

    vectors = Embedding.objects.filter(unit=OuterRef("pk"), space__active=True)
    yield (
        "memories missing from the search index",
        MemoryUnit.objects.filter(Q(keywords=None) | ~Exists(vectors), indexed=True),
        "Update them with `indexed=False`; a worker indexes them again.",
    )
    yield (
        "banks with changes that no trigger saw",
        Bank.objects.filter(pk__in=RawSQL(MISCOUNTED, [bank_id, bank_id])),
        "Rows were written with triggers off. Export the bank and import it again.",
    )
    for label in FOLLOWERS:
        yield f"rows of {label} that are gone and still remembered", vanished(label), "Run `hindsight_sync`."
