"""A passage of a document keeps its subject, its heading and its table's header."""

import io
from datetime import datetime

import openpyxl
import pytest

from memory.api import recall
from tests.reading.helpers import INPUTS, facts, pdf_of, run, said, turns


@pytest.mark.parametrize(
    ("name", "query", "words"),
    [
        ("people.md", "What is Casimir Vey allergic to?", ["Casimir Vey", "penicillin"]),
        ("long-table.md", "How many drivers does the Zwolle depot have?", ["Drivers", "Zwolle", "86"]),
        ("identifiers.jsonl", "kestrel quota exceeded error", ["export job"]),
    ],
)
def test_the_best_result_stands_alone(db, real_embeddings, name, query, words):
    run(INPUTS / name)
    best = recall("b", query).results[0].text
    assert all(word in best for word in words), best


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("page.html", ["Lamps can be returned within 45 days."]),
        ("stock.xlsx", ["item: Hinges; count: 40", "item: Latches; count: 12"]),
        (
            "label-as-speaker-b.csv",
            ["name: Zeno; city: Turin; diet: vegan", "name: Alba; city: Vigo; diet: no pork"],
        ),
    ],
)
def test_a_document_gives_its_text_and_no_speaker(name, texts):
    assert said(name, (INPUTS / name).read_bytes()) == [("", text) for text in texts]


def test_front_matter_gives_the_date_and_tags(db):
    run(INPUTS / "obsidian.md")
    leeks, dibber = facts()
    assert (leeks.tags, leeks.speaker, f"{leeks.occurred_start:%F}") == (["garden"], "", "2025-04-05")
    assert dibber.text.endswith("Wren Tallis lent me her dibber.")


def test_front_matter_may_be_toml():
    [turn] = turns("a.md", '+++\ntitle = "Leeks"\ndate = 2025-04-06\n+++\nPlanted out.\n')
    assert (turn.heading, f"{turn.time:%F}", turn.text) == ("Leeks", "2025-04-06", "Planted out.")


@pytest.mark.parametrize(
    ("name", "opening", "heading"),
    [
        ("Odile Brandt.md", "", "Odile Brandt"),
        ("Odile Brandt.txt", "", "Odile Brandt"),
        ("Odile Brandt.md", "# Health\n", "Odile Brandt > Health"),
        ("odile-brandt.md", "# Odile Brandt\n", "Odile Brandt"),
        ("2025-04-06.md", "", ""),
        ("README.md", "", ""),
    ],
)
def test_a_notes_file_name_is_its_subject(name, opening, heading):
    assert [turn.heading for turn in turns(name, f"{opening}Allergic to nuts.")] == [heading]


def test_pdf_columns_come_in_reading_order():
    (_, left), (_, right) = said("a.pdf", (INPUTS / "two-columns.pdf").read_bytes())
    assert left.startswith("The north bridge is closed to all traffic until") and "library" not in left
    assert right.startswith("The public library is open to all readers from")


def test_a_pdf_keeps_its_headings_and_loses_its_page_numbers():
    lines = [
        (18, 720, "Returns"),
        (11, 690, "Lamps can be returned within 45 days."),
        (11, 40, "Page 1 of 1"),
    ]
    page = " ".join(f"BT /F1 {size} Tf 72 {height} Td ({text}) Tj ET" for size, height, text in lines)
    [turn] = turns("a.pdf", pdf_of(page))
    assert (turn.heading, turn.text) == ("Returns", "Lamps can be returned within 45 days.")


def test_a_page_without_landmarks_loses_its_menu_and_notice_and_keeps_its_lists():
    page = """<body><ul><li><a href=/>Home</a><li><a href=/a>About us</a><li><a href=/s>Shop</a></ul>
    <div id=cookie-bar>This site uses cookies. <button>Accept</button></div>
    <p>Our cookies are baked daily.</p><ul class=menu><li>Soup</li><li>Pie</li></ul></body>"""
    assert said("a.html", page) == [("", "Our cookies are baked daily."), ("", "* Soup\n* Pie")]


def test_a_workbook_reads_like_its_csv():
    book = openpyxl.Workbook()
    for row in (
        ["Chat log"],
        [],
        ["Sender", "Date", "Text"],
        ["Ann", datetime(2025, 3, 4, 9, 5), "Van 2 is late."],
    ):
        book.active.append(row)
    book.save(data := io.BytesIO())
    assert turns("a.xlsx", data.getvalue()) == turns(
        "a.csv", "sender,date,text\nAnn,2025-03-04 09:05,Van 2 is late."
    )


@pytest.mark.parametrize("column", ["sender", "From", "author"])
def test_a_row_names_its_speaker_and_time(column):
    [turn] = turns("a.csv", f"{column},ts,text\nAnn,1737450000.0002,The van is late.\n")
    assert (turn.speaker, f"{turn.time:%F %R}") == ("Ann", "2025-01-21 09:00")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", "date,text,amount\n2025-01-01,Paid rent.,100\nTotal,,100\n"),
        ("a.jsonl", '[{"content": "Paid rent."}]'),
        ("a.jsonl", '[\n  {"content": "Paid rent."}\n]\n'),
    ],
)
def test_a_total_or_an_array_is_no_reason_to_refuse(name, data):
    assert said(name, data) == [("", "Paid rent.")]
