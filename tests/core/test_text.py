import time
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.text.chunking import MAX_TOKENS, chunk
from memory.text.dates import find_window
from memory.text.names import find_names
from memory.text.sameness import gist
from memory.text.words import count_tokens, keywords

WEDNESDAY = datetime.fromisoformat("2025-06-18T23:30:00-08:00")


def texts_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=5), min_size=1, max_size=30).map("".join)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("on 9 May 2025", "2025-05-09 2025-05-09"),
        ("on 3 May, 2023?", "2023-05-03 2023-05-03"),
        ("May 9th, 2024", "2024-05-09 2024-05-09"),
        ("on 9 May", "2025-05-09 2025-05-09"),
        ("at 2025-03-01T10:00Z", "2025-03-01 2025-03-01"),
        ("25/03/2025", "2025-03-25 2025-03-25"),
        ("2025年3月4日の会議", "2025-03-04 2025-03-04"),
        ("in Feb 2024", "2024-02-01 2024-02-29"),
        ("in December", "2024-12-01 2024-12-31"),
        ("in 2021 we moved", "2021-01-01 2021-12-31"),
        ("Q3 2024", "2024-07-01 2024-09-30"),
        ("3-5 June", "2025-06-03 2025-06-05"),
        ("between 2 March and 4 April 2023", "2023-03-02 2023-04-04"),
        ("from March to May", "2025-03-01 2025-05-31"),
        ("from November to February 2024", "2023-11-01 2024-02-29"),
        ("yesterday", "2025-06-17 2025-06-17"),
        ("last week", "2025-06-09 2025-06-15"),
        ("last Wednesday", "2025-06-11 2025-06-11"),
        ("next Monday", "2025-06-23 2025-06-23"),
        ("last month", "2025-05-01 2025-05-31"),
        ("last summer", "2024-06-01 2024-08-31"),
        ("three days ago", "2025-06-15 2025-06-15"),
        ("in the past 10 days", "2025-06-08 2025-06-18"),
        ("the week before 9 June 2023", "2023-06-02 2023-06-09"),
        ("the last week of May 2023", "2023-05-01 2023-05-31"),
        ("since April", "2025-04-01 2025-06-18"),
    ],
)
def test_dates_are_read_on_the_callers_clock(text, days):
    start, end = find_window(text, WEDNESDAY, open_ended=True)
    assert f"{start:%F} {end:%F}" == days
    assert start.utcoffset() == WEDNESDAY.utcoffset()


@pytest.mark.parametrize(
    "text",
    [
        *(
            "what uses port 8443",
            "what did we do",
            "port 2022",
            "in 2048 bytes",
            "ERR-2024-01-02",
            "version 1.13.2020.4",
        ),
        *(
            "we may march on",
            "step 2 may fail",
            "this may break",
            "03/04/2025",
            "31 February 2025",
            "ask April",
            "2.5 years ago",
            "1,000 years ago",
            "twenty-one days ago",
        ),
    ],
)
def test_what_is_no_clear_date_gives_no_window(text):
    assert find_window(text, WEDNESDAY) is None


def test_the_servers_zone_is_irrelevant(monkeypatch):
    found = set()
    for zone in ("Pacific/Kiritimati", "America/Anchorage"):
        monkeypatch.setenv("TZ", zone)
        time.tzset()
        found.add(find_window("yesterday", WEDNESDAY))
    monkeypatch.undo()
    time.tzset()
    assert len(found) == 1


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    texts_of(
        "in ", "last ", "999 ", "years ", "ago ", "31 ", "May ", "to ", "2025", "-", "/", "年", "before ", "٣"
    )
)
def test_reading_dates_never_raises(text):
    window = find_window(text, WEDNESDAY, open_ended=True)
    assert window is None or window[0] <= window[1]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    texts_of(
        "Ann: ", "\n", "\n\n", "# Title\n", "A sentence. " * 30, "x" * 900, "仓库" * 200, " " * 900
    ).filter(str.strip)
)
def test_passages_join_up_into_the_text_and_fit_the_embedder(text):
    chunks = chunk(text)
    assert "".join(part.text for part in chunks) == text
    assert all(0 < count_tokens(part.words) <= MAX_TOKENS for part in chunks)


@pytest.mark.parametrize(
    "other",
    [
        "the depot shuts at 6 on Fridays",
        "Reminder: Depot closes on Fridays at six!",
        "On Fridays, the depot shuts at six.",
    ],
)
def test_rewordings_say_the_same(other):
    assert gist(other) == gist("The depot shuts at six on Fridays.")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The depot shuts at six.", "The depot shuts at seven."),
        ("The depot shuts at six.", "The depot opens at six."),
        ("The depot shuts at six.", "The depot doesn't shut at six."),
        ("The depot shuts at six.", "The depot shuts at six?"),
        ("Ann paid Bob.", "Bob paid Ann."),
        ("Ann: I like tea.", "Bob: I like tea."),
        ("Use gate A.", "Use gate."),
        ("It is -5 degrees.", "It is 5 degrees."),
        ("It costs $1.50.", "It costs €1.50."),
        ("It costs 1.50.", "It costs 150."),
        ("It draws 5 mW.", "It draws 5 MW."),
        ("It is 5' wide.", 'It is 5" wide.'),
        ("Profit was (500).", "Profit was 500."),
        ("We use C++.", "We use C#."),
        ("Moved from 2 to 5.", "Moved from 5 to 2."),
        ("Ann is the lead.", "Ann was the lead."),
        ("Dock 17 is shut.", "Dock 18 is shut."),
        ("The grade is B-.", "The grade is B."),
        ("Bill Shop signed.", "Bill Store signed."),
        ("Her blood type is a.", "Her blood type is."),
        ("No, it is safe.", "No it is not safe."),
        ("The freezer is at −5.", "The freezer is at 5."),
        ("The freezer is at –5.", "The freezer is at 5."),
        ("Seat 12A is free.", "Seat 12 is free."),
        ("Room A12 is free.", "Room 12 is free."),
        ("Flat 4a is let.", "Flat a4 is let."),
        ("It needs version != 2.", "It needs version = 2."),
        ("Run it if !ready.", "Run it if ready."),
        ("It holds 10² rows.", "It holds 102 rows."),
    ],
)
def test_a_different_number_name_or_negation_is_never_the_same(one, other):
    assert gist(one) != gist(other)


def test_names_are_found_by_rule():
    text = (
        "Yesterday I met Ingrid Solheim at Dock 17. Checkout gave ERR-4012 on Monday. Ann's bike is in Oman."
    )
    assert find_names(text) == ["Ingrid Solheim", "Dock 17", "ERR-4012", "Ann", "Oman"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("KestrelQuotaExceededError", "kestrel quota exceeded error"),
        ("client.parseHTTPHeader()", "parse http header"),
        ("MAX_retryCount", "max retry count"),
    ],
)
def test_a_camel_case_name_is_found_by_its_words_and_whole(name, words):
    assert {*keywords(words), *keywords(name.lower())} <= set(keywords(f"It died in {name}."))
