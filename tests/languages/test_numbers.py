import pytest

from consolidation.changes.details import same_details
from memory.text.grounding import grounded, vocabulary
from memory.text.sameness import gist


@pytest.mark.parametrize(
    "sentence",
    [
        "Die Dosis beträgt {} mg.",
        "Anna nimmt {} mg Metformin.",
        "Dosis in {} mg",
        "La dosis es de {} mg.",
        "Il a pris {} mg.",
        "Доза {} мг.",
    ],
)
def test_a_decimal_comma_is_not_dropped(sentence):
    fraction, thousands = sentence.format("1,250"), sentence.format("1250")
    assert gist(fraction) != gist(thousands)
    assert not same_details(fraction, thousands)
    assert not grounded(thousands, vocabulary([fraction]), 0)


@pytest.mark.parametrize(
    ("sentence", "number"),
    [
        ("The dose is {} mg.", "1,250"),
        ("Rent: ${}", "1,250"),
        ("Budget {}", "1,250,000"),
        ("剂量是 {} 毫克", "1,250"),
    ],
)
def test_a_grouping_comma_is_dropped(sentence, number):
    assert gist(sentence.format(number)) == gist(sentence.format(number.replace(",", "")))
