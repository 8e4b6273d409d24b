"""A fact's timeline, a person's say in it, and the state of the local model."""

import pytest

from memory.templatetags.hindsight_admin import page_url
from memory.testing import drain
from tests.admin.sample import act, text, url
from tests.changes.helpers import PLAN, PRO, STARTER, TEAM, links, say

pytestmark = pytest.mark.django_db


def test_a_person_links_facts_sees_who_decided_and_undoes_it(admin_client, staff):
    starter, pro, team = say(STARTER, 1), say(PRO, 3, key="plan"), say(TEAM, 6, key="plan")
    act(admin_client, "memory.memoryunit", "mark_replaced", [pro, starter])
    assert links() == [(STARTER, PRO, "person"), (PRO, TEAM, "key")]
    shown = text(admin_client.get(url(pro)))
    assert all(part in shown for part in (STARTER, TEAM, "decided by a person", "decided by a key"))
    assert "It still holds" not in text(admin_client.get(url(team)))
    assert staff("view").post(url(pro, "mark_current")).status_code == 403
    assert "A person undid" in text(admin_client.post(url(pro, "mark_current"), follow=True))
    assert links() == [(STARTER, PRO, "person")]


def test_the_playground_takes_a_date(admin_client):
    bank = say(STARTER, 1, key="plan").bank
    say(TEAM, 6, key="plan")
    question = {"query": PLAN, "tags_match": "any", "budget": "low", "as_of": "2025-01-10"}
    for verb in ("recall", "reflect"):
        shown = text(admin_client.post(f"{url(bank, 'playground')}?verb={verb}", question))
        assert (STARTER in shown, TEAM in shown) == (True, False)


def test_the_overview_says_why_the_local_model_is_missing(admin_client, settings, tmp_path):
    settings.HINDSIGHT_NLI_MODEL = str(tmp_path)
    say(STARTER, 1)
    drain()
    assert "has no tokenizer.json" in text(admin_client.get(page_url("memory.overview")))
