"""The standalone project's settings, on a `test_` database."""

import gc
import os

from hindsight.embedded.server import Server
from hindsight.settings import *  # noqa: F403
from memory.conf import Conf

# Imports and the ORM make many objects, and each sweep of them goes through every library that is loaded.
gc.set_threshold(50_000)
# Before numpy is loaded. Its idle threads spin, and take the cores from the tests that run beside.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# A developer's own LLM, or any other choice of theirs, must not reach the tests.
for _name in Conf.__annotations__:
    globals().pop(f"HINDSIGHT_{_name}", None)
HINDSIGHT_BANKS_FOR = "hindsight.models.banks_for"

# The tests' embedded server does not wait for the disk, so it must not be the one that holds a developer's data.
if "DATA_DIR" in DATABASES["default"]:  # noqa: F405
    DATABASES["default"] |= Server(HINDSIGHT_DATA_DIR / "tests").database_settings()  # noqa: F405

INSTALLED_APPS = [*INSTALLED_APPS, "tests.host.desk"]  # noqa: F405

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

# Otherwise every test client would index all static files before its first request.
WHITENOISE_AUTOREFRESH = True
