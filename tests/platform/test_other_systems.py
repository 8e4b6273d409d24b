"""Hosted PostgreSQL, fixtures, containers, and what Windows and macOS do differently, as far as Linux can show it."""

import errno
import io
import os
import sys

import huggingface_hub
import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection

from consolidation.api import create_mental_model
from consolidation.health.invariants import audit
from memory import checks
from memory.api import delete_document, recall, retain
from memory.errors import Misconfigured, NoSuchBank
from memory.models import ScopeRevision
from memory.providers import cores
from memory.providers.model_files import model_file
from memory.supervisor import group
from memory.testing import drain
from tests.platform.processes import ROOT, run
from tests.platform.test_checks import OUR_PLAN, problems


def test_pgvector_off_the_search_path_is_reported_with_its_fix(db):
    with connection.cursor() as cursor:
        cursor.execute("CREATE SCHEMA extensions; ALTER EXTENSION vector SET SCHEMA extensions")
        assert problems(databases=["default"]) == ["E015"]
        with pytest.raises(CommandError, match=r'SET search_path = "\$user", public, extensions'):
            checks.create_pgvector("default", OUR_PLAN)
        cursor.execute("SET LOCAL search_path = public, extensions")
        assert problems(databases=["default"]) == []


def dumped():
    out = io.StringIO()
    call_command("dumpdata", "hindsight_memory", "hindsight_consolidation", stdout=out)
    return out.getvalue()


def test_dumpdata_and_loaddata_give_the_same_rows_and_leave_the_triggers_on(db, tmp_path):
    retain("b", ["The depot shuts at six.", "The depot shuts at six.", "Ines rows."])
    for month, plan in enumerate(["The plan is Free.", "The plan is Pro."], 1):
        retain("b", plan, key="plan", timestamp=f"2025-0{month}-01")
    create_mental_model("b", name="Depot", source_query="When does the depot shut?")
    drain()
    (tmp_path / "dump.json").write_text(before := dumped())
    ours = [m for m in apps.get_models() if m._meta.app_label in checks.OUR_APPS and not m._meta.proxy]
    connection.check_constraints()
    connection.cursor().execute(f"TRUNCATE {', '.join(model._meta.db_table for model in ours)} CASCADE")

    call_command("loaddata", tmp_path / "dump.json", verbosity=0)

    assert dumped() == before
    assert not any(finding.count for finding in audit("b"))
    assert "six" in recall("b", "depot").results[0].text
    retain("b", "The gate is blue.")
    assert ScopeRevision.objects.get(fact_type="world").units == 6


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "150000 100000"}, 2),
        ({"cpu.max": "max 100000"}, 64),
        ({"app/cpu.max": "300000 100000", "app/web/cpu.max": "max 100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_cores_are_counted_from_the_quota(tmp_path, monkeypatch, files, expected):
    for name, text in (files | {"own": "0::/app/web\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64), raising=False)
    monkeypatch.setattr(cores, "CGROUPS", tmp_path)
    monkeypatch.setattr(cores, "OWN_CGROUPS", tmp_path / "own")
    assert cores.usable_cores() == expected


@pytest.mark.parametrize("can_be_read", [True, False])
def test_a_cache_that_cannot_be_written_names_its_setting(monkeypatch, can_be_read):
    def download(*names, revision, local_files_only=False):
        if local_files_only and can_be_read:
            raise huggingface_hub.errors.LocalEntryNotFoundError("Not cached")
        raise PermissionError(errno.EACCES, "Permission denied", "/home/app/.cache")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(Misconfigured, match=r"/home/app/\.cache.*Permission denied.*HF_HOME"):
        model_file("some/model", "tokenizer.json")


@pytest.mark.parametrize("system", [{}, {"https": "http://proxy.example:8080"}])
def test_on_macos_the_proxies_are_looked_up_before_a_fork(monkeypatch, system):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(group, "getproxies", lambda: system)
    group.settle_proxies()
    found = group.getproxies_environment()  # While this finds any, Python does not ask the system.
    assert found.pop("no") and found == system


def test_a_missing_bank_has_a_public_error(db):
    with pytest.raises(NoSuchBank):
        delete_document("nobody", "d")


def test_onnx_runtime_keeps_no_device_id(tmp_path):
    env = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    run([sys.executable, "-c", "import memory.providers.onnx"], env=env, cwd=ROOT)
    assert list(tmp_path.iterdir()) == []
