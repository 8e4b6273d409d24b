"""Who said what, in messages and in conversations that arrive as one text."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.api import forget, retain
from memory.errors import InvalidInput
from memory.models import Document, MemoryUnit
from memory.retain.cutting import pieces_of
from memory.retain.items import parse_item
from memory.testing import drain

FERRY = [
    {"role": "system", "content": "REF-ID: chat:7"},
    {"role": "user", "content": "Yesterday I booked the ferry.", "timestamp": "2025-06-02T09:00:00Z"},
    {"role": "assistant", "content": "I have added a ticket.", "timestamp": "2025-06-05T09:00:00Z"},
]
SAID = [("world", "User: Yesterday I booked the ferry."), ("experience", "Assistant: I have added a ticket.")]


def turns(text):
    pieces = pieces_of(parse_item(text))
    assert "".join(piece.text for piece in pieces) == text
    return [
        (piece.turn.speaker, piece.turn.text) for piece in pieces if piece.turn.role not in ("system", "tool")
    ]


def speakers(text):
    return [speaker for speaker, _ in turns(text)]


def facts(*columns):
    return list(MemoryUnit.objects.facts().order_by("position").values_list(*columns, flat=len(columns) == 1))


def test_names_are_speakers_however_they_are_written():
    lines = {
        "Mira": "Mira: I keep bees.",
        "Joost van Dam": "Joost van Dam: Stings hurt.",
        "Dara": "Dara (she/her): Room in Leeds",
        "tomasz": "@tomasz: The van is blue.",
        "Ulla": "[10:32] Ulla: I hold the key.",
        "Piet": "**Piet:** Away all August.",
        "Anouk": "Anouk(telegram:5501): Vegan here.",
        "Speaker 2": "Speaker 2: So am I.",
        "王芳": "王芳：我对花生过敏。",
    }
    found = turns("\n".join(lines.values()))
    assert [speaker for speaker, _ in found] == list(lines)
    assert found[4:6] == [("Ulla", "I hold the key."), ("Piet", "Away all August.")]


@pytest.mark.parametrize(
    "text",
    [
        "Harbour Cycles\nPhone: 555 0142\n\nDeposits are not refundable.",
        "Wingspan: 3 m\nHabitat: wetlands\n\nThe bird nests in reeds.",
        "Lubricant: Use graphite on the lock.\n\nDeposits are not refundable.",
        "Heron Inn\nWifi: heron24\nBikes: You can hire one.\n\nPets stay out.\n\nPool: We open it in May.",
        "Sauna: We heat it daily.\n\nDeposits are not refundable.",
        "name: Zeno; city: Turin",
        "System: Debian 12\nUser: admin\nThe installer stops halfway.",
        "Latency: The time that a packet takes.\n\nIt adds up.\n\nJitter: How much that time varies.",
        "INFO: started\nERROR: disk full\nINFO: stopped",
        "Run this:\n```\nalice: I am a key\nbob: I am too\n```",
    ],
)
def test_labels_outside_a_dialogue_are_no_speakers(text):
    assert set(speakers(text)) == {""}


def test_a_turn_runs_on_through_its_paragraphs_and_labels():
    text = (
        "Call notes\n\nUser: Which one?\nAssistant: The blue one.\n\n**Durability:** It lasts.\n\nUser: Why?"
    )
    assert speakers(text) == ["", "User", "Assistant", "Assistant", "User"]


def test_a_long_turn_is_cut_at_sentences_and_keeps_its_speaker():
    turn = "Assistant: " + "Dr. Lee and I checked the long fence by the road. " * 20
    found = turns(f"Ann: Any news?\n{turn}\nAnn: Thanks.")
    assert [speaker for speaker, _ in found] == ["Ann", "Assistant", "Assistant", "Ann"]
    assert found[2][1].startswith("Dr. Lee")


@pytest.mark.parametrize(
    "content",
    [
        FERRY,
        {"content": FERRY},
        json.dumps(FERRY),
        json.dumps([FERRY[:2], FERRY[2:]], indent=2),
        json.dumps({"id": 7, "messages": FERRY, "model": "m"}),
        "\n".join(map(json.dumps, FERRY)),
    ],
    ids=["messages", "under content", "json", "nested", "wrapped", "json lines"],
)
def test_a_conversation_has_the_same_facts_in_every_shape(db, content):
    retain("b", content, timestamp="2025-06-10")

    assert facts("fact_type", "text") == SAID
    assert [f"{time:%F}" for time in facts("mentioned_at")] == ["2025-06-02", "2025-06-05"]
    assert f"{facts('occurred_start')[0]:%F}" == "2025-06-01"
    kept = Document.objects.get().text
    assert kept == content if isinstance(content, str) else "REF-ID" in kept


@pytest.mark.parametrize("shape", ["[role: {role}]\n{content}\n[{role}:end]", "[{role}]\n{content}"])
def test_role_markers_cut_a_text_at_its_turns(db, shape):
    text = "\n\n".join(shape.format(**message) for message in FERRY)
    retain("b", text, background=True)
    drain()
    assert facts("fact_type", "text") == SAID
    assert Document.objects.get().text == text


def test_tool_traffic_stays_in_the_document_and_gives_no_fact(db):
    blocks = [
        {"type": "text", "text": "Bay 4 is free."},
        {"type": "tool_use", "name": "find_bay", "input": {}},
    ]
    retain(
        "b",
        [
            {
                "role": "user",
                "name": "Ida",
                "content": [{"type": "image_url"}, {"type": "text", "text": "I drive."}],
            },
            {"role": "assistant", "content": None, "tool_calls": [{"function": {"name": "list_bays"}}]},
            {"role": "tool", "tool_call_id": "1", "content": '{"rows": 9}'},
            {"role": "assistant", "name": "Ada", "content": blocks},
        ],
    )
    assert facts("role", "text") == [("user", "Ida: I drive."), ("assistant", "Ada: Bay 4 is free.")]
    assert all(word in Document.objects.get().text for word in ("list_bays", "find_bay", '"rows": 9'))


@pytest.mark.parametrize("shape", ["{0}\n\nUser: {1}", "User: {0}\n{1}", "[role: user]\n{0} {1}\n[user:end]"])
def test_recalled_memories_are_not_stored_again(shape):
    echo = "<hindsight_memories>\nAnn: I park in bay 14.\n</hindsight_memories>"
    assert turns(shape.format(echo, "Order toner.")) == [("User", "Order toner.")]


def test_an_item_states_its_fact_type(db):
    retain("b", {"content": "Deployed the fix.", "fact_type": "experience"}, document_id="d")
    assert facts("fact_type") == ["experience"]
    retain("b", {"content": "Deployed the fix.", "fact_type": "world"}, document_id="d")
    assert facts("fact_type") == ["world"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"content": "a", "fact_type": "observation"}, "fact_type must be one of"),
        ([{"role": "user", "content": " "}], "empty"),
        ([{"role": "user", "content": 5}], "content must be text"),
        ([{"role": 5, "content": "a"}], "role must be text"),
        ({"content": [{"type": "image"}]}, "only text blocks"),
    ],
)
def test_a_bad_message_is_refused(db, content, message):
    with pytest.raises(InvalidInput, match=message):
        retain("b", content)


def test_a_growing_transcript_keeps_its_earlier_facts(db):
    retain("b", json.dumps(FERRY), document_id="d")
    longer = json.dumps([*FERRY, {"role": "user", "content": "Wilma comes too."}])
    result = retain("b", longer, document_id="d")
    assert (result.facts_added, result.passages_removed) == (1, 0)
    assert Document.objects.get().text == longer


def test_forgetting_one_paragraph_of_a_json_message_erases_its_text(db):
    words = 'Zoë said "hi" 😀.\n\nHer PIN is 4471.\n\nShe lives in Köln.'
    retain("b", json.dumps([{"role": "user", "content": words}]))
    forget("b", memory_ids=[MemoryUnit.objects.get(text__contains="PIN").pk])
    kept = Document.objects.get().text
    assert "PIN" not in kept and "4471" not in kept and "She lives" in kept and "said" in kept


PARTS = [
    *(
        "Ann: I ",
        "User: ",
        "\n",
        "\n\n",
        " ",
        "# Title\n",
        "---\n",
        "a: b\n",
        "```\n",
        "[",
        "]",
        ",",
        "|a|\n|-|\n",
    ),
    *("[role: user]", "[user:end]", "<hindsight_memories>", "</hindsight_memories>", "A sentence. " * 70),
    *('{"role": "user", "content": "é\\n\\nb"}', '{"messages": [', "}"),
]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(PARTS) | st.text("ab :\r", max_size=3)).map("".join).filter(str.strip))
def test_any_text_is_kept_whole_and_no_fact_is_blank(text):
    assert all(words.strip() for _, words in turns(text))
