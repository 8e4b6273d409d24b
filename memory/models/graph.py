"""Entities, the units that mention them, and causes. The graph is a join through these."""

import uuid

from django.db import models
from django.db.models.functions import Now

from memory.models.banks import Bank
from memory.models.fields import INTERNAL, OWNED
from memory.models.units import MemoryUnit

MERGED = ~models.Q(aliases={})


class Entity(models.Model):
    """A named thing. It goes when its last mention does."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    bank = models.ForeignKey(Bank, related_name="entities", db_index=False, **OWNED)
    name = models.CharField(max_length=200)
    key = models.CharField(max_length=200, editable=False, help_text="The name with case and accents folded.")
    kind = models.CharField(max_length=40, blank=True)
    aliases = models.JSONField(
        default=dict,
        db_default={},
        editable=False,
        help_text="The names that were merged into it, by their keys.",
    )
    units = models.ManyToManyField(MemoryUnit, through="Mention", related_name="entities")
    created_at = models.DateTimeField(db_default=Now(), editable=False)

    class Meta:
        db_table = "hindsight_entity"
        verbose_name_plural = "entities"
        constraints = [models.UniqueConstraint(fields=["bank", "key", "kind"], name="hindsight_entity_once")]
        indexes = [models.Index(fields=["bank"], condition=MERGED, name="hindsight_entity_merged")]

    def __str__(self) -> str:
        return self.name


class Mention(models.Model):
    unit = models.ForeignKey(MemoryUnit, related_name="mentions", db_index=False, **INTERNAL)
    entity = models.ForeignKey(Entity, related_name="mentions", **INTERNAL)
    named_as = models.CharField(
        max_length=200,
        default="",
        db_default="",
        help_text="After a merge, the key of the name that the unit uses.",
    )
    opening = models.BooleanField(
        default=False,
        db_default=False,
        help_text="The name only opens a sentence, so recall counts it only once its entity has been merged.",
    )

    class Meta:
        db_table = "hindsight_mention"
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["unit", "entity"], name="hindsight_mention_once")]


class CausalLink(models.Model):
    cause = models.ForeignKey(MemoryUnit, related_name="effect_links", db_index=False, **INTERNAL)
    effect = models.ForeignKey(MemoryUnit, related_name="cause_links", **INTERNAL)

    class Meta:
        db_table = "hindsight_causal_link"
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["cause", "effect"], name="hindsight_cause_once")]
