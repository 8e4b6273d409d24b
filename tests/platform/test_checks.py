from types import SimpleNamespace

import pytest
from django.core import checks as django_checks
from django.core.management import CommandError, call_command
from django.db import connection
from psycopg import IsolationLevel

from memory import checks

OUR_PLAN = [(SimpleNamespace(app_label="hindsight_memory"), False)]


def problems(databases=()):
    tags = ["hindsight", "database"] if databases else ["hindsight"]
    found = django_checks.run_checks(tags=tags, databases=databases)
    assert all(problem.hint for problem in found)
    return [problem.id.removeprefix("hindsight.") for problem in found]


def test_shipped_settings_pass(db):
    assert problems(databases=["default"]) == []


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"orm": "queue"}, "E007"),
        ({"orm": None}, "W002"),
        ({"sync": True}, "W003"),
        ({"retry": 600}, "W004"),
        ({"timeout": None}, "W004"),
        ({"scheduler": False}, "W005"),
    ],
)
def test_unsafe_cluster_setting_is_reported(settings, change, expected):
    settings.Q_CLUSTER = {**settings.Q_CLUSTER, **change}
    assert problems() == [expected]


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("USE_TZ", False, "E002"),
        ("HINDSIGHT_LEASE_SECONDS", 0, "E003"),
        ("HINDSIGHT_CONSOLIDATION_ROUND_SIZE", "100", "E003"),
    ],
)
def test_unusable_setting_is_reported(settings, name, value, expected):
    setattr(settings, name, value)
    assert problems() == [expected]


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("OPTIONS", {"isolation_level": IsolationLevel.READ_COMMITTED}, []),
        ("OPTIONS", {"isolation_level": IsolationLevel.SERIALIZABLE}, ["E005"]),
        ("AUTOCOMMIT", False, ["E005"]),
        ("OPTIONS", {"pool": True}, ["W001"]),
    ],
)
def test_unsafe_database_setting_is_reported(monkeypatch, name, value, expected):
    monkeypatch.setitem(connection.settings_dict, name, value)
    assert problems() == expected


def test_server_side_isolation_level_is_reported(transactional_db):
    connection.cursor().execute("SET default_transaction_isolation = 'repeatable read'")
    try:
        assert problems(databases=["default"]) == ["E012"]
    finally:
        connection.close()


@pytest.mark.parametrize(
    ("versions", "advice"),
    [
        ((None, None), "Install pgvector 0.8 or later on the server"),
        (("0.6.2", None), "Upgrade pgvector on the server."),
        (("0.6.2", "0.6.2"), "Upgrade pgvector on the server, then run `ALTER EXTENSION vector UPDATE;`"),
        (("0.10.0", "0.7.4"), "As the extension's owner, run `ALTER EXTENSION vector UPDATE;`"),
    ],
)
def test_missing_or_old_pgvector_stops_migrate_with_advice(db, monkeypatch, versions, advice):
    monkeypatch.setattr(checks, "PGVECTOR_VERSIONS", connection.ops.compose_sql("SELECT %s, %s", versions))

    with pytest.raises(CommandError) as checked:
        call_command("migrate", skip_checks=False)
    with pytest.raises(CommandError) as unchecked:
        checks.create_pgvector("default", OUR_PLAN)

    assert advice in str(checked.value)
    assert advice in str(unchecked.value)
