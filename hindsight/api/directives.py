"""Directives: standing instructions for a bank's answers."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import HttpRequest
from ninja import Query

from consolidation import api
from consolidation.models import Directive
from hindsight.api.wire import BankRouter, Done, In, Out, Page, TaggedPaging, find
from memory.banks.configuration import get_bank
from memory.inputs.scope import Scope

router = BankRouter(tags=["Directives"])


class DirectiveUpdate(In):
    name: str | None = None
    content: str | None = None
    priority: int | None = None
    is_active: bool | None = None
    tags: list[str] | None = None


class DirectiveCreate(DirectiveUpdate):
    name: str
    content: str


class DirectiveResponse(Out):
    id: UUID
    bank_id: str
    name: str
    content: str
    priority: int
    is_active: bool
    tags: list[str]
    created_at: datetime
    updated_at: datetime


@router.get("/directives", response=Page[DirectiveResponse])
def list_directives(
    request: HttpRequest, bank_id: str, query: Query[TaggedPaging], active_only: bool = True
) -> Any:
    directives = get_bank(bank_id).directives.filter(
        Scope.parse(query.tags or None, query.tags_match).tagged()
    )
    if active_only:
        directives = directives.filter(is_active=True)
    return query.of(directives.order_by("-priority", "-created_at", "pk"))


@router.post("/directives", response=DirectiveResponse)
def create_directive(request: HttpRequest, bank_id: str, body: DirectiveCreate) -> Directive:
    """Create it, and the bank if need be."""
    return api.create_directive(bank_id, **body.given())


@router.get("/directives/{directive_id}", response=DirectiveResponse)
def get_directive(request: HttpRequest, bank_id: str, directive_id: str) -> Directive:
    return find(get_bank(bank_id).directives.all(), "directive", directive_id)


@router.patch("/directives/{directive_id}", response=DirectiveResponse)
def update_directive(
    request: HttpRequest, bank_id: str, directive_id: str, body: DirectiveUpdate
) -> Directive:
    return api.update_directive(get_directive(request, bank_id, directive_id), **body.given())


@router.delete("/directives/{directive_id}", response=Done)
def delete_directive(request: HttpRequest, bank_id: str, directive_id: str) -> Done:
    api.delete_directive(get_directive(request, bank_id, directive_id))
    return Done()
