import io
import json

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from memory.api import retain
from memory.models import AsyncOperation, Embedding, MemoryUnit, ObservationSource, Passage, UnitTerms
from memory.operations import leases
from memory.testing import drain
from tests.core.helpers import breaches, expire_leases, facts, observations
from tests.replay import replayed

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
@replayed
def banks(db):
    for bank in ("b", "sound"):
        retain(bank, ["The depot shuts at six.", "The depot shuts at six.", "The crane is blue."], tags=["x"])
    drain()


def check(*args):
    out = io.StringIO()
    try:
        call_command("hindsight_check", *args, stdout=out)
    except CommandError as error:
        return out.getvalue(), error
    return out.getvalue(), None


def link_to_another_bank():
    stranger = facts(bank="sound").first()
    ObservationSource.objects.create(observation=observations(bank="b").get(), fact=stranger)


def lose_the_operation():
    retain("b", "A crate arrived.")
    AsyncOperation.objects.all().delete()


def lose_the_worker():
    retain("b", "A crate arrived.")
    leases.claim()
    expire_leases()


def write_with_triggers_off():
    with connection.cursor() as cursor:
        cursor.execute("ALTER TABLE hindsight_unit DISABLE TRIGGER USER")
        facts(bank="b").update(tags=["y"])
        cursor.execute("ALTER TABLE hindsight_unit ENABLE TRIGGER USER")


@pytest.mark.parametrize(
    ("name", "plant"),
    [
        (
            "without a source",
            lambda: MemoryUnit.objects.create(bank_id="b", fact_type="observation", text="?"),
        ),
        ("wrong proof count", lambda: observations(bank="b").update(proof_count=7)),
        ("invalid source", link_to_another_bank),
        ("backlog and no operation", lose_the_operation),
        ("expired lease", lose_the_worker),
        ("passages without facts", lambda: Passage.objects.filter(bank="b").update(extracted=False)),
        ("missing from the search index", lambda: Embedding.objects.filter(unit__bank="b").delete()),
        ("missing from the search index", lambda: UnitTerms.objects.filter(bank="b").delete()),
        ("no trigger saw", write_with_triggers_off),
    ],
)
def test_each_planted_breach_is_named_and_fails_only_its_own_bank(name, plant):
    plant()
    [found] = breaches()
    assert name in found
    for args in [(), ("b",)]:
        out, error = check(*args)
        assert f"BREACH  {found}" in out
        assert (error.returncode, found in str(error)) == (1, True)
    assert check("sound")[1] is None


def test_work_in_progress_is_no_breach():
    retain("b", "A crate arrived.")
    retain("b", "Another is on its way.", background=True)
    assert leases.claim()
    out, error = check("--json")
    assert error is None
    assert json.loads(out)["ok"] is True


def test_json_names_the_rows_and_the_remedy():
    observations(bank="b").update(proof_count=7)
    report = json.loads(check("--json")[0])
    [finding] = [each for each in report["checks"] if each["count"]]
    assert (report["ok"], finding["examples"]) == (False, [str(observations(bank="b").get().pk)])
    assert "Delete them" in finding["remedy"]


def test_an_unknown_bank_is_an_error_not_a_clean_bill():
    assert "no bank 'nowhere'" in str(check("nowhere")[1])
