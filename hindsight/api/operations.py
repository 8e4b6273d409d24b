"""Background operations."""

from typing import Any, Literal
from uuid import UUID

from django.db.models import CharField, OuterRef, QuerySet, Subquery
from django.db.models.fields.json import KT, KeyTransform
from django.db.models.functions import Cast
from ninja import Query
from pydantic import Field

from consolidation.models import MentalModel
from hindsight.api.routing import Router
from hindsight.api.wire import MAX_PAGE, Done, Paging, attributes, find
from memory import api
from memory.errors import NotFound
from memory.models import AsyncOperation, Bank

router = Router(tags=["Operations"])


class OperationQuery(Paging):
    limit: int = Field(default=20, ge=0, le=MAX_PAGE)
    status: Literal["pending", "processing", "completed", "failed", "cancelled"] | None = None
    type: str | None = None
    exclude_parents: bool = Field(default=False, description="No operation has children here.")


def operations_of(bank: Bank) -> QuerySet[Any]:
    """A waiting retain's payload holds all its text, so only parts of it are read."""
    models = MentalModel.objects.annotate(key=Cast("pk", CharField())).filter(
        bank=bank, key=OuterRef("model_key")
    )
    return (
        AsyncOperation.objects.filter(bank=bank)
        .defer("task_payload")
        .alias(model_key=Cast(KT("task_payload__mental_model_id"), CharField()))
        .annotate(
            items=KeyTransform("items", "task_payload"),
            document_ids=KeyTransform("document_ids", "task_payload"),
            slug=Subquery(models.values("slug")),
        )
    )


def shown(operation: Any) -> dict[str, Any]:
    documents = operation.document_ids or []
    waits = operation.status == "pending" and operation.waiting_reason
    progress = {
        "stage": operation.waiting_reason if waits else operation.status,
        "at": operation.updated_at,
        "processed": operation.progress_done,
        "total": operation.progress_total,
    }
    return {
        **dict.fromkeys(["id", "operation_id"], operation.pk),
        **dict.fromkeys(["task_type", "operation_type"], operation.operation_type),
        **attributes(operation, "status", "created_at", "updated_at"),
        "items_count": operation.items or 0,
        "document_id": documents[0] if len(documents) == 1 else None,
        "mental_model_id": operation.slug,
        "completed_at": operation.finished_at,
        "error_message": operation.error_message or None,
        "retry_count": operation.failures,
        "next_retry_at": operation.available_at if waits else None,
        "progress": progress,
        "result_metadata": operation.result,
    }


def own(bank: Bank, operation_id: str) -> UUID:
    """The functions of the API take any bank's operation."""
    return find(bank.operations.values_list("pk", flat=True), "operation", operation_id)


@router.get("operations")
def list_operations(bank: Bank, query: Query[OperationQuery]) -> Any:
    """List background work, the newest first."""
    operations = operations_of(bank)
    if query.status:
        operations = operations.filter(status=query.status)
    if query.type:  # Hindsight has three names for what is one type here.
        alias = query.type in ("batch_retain", "file_convert_retain")
        operations = operations.filter(operation_type="retain" if alias else query.type)
    return {"bank_id": bank.pk, **query.of(operations.order_by("-created_at", "pk"), shown, "operations")}


@router.get("operations/{operation_id}")
def get_operation(bank: Bank, operation_id: str, include_payload: bool = False) -> Any:
    """See how far a piece of background work has come. An unknown one has the status `not_found`."""
    operations = operations_of(bank)
    try:
        operation = find(operations.defer(None) if include_payload else operations, "operation", operation_id)
    except NotFound:
        return {"operation_id": operation_id, "status": "not_found"}
    return {**shown(operation), "task_payload": operation.task_payload if include_payload else None}


@router.delete("operations/{operation_id}")
def cancel_operation(bank: Bank, operation_id: str) -> Any:
    """Stop background work that has not ended. What it has committed stays."""
    api.cancel_operation(pk := own(bank, operation_id))
    return dict(Done(message="The operation is cancelled."), operation_id=pk)


@router.post("operations/{operation_id}/retry")
def retry_operation(bank: Bank, operation_id: str) -> Any:
    """If the same work is already pending, the reply names that operation."""
    sent = api.retry_operation(own(bank, operation_id))
    return dict(Done(message="The operation is queued."), operation_id=sent.operation_id)


@router.delete("operations/{operation_id}/delete")
def delete_operation(bank: Bank, operation_id: str) -> Any:
    """Remove the record of an operation that has ended."""
    api.delete_operation(pk := own(bank, operation_id))
    return dict(Done(message="The operation is deleted."), operation_id=pk)
