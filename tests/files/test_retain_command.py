import io
import json
import sys

import pytest
from django.core.management import CommandError, call_command

from memory import testing
from memory.files import Source, load, retain_files, spool
from memory.models import AsyncOperation, Bank, Document, MemoryUnit
from memory.retain import parts

pytestmark = pytest.mark.django_db


def run(*arguments, stderr=None):
    out = io.StringIO()
    call_command("hindsight_retain", "acme", *map(str, arguments), "--json", stdout=out, stderr=stderr)
    return json.loads(out.getvalue())


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def notes(numbers):
    return [{"content": f"Crate {number} is in the yard."} for number in numbers]


def texts():
    return sorted(MemoryUnit.objects.facts().values_list("text", flat=True))


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(parts, "FEWEST_ROWS", 2)
    monkeypatch.setattr(parts, "FURTHER_ROWS", 4)
    monkeypatch.setattr(spool, "CALL_ROWS", 5)


@pytest.fixture
def pipe(monkeypatch):
    return lambda text: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))


def test_a_folder_is_retained_once_and_a_rerun_skips_it(tmp_path, monkeypatch):
    for name in ("2024/notes.md", "2025/notes.md", ".git/notes.md", "logo.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"This is {name}")
    (tmp_path / "empty.txt").touch()
    (tmp_path / "link.md").symlink_to(tmp_path / ".git/notes.md")
    first = run(tmp_path, "--tag", "notes", stderr=(warnings := io.StringIO()))
    assert texts() == ["This is 2024/notes.md", "This is 2025/notes.md"]
    assert (first["files"], first["facts_added"], first["skipped"]) == (2, 2, 1)
    assert "1 .png" in warnings.getvalue() and "empty.txt" in warnings.getvalue()

    monkeypatch.chdir(tmp_path / "2024")
    again = run("--tag", "notes", "notes.md", "../2025")
    assert (again["facts_added"], again["passages_kept"]) == (0, 2)


def test_a_document_id_is_a_prefix_for_several_files(tmp_path):
    (tmp_path / "a.md").write_text("Alpha.")
    (tmp_path / "b.md").write_text("Beta.")
    assert run(tmp_path, "--document-id", "book")["document_ids"] == ["book/a.md", "book/b.md"]


def test_standard_input_takes_the_options(pipe):
    pipe("The depot shuts at six.")
    run("--tag", "depot", "--context", "call", "--timestamp", "14 March 2025", "--document-id", "log")
    pipe("Bins go out on Friday.")
    run("--document-id", "log", "--append")
    assert Document.objects.get(external_id="log").text == "The depot shuts at six.\nBins go out on Friday."
    fact = MemoryUnit.objects.get(tags=["depot"])
    assert (fact.context, str(fact.mentioned_at.date())) == ("call", "2025-03-14")


def test_piped_text_never_replaces_other_piped_text(pipe):
    for text, tag in [("One.", "a"), ("Two.", "a"), ("One.", "a"), ("One.", "b")]:
        pipe(text)
        run("--tag", tag)
    assert texts() == ["One.", "One.", "Two."]


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        (" \n", [], "stdin: The content is empty"),
        ("Hi.", ["--timestamp", "soon"], "timestamp 'soon' is not a date"),
        ("Hi.", ["--timestamp", "soon", "--skip-bad"], "timestamp 'soon' is not a date"),
        ("Hi.", ["--append"], "--document-id"),
        ("Hi.", ["--encoding", "klingon"], "no text encoding"),
        ("Hi.", ["--field", "colour=x"], "no field 'colour'"),
        ("Hi.", ["--metadata", "x"], "NAME=VALUE"),
        ("Hi.", ["-", "missing.txt"], "missing.txt: No such file"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(pipe, text, arguments, message):
    pipe(text)
    with pytest.raises(CommandError, match=message) as caught:
        run(*arguments)
    assert "\n" not in str(caught.value)
    assert not Bank.objects.exists()


def test_a_bad_last_row_stops_everything_unless_it_is_skipped(tmp_path, small_parts):
    path = write_rows(tmp_path / "a.jsonl", [*notes(range(20)), {"content": "Late.", "timestamp": "soon"}])
    with pytest.raises(CommandError, match=r"a\.jsonl, line 21"):
        run(path)
    assert not Bank.objects.exists()
    result = run(path, "--skip-bad", stderr=(warnings := io.StringIO()))
    assert (result["facts_added"], result["skipped"]) == (20, 1)
    assert "a.jsonl, line 21" in warnings.getvalue()


def test_scattered_rows_of_one_document_stay_together(tmp_path, small_parts):
    rows = [note | {"document_id": number % 3} for number, note in enumerate(notes(range(21)))]
    assert run(write_rows(tmp_path / "a.jsonl", rows))["documents"] == 3
    assert Document.objects.get(external_id="1").text == "\n".join(row["content"] for row in rows[1::3])


def test_an_edited_file_costs_only_what_changed(tmp_path, small_parts):
    path = write_rows(tmp_path / "a.jsonl", notes(range(80)))
    assert run(path)["documents"] > 5
    edited = notes([100, *range(20), *range(50, 80)])
    result = run(write_rows(path, edited))
    assert texts() == sorted(row["content"] for row in edited)
    assert result["documents_removed"] > 0 and result["passages_kept"] > 40


def test_identical_rows_are_all_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "MOST_ROWS", 2)
    monkeypatch.setattr(spool, "CALL_ROWS", 2)
    assert run(write_rows(tmp_path / "a.jsonl", notes([1] * 7)))["documents"] == 4
    assert len(texts()) == 7


def test_an_interrupted_import_resumes(tmp_path, small_parts, monkeypatch):
    path = write_rows(tmp_path / "a.jsonl", notes(range(40)))
    retain = load.retain_documents

    def interrupted(*arguments, **options):
        if len(texts()) > 15:
            raise KeyboardInterrupt
        return retain(*arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(CommandError, match="again to resume"):
        patch.setattr(load, "retain_documents", interrupted)
        run(path)
    done = len(texts())
    result = run(path)
    assert 15 < done < 40
    assert (result["passages_kept"], result["facts_added"], len(texts())) == (done, 40 - done, 40)


def test_uploads_that_share_a_name_are_queued_as_separate_documents():
    uploads = [Source("notes.txt", io.BytesIO(text), tags=["upload"]) for text in (b"One.", b"Two.")]
    result = retain_files("acme", uploads, background=True)
    assert len(set(result.document_ids)) == 2
    assert [op.pk for op in AsyncOperation.objects.filter(operation_type="retain")] == result.operation_ids
    assert texts() == []


@pytest.mark.parametrize("options", [[], ["--background"]])
@pytest.mark.parametrize(
    "own_id", [lambda n: {}, lambda n: {"document_id": n % 3}, lambda n: {"document_id": n}]
)
def test_a_skipped_row_keeps_its_earlier_version(tmp_path, small_parts, own_id, options):
    rows = [note | own_id(number) for number, note in enumerate(notes(range(12)))]
    run(path := write_rows(tmp_path / "a.jsonl", rows))
    before = texts()
    rows[4]["timestamp"], rows[7]["content"] = "soon", "Crate 7 is sold."
    run(write_rows(path, rows), "--skip-bad", *options, stderr=io.StringIO())
    testing.drain()
    assert set(texts()) | {"Crate 7 is in the yard."} == {*before, "Crate 7 is sold."}
    assert ("Crate 7 is in the yard." in texts()) == (rows[7].get("document_id") != 7)
    del rows[4]["timestamp"]
    run(write_rows(path, rows))
    assert texts() == sorted(row["content"] for row in rows)
