import json
import subprocess
import sys

import pytest
from django.conf import settings
from django.db import connection

from memory.api import retain
from tests.admin.sample import SHUTS

pytestmark = pytest.mark.slow


@pytest.mark.django_db(transaction=True)
def test_memory_admin_works_alone_and_heeds_a_hosts_foreign_keys():
    retain("acme", SHUTS)
    command = [sys.executable, "-m", "tests.admin.host", connection.settings_dict["NAME"]]
    done = subprocess.run(command, cwd=settings.BASE_DIR, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)

    assert seen["imported"] == []
    assert set(seen["statuses"]) == {200}
    assert len(seen["statuses"]) > 15
    assert ["pins deleted", 1] in seen["confirmation"]
    assert "Hold.document" in seen["refusal"]
    assert seen["documents"] == 1
