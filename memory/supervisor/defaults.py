"""A django-q2 configuration that drains and restarts cleanly."""

import sys
from typing import Any

from django.conf import settings

Q_CLUSTER: dict[str, Any] = {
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
    "log_level": "WARNING",
}


def apply_unless_configured() -> None:
    """Give these to a project that has no `Q_CLUSTER`, where django-q2 would look for Redis."""
    if hasattr(settings, "Q_CLUSTER"):
        return
    settings.Q_CLUSTER = dict(Q_CLUSTER)
    # django-q2 copies its settings on import, which is over if it comes first in INSTALLED_APPS.
    if loaded := sys.modules.get("django_q.conf"):
        for name, value in Q_CLUSTER.items():
            setattr(loaded.Conf, name.upper(), value)
        if loaded.logger.level:
            loaded.logger.setLevel(Q_CLUSTER["log_level"])
