"""Input that is very long, deep or odd is read right or refused. `benchmarks.long_runs` times such input."""

import io
import random
import unicodedata

import pytest

from memory.errors import InvalidInput
from memory.files import Source
from memory.files.read import read_items
from memory.retain.cutting import pieces_of
from memory.retain.items import parse_item
from memory.text.words import normalized


def file_reader(name):
    return lambda words: read_items(Source(name, io.BytesIO(words.encode())))


def test_a_footnotes_number_is_no_speaker():
    (piece,) = pieces_of(parse_item("²: I counted them twice."))
    assert piece.turn.speaker == ""


@pytest.mark.parametrize("form", ["NFC", "NFKC", "NFKD"])
def test_normalizing_in_slices_changes_no_result(form):
    words = "".join(random.Random(1).choices(["e\u0301\u0316", "\u1112\u1161\u11ab", "ｶﾞ", "é", "a "], k=5000))
    assert normalized(form, words) == unicodedata.normalize(form, words)


@pytest.mark.parametrize(
    "value", ["1" * 5000, "[" * 50_000, '{"a":' * 50_000], ids=["digits", "arrays", "objects"]
)
def test_an_export_with_a_huge_number_or_deep_nesting_is_refused(value):
    start = '[{"type": "message", "ts": "1", "user": "U1", "text": "Hello.", "more": '
    with pytest.raises(InvalidInput, match=r"not valid JSON|nested too deeply"):
        list(file_reader("general.json")(start + value + "}]"))


def test_a_mail_with_raw_utf8_and_a_long_list_of_recipients_is_read():
    mail = f"From: Zoë <zoe@example.com>\nTo: {'a@example.com, ' * 5000}\n\nThe tiles arrive on Monday."
    (item,) = file_reader("tiles.eml")(mail)
    assert item["content"] == "Zoë: The tiles arrive on Monday."


def test_a_slack_message_whose_user_is_no_text_is_one_bad_row():
    message = (
        '{"type": "message", "ts": "1", "text": "Hi.", "user": {}, "user_profile": {"real_name": "Ann"}}'
    )
    with pytest.raises(InvalidInput, match="message 1"):
        list(file_reader("general.json")(f"[{message}]"))
