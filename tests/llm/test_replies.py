import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.errors import BadReply
from memory.providers.llm.contract import NotJSON, TooLong
from memory.providers.llm.replies import Shape, read_json, without_thoughts


class Item(Shape):
    what: str
    ids: list[str] = []


class Items(Shape):
    facts: list[Item]


WRAPPERS = [
    "%s",
    "```json\n%s\n```",
    "Here it is [1]:\n```\n%s\n```\nAnything else?",
    '<think>Perhaps {"facts": []}, or {"facts": [</think>\n%s',
    'Perhaps {"facts": []}, or {"facts": oops </think>%s',
]


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize(
    "what", ["Logs hold <think> marks", "a </think> b", "Fence with ``` and ```", '{"a"']
)
def test_wrappers_go_and_the_same_marks_inside_strings_stay(wrapper, what):
    value = {"facts": [{"what": what}]}
    assert read_json(wrapper % json.dumps(value)) == value


@pytest.mark.parametrize(
    "reply",
    [
        '[{"what": "Shed is red", "ids": ["7"]}]',
        '{"facts": {"what": "Shed is red", "ids": "7"}}',
        '{"facts": [{"what": " Shed is red ", "ids": 7, "extra": null}]}',
    ],
)
def test_a_bare_list_and_a_lone_value_are_usable(reply):
    assert Items.read(read_json(reply)).facts == [Item(what="Shed is red", ids=["7"])]


@pytest.mark.parametrize(
    "reply",
    [
        '{"$defs": {}, "properties": {}, "type": "object"}',
        "{}",
        '{"facts": null}',
        '"PLUM7"',
        "null",
        '{"facts": [{"ids": ["PLUM7"]}]}',
        '{"facts": [{"what": "a"} {"facts": []}]}',
        '{"facts": [{"what": "a"}]} {"facts": [{"what": "b"}]}',
        '{"facts": [], "PLUM7": NaN}',
        "[" * 100_000,
        '{"a":' * 100_000,
    ],
    ids=lambda reply: reply[:40],
)
def test_an_unusable_reply_is_invalid_not_empty_and_is_not_quoted(reply):
    with pytest.raises(BadReply) as caught:
        Items.read(read_json(reply))
    assert "PLUM7" not in str(caught.value)


def test_no_prefix_of_a_reply_passes_for_the_whole():
    whole = json.dumps({"facts": [{"what": "a", "ids": []}, {"what": "b", "ids": []}]})
    for end in range(len(whole)):
        with pytest.raises(BadReply):
            read_json(whole[:end])
    with pytest.raises(TooLong):
        read_json(whole[:-3])
    with pytest.raises(NotJSON):
        read_json("1. the kiln is hot")


def test_unstorable_characters_are_cleaned():
    assert read_json(r'{"a\u0000": "b\u0000\ud800"}') == {"a": "b\N{REPLACEMENT CHARACTER}"}


def test_only_opening_reasoning_is_dropped_from_prose():
    assert without_thoughts("<think>hm</think> Logs hold <think> marks") == "Logs hold <think> marks"
    with pytest.raises(TooLong):
        without_thoughts("<think>hm")


@given(st.lists(st.sampled_from([*'{}[]":,1 ', "facts", '"facts"', '"what"', "null", "</think>", "```"])))
def test_any_reply_is_read_or_is_a_bad_reply(pieces):
    try:
        assert isinstance(Items.read(read_json("".join(pieces))), Items)
    except BadReply as error:
        assert "\n" not in str(error)
