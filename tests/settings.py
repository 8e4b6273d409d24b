"""The standalone project's settings, on a `test_` database of the same server."""

from hindsight.settings import *  # noqa: F403
from memory.conf import Conf

# A developer's own LLM, or any other choice of theirs, must not reach the tests.
for _name in Conf.__annotations__:
    globals().pop(f"HINDSIGHT_{_name}", None)
HINDSIGHT_BANKS_FOR = "hindsight.models.banks_for"

INSTALLED_APPS = [*INSTALLED_APPS, "tests.host.desk"]  # noqa: F405

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

# Otherwise every test client would index all static files before its first request.
WHITENOISE_AUTOREFRESH = True
