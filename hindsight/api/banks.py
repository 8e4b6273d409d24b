"""Banks: the list, their profiles and their statistics."""

from typing import Any

from django.db.models import Count, F, Max, OuterRef, Q, Subquery, Sum
from django.http import HttpRequest
from ninja import Query
from ninja.errors import HttpError
from pydantic import Field

from hindsight.api.config import TRAITS, Config, notes_on
from hindsight.api.gate import key_of
from hindsight.api.routing import Router
from hindsight.api.wire import Done, In, Paging, attributes
from memory import api
from memory.models import Bank, BankAlias, CausalLink, Document, MemoryUnit, Mention, ScopeRevision

router = Router(tags=["Banks"])


class Disposition(In):
    skepticism: int = Field(ge=1, le=5)
    literalism: int = Field(ge=1, le=5)
    empathy: int = Field(ge=1, le=5)


class BankRequest(Config):
    null_clears = ()
    name: str | None = None
    mission: str | None = Field(default=None, description="An older name of `reflect_mission`.")
    background: str | None = Field(default=None, description="An older name of `reflect_mission`.")
    disposition: Disposition | None = None

    def as_fields(self) -> dict[str, Any]:
        older = {"name": self.name, "mission": self.background if self.mission is None else self.mission}
        older |= self.disposition.given() if self.disposition else {}
        return {name: value for name, value in older.items() if value is not None} | super().as_fields()


def profile(bank: Bank) -> dict[str, Any]:
    own = attributes(bank, "mission", "created_at", "updated_at")
    return {"bank_id": bank.pk, "name": bank.name or bank.pk, "disposition": attributes(bank, *TRAITS), **own}


@router.get("/v1/default/banks")
def list_banks(request: HttpRequest, paging: Query[Paging], q: str = "") -> Any:
    """List the memory banks that you may use, the last written first."""
    scopes = ScopeRevision.objects.filter(bank=OuterRef("pk")).values("bank")
    documents = Document.objects.filter(bank=OuterRef("pk")).values("bank")
    by_alias = Q(pk__in=BankAlias.objects.filter(alias__icontains=q).values("bank"))
    banks = key_of(request).open_banks().filter(Q(id__icontains=q) | Q(name__icontains=q) | by_alias)
    counted = banks.prefetch_related("aliases").annotate(
        facts=Subquery(scopes.annotate(n=Sum("units")).values("n")),
        last_write_at=Subquery(scopes.annotate(at=Max("changed_at")).values("at")),
        last_document_at=Subquery(documents.annotate(at=Max("created_at")).values("at")),
    )
    latest = counted.order_by(F("last_write_at").desc(nulls_last=True), "pk")
    return paging.of(latest, lambda bank: listed(bank, q), "banks")


def listed(bank: Any, q: str) -> dict[str, Any]:
    aliases = bank.aliases.all()
    return {
        **profile(bank),
        **attributes(bank, "last_document_at", "last_write_at"),
        "fact_count": bank.facts or 0,
        "display_alias": next((row.alias for row in aliases if row.primary), None),
        "matched_aliases": [row.alias for row in aliases if q and q.casefold() in row.alias.casefold()],
    }


@router.put("")
def put_bank(bank_id: str, body: BankRequest) -> Any:
    """Create the bank if need be, and set the given fields. `notes` says which settings have no effect, and why."""
    bank = body.apply(bank_id)
    return {**profile(bank), "notes": notes_on(bank)}


@router.patch("")
def update_bank(bank: Bank, body: BankRequest) -> Any:
    return put_bank(bank.pk, body)


@router.delete("", response=Done)
def delete_bank(bank: Bank) -> Done:
    """Delete a bank and all that is in it, for good."""
    if bank.daily_token_cap is not None:  # Created again, it would have no cap.
        raise HttpError(
            403, "This bank has a token cap, so only the admin can delete it. Its memories can be cleared."
        )
    count = bank.units.count()
    api.delete_bank(bank.pk)
    return Done(message="The bank is deleted.", deleted_count=count)


@router.get("stats")
def get_stats(bank: Bank, refresh: bool = False) -> Any:
    """Count a bank's memories, documents and pending work. The counts are always current."""
    nodes = dict(MemoryUnit.objects.visible(bank.pk).values_list("fact_type").annotate(Count("pk")))
    operations = dict(bank.operations.values_list("status").annotate(Count("pk")))
    links = {
        "entity": Mention.objects.filter(unit__bank=bank).values_list("unit__fact_type"),
        "caused_by": CausalLink.objects.filter(effect__bank=bank).values_list("effect__fact_type"),
    }
    counts = {kind: dict(rows.annotate(Count("pk"))) for kind, rows in links.items()}
    breakdown = {name: {kind: counts[kind].get(name, 0) for kind in counts} for name in nodes}
    return {
        "bank_id": bank.pk,
        "total_nodes": sum(nodes.values()),
        "total_observations": nodes.get("observation", 0),
        "total_documents": bank.documents.count(),
        "total_links": sum(sum(by_type.values()) for by_type in counts.values()),
        "nodes_by_fact_type": nodes,
        "links_by_link_type": {kind: sum(by_type.values()) for kind, by_type in counts.items()},
        "links_by_fact_type": {name: sum(by_kind.values()) for name, by_kind in breakdown.items()},
        "links_breakdown": breakdown,
        "pending_operations": operations.get("pending", 0),
        "failed_operations": operations.get("failed", 0),
        "operations_by_status": operations,
        "pending_consolidation": bank.units.backlog().count(),
        "failed_consolidation": bank.units.set_aside().count(),
        **bank.units.aggregate(last_consolidated_at=Max("consolidated_at")),
        **bank.scopes.aggregate(last_memory_write_at=Max("changed_at")),
    }
