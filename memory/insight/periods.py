"""The recent past cut into equal steps, in UTC, and how many memories fall in each."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.db.models import Count, QuerySet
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
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Period:
    unit: str
    step: timedelta
    starts: list[datetime]

    @classmethod
    def parse(cls, name: str) -> "Period":
        unit, steps = PERIODS[parse_choice(name, "period", PERIODS)]
        step, now = timedelta(**{f"{unit}s": 1}), timezone.now().astimezone(UTC)
        latest = now - (now - EPOCH) % step
        return cls(unit, step, [latest - n * step for n in reversed(range(steps))])

    def start_of(self, field: str) -> Trunc:
        return Trunc(field, self.unit, tzinfo=UTC)


def memories_by_step(units: QuerySet[MemoryUnit], period: Period, field: str) -> dict[datetime, Counter[str]]:
    """By the start of each step, the count of each type. A unit that lacks the time counts when it was stored."""
    parse_choice(field, "time_field", TIME_FIELDS)
    dated = units.alias(at=Coalesce(field, "created_at")).filter(at__gte=period.starts[0])
    counts: dict[datetime, Counter[str]] = defaultdict(Counter)
    for start, fact_type, count in dated.values_list(period.start_of("at"), "fact_type").annotate(
        Count("pk")
    ):
        counts[start.astimezone(UTC)][fact_type] = count
    return {start: counts[start] for start in period.starts}
