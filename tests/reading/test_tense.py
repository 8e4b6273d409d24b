"""A date with no year, or a bare weekday, lies on the side of today that its sentence says."""

from datetime import datetime

import pytest

from memory.text.dates import find_window

TUESDAY_IN_JUNE = datetime.fromisoformat("2025-06-10T09:00:00+00:00")
DECEMBER = datetime.fromisoformat("2025-12-20T09:00:00+00:00")


@pytest.mark.parametrize(
    ("text", "first_day"),
    [
        ("Our wedding will be in November.", "2025-11-01"),
        ("The lease expires on 3 December.", "2025-12-03"),
        ("I am flying to Tromsø on October 12.", "2025-10-12"),
        ("We’re getting married in March.", "2026-03-01"),
        ("In February we'll repaint the hall.", "2026-02-01"),
        ("She said the exam is in January.", "2026-01-01"),
        ("I quit last job and start at the mill in October.", "2025-10-01"),
        ("The shop will be closed in December.", "2025-12-01"),
        ("I booked the cabin for 4 October.", "2025-10-04"),
        ("The launch was postponed to November.", "2025-11-01"),
        ("The course starts in October.", "2025-10-01"),
        ("The rent is due on 1 March.", "2026-03-01"),
        ("I will travel in June.", "2025-06-01"),
        ("We will be away from November to February.", "2025-11-01"),
        ("We sold the boat in August.", "2024-08-01"),
        ("I booked the cabin in July.", "2024-07-01"),
        ("In August we moved to Ghent.", "2024-08-01"),
        ("The launch failed in August.", "2024-08-01"),
        ("The launch in August went badly.", "2024-08-01"),
        ("I will send the photos that I took in July.", "2024-07-01"),
        ("I will call. We met on 2 September.", "2024-09-02"),
        ("I am still recovering from the fall in March.", "2025-03-01"),
        ("The invoice from March is unpaid.", "2025-03-01"),
        ("She has worked here since August.", "2024-08-01"),
        ("The dentist appointment is on Friday.", "2025-06-13"),
        ("I saw the dentist on Friday.", "2025-06-06"),
        ("I will send the updated budget by Monday.", "2025-06-16"),
        ("We will meet this Monday.", "2025-06-16"),
        ("We will meet on Friday, 4 July.", "2025-07-04"),
        ("The visa arrives in two weeks.", "2025-06-24"),
        ("Ask again three days from now.", "2025-06-13"),
        ("Bins go out on Friday.", None),
        ("The depot opens on Fridays.", None),
        ("We built the shed in two weeks.", None),
        ("I bought a gift for April.", None),
        ("It costs between 2000 and 2050 euros.", None),
    ],
)
def test_a_statement_is_dated_by_its_tense(text, first_day):
    window = find_window(text, TUESDAY_IN_JUNE)
    assert (window and f"{window[0]:%F}") == first_day


@pytest.mark.parametrize(
    ("query", "days"),
    [
        ("What plan were they on in March?", "2025-03-01 2025-03-31"),
        ("Did we have a meeting in January?", "2025-01-01 2025-01-31"),
        ("What did she need to fix in February?", "2025-02-01 2025-02-28"),
        ("What has changed since March?", "2025-03-01 2025-12-20"),
        ("tickets since January", "2025-01-01 2025-12-20"),
        ("What do we know about the outage in March?", "2025-03-01 2025-03-31"),
        ("What happened on Monday?", "2025-12-15 2025-12-15"),
        ("What will we ship in June?", "2026-06-01 2026-06-30"),
        ("What is planned for April?", "2026-04-01 2026-04-30"),
        ("Where did she live between 2019 and 2021?", "2019-01-01 2021-12-31"),
        ("Between 2019 and 2021", "2019-01-01 2021-12-31"),
        ("jobs from 2019 to 2021", "2019-01-01 2021-12-31"),
        ("sales in 2019-2021", "2019-01-01 2021-12-31"),
    ],
)
def test_a_query_searches_the_time_that_it_asks_about(query, days):
    start, end = find_window(query, DECEMBER, open_ended=True)
    assert f"{start:%F} {end:%F}" == days
