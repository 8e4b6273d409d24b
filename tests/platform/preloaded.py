"""What the fork server does once, so that no command that is forked from it has to."""

import gc
import time

import django
from django.conf import settings

# As with DATABASE_URL: a command neither starts the server nor migrates.
settings.DATABASES["default"]["ENGINE"] = "django.db.backends.postgresql"
settings.DATABASES["default"].pop("DATA_DIR", None)
django.setup()

from django.core import checks  # noqa: E402
from django_q import pusher  # noqa: E402
from django_q.conf import Conf  # noqa: E402

from memory import testing  # noqa: E402
from memory.supervisor import cluster, loop  # noqa: E402

testing.offline().enable()
checks.run_checks()  # They import every view.

settings.HINDSIGHT_LEASE_SECONDS = 2
Conf.POLL = Conf.GUARD_CYCLE = loop.RESTART_SECONDS = 0.1
cluster.STOP_GRACE_SECONDS = 1
pusher.sleep = lambda seconds: time.sleep(seconds / 10)  # Its pause after it has lost the database.

gc.freeze()
