import io
import json

import pytest
from django.core.management import CommandError, call_command

from consolidation.api import create_mental_model
from consolidation.models import MentalModel
from memory.api import retain
from memory.errors import InvalidInput
from memory.models import AsyncOperation, Bank
from memory.testing import drain

pytestmark = pytest.mark.django_db


def run(*args):
    call_command(*args, stdout=(out := io.StringIO()))
    return out.getvalue()


@pytest.fixture
def model():
    retain("acme", ["The depot shuts at six.", "The depot closes at six."], tags=["depot"])
    retain("acme", "The cafe sells \x1b[31msoup.", tags=["cafe"])
    return create_mental_model("acme", name="Depot", source_query="When does the depot shut?", tags=["depot"])


def test_recall_prints_the_best_match_first_and_no_terminal_codes(model):
    text = run("hindsight_recall", "acme", "cafe soup")
    assert text.startswith(" 1. The cafe sells") and "\x1b" not in text
    found = json.loads(run("hindsight_recall", "acme", "cafe soup", "--tag", "depot", "--json"))
    assert [result["tags"] for result in found["results"]] == [["depot"]] * 2


def test_status_shows_the_backlog_and_stale_models_until_they_are_worked_off(model):
    assert "acme / Depot: never refreshed" in run("hindsight_status")
    [bank] = json.loads(run("hindsight_status", "acme", "--json"))["banks"]
    assert (bank["facts"], bank["backlog"], bank["stale_models"], bank["in_flight"]) == (3, 3, 1, 2)
    drain()
    [bank] = json.loads(run("hindsight_status", "--json"))["banks"]
    assert (bank["observations"], bank["backlog"], bank["stale_models"], bank["in_flight"]) == (1, 0, 0, 0)


def test_consolidate_joins_the_operation_that_is_waiting(model):
    sent = json.loads(run("hindsight_consolidate", "acme", "--json"))
    waiting = AsyncOperation.objects.get(operation_type="consolidation")
    assert sent == {"operation_id": str(waiting.pk), "deduplicated": True}


def test_refresh_takes_stale_models_and_a_dry_run_saves_nothing(model):
    drain()
    assert "No mental model needs" in run("hindsight_refresh")
    retain("acme", "The depot has a new gate.", tags=["depot"])
    assert "+- The depot has a new gate." in run("hindsight_refresh", "acme", "Depot", "--dry-run")
    drain()
    assert "new gate" not in MentalModel.objects.stale().get().content
    assert "No worker" not in run("hindsight_refresh")
    drain()
    assert "new gate" in MentalModel.objects.fresh().get().content


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["hindsight_recall", "nowhere", "gate"], "no bank 'nowhere'"),
        (["hindsight_recall", "acme", " "], "query is empty"),
        (["hindsight_recall", "acme", "gate", "--tags-match", "some"], "tags_match must be one of"),
        (["hindsight_recall", "acme", "gate", "--query-timestamp", "noonish"], "not an ISO 8601 time"),
        (["hindsight_consolidate", "nowhere"], "no bank 'nowhere'"),
        (["hindsight_status", "nowhere"], "no bank 'nowhere'"),
        (["hindsight_refresh", "acme", "Cafe"], "no mental model 'Cafe'"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(model, args, cause):
    with pytest.raises(CommandError, match=cause) as caught:
        run(*args)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "options",
    [
        {"refresh_cron": "daily"},
        {"refresh_cron": []},
        {"refresh_cron": "0 0 31 2 *"},
        {"tags_match": "some"},
        {"colour": 1},
        {"fact_types": "world"},
        {"source_query": " "},
        {"source_query": "Why? " * 2001},
    ],
)
def test_a_bad_mental_model_writes_nothing(options):
    with pytest.raises(InvalidInput, match=next(iter(options))):
        create_mental_model("new", **{"name": "Depot", "source_query": "Depot?", **options})
    assert not Bank.objects.exists()
