"""Damaged and overgrown files of the kinds that fuzzing finds: each is read whole, or refused with its cause."""

import io
import json
import random
import re
import struct
import zipfile
from contextlib import suppress

import pytest
from django.core.management import CommandError

from memory.errors import InvalidInput
from memory.files.dates import read_date
from tests.reading.helpers import INPUTS, facts, run, said, zipped

MAIL = "From: Ann <ann@example.com>\n"
ODD = [b"", b"\n", b"\0", b"null", b"{}", b"[[]]", b"-1", b"1e308", b"9999", b'"\\ud800"', "²".encode()]


@pytest.mark.parametrize(
    "written",
    ["2025-01-01 2025-01-15", "2025-01-01 - 2025-01-31", "1 May 2025 9:05 +31", "March " + "9" * 5000],
    ids=["two days", "a range", "an offset", "digits"],
)
def test_what_is_not_one_date_is_refused(written):
    with pytest.raises(InvalidInput, match=r"is not (one|a) date"):
        read_date(written)


def test_a_time_past_the_end_of_the_calendar_is_one_bad_row():
    with pytest.raises(InvalidInput, match="line 1: date value out of range"):
        said("chat.txt", "9999-12-31 99:00:00 From Ann to Everyone:\n\tIt leaks.\n")


@pytest.mark.parametrize("path", sorted(INPUTS.glob("*.*")), ids=lambda path: path.name)
def test_a_sample_with_one_part_changed_is_read_or_refused(path):
    chance, parts = random.Random(path.name), re.findall(rb'(?s)"[^"\n]*"|\w+|.', path.read_bytes()[:4000])
    for _ in range(15):
        at = chance.randrange(len(parts))
        with suppress(InvalidInput):
            read = said(
                path.name, b"".join([*parts[:at], chance.choice(ODD), *parts[at + 1 :]]), encoding="utf-8"
            )
            assert all(words.strip() and "\0" not in words for _, words in read)


def test_a_zip_entry_with_no_name_is_passed_over(db, tmp_path):
    path = zipped(tmp_path / "a.zip", {"a.txt": "It leaks.", "b.txt": "x"})
    path.write_bytes(path.read_bytes().replace(b"b.txt", b"\0.txt"))
    assert run(path)["facts_added"] == 1


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
@pytest.mark.parametrize("damaged", ["data", "offset"])
def test_a_damaged_zip_is_refused_by_name(db, tmp_path, method, damaged):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        archive.writestr("a.txt", "It leaks. " * 50)
    data = bytearray(packed.getvalue())
    struct.pack_into("<I", data, 44 if damaged == "data" else len(data) - 6, 0xFFFFFF)
    (path := tmp_path / "a.zip").write_bytes(data)
    with pytest.raises(CommandError, match=r"a\.zip, a\.txt: This cannot be unpacked"):
        run(path)


def test_an_odd_entry_among_slacks_channels_does_no_harm(db, tmp_path):
    files = {str(path.relative_to(INPUTS)): path.read_bytes() for path in INPUTS.glob("slack-b/**/*.json")}
    run(zipped(tmp_path / "slack.zip", files | {"slack-b/channels.json": json.dumps([{"id": {}}])}))
    assert facts().exists()


@pytest.mark.parametrize(
    "front",
    [f"+++\na = {'1' * 5000}\n+++", f"---\na: &a {'x' * 20_000}\nb: [*a, *a, *a]\n---"],
    ids=["toml", "yaml"],
)
def test_a_note_is_read_without_front_matter_that_is_too_large(front):
    assert said("a.md", f"{front}\nIt leaks.") == [("", "It leaks.")]


@pytest.mark.parametrize(
    "markup",
    ["<ul><a href=a>b</a>" * 2000, "<table><tr>" + "<td colspan=999>a</td>" * 1000],
    ids=["deep", "wide"],
)
def test_a_page_that_is_too_deep_or_too_wide_is_refused(markup):
    with pytest.raises(InvalidInput, match="nested too deeply, or span too many columns"):
        said("a.html", markup)


def test_a_page_keeps_its_numbers_and_its_unfinished_end():
    page = '<ol start="4"><li>Boil.</li><li>Stir.<ol><li>Fast.</li><li>Slow.</li></ol></li></ol>Keep it <max'
    assert said("a.html", page) == [
        ("", "4. Boil.\n5. Stir.\n   1. Fast.\n   2. Slow."),
        ("", "Keep it <max"),
    ]


def test_a_reply_keeps_its_long_line_and_its_log():
    own = "It leaks " * 60 + "still.\n" + "".join(f"INFO: step {number}\n" for number in range(290))
    quote = "\n-----Original Message-----\nFrom: Bo\nSubject: Tap\n\n" + "Quoted: yes\n" * 50
    read = said("a.eml", f"{MAIL}\n{own}{quote}")
    assert " ".join(text for _, text in read).split() == own.split()


def test_a_mail_in_an_encoding_that_is_not_for_text_is_refused():
    with pytest.raises(InvalidInput, match="unknown encoding 'punycode'"):
        said("a.eml", f"{MAIL}Content-Type: text/plain; charset=punycode\n\nIt leaks.")


def test_a_short_row_of_a_wide_table_has_no_content():
    header = ",".join(["name", *(f"c{number}" for number in range(3000)), "content"])
    with pytest.raises(InvalidInput, match="line 3: There is no content: it is empty"):
        said("a.csv", f"{header}\nAnn{',' * 3001}It leaks.\nBo\n", fields={"speaker": ""})


def test_a_description_with_bare_line_breaks_loses_no_words():
    event = (
        "BEGIN:VEVENT\nSUMMARY:Dentist\nDESCRIPTION:Bring the card\nand the form.\n\nAsk for Ann.\nEND:VEVENT"
    )
    read = said("a.ics", f"BEGIN:VCALENDAR\n{event}\nEND:VCALENDAR\n")
    assert read == [("", "Dentist. Bring the card and the form. Ask for Ann.")]


def test_a_property_in_a_group_or_with_a_space_is_not_joined_to_the_last():
    event = "BEGIN:VEVENT\nUID:1\nSUMMARY :Dentist\nitem1.X-LABEL:home\nEND:VEVENT"
    assert said("a.ics", f"BEGIN:VCALENDAR\n{event}\nEND:VCALENDAR\n") == [("", "Dentist.")]


def test_a_prompt_that_quotes_the_editors_heading_is_whole():
    words = "Why does it write ## My request for Codex: above my text?"
    line = {"type": "message", "role": "user", "content": words}
    assert said("a.jsonl", json.dumps(line), format="codex") == [("User", words)]
