"""Banks: the list, their settings under Hindsight's names, and their statistics."""

from datetime import datetime
from typing import Any, Literal

from django.db.models import Count, F, Max, OuterRef, Q, Subquery, Sum
from django.http import HttpRequest
from ninja import Query, Router
from ninja.errors import HttpError
from pydantic import Field

from hindsight.api.gate import key_of
from hindsight.api.wire import BankRouter, Done, In, Out, Paged, Paging
from memory import api
from memory.banks.configuration import get_bank
from memory.conf import conf
from memory.errors import InvalidInput
from memory.models import Bank, CausalLink, Document, MemoryUnit, Mention, ScopeRevision

router = BankRouter(tags=["Banks"])
root_router = Router(tags=["Banks"])

TRAITS = ("skepticism", "literalism", "empathy")
# `daily_token_cap` is left out on purpose: a bank's own key must not lift its cap.
CONFIG_FIELDS = {
    "reflect_mission": "mission",
    "retain_mission": "retain_mission",
    "observations_mission": "observations_mission",
    "retain_extraction_mode": "extraction_mode",
    "enable_observations": "enable_observations",
    **{f"disposition_{trait}": trait for trait in TRAITS},
}


def fixed_config() -> dict[str, bool]:
    """What no bank can change. A client may still set these to the value that they have."""
    always = ["enable_text_search", "enable_temporal_retrieval", "enable_graph_retrieval"]
    always += ["enable_auto_consolidation", "store_document_text"]
    return {**dict.fromkeys(always, True), "enable_reranking": bool(conf.RERANKER_MODEL)}


class Config(In):
    null_clears = tuple(CONFIG_FIELDS)
    reflect_mission: str | None = None
    retain_mission: str | None = None
    observations_mission: str | None = None
    retain_extraction_mode: Literal["concise", "verbatim", "chunks"] | None = None
    enable_observations: bool | None = None
    disposition_skepticism: int | None = Field(default=None, ge=1, le=5)
    disposition_literalism: int | None = Field(default=None, ge=1, le=5)
    disposition_empathy: int | None = Field(default=None, ge=1, le=5)
    enable_text_search: bool | None = None
    enable_temporal_retrieval: bool | None = None
    enable_graph_retrieval: bool | None = None
    enable_auto_consolidation: bool | None = None
    enable_reranking: bool | None = None
    store_document_text: bool | None = None

    def as_fields(self) -> dict[str, Any]:
        given = self.given()
        for name, value in fixed_config().items():
            if given.get(name, value) != value:
                raise InvalidInput(f"{name} is {str(value).lower()} for every bank on this server.")
        if mode := self.retain_extraction_mode:
            given["retain_extraction_mode"] = "facts" if mode == "concise" else "verbatim"
        return {field: given[name] for name, field in CONFIG_FIELDS.items() if name in given}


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


class ConfigUpdate(In):
    updates: Config


class BankProfile(Out):
    bank_id: str
    name: str
    mission: str
    disposition: Disposition
    created_at: datetime
    updated_at: datetime


class BankListItem(BankProfile):
    fact_count: int
    last_document_at: datetime | None
    last_write_at: datetime | None


class BankList(Paged):
    banks: list[BankListItem]


class BankConfig(Out):
    bank_id: str
    config: dict[str, Any]
    overrides: dict[str, Any]


def profile(bank: Bank) -> dict[str, Any]:
    disposition = {trait: getattr(bank, trait) for trait in TRAITS}
    return {**vars(bank), "bank_id": bank.pk, "name": bank.name or bank.pk, "disposition": disposition}


def config_of(bank: Bank) -> BankConfig:
    def values(of: Bank) -> dict[str, Any]:
        mode = "concise" if of.extraction_mode == "facts" else "verbatim"
        own = {name: getattr(of, field) for name, field in CONFIG_FIELDS.items()}
        return {**{k: None if v == "" else v for k, v in own.items()}, "retain_extraction_mode": mode}

    own, defaults = values(bank), values(Bank())
    overrides = {name: value for name, value in own.items() if value != defaults[name]}
    return BankConfig(bank_id=bank.pk, config=own | fixed_config(), overrides=overrides)


@root_router.get("/v1/default/banks", response=BankList)
def list_banks(request: HttpRequest, paging: Query[Paging], q: str = "") -> Any:
    """The banks that the key opens, the last written first."""
    scopes = ScopeRevision.objects.filter(bank=OuterRef("pk")).values("bank")
    documents = Document.objects.filter(bank=OuterRef("pk")).values("bank")
    banks = key_of(request).open_banks().filter(Q(id__icontains=q) | Q(name__icontains=q))
    counted = banks.annotate(
        facts=Subquery(scopes.annotate(n=Sum("units")).values("n")),
        last_write_at=Subquery(scopes.annotate(at=Max("changed_at")).values("at")),
        last_document_at=Subquery(documents.annotate(at=Max("created_at")).values("at")),
    )
    page = paging.of(counted.order_by(F("last_write_at").desc(nulls_last=True), "pk"), "banks")
    return {**page, "banks": [{**profile(bank), "fact_count": bank.facts or 0} for bank in page["banks"]]}


@router.put("", response=BankProfile)
def put_bank(request: HttpRequest, bank_id: str, body: BankRequest) -> Any:
    """Create the bank if need be, and set the given fields."""
    return profile(api.configure_bank(bank_id, **body.as_fields()))


@router.patch("", response=BankProfile)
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


@router.get("/config", response=BankConfig)
def get_config(request: HttpRequest, bank_id: str) -> BankConfig:
    return config_of(get_bank(bank_id))


@router.patch("/config", response=BankConfig)
def update_config(request: HttpRequest, bank_id: str, body: ConfigUpdate) -> BankConfig:
    """Null restores a default."""
    return config_of(api.configure_bank(get_bank(bank_id).pk, **body.updates.as_fields()))


@router.delete("/config", response=BankConfig)
def reset_config(request: HttpRequest, bank_id: str) -> BankConfig:
    return config_of(api.configure_bank(get_bank(bank_id).pk, **dict.fromkeys(CONFIG_FIELDS.values())))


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
