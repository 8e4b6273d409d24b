"""What recall and reflect put first."""

import pytest

from consolidation.api import create_mental_model, preview_refresh, reflect
from memory.api import recall, retain
from memory.testing import drain
from tests.changes.helpers import ranked, say

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("real_embeddings")]
OLD = (
    "User: I'm planning the spring fair, and my budget for the stalls and the marquee is $2,000, "
    "so could you help me work out which suppliers to ask first and what to leave until later?"
)
NEW = (
    "User: The weather worries me, though now that the fair's budget was raised to $2,600 I can afford "
    "a floor as well. What would you put on a checklist for the volunteers who come on the day?"
)


def test_a_later_value_inside_a_long_turn_leads_unless_the_past_is_asked_for(real_model):
    say(OLD, 1)
    say(NEW, 6)
    drain()
    assert ranked("What is my budget for the spring fair?") == [NEW, OLD]
    assert ranked("What was my original budget for the spring fair?") == [OLD, NEW]
    assert ranked("What was my budget for the spring fair in January 2025?") == [OLD, NEW]


@pytest.mark.parametrize(
    ("old", "later", "question"),
    [
        ("Lena speaks Japanese.", "Lena speaks French now.", "Does Lena speak Japanese?"),
        ("The wedding is in June.", "The wedding is in Tuscany.", "When is the wedding?"),
        ("Ana lives in Porto.", "Ana used to live in Denver.", "Where does Ana live?"),
    ],
)
def test_an_old_fact_that_is_still_true_does_not_sink(old, later, question):
    say(old, 1)
    say(later, 6)
    assert ranked(question)[0] == old


def test_a_question_about_nothing_known_is_declined_and_flagged():
    retain("b", ["The depot shuts at six.", "Ana lives in Porto."])
    question = "What is the boiling point of tungsten?"
    found, answer = recall("b", question), reflect("b", question)
    assert (len(found.results), found.weak, answer.based_on.memories) == (2, True, [])
    assert "Nothing is known" in answer.text
    assert ranked(question, min_relevance=0.3) == []
    assert not recall("b", "When does the depot shut?").weak


def test_copies_take_one_place():
    others = [f"The depot's {thing} is checked daily." for thing in ("roof", "gate", "van", "till", "alarm")]
    retain("b", ["The depot is checked daily."] * 300 + others)
    assert set(ranked("Is the depot checked daily?", limit=6)) == {"The depot is checked daily.", *others}


def test_an_observation_names_only_the_sources_that_the_asker_may_see():
    for name in "xy":
        retain("b", "The depot shuts at six.", tags=[name], document_id=name, observation_scopes="shared")
    drain()
    [hit] = recall("b", "depot", tags=["x"], tags_match="any", types=["observation"]).results
    assert (hit.proof_count, hit.source_document_ids) == (2, ["x"])


def test_a_move_leads_and_neither_a_relative_nor_the_rest_of_the_turn_is_touched(real_model):
    turns = [
        "I live in Porto and I work at Sonae.",
        "Update: I moved to Berlin.",
        "My sister lives in Lisbon.",
    ]
    for month, text in enumerate(turns, 1):
        say(f"User: {text}", month)
    drain()
    assert ranked("Where does the user live?")[0] == f"User: {turns[1]}"
    assert ranked("Where does the user work?")[0] == f"User: {turns[0]}"
    assert "Porto" in reflect("b", "Where did the user live in January 2025?").text


def test_a_profile_leaves_out_the_assistants_reactions_and_keeps_the_order_of_a_chat():
    turns = [
        "Hi there! I keep bees.",
        "That's wonderful! What a hobby! How many hives?",
        "I have four hives.\n\nBest regards,\nInes Faria\nFaria Honey Ltd",
    ]
    chat = [
        {"role": role, "content": text}
        for role, text in zip(["user", "assistant", "user"], turns, strict=True)
    ]
    retain("b", chat, timestamp="2025-01-10")
    model = create_mental_model("b", name="Profile", source_query="Who is this user?")
    assert preview_refresh(model).content.splitlines()[2:4] == [
        "- User: Hi there! I keep bees. (2025-01-10)",
        "- User: I have four hives. (2025-01-10)",
    ]


def test_a_relative_does_not_lead_from_inside_a_chatty_turn():
    say("User: Hi there! Quick background: I live in Ghent. Could you suggest some weekend walks?", 1)
    say("User: Hi! My brother lives in Cork. He loves it there.", 2)
    assert "Ghent" in ranked("Where does the user live?")[0]


def test_a_later_note_under_another_heading_does_not_lead():
    retain("b", "# Bo Marsh\n\nLives in York.", timestamp="2025-01-10")
    retain("b", "# Ada Marsh\n\nMoved to Hull.", timestamp="2025-06-10")
    assert ranked("Where does Bo Marsh live?")[0] == "Bo Marsh: Lives in York."


def test_an_unrelated_change_does_not_overtake_an_answer_that_shares_no_word_with_the_question():
    say("Hello again! We finally moved to Utrecht. Any tips for meeting people?", 1)
    say("Our broadband switched to fibre. Is the old router still any use?", 2)
    assert "Utrecht" in ranked("Which city is home?")[0]


def test_a_corrected_fact_of_the_past_is_not_taken_for_an_earlier_value():
    say("The mill was founded in Leeds.", 1, key="founded")
    say("The mill was founded in Hull.", 6, key="founded")
    assert "Hull" in ranked("Where was the mill founded?")[0]
