"""The Refresh action of every page that shows mental models. A second click spends nothing."""

from collections.abc import Iterable
from typing import Any

from django.http import HttpRequest

from consolidation.mental_models.schedule import ensure_refresh
from memory.admin.kit.base import ConsoleAdmin, Unneeded


def queue_refreshes(page: ConsoleAdmin, request: HttpRequest, rows: Iterable[Any], path: str = "") -> None:
    """The rows are mental models, or lead to one by the attribute `path`."""

    def refresh(row: Any) -> None:
        if ensure_refresh(getattr(row, path) if path else row).deduplicated:
            raise Unneeded("A refresh is already pending or running, so no other was queued")

    page.queue(request, rows, refresh, "Refresh queued")
