"""A django-q2 configuration that drains and restarts cleanly."""

from typing import Any

Q_CLUSTER: dict[str, Any] = {
    "name": "hindsight",
    # The ORM broker commits a wake-up in the same transaction as its operation.
    "orm": "default",
    "workers": 2,
    "timeout": 600,
    # django-q2 never renews this lease, and it already runs while a task waits in prefetch.
    "retry": 1900,
    "queue_limit": 1,
    "bulk": 1,
    "ack_failures": True,
    "max_attempts": 1,
    "save_limit": -1,
    "catch_up": False,
}
