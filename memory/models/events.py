"""The record of who did what."""

import uuid

from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from memory.events.actors import MAX_ACTOR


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
    document_id = models.TextField(
        "document", blank=True, help_text="Emptied when the document is forgotten."
    )
    action = models.CharField(max_length=16, choices=Action)
    actor = models.CharField(max_length=MAX_ACTOR, blank=True)
    transport = models.CharField(max_length=16)
    details = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(db_default=Now())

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
