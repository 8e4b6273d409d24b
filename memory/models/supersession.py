"""Which fact took the place of which. Both stay."""

import uuid
from collections.abc import Callable, Iterable
from typing import Self

from django.db import models
from django.db.models import Case, F, OuterRef, Q, Subquery, When
from django.db.models.functions import Now
from django.db.models.lookups import Exact

from memory.models.fields import INTERNAL
from memory.models.units import MemoryUnit


class SupersessionQuerySet(models.QuerySet["Supersession"]):
    def in_force(self) -> Self:
        return self.filter(undone_at=None)

    def whole(self) -> Self:
        """In force, and for all that the old fact says."""
        return self.in_force().filter(start=None)

    def changing(self) -> Self:
        """Whole, and not from a key that was given the same value again."""
        # Not joins: while its statistics say that the tables are empty, PostgreSQL would pair all units.
        old, new = (MemoryUnit.objects.filter(pk=OuterRef(end)).values("text") for end in ("old", "new"))
        return self.whole().exclude(Exact(Subquery(old), Subquery(new)))

    def by_authority(self) -> Self:
        """Of several links from one fact, the first counts."""
        authority = Case(When(decided_by="person", then=0), When(decided_by="key", then=1), default=2)
        return self.order_by(authority, "new__mentioned_at")

    def reached(
        self,
        facts: Iterable[uuid.UUID],
        *,
        backwards: bool = False,
        enough: Callable[[set[uuid.UUID]], bool] = lambda found: False,
    ) -> set[uuid.UUID]:
        """These facts, and all that these links lead to from them. It stops once it has `enough`."""
        start, end = ("new", "old") if backwards else ("old", "new")
        found = latest = set(facts)
        while latest and not enough(found):
            latest = set(self.filter(**{f"{start}__in": latest}).values_list(end, flat=True)) - found
            found = found | latest
        return found


class Supersession(models.Model):
    """`new` was said later than `old`, has the same tags but for labels, and replaces it or a part of it.

    Triggers make the links of keys, remove a judge's link when either fact is edited, and join the neighbours of
    a fact that goes. A link that a person has undone is kept, so that nothing makes it again.
    """

    class Decider(models.TextChoices):
        KEY = "key", "a key"
        PERSON = "person", "a person"
        LLM = "llm", "the LLM"
        MODEL = "model", "the local model"

    old = models.ForeignKey(MemoryUnit, related_name="successor_links", db_index=False, **INTERNAL)
    new = models.ForeignKey(MemoryUnit, related_name="predecessor_links", **INTERNAL)
    decided_by = models.CharField(max_length=8, choices=Decider)
    confidence = models.FloatField(null=True, blank=True, help_text="A judge's, from 0 to 1.")
    takes_back = models.BooleanField(
        default=False, db_default=False, help_text="No new value takes its place."
    )
    # The characters of the old fact's text that are replaced. Without them, all of it is.
    start = models.PositiveIntegerField(null=True, blank=True)
    end = models.PositiveIntegerField(null=True, blank=True)
    created_at = models.DateTimeField(db_default=Now())
    undone_at = models.DateTimeField(null=True, blank=True)
    suspended = models.BooleanField(
        default=False, db_default=False, help_text="It is undone only until both facts allow it again."
    )

    objects = SupersessionQuerySet.as_manager()

    class Meta:
        db_table = "hindsight_supersession"
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["old", "new"], name="hindsight_supersession_once"),
            models.CheckConstraint(condition=~Q(old=F("new")), name="hindsight_supersession_of_another"),
        ]

    @property
    def replaced_text(self) -> str:
        return self.old.text[self.start : self.end]


class PossibleChange(models.Model):
    """`new` may replace `old`, but the judge is not sure enough for a link. It only weighs in recall's order."""

    old = models.ForeignKey(MemoryUnit, related_name="+", db_index=False, **INTERNAL)
    new = models.ForeignKey(MemoryUnit, related_name="+", **INTERNAL)
    confidence = models.FloatField()

    class Meta:
        db_table = "hindsight_possible_change"
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["old", "new"], name="hindsight_possible_change_once")]


def ruled_on(units: models.QuerySet[MemoryUnit]) -> models.QuerySet[MemoryUnit]:
    """Those that a person has corrected, hidden, linked or unlinked."""
    rulings = Supersession.objects.filter(models.Q(decided_by="person") | models.Q(undone_at__isnull=False))
    touched = models.Q(edited_at__isnull=False) | models.Q(invalidated_at__isnull=False)
    return units.filter(
        touched | models.Q(pk__in=rulings.values("old")) | models.Q(pk__in=rulings.values("new"))
    )
