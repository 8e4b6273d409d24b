"""One client's excess is refused cheaply, and told when to come back."""

import json
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db.models import F
from pydantic import ValidationError

from hindsight.api.parsing import parse_json
from hindsight.api.recall import RecallRequest
from hindsight.api.retain import RetainRequest
from hindsight.models import APIKey
from memory.api import retain
from memory.errors import InvalidInput
from memory.models import AsyncOperation
from memory.testing import drain
from tests.http.conftest import Caller, caller
from tests.threads import together

BANKS = "/v1/default/banks"


@pytest.mark.parametrize(
    "options",
    [
        {"tags": [1] * 60_000},
        {"tag_groups": [{"and": [1] * 60_000}]},
        dict.fromkeys(map(str, range(60_000)), 1),
    ],
)
def test_a_long_array_or_object_is_refused_before_it_is_parsed(call, options):
    assert "more than 50,000 values" in call.refused("POST", "memories/recall", {"query": "x", **options})


def test_commas_and_brackets_in_text_do_not_count():
    body = {"a": '\\", [{' * 60_000, "b": "\\", "c": [",,,"] * 40_000}
    assert parse_json(json.dumps(body)) == body
    with pytest.raises(InvalidInput, match="not JSON"):
        parse_json('["' + "," * 60_000)


@pytest.mark.parametrize(
    ("shape", "body"),
    [
        (RecallRequest, {"query": "x", "tags": [1] * 1000}),
        (RecallRequest, {"query": "x", "tag_groups": [1] * 1000}),
        (RecallRequest, {"query": "x", **dict.fromkeys(map(str, range(1000)), 1)}),
        (RetainRequest, {"items": [{"content": "x", "tags": [1] * 50}] * 50}),
        (RetainRequest, {"items": [{"content": "x", "metadata": dict.fromkeys(range(1000), "x")}]}),
    ],
)
def test_many_mistakes_make_few_errors(shape, body):
    with pytest.raises(ValidationError) as caught:
        shape.model_validate(body)
    assert caught.value.error_count() == 1


def test_a_limited_key_is_told_when_to_come_back(call, capsys):
    call_command("hindsight_key", "create", "--rate-limit=2")
    limited = Caller(capsys.readouterr().out.split()[-1])
    answers = [limited("GET", BANKS) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert 1 <= int(answers[-1]["Retry-After"]) <= 60
    call.ok("GET", BANKS)
    APIKey.objects.update(window_started_at=F("window_started_at") - timedelta(minutes=1))
    assert [limited("GET", BANKS).status_code for _ in range(3)] == [200, 200, 429]


def test_racing_requests_share_one_limit(transactional_db):
    limited = caller(rate_limit=3)
    assert sorted(together(*[lambda: limited("GET", BANKS).status_code] * 6)) == [200] * 3 + [429] * 3


def test_a_full_queue_refuses_clients_until_it_has_room(call, settings):
    settings.HINDSIGHT_MAX_PENDING_OPERATIONS = 2
    body = {"items": [{"content": "Hello."}], "async": True}
    answers = [call("POST", "memories", body) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert answers[-1]["Retry-After"] == "30" and AsyncOperation.objects.count() == 2
    call.ok("POST", f"{BANKS}/other/memories", body)
    retain("acme", "The host's own writes are never refused.", background=True)
    drain()
    call.ok("POST", "memories", body)
