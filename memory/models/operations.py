"""Background work. These rows are the truth; a django-q2 task only wakes a worker to look at them."""

import uuid
from datetime import timedelta
from typing import Self

from django.db import models
from django.db.models import Exists, F, Func, OuterRef, Q, Value
from django.db.models.functions import Now

from memory.models.banks import Bank
from memory.models.fields import MAX_ACTOR, OWNED
from memory.operations.kinds import KINDS, operation_types

IN_FLIGHT = Q(status__in=["pending", "processing"])
HOLDS_TEXT = Q(
    Func(
        "task_payload",
        Value("$.documents[*].items[*]"),
        function="jsonb_path_exists",
        output_field=models.BooleanField(),
    )
)
# Its payload may be the only copy of that text.
CANCELLED_WITH_TEXT = HOLDS_TEXT & Q(status="cancelled")
LARGE_RETAINS = "retain:large"  # a lock key
MINUTELY_PULSE_SECONDS = 150  # Over two of the ticks that a plain `qcluster` runs.


class AsyncOperationQuerySet(models.QuerySet["AsyncOperation"]):
    def in_flight(self) -> Self:
        return self.filter(IN_FLIGHT)

    def pending(self) -> Self:
        return self.filter(status="pending")

    def processing(self) -> Self:
        return self.filter(status="processing")

    def failed(self) -> Self:
        return self.filter(status="failed")

    def unresolved(self) -> Self:
        """Failed, and not made good since."""
        # The type stands first, or PostgreSQL runs every kind's subquery for every failure.
        resolved = [Q(operation_type=name) & kind.resolved() for name, kind in KINDS.items() if kind.resolved]
        return self.failed().exclude(Q(*resolved, _connector=Q.OR))

    def abandoned(self) -> Self:
        """Still `processing`, though no worker holds a live lease."""
        return self.processing().filter(Q(lease_expires_at__lt=Now()) | Q(lease_expires_at=None))


class AsyncOperation(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending"
        PROCESSING = "processing"
        COMPLETED = "completed"
        FAILED = "failed"
        CANCELLED = "cancelled"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    bank = models.ForeignKey(Bank, related_name="operations", db_index=False, **OWNED)
    operation_type = models.CharField("type", max_length=32, choices=operation_types)
    status = models.CharField(max_length=16, choices=Status, default=Status.PENDING)
    task_payload = models.JSONField(default=dict, blank=True)
    result = models.JSONField(default=dict, blank=True)
    error_message = models.TextField(blank=True)
    dedupe_key = models.CharField(
        max_length=100, blank=True, help_text="One pending row of a bank may have it."
    )
    lock_key = models.CharField(
        max_length=100, blank=True, help_text="One processing row of a bank may have it."
    )
    actor = models.CharField(
        max_length=MAX_ACTOR, blank=True, default="", db_default="", help_text="Who queued it."
    )
    transport = models.CharField(max_length=16, blank=True, default="", db_default="")
    available_at = models.DateTimeField(db_default=Now())
    waiting_reason = models.TextField(blank=True, help_text="Why it waits until `available_at`.")
    attempts = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(
        default=0, help_text="Failed attempts since it last made progress."
    )
    token = models.UUIDField(null=True, blank=True, help_text="Only the worker that holds it may write.")
    worker = models.CharField(max_length=300, blank=True)
    lease_expires_at = models.DateTimeField(null=True, blank=True)
    deadline_at = models.DateTimeField(null=True, blank=True)
    progress_done = models.PositiveIntegerField(default=0)
    progress_total = models.PositiveIntegerField(null=True, blank=True)
    created_at = models.DateTimeField(db_default=Now())
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    updated_at = models.DateTimeField(db_default=Now())

    objects = AsyncOperationQuerySet.as_manager()

    class Meta:
        db_table = "hindsight_operation"
        verbose_name = "operation"
        constraints = [
            models.UniqueConstraint(
                fields=["bank", "dedupe_key"],
                condition=Q(status="pending") & ~Q(dedupe_key=""),
                name="hindsight_one_pending",
            ),
            models.UniqueConstraint(
                fields=["bank", "lock_key"],
                condition=Q(status="processing") & ~Q(lock_key=""),
                name="hindsight_one_processing",
            ),
        ]
        indexes = [
            models.Index(fields=["bank", "operation_type", "started_at"], name="hindsight_operation_turn"),
            models.Index(
                fields=["bank", "operation_type", "created_at"],
                condition=IN_FLIGHT,
                name="hindsight_operation_live",
            ),
            models.Index(
                fields=["bank", "created_at"],
                condition=IN_FLIGHT & Q(lock_key=LARGE_RETAINS),
                name="hindsight_operation_large",
            ),
            models.Index(fields=["status", "finished_at"], name="hindsight_operation_ended"),
            models.Index(fields=["created_at"], name="hindsight_operation_recent"),
        ]

    def __str__(self) -> str:
        return f"{self.get_operation_type_display()} {str(self.id)[:8]}"


def redone() -> Q:
    """For work that is done whole each time: an operation of the same lane has completed since."""
    alike = {name: OuterRef(name) for name in ("bank", "operation_type", "lock_key")}
    later = AsyncOperation.objects.filter(status="completed", finished_at__gt=OuterRef("finished_at"))
    return Q(Exists(later.filter(**alike)))


class WorkerPulseQuerySet(models.QuerySet["WorkerPulse"]):
    def alive(self) -> Self:
        return self.filter(seen_at__gt=Now() - F("lasts_seconds") * timedelta(seconds=1))

    def machines(self) -> list[str]:
        return sorted({name.partition(":")[0] for name in self.values_list("host", flat=True)})


class WorkerPulse(models.Model):
    """When workers last ran the tick. `host` names their machine, and after a colon their supervisor, if any."""

    host = models.CharField(primary_key=True, max_length=300)
    seen_at = models.DateTimeField()
    lasts_seconds = models.PositiveIntegerField(db_default=MINUTELY_PULSE_SECONDS)

    objects = WorkerPulseQuerySet.as_manager()

    class Meta:
        db_table = "hindsight_worker_pulse"
        default_permissions = ()
