"""Banks, and the counters that triggers keep for them."""

from django.contrib.postgres.indexes import GinIndex
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from memory.conf import conf
from memory.errors import InvalidInput
from memory.inputs import strategies
from memory.models.fields import INTERNAL, tags_field

MAX_RETENTION_DAYS = 36_500
TRAIT = [MinValueValidator(1), MaxValueValidator(5)]
BANK_ID = RegexValidator(
    r"\A(?!\s)[^/\x00-\x1f\x7f\ud800-\udfff]+(?<!\s)\Z",
    "A bank id holds no slash or control character, and no space at either end.",
)
NOT_A_PATH_STEP = RegexValidator(
    r"\A\.\.?\Z", "A bank id cannot be “.” or “..”, which no web address can hold.", inverse_match=True
)
NEED_AN_LLM = (
    "mission",
    "retain_mission",
    "observations_mission",
    "retain_custom_instructions",
    "retain_chunk_size",
    "retain_strategies",
    "entity_labels",
    "consolidation_strategies",
)


class Bank(models.Model):
    """One isolated memory."""

    class Extraction(models.TextChoices):
        FACTS = "facts", "Extract facts when an LLM is set"
        VERBOSE = "verbose", "Extract facts with their details and reasons"
        CUSTOM = "custom", "Extract facts as the custom instructions say"
        VERBATIM = "verbatim", "Keep passages verbatim"

    id = models.CharField(primary_key=True, max_length=256, validators=[BANK_ID, NOT_A_PATH_STEP])
    name = models.CharField(max_length=256, blank=True)
    mission = models.TextField(blank=True, help_text="What answers from this bank are for.")
    retain_mission = models.TextField(blank=True, help_text="What an LLM should extract.")
    observations_mission = models.TextField(blank=True, help_text="What an LLM should keep observations on.")
    extraction_mode = models.CharField(max_length=16, choices=Extraction, default=Extraction.FACTS)
    retain_custom_instructions = models.TextField(
        blank=True, default="", db_default="", help_text="What an LLM follows in the custom mode."
    )
    retain_chunk_size = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="Characters that an LLM reads in one call. Empty means about 4,000.",
    )
    retain_strategies = models.JSONField(
        default=dict,
        db_default={},
        blank=True,
        help_text="Named sets of these settings, which an item may choose.",
    )
    retain_default_strategy = models.CharField(
        max_length=100, blank=True, default="", db_default="", help_text="For items that name none."
    )
    entity_labels = models.JSONField(
        default=list, db_default=[], blank=True, help_text="Groups of labels that an LLM gives to facts."
    )
    entities_allow_free_form = models.BooleanField(
        default=True, db_default=True, help_text="Keep the names that an LLM finds, beside its labels."
    )
    consolidation_strategies = models.JSONField(
        default=list,
        db_default=[],
        blank=True,
        help_text="Observation missions for scopes that match a pattern.",
    )
    http_options = models.JSONField(
        default=dict,
        db_default={},
        blank=True,
        help_text="Settings that only HTTP and MCP clients set and see.",
    )
    enable_observations = models.BooleanField(default=True, help_text="Consolidate facts into observations.")
    label_prefixes = tags_field(
        db_default=[],
        help_text='Tags that start with one of these, such as "chat:", do not say whose a fact is. '
        "A fact may replace one that differs only in them.",
    )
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
    retention_days = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_RETENTION_DAYS)],
        help_text="Forget what was said longer ago than this. Empty keeps everything.",
    )
    log_reads = models.BooleanField(
        default=False,
        db_default=False,
        help_text="Record who read its memories, as well as who changed them.",
    )
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "hindsight_bank"

    def __str__(self) -> str:
        return self.id

    def clean(self) -> None:
        try:
            strategies.check_retain_strategies(self.retain_strategies or {})
            strategies.check_label_groups(self.entity_labels or [])
            strategies.check_consolidation_strategies(self.consolidation_strategies or [])
        except InvalidInput as error:
            raise ValidationError(str(error)) from None

    def waiting_for_an_llm(self) -> list[str]:
        """The fields that are set, and have no effect until there is an LLM."""
        mode = ["extraction_mode"] if self.extraction_mode in ("verbose", "custom") else []
        return [] if conf.uses_llm else [name for name in NEED_AN_LLM if getattr(self, name)] + mode


class BankAlias(models.Model):
    """Another id for a bank, over HTTP and MCP."""

    alias = models.CharField(max_length=256, unique=True, validators=[BANK_ID, NOT_A_PATH_STEP])
    bank = models.ForeignKey(Bank, related_name="aliases", **INTERNAL)
    primary = models.BooleanField(default=False, help_text="Clients show it in place of the bank's id.")

    class Meta:
        db_table = "hindsight_bank_alias"
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["bank"], condition=models.Q(primary=True), name="hindsight_one_primary_alias"
            )
        ]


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
