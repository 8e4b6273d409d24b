"""Recent activity as bars. Each bar links to the rows that it counts."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.http import HttpRequest

from memory.admin.kit.tenants import allowed_banks, visible
from memory.database import execute
from memory.insight.periods import Period
from memory.models import AsyncOperation, LLMCall
from memory.models.ledger import utc_today
from memory.templatetags.hindsight_admin import page_url

DAYS = 14
HEIGHT = 100
LABELS = {"day": "%d %b", "hour": "%a %H:%M UTC", "minute": "%H:%M UTC"}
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


def over_time(
    title: str,
    period: Period,
    counts: Iterable[Counter[str]],
    model: str,
    field: str,
    most: int = -1,
    **query: Any,
) -> dict[str, Any]:
    """A bar for each step's counts by status. Its link filters the list of `model` by the time in `field`.

    `most` is where counting stopped, if it did.
    """

    def url(start: datetime, steps: int) -> str:
        times = {f"{field}__gte": start, f"{field}__lt": start + steps * period.step}
        return page_url(model, **query, **{name: time.isoformat() for name, time in times.items()})

    bars = [
        Bar(
            f"{start:{LABELS[period.unit]}}",
            count.total(),
            url(start, 1),
            count["failed"],
            count.total() == most,
        )
        for start, count in zip(period.starts, counts, strict=True)
    ]
    return chart(title, f"{len(bars)} {period.unit}s", bars, url(period.starts[0], len(bars)))


def memories_stored(request: HttpRequest) -> dict[str, Any]:
    days = Period.last("day", DAYS)
    stored = execute(STORED, {"banks": allowed_banks(request), "most": MOST_A_DAY, "days": days.starts})
    counts = (Counter(stored=count) for _, count in stored)
    return over_time("Memories stored", days, counts, "memory.memoryunit", "created_at", MOST_A_DAY)


def operations_ended(request: HttpRequest) -> dict[str, Any]:
    hours = Period.parse("1d")
    ended = visible(request, AsyncOperation.objects.filter(status__in=["completed", "failed", "cancelled"]))
    counts = hours.totals(ended, "finished_at", "status").values()
    return over_time("Operations ended", hours, counts, "memory.asyncoperation", "finished_at")


def tokens_spent(request: HttpRequest) -> dict[str, Any]:
    days = [utc_today() - timedelta(days=n) for n in reversed(range(DAYS))]
    spent = visible(request, LLMCall.objects.filter(day__gte=days[0])).tokens_by_day()
    bars = [Bar(f"{day:%d %b}", spent.get(day, 0), page_url("memory.llmcall", day=day)) for day in days]
    return chart("LLM tokens", f"{DAYS} days", bars, page_url("memory.llmcall", day__gte=days[0]))
