"""What every process pays for at its start."""

import sys

from tests.platform.processes import ROOT, clean_env, run

SLOW_TO_IMPORT = {"dateparser", "httpx", "ninja", "onnxruntime", "pydantic"}
START = "import django, sys; django.setup(); print(*sys.modules)"


def test_starting_django_imports_no_library_that_only_some_calls_need():
    env = clean_env(DJANGO_SETTINGS_MODULE="hindsight.settings")
    modules = set(run([sys.executable, "-c", START], cwd=ROOT, env=env).stdout.split())
    assert "consolidation.previews" in modules
    assert not modules & SLOW_TO_IMPORT
