"""Banks, and the counters that triggers keep for them."""

from django.contrib.postgres.indexes import GinIndex
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from memory.models.fields import INTERNAL, tags_field

TRAIT = [MinValueValidator(1), MaxValueValidator(5)]


class Bank(models.Model):
    """One isolated memory."""

    class Extraction(models.TextChoices):
        FACTS = "facts", "Extract facts when an LLM is set"
        VERBATIM = "verbatim", "Keep passages verbatim"

    id = models.CharField(
        primary_key=True,
        max_length=256,
        validators=[
            RegexValidator(
                r"\A(?!\s)[^/\x00-\x1f\x7f\ud800-\udfff]+(?<!\s)\Z",
                "A bank id holds no slash or control character, and no space at either end.",
            )
        ],
    )
    name = models.CharField(max_length=256, blank=True)
    mission = models.TextField(blank=True, help_text="What answers from this bank are for.")
    retain_mission = models.TextField(blank=True, help_text="What an LLM should extract.")
    observations_mission = models.TextField(blank=True, help_text="What an LLM should keep observations on.")
    extraction_mode = models.CharField(max_length=16, choices=Extraction, default=Extraction.FACTS)
    enable_observations = models.BooleanField(default=True, help_text="Consolidate facts into observations.")
    skepticism = models.PositiveSmallIntegerField(
        default=3, validators=TRAIT, help_text="1 trusts, 5 doubts."
    )
    literalism = models.PositiveSmallIntegerField(
        default=3, validators=TRAIT, help_text="1 infers, 5 does not."
    )
    empathy = models.PositiveSmallIntegerField(
        default=3, validators=TRAIT, help_text="1 is detached, 5 is warm."
    )
    daily_token_cap = models.PositiveBigIntegerField(
        null=True, blank=True, help_text="LLM tokens a day (UTC). Empty means no cap."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "hindsight_bank"

    def __str__(self) -> str:
        return self.id


class BankCounter(models.Model):
    """A bank's revision and keyword totals. They live apart so that `Bank.save()` cannot write them back."""

    bank = models.OneToOneField(Bank, primary_key=True, related_name="counter", **INTERNAL)
    revision = models.BigIntegerField(db_default=0)
    indexed_units = models.BigIntegerField(db_default=0)
    indexed_terms = models.BigIntegerField(db_default=0)

    class Meta:
        db_table = "hindsight_bank_counter"
        default_permissions = ()


class ScopeRevision(models.Model):
    """For one tag set and fact type of a bank: how many units it has, and the revisions of its last changes."""

    bank = models.ForeignKey(Bank, related_name="scopes", db_index=False, **INTERNAL)
    tags = tags_field()
    fact_type = models.CharField(max_length=16)
    digest = models.UUIDField(help_text="Of the tags and type, which can be too long for an index.")
    units = models.BigIntegerField()
    revision = models.BigIntegerField()
    added_revision = models.BigIntegerField()
    edited_revision = models.BigIntegerField()
    removed_revision = models.BigIntegerField()
    changed_at = models.DateTimeField()

    class Meta:
        db_table = "hindsight_scope_revision"
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["bank", "digest"], name="hindsight_scope_once")]
        indexes = [
            models.Index(fields=["bank", "revision"], name="hindsight_scope_recent"),
            GinIndex(fields=["tags"], name="hindsight_scope_tags", fastupdate=False),
        ]
