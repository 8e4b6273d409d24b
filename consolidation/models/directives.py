"""Standing instructions for the answers of a bank."""

import uuid

from django.db import models

from memory.models import Bank
from memory.models.fields import OWNED, tags_field


class Directive(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    bank = models.ForeignKey(Bank, related_name="directives", **OWNED)
    name = models.CharField(max_length=256)
    content = models.TextField(max_length=10_000)
    priority = models.IntegerField(default=0, help_text="Higher comes first.")
    is_active = models.BooleanField(default=True)
    tags = tags_field(help_text="With tags, it applies only to questions asked with one of them.")
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "hindsight_directive"

    def __str__(self) -> str:
        return self.name
