"""Forgetting by age, and erasing in batches."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memory import testing
from memory.api import cancel_operation, configure_bank, forget, recall, retain, retry_operation
from memory.erasing import eraser
from memory.erasing.delete import Documents, WholeBank
from memory.erasing.erasure import erase
from memory.errors import InvalidInput
from memory.models import AsyncOperation, Bank, Document, MemoryUnit, Passage
from tests.data.helpers import MARKER, SECRET, depot_model, fill_bank, traces

pytestmark = pytest.mark.django_db

HIDDEN = (
    "unit.text",
    "unit.context",
    "unit.metadata",
    "unit_terms.terms",
    "term_count.term",
    "entity.name",
    "entity.key",
)
SHUTS = "The depot shuts at six."


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def texts():
    return sorted(MemoryUnit.objects.facts().values_list("text", flat=True))


def chat(*ages):
    """In one document: a secret and a system prompt, which gives no fact, at each age, and a fact of today."""
    old = [
        {"role": role, "content": SECRET, "timestamp": days_ago(n)}
        for n in ages
        for role in ("system", "user")
    ]
    return [*old, {"content": SHUTS}]


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(eraser, "BATCH", 2)


def test_before_reaches_facts_bare_passages_and_queued_text():
    retain("acme", chat(40), document_id="chat")
    depot_model()
    testing.drain()
    retain("acme", chat(50), document_id="later", background=True)

    result = forget("acme", before=days_ago(30))

    assert (result.facts, result.passages, result.queued_items, result.documents) == (1, 2, 2, 0)
    assert traces() == set()
    testing.drain()
    assert texts() == [SHUTS, SHUTS]


def test_retention_is_off_until_it_is_set_and_then_runs_in_batches(small_batches):
    retain("acme", chat(40, 41, 42, 43, 44), document_id="chat")
    retain("other", SECRET, timestamp=days_ago(400))
    testing.drain()
    assert len(texts()) == 7

    configure_bank("acme", retention_days=30)
    testing.drain(raise_errors=True)

    assert Document.objects.get(bank="acme").text.strip() == SHUTS
    assert MemoryUnit.objects.filter(bank="other").count() == 1
    operation = AsyncOperation.objects.get(operation_type="expire")
    assert (operation.status, operation.progress_done, operation.progress_total) == ("completed", 5, 5)


def test_a_passage_with_no_fact_expires_by_itself():
    configure_bank("acme", retention_days=30)
    retain("acme", [{"role": "system", "content": SECRET, "timestamp": days_ago(31)}])
    testing.drain(raise_errors=True)
    assert traces() == set()


@pytest.mark.parametrize("days", [0, -1, 10**9, "soon"])
def test_a_retention_that_makes_no_sense_is_refused(days):
    with pytest.raises(InvalidInput, match="retention_days"):
        configure_bank("acme", retention_days=days)


@pytest.mark.parametrize("choice", [{"tags": ["private"]}, {"document_id": "secret"}, {"entity": MARKER}])
def test_batches_give_the_counts_of_one_pass(choice, monkeypatch):
    fill_bank()
    whole = forget("acme", **choice, dry_run=True)
    monkeypatch.setattr(eraser, "BATCH", 1)
    assert forget("acme", **choice, dry_run=True) == whole
    forget("acme", **choice)
    assert traces() == set()


def test_a_background_forget_hides_at_once_and_erases_only_what_it_hid(small_batches):
    fill_bank()
    preview = forget("acme", tags=["private"], background=True, dry_run=True)
    assert (preview.facts, preview.documents, preview.mental_models, preview.operation_id) == (3, 1, 1, None)

    result = forget("acme", tags=["private"], background=True, if_unchanged=preview.fingerprint)

    assert not any(MARKER in hit.text for hit in recall("acme", SECRET).results)
    assert traces() <= {f"hindsight_{name}" for name in HIDDEN}
    retain("acme", "A later private note.", tags=["private"])
    cancel_operation(result.operation_id)
    retry_operation(result.operation_id)
    testing.drain(raise_errors=True)
    assert traces() == set()
    assert "A later private note." in texts()
    operation = AsyncOperation.objects.get(pk=result.operation_id)
    assert (operation.status, operation.progress_done, operation.progress_total) == ("completed", 3, 3)


def test_text_that_is_retained_again_before_the_erasure_stays():
    retain("acme", SHUTS, document_id="hours")
    forget("acme", document_id="hours", background=True)
    retain("acme", SHUTS, document_id="hours")
    testing.drain(raise_errors=True)
    assert texts() == [SHUTS]


def test_documents_and_banks_are_deleted_in_the_background(small_batches):
    fill_bank()
    erase(Documents(Bank.objects.get(), ["secret"]), background=True)
    assert not any(MARKER in hit.text for hit in recall("acme", SECRET).results)
    testing.drain(raise_errors=True)
    assert sorted(Document.objects.values_list("external_id", flat=True)) == ["bins", "hours"]

    erase(WholeBank(Bank.objects.get()), background=True)
    assert recall("acme", SHUTS).results == []
    testing.drain(raise_errors=True)
    assert not Bank.objects.exists() and not Passage.objects.exists()
