"""Settings for the processes that these tests start: the test database, and short leases."""

import os

from tests.settings import *  # noqa: F403

DATABASES["default"]["NAME"] = os.environ.get("TEST_DATABASE", DATABASES["default"]["NAME"])  # noqa: F405
del ROOT_URLCONF  # noqa: F821  Workers serve no page, and start a second sooner without it.
HINDSIGHT_LEASE_SECONDS = 2
HINDSIGHT_EMBEDDING_MODEL = os.environ.get("TEST_EMBEDDER", "python:memory.testing.HashEmbedder")
HINDSIGHT_NLI_MODEL = ""
