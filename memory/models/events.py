"""The record of who did what."""

import hashlib
import uuid
from typing import Self

from django.db import models
from django.db.models import Q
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
        indexes = [
            models.Index(fields=["bank_id", "created_at"], name="hindsight_event_bank"),
            models.Index(fields=["created_at"], name="hindsight_event_recent"),
            models.Index(
                fields=["bank_id", "document_id"],
                condition=~Q(document_id=""),
                name="hindsight_event_document",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_action_display()} {str(self.id)[:8]}"


class EventCount(models.Model):
    """A trigger keeps these. Their sum is the number of events, which a long record is slow to count."""

    bank_id = models.TextField()
    action = models.CharField(max_length=16)
    transport = models.CharField(max_length=16)
    events = models.BigIntegerField()

    class Meta:
        db_table = "hindsight_event_count"
        default_permissions = ()
        indexes = [models.Index(fields=["bank_id", "action"], name="hindsight_event_count_bank")]
