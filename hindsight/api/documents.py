"""Documents and their chunks, which are our passages."""

import hashlib
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.db.models import Count, Exists, IntegerField, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Cast, Coalesce, JSONObject, Length
from django.http import HttpRequest
from ninja import Query
from pydantic import AliasPath, Field

from hindsight.api.gate import key_of
from hindsight.api.routing import Router
from hindsight.api.wire import (
    DatedPaging,
    Done,
    In,
    ObservationScopes,
    Out,
    Page,
    Paging,
    Tagged,
    TagsMatch,
    find,
)
from memory import api
from memory.errors import InvalidInput
from memory.models import Bank, Document, MemoryUnit, Passage

router = Router(tags=["Documents"])


class DocumentQuery(Tagged, DatedPaging):
    q: str = Field(default="", description="Part of the id or of a chunk, in any case.")
    tags_match: TagsMatch = "any_strict"
    time_field: Literal["created_at", "updated_at"] = "updated_at"


class DocumentSummary(Out):
    id: str = Field(validation_alias="external_id")
    bank_id: str
    tags: list[str]
    created_at: datetime
    updated_at: datetime
    text_length: int
    memory_unit_count: int
    document_metadata: dict[str, Any] | None = Field(
        default=None, validation_alias=AliasPath("opening", "metadata"), description="Of its first item."
    )
    retain_params: dict[str, Any] | None = Field(validation_alias="opening")


class DocumentListItem(DocumentSummary):
    matched_fields: list[str]


class DocumentDetail(DocumentSummary):
    original_text: str
    content_hash: str
    nodes_by_fact_type: dict[str, int]
    observation_scopes: Any


class DocumentUpdate(In):
    tags: list[str] | None = None
    observation_scopes: ObservationScopes | None = None


class Chunk(Out):
    chunk_id: UUID = Field(validation_alias="id")
    document_id: str = Field(validation_alias=AliasPath("document", "external_id"))
    bank_id: str
    chunk_index: int = Field(validation_alias="position")
    chunk_text: str = Field(validation_alias="text")
    created_at: datetime


def document_of(bank: Bank, document_id: str) -> Document:
    return find(bank.documents, "document", document_id, "external_id")


def summarised(documents: QuerySet[Document]) -> QuerySet[Any]:
    passages = Passage.objects.filter(document=OuterRef("pk"))
    units = MemoryUnit.objects.filter(document=OuterRef("pk"), invalidated_at=None)
    length = Sum(Length("text") + Cast("starts_item", IntegerField())) - 1  # A line break joins the items.
    params = JSONObject(context="context", event_date="timestamp", metadata="metadata")
    return documents.annotate(
        text_length=Coalesce(Subquery(passages.values("document").annotate(n=length).values("n")), 0),
        memory_unit_count=Coalesce(Subquery(units.values("document").annotate(n=Count("pk")).values("n")), 0),
        opening=Subquery(passages.order_by("position").values(params=params)[:1]),
    )


@router.get("documents", response=Page[DocumentListItem])
def list_documents(bank: Bank, query: Query[DocumentQuery]) -> Any:
    """Page through the texts that were retained."""
    documents = summarised(bank.documents.filter(query.scope().tagged(), query.within(query.time_field)))
    if query.q:
        documents = documents.annotate(
            in_id=Q(external_id__icontains=query.q),
            in_original_text=Exists(Passage.objects.filter(document=OuterRef("pk"), text__icontains=query.q)),
        ).filter(Q(in_id=True) | Q(in_original_text=True))
    page = query.of(documents.order_by(f"-{query.time_field}", "-pk"))
    for row in page["items"]:
        row.matched_fields = [name for name in ("id", "original_text") if getattr(row, f"in_{name}", False)]
    return page


# A document id may hold slashes, so these come before the routes that end in one.
@router.get("documents/{path:document_id}/chunks", response=Page[Chunk])
def list_chunks(bank: Bank, document_id: str, paging: Query[Paging]) -> Any:
    return paging.of(document_of(bank, document_id).passages.order_by("position"))


@router.post("documents/{path:document_id}/reprocess")
def reprocess_document(bank: Bank, document_id: str) -> Any:
    """Extract its facts again in the background. A passage with a fact that a person corrected is left alone."""
    sent = api.reprocess_document(bank.pk, document_id)
    items = document_of(bank, document_id).passages.filter(starts_item=True).count()
    return {"success": True, "operation_id": sent.operation_id, "items_count": items}


@router.get("documents/{path:document_id}", response=DocumentDetail)
def get_document(bank: Bank, document_id: str) -> Any:
    """Read a document's whole text."""
    document = find(summarised(bank.documents.all()), "document", document_id, "external_id")
    text, passage = document.text, document.passages.order_by("position").first()
    nodes = document.units.filter(invalidated_at=None).values_list("fact_type").annotate(Count("pk"))
    return vars(document) | {
        "original_text": text,
        "text_length": len(text),
        "content_hash": hashlib.sha256(text.encode()).hexdigest(),
        "nodes_by_fact_type": dict(nodes),
        "observation_scopes": passage and passage.observation_scopes,
    }


@router.patch("documents/{path:document_id}", response=Done)
def update_document(bank_id: str, document_id: str, body: DocumentUpdate) -> Done:
    """Give all of its facts these tags or observation scopes."""
    if not body.given():
        raise InvalidInput("Give tags or observation_scopes.")
    api.update_document(bank_id, document_id, **body.given())
    return Done()


@router.delete("documents/{path:document_id}")
def delete_document(bank_id: str, document_id: str) -> Any:
    """Delete a document, its facts and the observations that rest on them, for good."""
    count = api.delete_document(bank_id, document_id)
    return dict(Done(message="The document is deleted."), document_id=document_id, memory_units_deleted=count)


@router.get("/v1/default/chunks/{chunk_id}", response=Chunk)
def get_chunk(request: HttpRequest, chunk_id: str) -> Passage:
    return find(Passage.objects.filter(bank__in=key_of(request).open_banks()), "chunk", chunk_id)
