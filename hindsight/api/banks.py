"""Banks: the list, their profiles and their statistics."""

from datetime import datetime
from typing import Any

from django.db.models import Count, F, Max, OuterRef, Q, Subquery, Sum
from django.http import HttpRequest
from ninja import Query, Router
from ninja.errors import HttpError
from pydantic import Field

from hindsight.api.config import TRAITS, Config, notes_on
from hindsight.api.gate import key_of
from hindsight.api.wire import BankRouter, Done, In, Out, Paged, Paging
from memory import api
from memory.banks.configuration import get_bank
from memory.models import Bank, CausalLink, Document, MemoryUnit, Mention, ScopeRevision
from memory.models.banks import BankAlias

router = BankRouter(tags=["Banks"])
root_router = Router(tags=["Banks"])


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


class BankProfile(Out):
    bank_id: str
    name: str
    mission: str
    disposition: Disposition
    created_at: datetime
    updated_at: datetime


class SavedBank(BankProfile):
    notes: list[str] = Field(description="Which settings have no effect, and why.")


class BankListItem(BankProfile):
    display_alias: str | None
    matched_aliases: list[str]
    fact_count: int
    last_document_at: datetime | None
    last_write_at: datetime | None


class BankList(Paged):
    banks: list[BankListItem]


def profile(bank: Bank) -> dict[str, Any]:
    disposition = {trait: getattr(bank, trait) for trait in TRAITS}
    return {**vars(bank), "bank_id": bank.pk, "name": bank.name or bank.pk, "disposition": disposition}


@root_router.get("/v1/default/banks", response=BankList)
def list_banks(request: HttpRequest, paging: Query[Paging], q: str = "") -> Any:
    """The banks that the key opens, the last written first."""
    scopes = ScopeRevision.objects.filter(bank=OuterRef("pk")).values("bank")
    documents = Document.objects.filter(bank=OuterRef("pk")).values("bank")
    by_alias = Q(pk__in=BankAlias.objects.filter(alias__icontains=q).values("bank"))
    banks = key_of(request).open_banks().filter(Q(id__icontains=q) | Q(name__icontains=q) | by_alias)
    counted = banks.prefetch_related("aliases").annotate(
        facts=Subquery(scopes.annotate(n=Sum("units")).values("n")),
        last_write_at=Subquery(scopes.annotate(at=Max("changed_at")).values("at")),
        last_document_at=Subquery(documents.annotate(at=Max("created_at")).values("at")),
    )
    page = paging.of(counted.order_by(F("last_write_at").desc(nulls_last=True), "pk"), "banks")
    return {**page, "banks": [listed(bank, q) for bank in page["banks"]]}


def listed(bank: Any, q: str) -> dict[str, Any]:
    aliases = bank.aliases.all()
    return {
        **profile(bank),
        "fact_count": bank.facts or 0,
        "display_alias": next((row.alias for row in aliases if row.primary), None),
        "matched_aliases": [row.alias for row in aliases if q and q.casefold() in row.alias.casefold()],
    }


@router.put("", response=SavedBank)
def put_bank(request: HttpRequest, bank_id: str, body: BankRequest) -> Any:
    """Create the bank if need be, and set the given fields."""
    bank = body.apply(bank_id)
    return {**profile(bank), "notes": notes_on(bank)}


@router.patch("", response=SavedBank)
def update_bank(request: HttpRequest, bank_id: str, body: BankRequest) -> Any:
    return put_bank(request, get_bank(bank_id).pk, body)


@router.delete("", response=Done)
def delete_bank(request: HttpRequest, bank_id: str) -> Done:
    bank = get_bank(bank_id)
    if bank.daily_token_cap is not None:  # Created again, it would have no cap.
        raise HttpError(
            403, "This bank has a token cap, so only the admin can delete it. Its memories can be cleared."
        )
    count = bank.units.count()
    api.delete_bank(bank_id)
    return Done(message="The bank is deleted.", deleted_count=count)


@router.get("/stats")
def get_stats(request: HttpRequest, bank_id: str, refresh: bool = False) -> Any:
    """Always current, with or without `refresh`."""
    bank = get_bank(bank_id)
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
