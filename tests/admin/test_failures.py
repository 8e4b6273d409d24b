"""What the console says of failing work, and what a retry spends."""

import pytest
from django.utils import timezone

from consolidation.api import submit_refresh, update_mental_model
from consolidation.mental_models import refresh
from hindsight.webhooks import deliveries
from hindsight.webhooks.definitions import create_webhook
from memory.api import cancel_operation, retain, retry_operation
from memory.models import AsyncOperation, LLMCall
from memory.templatetags.hindsight_admin import page_url
from memory.testing import drain, scripted_llm
from tests.admin.sample import act, links, text, url

OVERVIEW, OPERATIONS = "memory.overview", "memory.asyncoperation"


@pytest.fixture
def drafts(monkeypatch):
    """The question of each refresh that got as far as writing."""
    asked, draft = [], refresh.draft

    def counted(model, **options):
        asked.append(model.source_query)
        return draft(model, **options)

    monkeypatch.setattr(refresh, "draft", counted)
    return asked


def failed_refreshes(model, count):
    ids = [submit_refresh(model).operation_id for _ in range(count)]
    operations = AsyncOperation.objects.filter(pk__in=ids)
    operations.update(status="failed", finished_at=timezone.now())
    return list(operations)


def test_the_overview_warns_while_the_llm_keeps_failing(admin_client, depot):
    def call(outcome):
        LLMCall.objects.create(bank_id="acme", outcome=outcome, expires_at=timezone.now())
        with scripted_llm("Unused."):
            return text(admin_client.get(page_url(OVERVIEW)))

    assert "Healthy" in call("unavailable") and "Healthy" in call("unavailable")
    assert "The last 3 calls to the LLM failed" in call("unavailable")
    assert "Healthy" in call("ok")


def test_the_overview_leads_to_a_failing_webhook(admin_client, depot, monkeypatch):
    monkeypatch.setattr(deliveries, "send", lambda *request: 500)
    webhook = create_webhook("acme", url="https://hooks.example/", event_types=["retain.completed"])
    retain("acme", "One.")
    drain()
    overview = admin_client.get(page_url(OVERVIEW))
    assert "Webhook delivery is failing: 1 to be tried again" in text(overview)
    listed = admin_client.get(next(link for link in links(overview) if "retrying" in link))
    [delivery] = listed.context["cl"].result_list
    assert url(webhook) in links(admin_client.get(url(delivery)))


def test_a_cancelled_retain_is_a_problem_and_shows_its_text(admin_client, staff, depot):
    key = retain("acme", "The <b>only</b> copy.", background=True).operation_id
    cancel_operation(key)
    page = page_url(OPERATIONS, "change", key)
    assert "1 cancelled retain holds text that was never stored" in text(admin_client.get(page_url(OVERVIEW)))
    assert page in admin_client.get(page_url(OPERATIONS, attention="text")).text
    assert "The <b>only</b> copy." in text(admin_client.get(page))
    assert "copy." not in text(staff("view_asyncoperation").get(page))

    retry_operation(key)
    drain()
    assert "Healthy" in text(admin_client.get(page_url(OVERVIEW)))


def test_retrying_three_failed_refreshes_writes_once(admin_client, depot, drafts):
    act(admin_client, OPERATIONS, "retry", failed_refreshes(depot.model, 3))
    assert AsyncOperation.objects.pending().count() == 1
    drain()
    assert len(drafts) == 1 and not AsyncOperation.objects.unresolved().exists()


def test_a_retry_that_another_has_made_needless_writes_nothing(depot, drafts):
    for operation in failed_refreshes(depot.model, 3):
        retry_operation(operation.pk)
        drain()
    assert len(drafts) == 1


def test_refresh_now_after_an_edit_during_a_refresh_answers_the_new_question(
    admin_client, depot, drafts, monkeypatch
):
    update_mental_model(depot.model, refresh_after_consolidation=False)
    draft = refresh.draft

    def meanwhile(model, **options):
        if not drafts:
            update_mental_model(depot.model, source_query="When do the forklifts charge?")
        admin_client.post(url(depot.model, "refresh"))  # The second press finds a refresh that will do.
        return draft(model, **options)

    monkeypatch.setattr(refresh, "draft", meanwhile)
    submit_refresh(depot.model)
    drain(raise_errors=True)
    depot.model.refresh_from_db()
    assert drafts == ["When does the depot shut?", "When do the forklifts charge?"]
    assert not depot.model.is_stale
