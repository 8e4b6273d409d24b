"""What is known about the rows of the host's followed models."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Self

from django.db import models
from django.db.models.functions import Now


class FollowedRowQuerySet(models.QuerySet["FollowedRow"]):
    def due(self) -> Self:
        return self.filter(due_at__lte=Now())

    def failing(self) -> Self:
        return self.exclude(error="")

    def of_documents(self, bank_id: str, document_ids: Iterable[str]) -> Self:
        keys = defaultdict(list)
        for document_id in document_ids:
            model, _, key = document_id.partition(":")
            if key and "." in model:
                keys[model].append(key)
        named = models.Q(*(models.Q(model=model, key__in=keys[model]) for model in keys), _connector="OR")
        return self.filter(named, path="", bank_id=bank_id) if keys else self.none()


class FollowedRow(models.Model):
    """Triggers on the host's tables write these. They hold ids and hashes, and none of the row's text."""

    model = models.TextField(help_text="The label of the followed model, in lower case.")
    path = models.TextField(db_default="", help_text="If set, this stands for a parent that changed.")
    key = models.TextField(help_text="The row's primary key.")
    due_at = models.DateTimeField(null=True, help_text="When a worker should read the row again.")
    # No foreign key: a row outlives its bank, so that saving it does not create the bank again.
    bank_id = models.TextField(db_default="", help_text="Where its document is. Empty if it has none.")
    digest = models.TextField(db_default="", help_text="A hash of what was last queued for it.")
    text_digest = models.TextField(db_default="", help_text="The same, of its text alone.")
    queued_at = models.DateTimeField(null=True)
    forgotten = models.BooleanField(
        db_default=False, help_text="It stays out of memory until its text changes."
    )
    expired_before = models.DateTimeField(null=True, help_text="What it said before this stays out for good.")
    error = models.TextField(db_default="")

    objects = FollowedRowQuerySet.as_manager()

    class Meta:
        db_table = "hindsight_followed_row"
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["model", "path", "key"], name="hindsight_followed_once")
        ]
        indexes = [
            models.Index(
                fields=["due_at"], condition=models.Q(due_at__isnull=False), name="hindsight_followed_due"
            ),
            models.Index(fields=["model"], condition=~models.Q(error=""), name="hindsight_followed_failing"),
        ]

    @property
    def document_id(self) -> str:
        return f"{self.model}:{self.key}"
