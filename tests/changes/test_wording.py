"""What the rules decide before any model is asked."""

import pytest

from memory.text.changes import could_replace, under_other_headings
from memory.text.claims import read_claim, statements
from memory.text.details import same_details


@pytest.mark.parametrize(
    "pair",
    [
        "Tom has two children. | Tom has three children.",
        "The sack holds 5 kg. | The sack holds 5 lb.",
        "The call is at 6 am. | The call is at 6 pm.",
        "It costs $1.50. | It costs €1.50.",
        "The freezer is at -5. | The freezer is at 5.",
        "The limit rose from 2 to 5. | The limit rose from 5 to 2.",
        "Use gate A. | Use gate B.",
        "Jon lives in Leeds. | John lives in Leeds.",
        "my friend ana sings | my friend anna sings",
        "Ann owes Bob. | Bob owes Ann.",
        "He likes tea. | She likes tea.",
        "Ann is the lead. | Ann was the lead.",
        "I eat meat. | I don't eat meat.",
    ],
)
def test_a_different_detail_is_never_left_to_the_model(pair):
    assert not same_details(*map(read_claim, pair.split(" | ")))


@pytest.mark.parametrize(
    "pair",
    [
        "Ana lives in Porto. | Ben lives in Berlin.",
        "Ana lives in Porto. | Ana's sister moved to Berlin.",
        "I live in Porto. | I might move to Berlin.",
        "I use Vim. | I also use Emacs now.",
        "Ticket 12 is open. | Ticket 13 is closed.",
        "The test server is down. | The live server is up again.",
        "I ran 5 km. | I ran 8 km.",
        "The depot opens at seven. | The depot shuts at six.",
    ],
)
def test_other_subjects_wishes_additions_and_events_replace_nothing(pair):
    assert not could_replace(*map(read_claim, pair.split(" | ")))


@pytest.mark.parametrize(
    "text",
    ["Where do I live?", "Wow, that trip sounds amazing!", "La tienda abre los lunes.", "仓库周五盘点库存"],
)
def test_questions_reactions_and_other_languages_are_no_claims(text):
    assert statements(text) == []


@pytest.mark.parametrize(
    ("pair", "apart"),
    [
        ("Staff > Ada: Allergic to nuts. | Staff > Bo: Allergic to latex.", True),
        ("Servers > staging: The disk is 20 GB. | Servers > live: The disk is 80 GB.", True),
        ("Room 12: The code is 4471. | Room 14: The code is 9020.", True),
        ("Staff > Ada: Lives in Leeds. | Ada: Moved to Hull.", False),
        ("Standup 2025-03-03: The launch is on Monday. | Standup 10 March: The launch is on Friday.", False),
        ("Note: The launch is on Monday. | Update: The launch is on Friday.", False),
    ],
)
def test_headings_tell_subjects_apart_and_dates_in_them_do_not(pair, apart):
    assert under_other_headings(*pair.split(" | ")) is apart


@pytest.mark.parametrize(
    ("pair", "replaces"),
    [
        ("I live in Porto. | I live in Porto now.", False),
        ("I'm vegetarian. | I'm currently vegetarian.", False),
        ("I moved to Berlin. | I live in Berlin now.", False),
        ("The limit is 250. | The limit was raised to 250.", False),
        ("I'm on the Pro plan. | I upgraded to the Pro plan.", False),
        ("The server is up. | The server is down now.", True),
        ("The heating is on. | The heating is off now.", True),
        ("I eat meat. | I don't eat meat now.", True),
        ("The fee is $20. | The fee is now €20.", True),
        ("The launch is on Friday. | The launch on Friday was postponed.", True),
        ("I moved from Oslo to Porto. | I moved from Porto to Oslo.", True),
    ],
)
def test_a_word_of_change_replaces_nothing_if_the_value_is_the_same(pair, replaces):
    assert could_replace(*map(read_claim, pair.split(" | "))) is replaces
