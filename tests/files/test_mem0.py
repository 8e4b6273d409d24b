"""Arriving from Mem0, with a bank for each user."""

import io
import json

import pytest
from django.core.management import CommandError, call_command

from memory.models import Bank, MemoryUnit
from tests.reading.helpers import INPUTS

pytestmark = pytest.mark.django_db


def load(*arguments):
    call_command("hindsight_import_mem0", *map(str, arguments), stdout=io.StringIO(), stderr=io.StringIO())
    return sorted(MemoryUnit.objects.facts().values_list("bank", "text", "tags"))


def saved(tmp_path, *memories):
    (tmp_path / "export.json").write_text(json.dumps({"results": memories}))
    return tmp_path / "export.json"


def test_each_user_gets_a_bank_and_exports_add_to_each_other():
    load(INPUTS / "mem0.json")
    assert load(INPUTS / "mem0-b.json", INPUTS / "mem0.json") == [
        ("user-hugo", "User: Eats fish again", []),
        ("user-hugo", "User: Is allergic to sesame", []),
        ("user-selma", "User: Dislikes olives", []),
        ("user-selma", "User: Is allergic to sesame", []),
        ("user-selma", "User: Is vegetarian", []),
    ]
    fish = MemoryUnit.objects.get(text__contains="fish")
    assert (str(fish.mentioned_at.date()), fish.role, fish.metadata["app"]) == ("2025-03-01", "user", "kiosk")


def test_a_later_export_updates_a_memory_and_an_agents_go_apart(tmp_path):
    load(saved(tmp_path, {"id": "1", "memory": "Lives in Porto", "user_id": 7}), "--prefix", "")
    later = [{"id": "1", "memory": "Lives in Ghent", "user_id": 7}, {"memory": "Be brief", "agent_id": "bo"}]
    assert load(saved(tmp_path, *later), "--prefix", "") == [
        ("7", "User: Lives in Ghent", []),
        ("mem0", "bo: Be brief", ["agent:bo"]),
    ]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"memory": None, "user_id": "b"}, "memory 2: Its `memory` is null"),
        ({"memory": "Skis", "user_id": "a/b"}, "The user 'a/b' cannot have the bank"),
        ({"memory": "Skis"}, "share a bank"),
    ],
)
def test_nothing_is_stored_if_anything_is_wrong(tmp_path, bad, cause):
    with pytest.raises(CommandError, match=cause):
        load(saved(tmp_path, {"id": "1", "memory": "Rows", "user_id": "a"}, bad), "--others", "user-a")
    assert not Bank.objects.exists()
