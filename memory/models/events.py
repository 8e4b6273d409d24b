"""The record of who did what."""

import hashlib
import uuid
from datetime import UTC, datetime
from typing import Self

from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q, Sum
from django.db.models.functions import Now

from memory.models.fields import MAX_ACTOR

HASHED = "sha256:"
HASH_IN_SQL = f"'{HASHED}' || encode(sha256(convert_to(%(expressions)s, 'UTF8')), 'hex')"


def hashed(name: str) -> str:
    """What stands for a forgotten document id, tag or name. Whoever knows the name can still look it up."""
    return HASHED + hashlib.sha256(name.encode()).hexdigest()


class EventQuerySet(models.QuerySet["Event"]):
    def of_document(self, document_id: str) -> Self:
        return self.filter(document_id__in=[document_id, hashed(document_id)])


class Event(models.Model):
    """Written in the transaction of the change that it reports. It holds ids and counts, and no stored text."""

    class Action(models.TextChoices):
        RETAIN = "retain"
        EDIT = "edit"
        SUPERSEDE = "supersede"
        DELETE = "delete"
        FORGET = "forget"
        CONSOLIDATE = "consolidate"
        REFRESH = "refresh"
        CONFIGURE = "configure"
        EXPORT = "export"
        IMPORT = "import"
        KEY = "key"
        FAIL = "fail"
        RECALL = "recall"
        REFLECT = "reflect"
        READ = "read"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    # Not foreign keys: the record outlives what it is about.
    bank_id = models.TextField("bank", blank=True, help_text="Empty for what concerns all banks.")
    operation_id = models.UUIDField("operation", null=True, blank=True)
    document_id = models.TextField("document", blank=True, help_text="Hashed when the document is forgotten.")
    action = models.CharField(max_length=16, choices=Action)
    actor = models.CharField(max_length=MAX_ACTOR, blank=True)
    transport = models.CharField(max_length=16)
    details = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(db_default=Now())

    objects = EventQuerySet.as_manager()

    class Meta:
        db_table = "hindsight_event"
        default_permissions = ("view",)
        # One for each filter of the lists, since a filter that few events match would read the whole record.
        indexes = [
            models.Index(fields=["bank_id", "created_at"], name="hindsight_event_bank"),
            models.Index(fields=["created_at"], name="hindsight_event_recent"),
            models.Index(fields=["action", "bank_id", "created_at"], name="hindsight_event_action"),
            models.Index(fields=["transport", "bank_id", "created_at"], name="hindsight_event_transport"),
            models.Index(fields=["action", "transport", "bank_id"], name="hindsight_event_pair"),
            models.Index(fields=["actor", "bank_id"], name="hindsight_event_actor"),
            models.Index(fields=["operation_id"], name="hindsight_event_operation"),
            models.Index(fields=["document_id", "bank_id"], name="hindsight_event_about"),
            GinIndex(fields=["details"], opclasses=["jsonb_path_ops"], name="hindsight_event_details"),
        ]

    def __str__(self) -> str:
        return f"{self.get_action_display()} {str(self.id)[:8]}"


class EventCount(models.Model):
    """Triggers count the events of each day and of each hour, in UTC. A long record is slow to count."""

    bank_id = models.TextField()
    action = models.CharField(max_length=16)
    transport = models.CharField(max_length=16)
    span = models.CharField(max_length=4, help_text="day or hour")
    starts_at = models.DateTimeField()
    events = models.BigIntegerField()

    class Meta:
        db_table = "hindsight_event_count"
        default_permissions = ()
        indexes = [models.Index(fields=["bank_id", "span", "starts_at"], name="hindsight_event_count_span")]


def count_events(start: datetime | None = None, end: datetime | None = None, **alike: str) -> int:
    """From `start` until just before `end`. `alike` may give `bank_id`, `action` and `transport`."""

    def total(spans: Q) -> int:
        return EventCount.objects.filter(spans, **alike).aggregate(n=Sum("events", default=0))["n"]

    def before(moment: datetime) -> int:
        """Only the events of its own hour are counted one by one."""
        hour = moment.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
        day = hour.replace(hour=0)
        whole = Q(span="day", starts_at__lt=day) | Q(span="hour", starts_at__gte=day, starts_at__lt=hour)
        return (
            total(whole) + Event.objects.filter(created_at__gte=hour, created_at__lt=moment, **alike).count()
        )

    return max(0, (before(end) if end else total(Q(span="day"))) - (before(start) if start else 0))
