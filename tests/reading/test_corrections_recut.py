"""A correction lasts while its words are in the document, even if they were stored under other rules of cutting."""

import json

import pytest

from memory.api import retain, update_memory
from memory.models import Document
from memory.retain import cutting
from tests.reading.helpers import INPUTS, facts, run

pytestmark = pytest.mark.django_db
CORRECTION = "Corrected by hand."


def store_cut(monkeypatch, slices, document_id, corrected):
    """A passage for each slice, with no speaker or heading."""
    with monkeypatch.context() as patch:
        pieces = [cutting.Piece(part, cutting.Turn(part.strip())) for part in slices]
        patch.setattr(cutting, "pieces_of", lambda item, known: pieces)
        retain("b", "".join(slices), document_id=document_id)
    update_memory("b", facts().filter(text__contains=corrected).get().pk, text=CORRECTION)


def paragraphs(text):
    *parts, last = text.strip().split("\n\n")
    return [*(f"{part}\n\n" for part in parts), last]


def texts():
    return [fact.text for fact in facts().order_by("position")]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("people.md", "penicillin"),
        ("group-speakers-b.txt", "Mira"),
        ("obsidian.md", "leeks"),
        ("whatsapp.txt", "walnuts"),
        ("meeting.vtt", "00:00:05.500 -->"),
        ("zoom-chat-host.txt", "slides"),
        ("calendar.ics", "Dentist"),
        ("mail.eml", "tiles arrive"),
    ],
)
def test_a_file_that_is_now_read_otherwise_keeps_its_correction(monkeypatch, name, words):
    path = INPUTS / name
    store_cut(monkeypatch, paragraphs(path.read_text()), str(path), words)
    run(path)
    assert CORRECTION in texts()
    assert not any(words in text for text in texts())
    assert run(path)["facts_added"] == 0


def test_naming_the_format_reads_it_anew(monkeypatch):
    path = INPUTS / "whatsapp.txt"
    store_cut(monkeypatch, paragraphs(path.read_text()), str(path), "walnuts")
    run(path, "--format", "whatsapp")
    assert [fact.speaker for fact in facts()] == ["Lotte Maas", "Idris", "Lotte Maas"]


def test_a_row_keeps_its_correction_when_its_speaker_comes_to_be_read(monkeypatch, tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("from,ts,text\nKai,1740871800,It leaks.\n")
    store_cut(monkeypatch, ["It leaks."], str(path), "leaks")
    run(path)
    assert texts() == [CORRECTION]


@pytest.mark.parametrize("width", range(11, 120, 9))
def test_wherever_the_cuts_fell_the_document_stays_whole(monkeypatch, width):
    said = ["I row.", "I ski. §", "I hum.", "I knit."]
    chat = json.dumps([{"role": "user", "content": words} for words in said], ensure_ascii=False)
    store_cut(monkeypatch, [chat[at : at + width] for at in range(0, len(chat), width)], "d", "§")
    retain("b", chat, document_id="d")
    assert CORRECTION in texts()
    assert not any("§" in text for text in texts())
    assert Document.objects.get().text == chat


def test_an_edit_elsewhere_keeps_a_correction(monkeypatch):
    store_cut(monkeypatch, paragraphs("# Shed\n\nIt is red.\n\nIt leaks."), "d", "leaks")
    retain("b", edited := "# Shed\n\nIt is blue.\n\nIt leaks.\n\nIt locks.", document_id="d", tags=["t"])
    assert texts() == ["Shed: It is blue.", CORRECTION, "Shed: It locks."]
    assert Document.objects.get().text == edited
    assert all(fact.tags == ["t"] for fact in facts())


@pytest.mark.parametrize(
    "edited", ["# Shed\n\nIt leaks. No more.", "# Shed\n\nIt leaks", "# Barn\n\nIt is red.\n\nIt leaks."]
)
def test_other_words_or_another_subject_end_a_correction(edited):
    retain("b", "# Shed\n\nIt is red.\n\nIt leaks.", document_id="d")
    update_memory("b", facts().last().pk, text=CORRECTION)
    retain("b", edited, document_id="d")
    assert CORRECTION not in texts()
    assert Document.objects.get().text == edited
