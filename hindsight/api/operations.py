"""Background operations."""

from typing import Any, Literal
from uuid import UUID

from django.db.models import CharField, OuterRef, QuerySet, Subquery
from django.db.models.fields.json import KT, KeyTransform
from django.db.models.functions import Cast
from django.http import HttpRequest
from ninja import Query
from pydantic import Field

from consolidation.models import MentalModel
from hindsight.api.wire import MAX_PAGE, BankRouter, Done, Paging, find
from memory import api
from memory.banks.configuration import get_bank
from memory.errors import NotFound
from memory.models import AsyncOperation

router = BankRouter(tags=["Operations"])


class OperationQuery(Paging):
    limit: int = Field(default=20, ge=0, le=MAX_PAGE)
    status: Literal["pending", "processing", "completed", "failed", "cancelled"] | None = None
    type: str | None = None
    exclude_parents: bool = Field(default=False, description="No operation has children here.")


class OperationChanged(Done):
    operation_id: UUID


def operations_of(bank_id: str) -> QuerySet[Any]:
    """A waiting retain's payload holds all its text, so only parts of it are read."""
    models = MentalModel.objects.annotate(key=Cast("pk", CharField())).filter(
        bank=bank_id, key=OuterRef("model_key")
    )
    return (
        AsyncOperation.objects.filter(bank=get_bank(bank_id))
        .defer("task_payload")
        .alias(model_key=Cast(KT("task_payload__mental_model_id"), CharField()))
        .annotate(
            items=KeyTransform("items", "task_payload"),
            document_ids=KeyTransform("document_ids", "task_payload"),
            slug=Subquery(models.values("slug")),
        )
    )


def shown(operation: Any) -> dict[str, Any]:
    documents, waits = (
        operation.document_ids or [],
        operation.status == "pending" and operation.waiting_reason,
    )
    progress = {
        "stage": operation.waiting_reason if waits else operation.status,
        "at": operation.updated_at,
        "processed": operation.progress_done,
        "total": operation.progress_total,
    }
    return {
        **dict.fromkeys(["id", "operation_id"], operation.pk),
        **dict.fromkeys(["task_type", "operation_type"], operation.operation_type),
        "status": operation.status,
        "items_count": operation.items or 0,
        "document_id": documents[0] if len(documents) == 1 else None,
        "mental_model_id": operation.slug,
        "created_at": operation.created_at,
        "updated_at": operation.updated_at,
        "completed_at": operation.finished_at,
        "error_message": operation.error_message or None,
        "retry_count": operation.failures,
        "next_retry_at": operation.available_at if waits else None,
        "progress": progress,
        "result_metadata": operation.result,
    }


def own(bank_id: str, operation_id: str) -> UUID:
    """The functions of the API take any bank's operation."""
    return find(get_bank(bank_id).operations.values_list("pk", flat=True), "operation", operation_id)


@router.get("/operations")
def list_operations(request: HttpRequest, bank_id: str, query: Query[OperationQuery]) -> Any:
    """The newest first."""
    operations = operations_of(bank_id)
    if query.status:
        operations = operations.filter(status=query.status)
    if query.type:  # Hindsight has three names for what is one type here.
        alias = query.type in ("batch_retain", "file_convert_retain")
        operations = operations.filter(operation_type="retain" if alias else query.type)
    page = query.of(operations.order_by("-created_at", "pk"), "operations")
    return {**page, "bank_id": bank_id, "operations": [shown(row) for row in page["operations"]]}


@router.get("/operations/{operation_id}")
def get_operation(
    request: HttpRequest, bank_id: str, operation_id: str, include_payload: bool = False
) -> Any:
    """An operation that is unknown, or was pruned, has the status `not_found`."""
    operations = operations_of(bank_id)
    try:
        operation = find(operations.defer(None) if include_payload else operations, "operation", operation_id)
    except NotFound:
        return {"operation_id": operation_id, "status": "not_found"}
    return {**shown(operation), "task_payload": operation.task_payload if include_payload else None}


@router.delete("/operations/{operation_id}", response=OperationChanged)
def cancel_operation(request: HttpRequest, bank_id: str, operation_id: str) -> OperationChanged:
    """Stop a pending or processing operation. What it has committed stays."""
    api.cancel_operation(pk := own(bank_id, operation_id))
    return OperationChanged(message="The operation is cancelled.", operation_id=pk)


@router.post("/operations/{operation_id}/retry", response=OperationChanged)
def retry_operation(request: HttpRequest, bank_id: str, operation_id: str) -> OperationChanged:
    """If the same work is already pending, the reply names that operation."""
    sent = api.retry_operation(own(bank_id, operation_id))
    return OperationChanged(message="The operation is queued.", operation_id=sent.operation_id)


@router.delete("/operations/{operation_id}/delete", response=OperationChanged)
def delete_operation(request: HttpRequest, bank_id: str, operation_id: str) -> OperationChanged:
    """Remove the record of an operation that has ended."""
    api.delete_operation(pk := own(bank_id, operation_id))
    return OperationChanged(message="The operation is deleted.", operation_id=pk)
