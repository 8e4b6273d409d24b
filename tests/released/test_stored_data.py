"""What a release stored opens whole: its database after `migrate`, and its archive after an import."""

import gzip
import io
import re
from pathlib import Path

import psycopg
import pytest
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import connection
from psycopg.rows import dict_row

from consolidation.api import import_bank
from consolidation.health.invariants import audit
from consolidation.models import Directive, MentalModel
from memory.api import recall, retain
from memory.conf import Conf
from memory.models import AsyncOperation, Bank, Document, MemoryUnit
from memory.testing import drain
from tests.database import use
from tests.platform.conftest import empty_database, url_of  # noqa: F401

HERE = Path(__file__).parent


def read_everything_back():
    drain()
    assert Bank.objects.get(pk="harbour").mission == "Run the harbour office."
    assert {document.external_id for document in Document.objects.all()} == {
        "a",
        "b",
        "chat",
        "fuel",
        "queued",
    }
    assert Document.objects.get(external_id="fuel").text == "Diesel costs 2 euros a litre."
    assert recall("harbour", "What does fuel cost?").results[0].text == "Diesel costs 3 euros a litre."
    assert recall("harbour", "Which colour is the lighthouse?").results[0].document_id == "queued"
    crane = recall("harbour", "When was the crane serviced?").results[0]
    assert crane.text == "Bo: The crane was serviced on 3 March 2025."
    assert (crane.metadata, crane.context) == ({"channel": "radio"}, "Morning call")
    assert (str(crane.occurred_start.date()), str(crane.mentioned_at.date())) == ("2025-03-03", "2025-03-05")
    observation = MemoryUnit.objects.observations().get()
    assert (observation.text, observation.tags) == ("The ferry leaves at nine.", ["ferry"])
    assert {fact.document.external_id for fact in observation.sources.all()} == {"a", "b"}
    assert "The ferry leaves at nine." in MentalModel.objects.fresh().get(name="Ferry").content
    assert Directive.objects.get().content == "Answer in one line."
    assert not AsyncOperation.objects.exclude(status="completed").exists()
    retain("harbour", "Diesel costs 2 euros a litre.", document_id="fuel", timestamp="2025-02-02")
    assert MemoryUnit.objects.get(document__external_id="fuel").text == "Diesel costs 3 euros a litre."
    assert not any(finding.count for finding in audit("harbour"))


@pytest.mark.parametrize("archive", sorted(HERE.glob("archive-*.gz")), ids=lambda path: path.stem)
def test_released_archive_imports_whole(db, real_embeddings, archive):
    with archive.open("rb") as stream:
        import_bank(stream)

    read_everything_back()


def test_the_first_archive_gets_its_roles(db, real_embeddings):
    lines = gzip.decompress((HERE / "archive-1.jsonl.gz").read_bytes())
    import_bank(io.BytesIO(gzip.compress(re.sub(rb'("speaker": ?)"Bo"', rb'\1"Agent"', lines))))

    crane = MemoryUnit.objects.get(speaker="Agent")
    assert (crane.role, crane.passage.role) == ("assistant", "assistant")


@pytest.fixture
def moved(empty_database):  # noqa: F811
    """Django uses an empty database in place of the test database."""
    usual = connection.settings_dict["NAME"]
    use(empty_database)
    yield empty_database
    use(usual)
    ContentType.objects.clear_cache()


def stored_rows(database):
    tables = database.execute("SELECT tablename FROM pg_tables WHERE tablename LIKE 'hindsight%'").fetchall()
    return {
        table["tablename"]: database.execute(f"SELECT * FROM public.{table['tablename']}").fetchall()
        for table in tables
    }


@pytest.mark.parametrize("dump", sorted(HERE.glob("schema-*.sql")), ids=lambda path: path.stem)
def test_released_database_migrates_whole(moved, real_embeddings, settings, dump):
    settings.HINDSIGHT_NLI_MODEL = Conf.NLI_MODEL
    with psycopg.connect(url_of(moved), autocommit=True, row_factory=dict_row) as database:
        database.execute(dump.read_text(encoding="utf-8"))
        before = stored_rows(database)
        database.execute("UPDATE public.hindsight_passage SET speaker = 'Agent' WHERE speaker = 'Inés'")

        call_command("migrate", verbosity=0, skip_checks=False)

        renamed = "UPDATE public.hindsight_passage SET speaker = 'Inés', role = '' WHERE role = 'assistant'"
        assert database.execute(renamed).rowcount == 1
        after = stored_rows(database)
    for table, rows in before.items():
        for row in rows:
            row.pop("indexed", None)  # A migration may ask for a unit to be indexed again.
            row.pop("cut_version", None)
            if "documents" in row.get("task_payload", ()):  # It gains keys, and is read back below.
                del row["task_payload"]
            if table not in ("hindsight_bank_counter", "hindsight_scope_revision"):
                assert any(row.items() <= kept.items() for kept in after[table]), (table, row)
    read_everything_back()
