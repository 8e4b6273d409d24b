"""Mental models: stored answers to standing questions, and the one test of whether they are stale."""

import uuid
from typing import Any, Self

from croniter import croniter
from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Exists, F, Func, OuterRef, Q
from django.db.models.functions import MD5, Cast, JSONObject, Now
from django.utils import timezone

from memory.errors import InvalidInput
from memory.inputs.scope import FACT_TYPES, TAG_MODES, Scope, parse_tag_groups
from memory.inputs.stand_ins import facts_stand_in
from memory.models import Bank, ScopeRevision
from memory.models.fields import INTERNAL, OWNED, tags_field

# Editing any of these changes what the content is an answer to.
QUESTION_FIELDS = ("source_query", "tags", "tags_match", "tag_groups", "fact_types", "max_tokens")
QUESTION = MD5(Cast(JSONObject(**{name: name for name in QUESTION_FIELDS}), models.TextField()))


def new_slug() -> str:
    return str(uuid.uuid4())


def validate_cron(line: str) -> None:
    try:
        if len(line.split()) != 5 and not line.startswith("@"):
            raise ValueError(line)
        croniter(line, timezone.now()).get_next()  # Also refuses a day that never comes.
    except (ValueError, OverflowError):
        raise ValidationError(
            f"{line!r} is not a cron line such as '0 3 * * *' (five fields, UTC), or never fires."
        ) from None


def types_drawn_on() -> Any:
    """The outer model's fact types, as `MentalModel.scope` reads them."""
    if not facts_stand_in(["observation"]):
        return OuterRef("fact_types")
    template = "CASE WHEN %(expressions)s <@ '{observation}' THEN '{}' ELSE %(expressions)s END"
    return Func(OuterRef("fact_types"), template=template, output_field=ArrayField(models.CharField()))


def unseen_changes(kind: str = "revision") -> "models.QuerySet[ScopeRevision]":
    """For use in a subquery: the scopes that the outer model covers and that changed after its last refresh."""
    covered = Func(
        F("tags"),
        F("fact_type"),
        *(OuterRef(name) for name in ("tags", "tags_match", "tag_groups")),
        types_drawn_on(),
        function="hindsight_scope_matches",
        output_field=models.BooleanField(),
    )
    later = {"revision__gt": OuterRef("seen_revision"), f"{kind}__gt": OuterRef("seen_revision")}
    return ScopeRevision.objects.filter(covered, bank=OuterRef("bank"), **later)


def is_stale() -> Q:
    return Q(seen_revision=None) | ~Q(answered=QUESTION) | Q(Exists(unseen_changes()))


class MentalModelQuerySet(models.QuerySet["MentalModel"]):
    def stale(self) -> Self:
        return self.filter(is_stale())

    def fresh(self) -> Self:
        return self.exclude(is_stale())

    def with_staleness(self) -> Self:
        """Work out `stale_reasons` in the same query, for lists."""
        return self.annotate(
            _question=QUESTION,
            _new=Exists(unseen_changes("added_revision")),
            _changed=Exists(unseen_changes("edited_revision")),
            _deleted=Exists(unseen_changes("removed_revision")),
        )


class Written(models.Model):
    """What a version of a model was written from, as `memory.erasing.origins` needs it to find erased text."""

    sources = ArrayField(
        models.UUIDField(), null=True, editable=False, help_text="The facts behind its evidence, if known."
    )
    origins = ArrayField(
        models.CharField(max_length=32),
        default=list,
        db_default=[],
        editable=False,
        help_text="Digests of their document ids and tags.",
    )
    first_said_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        abstract = True


class MentalModel(Written):
    class Mode(models.TextChoices):
        FULL = "full", "Rewrite it in full"
        DELTA = "delta", "Edit only what changed (needs an LLM)"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    bank = models.ForeignKey(Bank, related_name="mental_models", db_index=False, **OWNED)
    slug = models.CharField(
        max_length=256, default=new_slug, help_text="Its id over HTTP, unique in the bank."
    )
    name = models.CharField(max_length=256)
    source_query = models.TextField(max_length=10_000, help_text="The standing question.")
    tags = tags_field(help_text="It draws only on memories that match. With none, it sees the whole bank.")
    tags_match = models.CharField(max_length=16, choices=[(m, m) for m in TAG_MODES], default="all_strict")
    tag_groups = models.JSONField(default=list, blank=True)
    fact_types = ArrayField(
        models.CharField(max_length=16, choices=[(t, t) for t in FACT_TYPES]),
        default=list,
        blank=True,
        help_text="Empty means all.",
    )
    max_tokens = models.PositiveIntegerField(default=2048, validators=[MinValueValidator(16)])
    mode = models.CharField(max_length=8, choices=Mode, default=Mode.FULL)
    refresh_after_consolidation = models.BooleanField(default=False)
    refresh_cron = models.CharField(
        max_length=200, blank=True, validators=[validate_cron], help_text="Five fields, in UTC: 0 3 * * *"
    )
    min_refresh_interval_seconds = models.PositiveIntegerField(
        default=0, help_text="Automatic refreshes wait this long after the last one."
    )

    content = models.TextField(blank=True, editable=False)
    evidence = ArrayField(
        models.UUIDField(), default=list, editable=False, help_text="Every unit that the writer was shown."
    )
    note = models.TextField(blank=True, editable=False, help_text="What the last refresh has to say.")
    extractive = models.BooleanField(default=False, editable=False, help_text="Quoted, with no LLM.")
    seen_revision = models.BigIntegerField(null=True, editable=False, help_text="Empty until it is built.")
    answered = models.CharField(
        max_length=32, blank=True, editable=False, help_text="Digest of the question."
    )
    last_refreshed_at = models.DateTimeField(null=True, editable=False)
    stale_since = models.DateTimeField(null=True, editable=False, help_text="Noted by the tick.")
    refresh_failures = models.PositiveIntegerField(default=0, editable=False)
    last_refresh_failed_at = models.DateTimeField(null=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    objects = MentalModelQuerySet.as_manager()

    class Meta:
        db_table = "hindsight_mental_model"
        constraints = [models.UniqueConstraint(fields=["bank", "slug"], name="hindsight_model_once")]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        try:
            self.tag_groups = parse_tag_groups(self.tag_groups)
        except InvalidInput as error:
            raise ValidationError(str(error)) from None
        if "/" in self.slug:
            raise ValidationError("A mental model's slug holds no slash.")

    @property
    def scope(self) -> Scope:
        types = [] if facts_stand_in(self.fact_types) else self.fact_types
        return Scope(self.tags, self.tags_match, self.tag_groups, types)

    @property
    def stale_reasons(self) -> list[str]:
        """Why it is stale; empty if it is fresh. One query, unless it was loaded `with_staleness()`."""
        row: Any = (
            self if hasattr(self, "_question") else MentalModel.objects.with_staleness().get(pk=self.pk)
        )
        if row.seen_revision is None:
            return ["awaiting rebuild" if row.last_refreshed_at else "never refreshed"]
        reasons = {
            "edited question": row.answered != row._question,
            "new memories": row._new,
            "changed memories": row._changed,
            "deleted memories": row._deleted,
        }
        return [reason for reason, holds in reasons.items() if holds]

    @property
    def is_stale(self) -> bool:
        return bool(self.stale_reasons)


class MentalModelHistory(Written):
    """A model's content as it stood until `changed_at`."""

    mental_model = models.ForeignKey(MentalModel, related_name="history", **INTERNAL)
    content = models.TextField()
    evidence = ArrayField(models.UUIDField(), default=list)
    changed_at = models.DateTimeField(db_default=Now())

    class Meta:
        db_table = "hindsight_mental_model_history"
        verbose_name_plural = "mental model history"

    def __str__(self) -> str:
        return f"Until {self.changed_at:%Y-%m-%d %H:%M}"
