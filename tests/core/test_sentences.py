import pytest

from memory.text.names import find_names
from memory.text.sentences import PASSAGE_BREAK, ends_in_stop, ends_sentence, sentences


@pytest.mark.parametrize(
    "parts",
    [
        ["Dr. Halloran fixed it.", "It cost 3.50, e.g. less than J. Smith's!", "ok?", "fine"],
        ['She said "stop."', "We did... and left."],
        ["1. Boil the water.", "Wait."],
    ],
)
def test_sentences_end_at_their_punctuation(parts):
    assert sentences(" ".join(parts)) == parts


def test_lines_and_unspaced_scripts_are_cut_too():
    assert sentences(" Thanks \n\n好的。明天见！") == ["Thanks", "好的。", "明天见！"]
    assert sentences(" \n") == []


def test_the_places_where_a_passage_may_be_cut_stay_as_they_are():
    text = 'Dr. Lee saw No. 5 vs. Oslo. it rained... "Go!" 1. Plan B. Then? 好。\n  Mrs. Ito'
    assert PASSAGE_BREAK.sub(r"\g<0>|", text) == (
        'Dr. Lee saw No. 5 vs. Oslo. it rained... |"Go!" |1. |Plan B. Then? |好。\n  |Mrs. Ito'
    )


@pytest.mark.parametrize(
    ("line", "caption", "printed"),
    [
        ('He said "no."', True, True),
        ("Take plan B.", True, True),
        ("Ask Dr.", False, True),
        ("And then...", False, True),
        ("As follows:", False, True),
        ("It leaks,", False, False),
    ],
)
def test_the_end_of_a_line(line, caption, printed):
    assert (ends_sentence(line), ends_in_stop(line)) == (caption, printed)


def test_names_are_made_of_the_words_that_search_knows():
    text = "Don't tell Niamh O'Brien that Jean-Luc’s AT&T bill names Dock 17, ERR-4012 and ann@example.com."
    assert set(find_names(text)) == {
        "Niamh O'Brien",
        "Jean-Luc",
        "AT&T",
        "Dock 17",
        "ERR-4012",
        "ann@example.com",
    }
