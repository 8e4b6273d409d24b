import json
import subprocess
import sys
from pathlib import Path

import pytest
from django.db import connection

pytestmark = pytest.mark.slow


def test_one_app_and_one_include_give_a_host_project_everything(secret):
    names = ("NAME", "USER", "PASSWORD", "HOST", "PORT", "OPTIONS")
    database = {"ENGINE": "django.db.backends.postgresql", **{n: connection.settings_dict[n] for n in names}}
    command = [sys.executable, "-m", "tests.http.host", json.dumps(database, default=str), secret]

    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=120)

    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {
        "recalled": "The kiln is hot.",
        "transaction depths": [1, 1],  # Retain's own, with no request-wide one around it.
        "docs": [200, 200],
        "schema has the prefix": True,
        "no key": [200, 401],
        "root": "the host's own",
        "standalone modules": [],
    }
