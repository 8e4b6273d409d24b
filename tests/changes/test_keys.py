"""Links that a key or a person makes, and what recall and the digests do with them."""

import io
from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from consolidation.api import create_mental_model, export_bank, import_bank, mental_model_as_of, reflect
from memory.api import delete_bank, forget, recall, retain, supersede, undo_supersession, update_memory
from memory.errors import InvalidInput
from memory.testing import drain
from tests.changes.helpers import PLAN, PRO, STARTER, TEAM, links, ranked, say
from tests.core.helpers import observations, texts

pytestmark = pytest.mark.django_db
HISTORY = [(STARTER, 1), (PRO, 3), (TEAM, 6)]
CHAIN = [(STARTER, PRO, "key"), (PRO, TEAM, "key")]


@pytest.fixture
def plans():
    return [say(text, month, key="plan") for text, month in HISTORY]


@pytest.mark.parametrize("arrivals", list(permutations(HISTORY)))
def test_keys_link_in_the_order_of_the_facts_own_times(arrivals):
    for text, month in arrivals:
        say(text, month, key="plan")
    assert (links(), ranked(PLAN)) == (CHAIN, [TEAM, PRO, STARTER])


def test_a_key_reaches_only_its_own_tags_and_works_in_the_background():
    say(STARTER, 1, key="plan", tags=["x"])
    say(PRO, 2, key="plan", tags=["y"])
    retain("b", [{"content": TEAM, "key": "plan"}], tags=["x"], background=True)
    drain()
    assert links() == [(STARTER, TEAM, "key")]


def test_the_sentences_of_one_item_do_not_replace_each_other():
    retain("b", "The first paragraph is long. " * 60 + "\n\n" + "So is the second. " * 60, key="terms")
    assert links() == []


@pytest.mark.parametrize("key", ["", " ", 7, "k" * 257])
def test_a_bad_key_is_refused(key):
    with pytest.raises(InvalidInput, match="key"):
        retain("b", STARTER, key=key)


def test_results_say_what_replaced_them_and_when(plans):
    team, pro, _ = recall("b", PLAN).results
    assert (team.superseded_at, team.superseded_by) == (None, None)
    assert (pro.superseded_at, pro.superseded_by) == (datetime(2025, 6, 10, tzinfo=UTC), team.id)


def test_as_of_sees_what_had_been_said_as_it_stood_then(plans):
    found = recall("b", PLAN, as_of="2025-03-10").results
    assert [(hit.text, bool(hit.superseded_at)) for hit in found] == [(PRO, False), (STARTER, True)]
    assert ranked(PLAN, as_of="2024-12-31") == []
    assert "Team" not in reflect("b", PLAN, as_of="2025-04-01").text


@pytest.mark.parametrize(
    ("question", "expected"),
    [("Which plan was Fenwick on before?", PRO), ("Which plan was Fenwick on in February 2025?", STARTER)],
)
def test_a_question_about_the_past_finds_the_past(plans, question, expected):
    assert ranked(question)[0] == expected


def test_a_digest_shows_replaced_values_under_their_successor(plans):
    assert reflect("b", PLAN).text.splitlines()[2:] == [
        f"- {TEAM} (2025-06-10)",
        f"  - Earlier: {PRO} (2025-03-10)",
        f"  - Earlier: {STARTER} (2025-01-10)",
    ]


def test_a_mental_model_can_be_read_as_of_a_date(plans):
    model = create_mental_model("b", name="Plan", source_query=PLAN)
    drain()
    assert mental_model_as_of(model, "2025-02-01").content.splitlines()[2:] == [f"- {STARTER} (2025-01-10)"]
    assert mental_model_as_of(model, "2024-02-01").content == ""
    model.refresh_from_db()
    assert TEAM in model.content


def test_losing_the_middle_fact_joins_the_ends(plans):
    update_memory("b", plans[1].pk, invalidated=True)
    assert links() == [(STARTER, TEAM, "key")]
    forget("b", memory_ids=[plans[2].pk])
    assert links() == []


def test_a_persons_word_outlasts_the_key_and_an_archive(plans):
    assert undo_supersession("b", plans[0].pk) == 1
    supersede("b", plans[1].pk, by=say("Fenwick has left.", 8).pk)
    export_bank("b", archive := io.BytesIO())
    delete_bank("b")
    import_bank(io.BytesIO(archive.getvalue()))
    say("Fenwick is on the Free plan.", 9, key="plan")
    found = {hit.text: hit.superseded_at and hit.superseded_at.month for hit in recall("b", PLAN).results}
    assert (found[STARTER], found[PRO], found[TEAM]) == (None, 8, 9)


def test_a_person_cannot_link_backwards_or_across_tags(plans):
    with pytest.raises(InvalidInput, match="later"):
        supersede("b", plans[2].pk, by=plans[0].pk)
    with pytest.raises(InvalidInput, match="same tags"):
        supersede("b", plans[2].pk, by=say("Fenwick has left.", 8, tags=["x"]).pk)


def test_a_key_moves_an_observation_on_with_no_model():
    for text, month in [(STARTER, 1), (STARTER, 2), (PRO, 3)]:
        say(text, month, key="plan")
        drain()
    assert (texts(observations()), texts(observations().get().history)) == ([PRO], [STARTER])


def test_moving_an_observation_on_takes_no_more_queries_as_its_chain_grows():
    def queries(month):
        say(f"Fenwick has {month} seats.", month, key="plan")
        with CaptureQueriesContext(connection) as captured:
            drain()
        return len(captured)

    for month in (1, 2):
        say(STARTER, month, key="plan")
        drain()
    counts = [queries(month) for month in range(3, 7)]
    assert (counts[-1], texts(observations())) == (counts[1], ["Fenwick has 6 seats."])


def test_the_commands_take_a_key_and_a_date(tmp_path, capsys):
    for text, month in HISTORY:
        (path := tmp_path / f"{month}.txt").write_text(text)
        call_command("hindsight_retain", "b", str(path), "--key=plan", f"--timestamp=2025-0{month}-10")
    capsys.readouterr()
    call_command("hindsight_recall", "b", PLAN, "--as-of=2025-04-01")
    call_command("hindsight_reflect", "b", PLAN, "--as-of=2025-04-01")
    printed = capsys.readouterr().out
    assert ("replaced on 2025-03-10" in printed, "Earlier" in printed, TEAM in printed) == (True, True, False)


def test_recall_reads_only_the_end_of_a_long_chain_and_the_time_asked_about():
    start = datetime(2024, 1, 1, tzinfo=UTC)
    values = ["The tank is empty.", *(f"Level {n}." for n in range(1, 300))]
    retain(
        "b",
        [
            {"content": text, "timestamp": start + timedelta(n), "key": "tank"}
            for n, text in enumerate(values)
        ],
    )

    def ask(**options):
        return ranked("Is the tank empty?", max_tokens=10**6, **options)

    assert (ask()[0], len(ask()) < 150) == (values[-1], True)
    assert ask(as_of=start + timedelta(200))[0] == values[200]
    assert ask(window=(start + timedelta(100), start + timedelta(100, 60)))[0] == values[100]
