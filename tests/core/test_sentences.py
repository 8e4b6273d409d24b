import pytest

from memory.text.sentences import sentences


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
