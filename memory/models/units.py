"""Memory units (facts and observations), where an observation comes from, and what it used to say."""

import logging
import uuid
from collections.abc import Iterable
from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import IntegrityError, models
from django.db.models import Q
from django.db.models.functions import Coalesce, Now
from django.utils import timezone
from django.utils.text import Truncator
from pgvector.django import BitField
from psycopg.errors import ForeignKeyViolation

from memory.database import atomic
from memory.inputs.scope import Scope
from memory.models.banks import Bank
from memory.models.documents import Document, Passage
from memory.models.fields import INTERNAL, OWNED, role_field, tags_field
from memory.text.roles import ASSISTANT

logger = logging.getLogger(__name__)

UNCONSOLIDATED = Q(
    consolidated_at=None, invalidated_at=None, search_only=False, fact_type__in=["world", "experience"]
)
BACKLOG = UNCONSOLIDATED & Q(consolidation_failed_at=None)
SET_ASIDE = UNCONSOLIDATED & Q(consolidation_failed_at__isnull=False)
UNJUDGED = Q(judged=False, consolidated_at__isnull=False, invalidated_at=None)
SKETCH_BITS = 384
EVENT_TIME = Coalesce("occurred_start", "mentioned_at")


class MemoryUnitQuerySet(models.QuerySet["MemoryUnit"]):
    def visible(self, bank_id: str, scope: Scope | None = None) -> Self:
        """The valid units that a scope may see. Every read on a caller's behalf starts here."""
        return self.filter((scope or Scope()).units(), bank_id=bank_id, invalidated_at=None)

    def facts(self) -> Self:
        return self.exclude(fact_type="observation")

    def observations(self) -> Self:
        return self.filter(fact_type="observation")

    def backlog(self) -> Self:
        """Facts that wait for consolidation."""
        return self.filter(BACKLOG)

    def set_aside(self) -> Self:
        """Facts that consolidation gave up on, until they are retried."""
        return self.filter(SET_ASIDE)


class MemoryUnit(models.Model):
    class FactType(models.TextChoices):
        WORLD = "world"
        EXPERIENCE = "experience"
        OBSERVATION = "observation"

    class Personal(models.IntegerChoices):
        """The most lasting thing that a person says of themselves in it."""

        NO = 0
        EVENT = 1
        FACT = 2
        CONSTRAINT = 3
        INSTRUCTION = 4

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    bank = models.ForeignKey(Bank, related_name="units", db_index=False, **OWNED)
    document = models.ForeignKey(
        Document, null=True, blank=True, related_name="units", db_index=False, **OWNED
    )
    passage = models.ForeignKey(Passage, null=True, blank=True, related_name="units", **OWNED)
    position = models.IntegerField(default=0, editable=False, help_text="Of its passage in the document.")
    fact_type = models.CharField("type", max_length=16, choices=FactType, default=FactType.WORLD)
    text = models.TextField()
    search_only = models.BooleanField(
        default=False,
        db_default=False,
        editable=False,
        help_text="It is a passage that an LLM reads. The facts drawn from it are consolidated in its place.",
    )
    speaker = models.CharField(max_length=64, blank=True)
    role = role_field()
    context = models.TextField(blank=True)
    tags = tags_field(help_text="For an observation, its scope.")
    label_tags = tags_field(
        db_default=[], editable=False, help_text="Those of its tags that an LLM gave it, and not its passage."
    )
    metadata = models.JSONField(default=dict, blank=True)
    key = models.CharField(
        max_length=256,
        blank=True,
        db_default="",
        default="",
        help_text="A later fact with this key and these tags replaces it.",
    )
    mentioned_at = models.DateTimeField(default=timezone.now)
    occurred_start = models.DateTimeField(null=True, blank=True)
    occurred_end = models.DateTimeField(null=True, blank=True)
    observation_scopes = models.JSONField(null=True, blank=True, help_text="Empty means `combined`.")
    sources = models.ManyToManyField(
        "self",
        symmetrical=False,
        through="ObservationSource",
        through_fields=("observation", "fact"),
        related_name="observations",
    )
    proof_count = models.PositiveIntegerField(default=1, editable=False)
    consolidated_at = models.DateTimeField(null=True, blank=True, editable=False)
    judged = models.BooleanField(
        default=False, db_default=False, editable=False, help_text="It was compared with the facts near it."
    )
    consolidation_failed_at = models.DateTimeField(null=True, blank=True, editable=False)
    consolidation_error = models.TextField(blank=True, editable=False)
    invalidated_at = models.DateTimeField(null=True, blank=True)
    invalidation_reason = models.TextField(blank=True)
    erasing = models.BooleanField(
        default=False, db_default=False, editable=False, help_text="It is hidden, and an operation erases it."
    )
    indexed = models.BooleanField(
        default=False, editable=False, help_text="Its vector and terms are current."
    )
    personal = models.SmallIntegerField(choices=Personal, default=0, db_default=0, editable=False)
    sketch = BitField(
        length=SKETCH_BITS,
        null=True,
        editable=False,
        help_text="The signs of its vector in the default model.",
    )
    edited_at = models.DateTimeField(null=True, blank=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    updated_at = models.DateTimeField(default=timezone.now, editable=False)

    objects = MemoryUnitQuerySet.as_manager()

    class Meta:
        db_table = "hindsight_unit"
        constraints = [
            models.CheckConstraint(
                condition=Q(fact_type__in=["world", "experience", "observation"]), name="hindsight_unit_type"
            )
        ]
        indexes = [
            models.Index(fields=["bank", "created_at"], name="hindsight_unit_bank"),
            models.Index(fields=["created_at"], name="hindsight_unit_recent"),
            models.Index(fields=["bank", "mentioned_at"], name="hindsight_unit_said"),
            models.Index(fields=["document", "position"], name="hindsight_unit_order"),
            models.Index("bank", EVENT_TIME, name="hindsight_unit_time"),
            models.Index(EVENT_TIME, name="hindsight_unit_when"),
            models.Index(
                fields=["created_at"], condition=Q(fact_type="experience"), name="hindsight_unit_experience"
            ),
            models.Index(
                fields=["bank", "key", "mentioned_at"], condition=~Q(key=""), name="hindsight_unit_key"
            ),
            models.Index(
                fields=["bank", "personal", "mentioned_at"],
                condition=Q(personal__gt=0),
                name="hindsight_unit_personal",
            ),
            GinIndex(fields=["tags"], name="hindsight_unit_tags", fastupdate=False),
            models.Index(fields=["bank", "created_at"], condition=BACKLOG, name="hindsight_unit_backlog"),
            models.Index(fields=["bank"], condition=SET_ASIDE, name="hindsight_unit_set_aside"),
            models.Index(fields=["bank", "created_at"], condition=UNJUDGED, name="hindsight_unit_unjudged"),
            models.Index(
                fields=["bank"], condition=Q(invalidated_at__isnull=False), name="hindsight_unit_invalidated"
            ),
            models.Index(fields=["bank"], condition=Q(search_only=True), name="hindsight_unit_search_only"),
            models.Index(fields=["bank"], condition=Q(erasing=True), name="hindsight_unit_erasing"),
            models.Index(fields=["bank"], condition=Q(indexed=False), name="hindsight_unit_unindexed"),
            models.Index(
                fields=["bank", "created_at"],
                condition=Q(fact_type="observation"),
                name="hindsight_unit_observation",
            ),
        ]

    def __str__(self) -> str:
        return Truncator(self.text).chars(80)

    def owner_tags(self, bank: Bank) -> frozenset[str]:
        """The tags that say whose it is: all but its labels. In SQL this is `hindsight_owner(unit)`."""
        own = set(self.tags) - set(self.label_tags)
        return frozenset(tag for tag in own if not tag.startswith(tuple(bank.label_prefixes)))

    @property
    def by_assistant(self) -> bool:
        """However often an assistant repeats itself, that proves nothing."""
        return self.role == ASSISTANT


def with_units(passages: models.QuerySet[Passage]) -> models.QuerySet[Passage]:
    """`exclude(units=None)` joins the passages to themselves, which is cubic while statistics say they are few."""
    return passages.filter(models.Exists(MemoryUnit.objects.filter(passage=models.OuterRef("pk"))))


class ObservationSource(models.Model):
    """Deleting one of these rows, by any path, withdraws the observation and requeues its sources."""

    observation = models.ForeignKey(MemoryUnit, related_name="source_links", db_index=False, **INTERNAL)
    fact = models.ForeignKey(MemoryUnit, related_name="observation_links", **INTERNAL)

    class Meta:
        db_table = "hindsight_observation_source"
        constraints = [models.UniqueConstraint(fields=["observation", "fact"], name="hindsight_source_once")]


class ObservationHistoryManager(models.Manager["ObservationHistory"]):
    def record(
        self, observation: MemoryUnit, *, added_sources: Iterable[uuid.UUID] = (), reason: str = ""
    ) -> "ObservationHistory | None":
        """Note what the observation says, before a change. Returns None if the observation is gone."""
        try:
            if observation.pk is not None:  # `delete()` blanks the key of the instance it is called on.
                with atomic():
                    return self.create(
                        observation_id=observation.pk,
                        text=observation.text,
                        proof_count=observation.proof_count,
                        mentioned_at=observation.mentioned_at,
                        occurred_start=observation.occurred_start,
                        occurred_end=observation.occurred_end,
                        added_sources=list(added_sources),
                        reason=reason,
                    )
        except IntegrityError as error:
            if not isinstance(error.__cause__, ForeignKeyViolation):
                raise
        logger.warning("Observation %s is gone; its history entry is skipped.", observation.pk)
        return None


class ObservationHistory(models.Model):
    """An observation as it stood until `changed_at`."""

    observation = models.ForeignKey(MemoryUnit, related_name="history", **INTERNAL)
    text = models.TextField()
    proof_count = models.PositiveIntegerField(default=1)
    mentioned_at = models.DateTimeField(null=True)
    occurred_start = models.DateTimeField(null=True)
    occurred_end = models.DateTimeField(null=True)
    added_sources = ArrayField(
        models.UUIDField(), default=list, help_text="The facts that brought the change."
    )
    reason = models.TextField(blank=True)
    changed_at = models.DateTimeField(db_default=Now())

    objects = ObservationHistoryManager()

    class Meta:
        db_table = "hindsight_observation_history"
        verbose_name_plural = "observation history"

    def __str__(self) -> str:
        return Truncator(self.text).chars(80)
