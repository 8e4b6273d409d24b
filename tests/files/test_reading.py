"""A file as people save it gives the same items as a clean one, or a message that names the cause."""

import io
import json
import sys
import unicodedata
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.errors import InvalidInput
from memory.files import Source
from memory.files.dates import read_date
from memory.files.read import read_items
from tests.reading.helpers import pdf_of

CSV = 'content,timestamp,tags,clerk\nThe café shuts at six.,2025-03-14,shop,Zoë\n"Bins go out, on Friday.",2025-04-03,,Bo\n'  # noqa: E501
ITEMS = [
    {
        "content": "The café shuts at six.",
        "timestamp": "2025-03-14T00:00:00",
        "tags": ["shop"],
        "metadata": {"clerk": "Zoë"},
    },
    {
        "content": "Bins go out, on Friday.",
        "timestamp": "2025-04-03T00:00:00",
        "tags": [],
        "metadata": {"clerk": "Bo"},
    },
]
SEMICOLONS = CSV.replace(",", ";").replace('"Bins go out; on Friday."', "Bins go out, on Friday.")


def read(name, data, **options):
    data = data.encode() if isinstance(data, str) else data
    return list(read_items(Source(name, io.BytesIO(data), **options)))


def contents(name, data, **options):
    return [item["content"] for item in read(name, data, **options)]


SAVED = {
    "clean": CSV,
    "bom": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "utf-16 without a bom": CSV.encode("utf-16-be"),
    "windows-1252": CSV.encode("cp1252"),
    "separate accents": unicodedata.normalize("NFD", CSV),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "header case": CSV.replace("content,timestamp,tags,clerk", " Content ,TIMESTAMP,Tags,Clerk"),
    "other names": CSV.replace("content,timestamp", "Text,Created At"),
    "blank rows": "\n" + CSV.replace("Zoë\n", "Zoë\n\n,,,\n  \n") + ",,,\n",
    "title": "Notes\n\n" + CSV,
    "title with separators": "Notes, March;;;\n" + SEMICOLONS,
    "export details": "Exported,2025-05-01\nBy,Bo\n\n" + CSV,
    "group names": "What,,,Who\n" + CSV,
    "trailing separator": CSV.replace("\n", ",\n"),
    "day first": CSV.replace("2025-03-14", "14/03/2025").replace("2025-04-03", "03/04/2025"),
    "month first": CSV.replace("2025-03-14", "3/14/25").replace("2025-04-03", "4/3/25"),
    "dots": CSV.replace("2025-03-14", "14.03.2025").replace("2025-04-03", "3.4.2025"),
    "month names": CSV.replace("2025-03-14", "14 Mar 2025").replace("2025-04-03", '"April 3rd, 2025"'),
    "year first": CSV.replace("2025-03-14", "2025/03/14").replace("2025-04-03", "2025/4/3"),
}


@pytest.mark.parametrize("variant", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(variant):
    assert read("notes.CSV", SAVED[variant]) == ITEMS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_and_json_read_the_same_in_each_encoding(encoding):
    text = "It’s £5 – crème brûlée.\r\nZoë agrees.\r\n"
    assert contents("a.md", text.encode(encoding)) == ["It’s £5 – crème brûlée.\nZoë agrees."]
    lines = "\r\n\r\n".join(json.dumps(item, ensure_ascii=False) for item in ITEMS)
    assert read("a.jsonl", lines.encode(encoding)) == ITEMS
    assert read("a.json", json.dumps(ITEMS, ensure_ascii=False, indent=1).encode(encoding)) == ITEMS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("padding", [199_999, 500_000])
def test_a_late_first_accent_decides_the_encoding(encoding, padding):
    assert contents("a.txt", ("x" * padding + "é is late").encode(encoding))[0].endswith("xé is late")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Склад закрыт до понедельника. Поставка придёт в пятницу.", "cp1251"),
        ("Склад закрыт до понедельника. Поставка придёт в пятницу.", "koi8-r"),
        ("Magazyn w Łodzi jest zamknięty w piątek. Proszę o kontakt z księgowością.", "cp1250"),
        ("我对花生过敏，请不要点有花生的菜。", "gbk"),
        ("倉庫は金曜日に閉まります。", "cp932"),
        ("Søren Bækgaard bor i Århus. The fee is €40.", "cp1252"),
        ("BMW serviced the van.", "ascii"),
        ("BMW hat den Wagen für Müller geprüft.", "cp1252"),
    ],
)
def test_the_encoding_is_recognised(text, encoding):
    assert contents("a.txt", text.encode(encoding)) == [text]


@pytest.mark.parametrize(
    ("mark", "encoding"), [("OK", "ascii"), ("✓", "utf-8"), ("Tâche terminée", "cp1252")]
)
def test_a_log_loses_its_colour_codes(mark, encoding):
    assert contents("build.log", f"\x1b[1;32m{mark}\x1b[0m built\n".encode(encoding)) == [f"{mark} built"]


def test_another_encoding_can_be_named():
    assert contents("a.txt", "Склад закрыт".encode("cp866"), encoding="cp866") == ["Склад закрыт"]


def test_a_byte_that_does_not_fit_the_encoding_is_reported_with_its_line():
    with pytest.raises(InvalidInput, match=r"line 3: The text is not valid utf-8.*--encoding"):
        read("a.txt", b"a\nb\n\xff", encoding="utf-8")


def test_an_ambiguous_date_names_the_option_that_settles_it():
    table = "content,date\nA,2025-01-01\nB,03/04/2025\n"
    with pytest.raises(InvalidInput, match=r"a\.csv, line 3: .*03/04/2025.*--date-order dmy"):
        read("a.csv", table)
    assert read("a.csv", table, date_order="dmy")[1]["timestamp"] == "2025-04-03T00:00:00"
    assert read("a.csv", table, date_order="mdy")[1]["timestamp"] == "2025-03-04T00:00:00"
    assert read("a.csv", table + "C,25/04/2025\n")[1]["timestamp"] == "2025-04-03T00:00:00"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2025-03-01T23:30:00-08:00", "2025-03-01T23:30:00-08:00"),
        ("Sat, 01 Mar 2025 23:30:00 GMT", "2025-03-01T23:30:00+00:00"),
        ("1 March 2025 11:30 pm GMT+2", "2025-03-01T23:30:00+02:00"),
        ("3/14/2025 9:05 AM", "2025-03-14T09:05:00"),
        ("04/04/2025", "2025-04-04T00:00:00"),
        ("202503141230", "2025-03-14T12:30:00"),
        ("20250314123005", "2025-03-14T12:30:05"),
        ("20250314", "2025-03-14T00:00:00"),
        (1740871800, "2025-03-01T23:30:00+00:00"),
        ("1740871800000", "2025-03-01T23:30:00+00:00"),
    ],
)
def test_date_spellings(written, meant):
    assert read_date(written).isoformat() == meant


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.jsonl", '{"content": "a"}\n\n{"content": \n', "a.jsonl, line 3: This is not valid JSON"),
        ("a.jsonl", '{"content": "a"}\n{"note": "b"}\n', "line 2: There is no content.*--field"),
        ("a.jsonl", '{"content": "a", "tags": 5}', "line 1: .*[Tt]ags"),
        ("a.jsonl", "[" * 100_000, "line 1: This is not valid JSON"),
        ("a.json", '[\n{"content": "a"},\n{"content": 5}\n]', "a.json, line 3: The content must be text"),
        ("a.json", '{"items": [{"content": "a"}, 5]}', "line 1, item 2: Expected an object"),
        ("a.json", '[\n{"content": "a"}\n{"content": "b"}]', "line 3: This is not valid JSON"),
        ("a.csv", 'content,date\n"two\nlines",2025-01-01\nb,soon\n', "line 4: .*'soon' is not a date"),
        ("a.csv", "content,date\na,March 2025\n", "line 2: .*lacks a year, a month or a day"),
        ("a.csv", "content,date\na,45730\n", "line 2: .*spreadsheet's day number"),
        ("a.csv", "content,date\na,1 May 2025 9:00 CST\n", "line 2: .*'CST' is ambiguous"),
        ("a.csv", "content,date\na,14/03/2025\nb,03/15/2025\n", "line 3: .*does not exist in the order dmy"),
        ("a.csv", "content,by\na,Bo\nb, c,Bo\nd,Bo\n", "line 3: The row has 3 cells and the header has 2"),
        ("a.csv", 'content,by\na,Bo\n"open,Bo\nd,Bo\n', "line 3: This is not valid CSV"),
        ("a.csv", "content,by\n", "nothing to retain"),
        ("a.txt", " \n", "nothing to retain"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "This is not text"),
        ("a.pdf", "not a PDF", "cannot be read as PDF"),
        ("a.docx", "not a Word file", "cannot be read as DOCX"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_file_is_reported_with_its_line(name, data, message):
    with pytest.raises(InvalidInput, match=message):
        read(name, data)


def test_chat_messages_become_turns():
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "Hello."}, {"type": "image_url"}]},
        {"role": "assistant", "content": None, "tool_calls": [{}]},
        {"role": "assistant", "name": "Ada", "content": "Hi."},
        {"speaker": "McRae", "text": "Bye."},
    ]
    items = read("chat.json", json.dumps({"name": "Title", "tags": ["chat"], "messages": messages}))
    spoken = [item["content"] for item in items if item["role"] != "tool"]
    assert spoken == ["User: Hello.", "Ada: Hi.", "McRae: Bye."]
    assert {tuple(item["tags"]) for item in items} == {("chat",)}


def test_a_table_with_no_content_column_keeps_whole_rows():
    table = "Staff,,Place,\nName,Role,City,Date\nZoë,text,Köln,2025-01-02\n"
    (item,) = read("staff.csv", table)
    assert item["content"] == "name: Zoë; role: text; city: Köln"
    assert item["timestamp"] == "2025-01-02T00:00:00"
    assert contents("staff.csv", table, fields={"content": "City", "speaker": "Name"}) == ["Zoë: Köln"]


def test_a_single_column_keeps_its_commas():
    assert contents("a.csv", "content\nHello, world\nYes, please\n") == ["Hello, world", "Yes, please"]


def test_options_fill_in_what_a_row_leaves_out():
    rows = '{"content": "a", "tags": "x; y", "context": "own", "id": 7}\n{"content": "b"}'
    first, second = read("a.jsonl", rows, tags=["all"], context="given", metadata={"from": "crm"})
    assert (first["tags"], first["context"]) == (["x", "y", "all"], "own")
    assert first["metadata"] == {"from": "crm", "id": "7"}
    assert (second["tags"], second["context"]) == (["all"], "given")


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ('{"content": "a"}\n{"content": "b"}', ["a", "b"]),
        ('[\n  {\n    "content": "a"\n  }\n]', ["a"]),
        ("[draft] {name} says hi", ["[draft] {name} says hi"]),
    ],
)
def test_a_stream_with_no_extension_is_json_or_text(data, expected):
    assert contents("stdin", data) == expected


def docx(text):
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    body = (
        f'<w:document xmlns:w="{space}"><w:body><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:body></w:document>'
    )
    with zipfile.ZipFile(data := io.BytesIO(), "w") as package:
        package.writestr("word/document.xml", body)
    return data.getvalue()


def pdf(text):
    return pdf_of(f"BT /F1 12 Tf 72 720 Td ({text}) Tj ET")


def test_pdf_docx_and_html_give_their_text():
    assert contents("a.pdf", pdf("The depot shuts at six.")) == ["The depot shuts at six."]
    assert contents("a.docx", docx("The café shuts.")) == ["The café shuts."]
    page = "<html><body><script>x()</script><h1>Café</h1><p>It shuts.</p></body></html>"
    assert contents("a.html", page.encode("cp1252")) == ["# Café\n\nIt shuts."]
    with pytest.raises(InvalidInput, match="run OCR"):
        read("scan.pdf", pdf(""))


def test_a_missing_converter_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(InvalidInput, match="`files` extra"):
        read("a.pdf", pdf("text"))


PIECES = [
    '{"content":',
    '"a"',
    ',"date":',
    "content,date",
    "1/2/",
    "99",
    "}",
    "[",
    "]",
    ",",
    ";",
    '"',
    "\n",
    "é",
]


@settings(deadline=None, max_examples=300)
@given(
    st.sampled_from(["a.csv", "a.json", "a.jsonl", "a.txt", "stdin"]),
    st.binary() | st.lists(st.sampled_from(PIECES)).map("".join),
)
def test_any_bytes_give_items_or_a_one_line_error(name, data):
    try:
        assert all(item["content"].strip() for item in read(name, data))
    except InvalidInput as error:
        assert str(error).startswith(name) and "\n" not in str(error)
