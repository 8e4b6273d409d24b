"""Recent activity as bars. Each bar links to the rows that it counts."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import Count, Q
from django.db.models.functions import TruncHour
from django.http import HttpRequest
from django.utils import timezone

from memory.admin.kit.tenants import allowed_banks, visible
from memory.database import execute
from memory.models import AsyncOperation, LLMCall
from memory.models.ledger import utc_today
from memory.templatetags.hindsight_admin import page_url

DAYS = 14
HEIGHT = 100
# A day's count stops here, or a large import would slow the page for two weeks.
MOST_A_DAY = 10_000
STORED = """
SELECT day, (SELECT count(*) FROM (
    SELECT FROM hindsight_unit WHERE created_at >= day AND created_at < day + interval '24 hours'
        AND (%(banks)s::text[] IS NULL OR bank_id = ANY(%(banks)s::text[])) LIMIT %(most)s
) stored) FROM unnest(%(days)s::timestamptz[]) day ORDER BY day
"""


@dataclass
class Bar:
    label: str
    count: int
    url: str
    failed: int = 0
    more: bool = False


def chart(title: str, period: str, bars: list[Bar], url: str) -> dict[str, Any]:
    peak = max(bar.count for bar in bars)

    def height(count: int) -> int:
        return count and max(3, round(HEIGHT * count / peak))

    return {
        "title": title,
        "period": period,
        "url": url,
        "total": f"{sum(bar.count for bar in bars):,}{'+' * any(bar.more for bar in bars)}",
        "width": 10 * len(bars),
        "first": bars[0].label,
        "last": bars[-1].label,
        "bars": [
            {"bar": bar, "x": 10 * n + 1, "height": height(bar.count), "failed": height(bar.failed)}
            for n, bar in enumerate(bars)
        ],
    }


def between(model: str, field: str, start: datetime, length: timedelta, **query: Any) -> str:
    query |= {f"{field}__gte": start.isoformat(), f"{field}__lt": (start + length).isoformat()}
    return page_url(model, **query)


def memories_stored(request: HttpRequest) -> dict[str, Any]:
    day, model = timedelta(days=1), "memory.memoryunit"
    today = datetime.combine(utc_today(), datetime.min.time(), UTC)
    days = [today - n * day for n in reversed(range(DAYS))]
    counts = [
        count
        for _, count in execute(STORED, {"banks": allowed_banks(request), "most": MOST_A_DAY, "days": days})
    ]
    bars = [
        Bar(f"{start:%d %b}", count, between(model, "created_at", start, day), more=count == MOST_A_DAY)
        for start, count in zip(days, counts, strict=True)
    ]
    return chart("Memories stored", f"{DAYS} days", bars, between(model, "created_at", days[0], DAYS * day))


def operations_ended(request: HttpRequest) -> dict[str, Any]:
    hour, model = timedelta(hours=1), "memory.asyncoperation"
    latest = timezone.now().astimezone(UTC).replace(minute=0, second=0, microsecond=0)
    hours = [latest - n * hour for n in reversed(range(24))]
    ended = (
        visible(request, AsyncOperation.objects.all())
        .filter(status__in=["completed", "failed", "cancelled"], finished_at__gte=hours[0])
        .values_list(TruncHour("finished_at", tzinfo=UTC))
    )
    rows = ended.annotate(Count("status"), failed=Count("status", filter=Q(status="failed")))
    counts = {start.astimezone(UTC): (count, failed) for start, count, failed in rows}
    bars = [
        Bar(f"{start:%a %H:%M} UTC", count, between(model, "finished_at", start, hour), failed)
        for start in hours
        for count, failed in [counts.get(start, (0, 0))]
    ]
    return chart("Operations ended", "24 hours", bars, between(model, "finished_at", hours[0], 24 * hour))


def tokens_spent(request: HttpRequest) -> dict[str, Any]:
    days = [utc_today() - timedelta(days=n) for n in reversed(range(DAYS))]
    spent = visible(request, LLMCall.objects.filter(day__gte=days[0])).tokens_by_day()
    bars = [Bar(f"{day:%d %b}", spent.get(day, 0), page_url("memory.llmcall", day=day)) for day in days]
    return chart("LLM tokens", f"{DAYS} days", bars, page_url("memory.llmcall", day__gte=days[0]))
