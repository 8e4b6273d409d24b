"""Directives: standing instructions for a bank's answers."""

from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Query

from consolidation import api
from consolidation.models import Directive
from hindsight.api.routing import Router
from hindsight.api.wire import Done, In, Out, Page, TaggedPaging, find
from memory.models import Bank

router = Router(tags=["Directives"])


class DirectiveUpdate(In):
    name: str | None = None
    content: str | None = None
    priority: int | None = None
    is_active: bool | None = None
    tags: list[str] | None = None


class DirectiveCreate(DirectiveUpdate):
    name: str
    content: str
    priority: int = 0
    is_active: bool = True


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


@router.get("directives", response=Page[DirectiveResponse])
def list_directives(bank: Bank, query: Query[TaggedPaging], active_only: bool = True) -> Any:
    """List the standing instructions that reflect follows."""
    directives = bank.directives.filter(query.scope().tagged())
    if active_only:
        directives = directives.filter(is_active=True)
    return query.of(directives.order_by("-priority", "-created_at", "pk"))


@router.post("directives", response=DirectiveResponse)
def create_directive(bank_id: str, body: DirectiveCreate) -> Directive:
    """Add a standing instruction for reflect. A higher priority wins a conflict."""
    return api.create_directive(bank_id, **body.given())


@router.get("directives/{directive_id}", response=DirectiveResponse)
def get_directive(bank: Bank, directive_id: str) -> Directive:
    return find(bank.directives, "directive", directive_id)


@router.patch("directives/{directive_id}", response=DirectiveResponse)
def update_directive(bank: Bank, directive_id: str, body: DirectiveUpdate) -> Directive:
    return api.update_directive(get_directive(bank, directive_id), **body.given())


@router.delete("directives/{directive_id}", response=Done)
def delete_directive(bank: Bank, directive_id: str) -> Done:
    """Delete a standing instruction."""
    api.delete_directive(get_directive(bank, directive_id))
    return Done()
