"""PostgreSQL's statistics lag behind, so a table that was emptied and filled again is planned for as empty."""

import pytest

from memory.api import delete_bank, forget, retain
from memory.database import execute
from memory.testing import drain

FACTS = 200
A_FEW_TIMES_EVERY_PAIR = 10 * FACTS**2
ROWS_READ = "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables"


def rows_read_by(work):
    [(before,)] = execute(ROWS_READ)
    work()
    [(after,)] = execute(ROWS_READ)
    return after - before


def fill(bank):
    retain(bank, [{"content": f"Parcel {n} reached Leeds.", "document_id": str(n)} for n in range(FACTS)])
    retain(
        bank, [{"content": f"Plan {n}.", "key": "plan", "timestamp": f"2025-01-{n}"} for n in range(10, 20)]
    )


@pytest.mark.django_db
def test_consolidating_and_forgetting_do_not_read_every_triple_of_rows():
    fill("tried")
    drain()
    delete_bank("tried")
    execute("ANALYZE")
    fill("b")
    assert rows_read_by(drain) < A_FEW_TIMES_EVERY_PAIR
    half = [str(n) for n in range(FACTS // 2)]
    assert rows_read_by(lambda: forget("b", document_ids=half)) < A_FEW_TIMES_EVERY_PAIR
