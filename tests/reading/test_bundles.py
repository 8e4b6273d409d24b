"""Zips, and the preview of what would be retained."""

import io

import pytest
from django.core.management import CommandError, call_command

from memory.files import bundles
from memory.models import Bank
from tests.reading.helpers import INPUTS, facts, run, zipped

pytestmark = pytest.mark.django_db


def test_a_zipped_slack_export_names_its_people_and_a_rerun_adds_nothing(tmp_path):
    root = INPUTS / "slack-b"
    files = {f"Acme/{path.relative_to(root)}": path.read_bytes() for path in root.rglob("*.json")}
    archive = zipped(tmp_path / "slack.zip", files | {"__MACOSX/Acme/._users.json": b"\0"})

    assert run(archive)["facts_added"] == 3
    assert [fact.speaker for fact in facts()] == ["Runa Eklund", "Teo Marchetti", "Deploybot"]
    assert run(archive)["facts_added"] == 0


def test_the_account_data_and_viewer_of_an_export_are_left_out(tmp_path):
    files = {"user.json": '{"email": "a@example.com"}', "chat.html": "<p>Viewer</p>", "a.png": b"\x89PNG"}
    files["conversations.json"] = (INPUTS / "chatgpt.json").read_bytes()
    assert run(zipped(tmp_path / "export.zip", files))["facts_added"] == 4


def test_an_entry_is_never_written_under_its_name(tmp_path):
    (tmp_path / "in").mkdir()
    run(zipped(tmp_path / "in" / "a.zip", {"../out.txt": "The shed is red."}))
    assert facts().get().text == "The shed is red."
    assert not (tmp_path / "out.txt").exists()


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_ENTRIES", "2 entries; the limit is 1"), ("MAX_UNPACKED_BYTES", "unpacks to")]
)
def test_a_zip_past_a_limit_is_refused(tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(bundles, limit, 1)
    with pytest.raises(CommandError, match=message):
        run(zipped(tmp_path / "a.zip", {"a.txt": "One.", "b.txt": "Two."}))
    assert not facts().exists()


def test_a_cut_off_zip_says_so(tmp_path):
    archive = zipped(tmp_path / "a.zip", {"a.txt": "One."})
    archive.write_bytes(archive.read_bytes()[:-30])
    with pytest.raises(CommandError, match="downloaded whole"):
        run(archive)


def test_a_dry_run_shows_the_format_and_the_first_turns_and_stores_nothing():
    out = io.StringIO()
    call_command("hindsight_retain", "b", str(INPUTS / "whatsapp.txt"), "--dry-run", stdout=out)

    first, second, *_, last = out.getvalue().splitlines()
    assert first.endswith("whatsapp.txt: whatsapp, 3 items")
    assert second == "  2025-03-14 09:05+00:00  Lotte Maas: I am allergic to walnuts."
    assert last == "Would retain 3 items, as 1 document. Nothing was stored."
    assert not Bank.objects.exists()
    assert run(INPUTS / "whatsapp.txt", "--dry-run")["files"][0]["turns"][1]["speaker"] == "Idris"
