"""Walking a large table with no cursor on the server, which a transaction pooler would lose."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet


def in_batches(rows: QuerySet[Any], size: int, column: str = "pk") -> Iterator[list[Any]]:
    """The values of a unique column, in order. Rows may be changed or deleted along the way."""
    keys = rows.order_by(column).values_list(column, flat=True)
    batch = list(keys[:size])
    while batch:
        yield batch
        batch = list(keys.filter(**{f"{column}__gt": batch[-1]})[:size])
