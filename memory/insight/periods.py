"""The recent past cut into equal steps, in UTC, and how many memories fall in each."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import Aggregate, Count, QuerySet
from django.db.models.functions import Coalesce, Trunc
from django.utils import timezone

from memory.inputs.values import parse_choice
from memory.models import MemoryUnit

PERIODS = {
    "1h": ("minute", 60),
    "12h": ("hour", 12),
    "1d": ("hour", 24),
    "7d": ("day", 7),
    "30d": ("day", 30),
    "90d": ("day", 90),
}
TIME_FIELDS = ("created_at", "mentioned_at", "occurred_start")
COUNT = Count("pk")
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Period:
    unit: str
    step: timedelta
    starts: list[datetime]

    @classmethod
    def parse(cls, name: str) -> "Period":
        return cls.last(*PERIODS[parse_choice(name, "period", PERIODS)])

    @classmethod
    def last(cls, unit: str, steps: int) -> "Period":
        step, now = timedelta(**{f"{unit}s": 1}), timezone.now().astimezone(UTC)
        latest = now - (now - EPOCH) % step
        return cls(unit, step, [latest - n * step for n in reversed(range(steps))])

    def totals(
        self, rows: QuerySet[Any], at: str, by: str, amount: Aggregate = COUNT
    ) -> dict[datetime, Counter[str]]:
        """By the start of each step, the amount for each value of the field `by`."""
        recent = rows.filter(**{f"{at}__gte": self.starts[0]}).order_by()
        totals: dict[datetime, Counter[str]] = defaultdict(Counter)
        for start, name, total in recent.values_list(Trunc(at, self.unit, tzinfo=UTC), by).annotate(
            total=amount
        ):
            totals[start.astimezone(UTC)][name] = total
        return {start: totals[start] for start in self.starts}


def memories_by_step(units: QuerySet[MemoryUnit], period: Period, field: str) -> dict[datetime, Counter[str]]:
    """By the start of each step, the count of each type. A unit that lacks the time counts when it was stored."""
    parse_choice(field, "time_field", TIME_FIELDS)
    return period.totals(units.alias(at=Coalesce(field, "created_at")), "at", "fact_type")
