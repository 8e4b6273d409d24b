import multiprocessing
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from memory.errors import SpendingCapReached
from memory.models import Bank, LLMCall
from memory.models.ledger import utc_today
from memory.operations.leases import current_operation
from memory.providers.llm import spending
from memory.providers.llm.transport import in_thread
from tests.llm.server import Raw, say
from tests.llm.test_calls import GOOD, ask

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(scope="module")
def shared_ledger_connection():
    """Not here: these are the tests of how the ledger commits."""


def spent(tokens, bank_id="acme", days_ago=0, outcome="ok"):
    day = utc_today() - timedelta(days=days_ago)
    return LLMCall.objects.create(
        bank_id=bank_id, tokens=tokens, day=day, outcome=outcome, expires_at=timezone.now()
    )


def test_the_ledger_records_who_spent_what(server):
    server.script(GOOD)
    token = current_operation.set(operation := uuid.uuid4())
    try:
        ask()
    finally:
        current_operation.reset(token)
    call = LLMCall.objects.get()
    assert (call.bank_id, call.operation_id, call.purpose, call.model) == (
        "acme",
        operation,
        "extract",
        "scripted",
    )
    assert (call.input_tokens, call.output_tokens, call.tokens, call.outcome) == (100, 20, 120, "ok")
    assert call.latency_ms is not None

    spent(5, "other"), spent(7, days_ago=1)
    assert LLMCall.objects.today().tokens() == 125
    assert LLMCall.objects.today().tokens_by_bank() == {"acme": 120, "other": 5}
    assert LLMCall.objects.tokens_by_day() == {utc_today() - timedelta(days=1): 7, utc_today(): 125}


def test_unreported_usage_and_hidden_reasoning_are_charged(server):
    reasoned = say(GOOD)
    reasoned.body["usage"]["total_tokens"] = 900
    server.script(reasoned, say(GOOD, usage=None))
    ask(), ask()
    first, second = LLMCall.objects.order_by("pk")
    assert first.tokens == 900
    assert second.input_tokens > len(server.requests[1].system) and second.output_tokens > 10


def test_a_banks_cap_stops_that_bank_alone_until_it_is_raised(server):
    server.script(GOOD)
    Bank.objects.create(id="acme", daily_token_cap=10_000)
    spent(9_900), spent(10**6, days_ago=1)
    with pytest.raises(SpendingCapReached, match=r"bank 'acme'.*9,900 of 10,000.*00:00 UTC") as caught:
        ask()
    assert not server.requests
    assert timezone.now() < caught.value.resumes_at <= timezone.now() + timedelta(minutes=5)
    assert ask(bank="other")
    Bank.objects.update(daily_token_cap=20_000)
    assert ask()


def test_a_cap_of_zero_on_a_bank_allows_nothing(server):
    Bank.objects.create(id="acme", daily_token_cap=0)
    with pytest.raises(SpendingCapReached, match="Raise the cap"):
        ask()


def test_the_overall_cap_counts_deleted_banks(server, settings):
    settings.HINDSIGHT_DAILY_TOKEN_CAP = 10_000
    Bank.objects.create(id="gone")
    spent(9_900, "gone")
    Bank.objects.all().delete()
    with pytest.raises(SpendingCapReached, match="HINDSIGHT_DAILY_TOKEN_CAP"):
        ask()


def test_a_reply_cut_short_by_the_cap_blames_the_cap(server, settings):
    settings.HINDSIGHT_DAILY_TOKEN_CAP = 3000
    server.script(lambda request: say('{"facts": [', "length", usage=(100, request["max_tokens"])))
    with pytest.raises(SpendingCapReached):
        ask()
    assert 512 < LLMCall.objects.tokens() <= 3000


@pytest.mark.parametrize("overall", [True, False])
def test_parallel_workers_cannot_overshoot(server, settings, overall):
    settings.HINDSIGHT_DAILY_TOKEN_CAP = 20_000 * overall
    Bank.objects.create(id="acme", daily_token_cap=None if overall else 20_000)
    start, decided = threading.Barrier(8), threading.Barrier(8)

    def answer(request):  # No call settles until each of the eight is sent or refused.
        decided.wait(30)
        return say(GOOD, usage=(len(request.system), request["max_tokens"]))

    def work(_):
        start.wait(30)
        try:
            return bool(ask())
        except SpendingCapReached as error:
            assert error.resumes_at < timezone.now() + timedelta(seconds=30)
            decided.wait(30)
            return False
        finally:
            connection.close()

    server.script(answer)
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(work, range(8))) == 3
    assert 15_000 < LLMCall.objects.tokens() <= 20_000


def test_a_callers_transaction_neither_hides_nor_holds_nor_undoes_a_reservation(server):
    def answer(request):
        assert in_thread(LLMCall.objects.in_flight().tokens).result() == 5000
        return GOOD

    def lock_is_free():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [spending.LOCK])
            return cursor.fetchone()[0]

    server.script(answer)
    with transaction.atomic():
        Bank.objects.create(id="acme", daily_token_cap=5000)
        ask()
        assert in_thread(lock_is_free).result()
        transaction.set_rollback(True)
    assert not Bank.objects.exists()
    assert LLMCall.objects.tokens() == 120


def test_a_killed_workers_reservation_stays_spent(server, settings):
    settings.HINDSIGHT_DAILY_TOKEN_CAP = 5000
    called = threading.Event()
    server.script(lambda request: called.set() or Raw(drip=True))
    connection.close()
    worker = multiprocessing.get_context("fork").Process(target=ask)
    worker.start()
    try:
        assert called.wait(60)
    finally:
        worker.kill()
        worker.join()
    with pytest.raises(SpendingCapReached, match="Calls in progress hold 5,000"):
        ask()
    LLMCall.objects.update(expires_at=timezone.now())
    assert LLMCall.objects.abandoned().tokens() == 5000
    with pytest.raises(SpendingCapReached, match="resets"):
        ask()


def test_the_days_first_call_prunes_old_rows(server):
    server.script(GOOD)
    spent(1, days_ago=91), spent(2, days_ago=90)
    ask()
    assert LLMCall.objects.tokens() == 122
