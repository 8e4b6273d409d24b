"""Field shapes that the models share."""

from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models

# Django's own foreign keys are deferred and do not cascade in the database. Ours are declared without
# a constraint, and a migration adds an immediate one with ON DELETE CASCADE.

# For rows that a host's models may point at: Django collects them, so the host's `on_delete` runs.
OWNED: dict[str, Any] = {"on_delete": models.CASCADE, "db_constraint": False}
# For bookkeeping rows: PostgreSQL alone deletes them.
INTERNAL: dict[str, Any] = {"on_delete": models.DO_NOTHING, "db_constraint": False}
MAX_ACTOR = 300


def tags_field(**options: Any) -> ArrayField:
    return ArrayField(models.CharField(max_length=256), default=list, blank=True, **options)


def role_field() -> "models.CharField[str, str]":
    help_text = "In a chat: user, assistant, system or tool."
    return models.CharField(max_length=16, blank=True, default="", db_default="", help_text=help_text)
