"""A bank's searches take turns, so that its clients cannot take all of a process from other banks."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from memory.errors import TryLater

# A search weighs as much as its query has characters, within these bounds. A bank runs `MOST` at a time.
LEAST, MOST = 250, 2000
# Those that wait hold a thread each, and must leave some to other banks.
MOST_IN_LINE = 16 * MOST

_lines: dict[str, dict[object, int]] = defaultdict(dict)  # Each bank's searches, in order of arrival.
_moved = threading.Condition()


@contextmanager
def turn_to_search(bank_id: str, query: Any) -> Iterator[None]:
    ticket, weight = object(), min(max(len(str(query)), LEAST), MOST)
    with _moved:
        line = _lines[bank_id]
        if sum(line.values()) + weight > MOST_IN_LINE:
            raise TryLater("The bank has too many searches waiting. Try again in a moment.", retry_after=1)
        line[ticket] = weight
    try:
        with _moved:
            _moved.wait_for(lambda: sum(list(line.values())[: list(line).index(ticket) + 1]) <= MOST)
        yield
    finally:
        with _moved:
            del line[ticket]
            if not line:
                del _lines[bank_id]
            _moved.notify_all()
