"""A document that the first release cut differently keeps its facts and their corrections while it is unchanged."""

import pytest

from memory.api import retain, update_memory
from memory.models import Passage
from memory.retain import cutting
from tests.reading.helpers import INPUTS, facts, run

pytestmark = pytest.mark.django_db


def store_as_released(monkeypatch, text, document_id):
    """A passage for each paragraph, with no speaker or heading."""

    def paragraphs(item, known):
        *parts, last = item["content"].split("\n\n")
        slices = [*(f"{part}\n\n" for part in parts), last]
        return [cutting.Piece(part, cutting.Turn(part.strip())) for part in slices]

    with monkeypatch.context() as patch:
        patch.setattr(cutting, "pieces_of", paragraphs)
        retain("b", text, document_id=document_id)
    Passage.objects.update(cut_version=1)
    update_memory("b", facts().last().pk, text="Corrected by hand.")
    return list(facts().values_list("pk", "text"))


@pytest.mark.parametrize(
    "name", ["people.md", "group-speakers-b.txt", "obsidian.md", "whatsapp.txt", "mail.eml"]
)
def test_an_unchanged_file_keeps_its_facts(monkeypatch, name):
    path = INPUTS / name
    before = store_as_released(monkeypatch, path.read_text().strip(), str(path))
    run(path)
    assert list(facts().values_list("pk", "text")) == before


@pytest.mark.parametrize(
    ("table", "stored"),
    [
        ("city,ts\nKöln,1740871800\n", {"content": "city: Köln; ts: 1740871800"}),
        ("ts,city\n1740871800,Köln\n", {"content": "ts: 1740871800; city: Köln"}),
        (
            "from,ts,text\nKai,1740871800,It leaks.\n",
            {"content": "It leaks.", "metadata": {"ts": "1740871800"}},
        ),
    ],
)
def test_a_row_keeps_its_fact_when_its_time_column_comes_to_be_read(tmp_path, table, stored):
    path = tmp_path / "rows.csv"
    path.write_text(table)
    retain("b", [stored], document_id=str(path))
    Passage.objects.update(cut_version=1)
    before = list(facts().values_list("pk", "text"))
    run(path)
    run(path)
    assert list(facts().values_list("pk", "text")) == before


def test_naming_the_format_reads_it_anew(monkeypatch):
    path = INPUTS / "whatsapp.txt"
    store_as_released(monkeypatch, path.read_text().strip(), str(path))
    run(path, "--format", "whatsapp")
    assert [fact.speaker for fact in facts()] == ["Lotte Maas", "Idris", "Lotte Maas"]


def test_an_edit_elsewhere_keeps_a_correction(monkeypatch):
    store_as_released(monkeypatch, "# Shed\n\nIt is red.\n\nIt leaks.", "d")
    retain("b", "# Shed\n\nIt is blue.\n\nIt leaks.", document_id="d")
    assert {fact.text for fact in facts()} == {"Shed: It is blue.", "Corrected by hand."}
