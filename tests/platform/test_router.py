"""A host whose main database is SQLite, so that any statement of ours which goes there fails."""

import sys

import pytest

from tests.platform.conftest import url_of
from tests.platform.processes import ROOT, clean_env, run

pytestmark = pytest.mark.slow

SETTINGS = """
from hindsight.settings import *

class MemoryRouter:
    def db_for_read(self, model, **hints):
        return "memory" if model._meta.app_label.startswith("hindsight_") else None

    db_for_write = db_for_read

    def allow_migrate(self, db, app_label, **hints):
        return (db == "memory") == app_label.startswith("hindsight_")

main = {"ENGINE": "django.db.backends.sqlite3", "NAME": HINDSIGHT_DATA_DIR / "main.db"}
DATABASES = {"default": main, "memory": DATABASES["default"]}
DATABASE_ROUTERS = [MemoryRouter()]
INSTALLED_APPS.remove("hindsight")
ROOT_URLCONF, ALLOWED_HOSTS = "routed_urls", ["testserver"]
HINDSIGHT_EMBEDDING_MODEL, HINDSIGHT_BANKS_FOR = "python:memory.testing.HashEmbedder", ""
HINDSIGHT_NLI_MODEL = "python:tests.changes.conftest.ScriptedJudge"
"""
URLS = """
from django.contrib import admin
from django.urls import path
urlpatterns = [path("admin/", admin.site.urls)]
"""
SCENARIO = """
import gc, io
import django
gc.set_threshold(50_000)
django.setup()
from django.contrib import admin
from django.contrib.auth.models import User
from django.core import checks
from django.core.management import call_command
from django.db import transaction
from django.test import Client
from django.urls import reverse
from django_q.models import OrmQ
from consolidation.api import Memory, context, create_mental_model, export_bank, import_bank
from memory.api import forget, recall, retain, update_memory
from memory.host.followers import FOLLOWERS
from memory.testing import drain

for database in ("default", "memory"):
    call_command("migrate", database=database, verbosity=0, skip_checks=False)
for _ in range(2):
    retain("b", "The gate is blue.", background=True)
assert OrmQ.objects.exists()
model = create_mental_model("b", name="Gate", source_query="The gate?", refresh_after_consolidation=True)
drain(raise_errors=True)
assert "observed 2 times" in context("b", "gate").text

with transaction.atomic(using="memory"):
    retain("b", "The gate is gone.")
    transaction.set_rollback(True, using="memory")
assert "gone" not in context("b", "gate").text

Memory("b").remember([{"id": "1", "role": "user", "content": "My van is red."}], chat_id="c")
update_memory("b", recall("b", "van").results[0].id, text="User: My van is green.")
export_bank("b", archive := io.BytesIO())
import_bank(io.BytesIO(archive.getvalue()), "copy")
forget("b", document_id="c", background=True)
drain(raise_errors=True)
assert "van" not in context("b", "van").text and "green" in context("copy", "van").text
call_command("hindsight_check")

client = Client()
client.force_login(User.objects.create_superuser("root"))
for each in admin.site._registry:
    page = reverse(f"admin:{each._meta.app_label}_{each._meta.model_name}_changelist")
    assert client.get(page, follow=True).status_code == 200

FOLLOWERS["auth.user"] = User, None
assert "hindsight.E014" in [problem.id for problem in checks.run_checks(tags=["hindsight"])]
"""


def test_memories_live_in_the_database_that_a_router_names(empty_database, tmp_path):
    (tmp_path / "routed.py").write_text(SETTINGS)
    (tmp_path / "routed_urls.py").write_text(URLS)
    env = clean_env(DATABASE_URL=url_of(empty_database), HINDSIGHT_DATA_DIR=tmp_path)
    env |= {"DJANGO_SETTINGS_MODULE": "routed", "PYTHONPATH": str(tmp_path)}
    assert run([sys.executable, "-c", SCENARIO], env=env, cwd=ROOT).returncode == 0
