"""How the lists of events slow down, under each filter, with ten times the events: python -m benchmarks.audit_lists

Two databases are asked for each page in turn. Their events span the same 90 days, and nearly all are one bank's.
"""

import argparse
import uuid
from datetime import UTC, datetime, timedelta
from typing import Any

from benchmarks import harness

# isort: split
from django.db import connection
from django.utils.http import urlencode

from benchmarks.admin_lists import measure, two_databases
from hindsight.models import APIKey
from memory.api import configure_bank
from memory.templatetags.hindsight_admin import page_url

FILL = """
INSERT INTO hindsight_event (id, bank_id, operation_id, document_id, action, actor, transport, details, created_at)
SELECT gen_random_uuid(), CASE WHEN n % 10 > 0 THEN 'acme' ELSE 'bank-' || n / 10 % 50 END,
    CASE WHEN n % 3 = 0 THEN gen_random_uuid() END, CASE WHEN n % 3 = 0 THEN 'doc-' || n ELSE '' END,
    CASE WHEN n % 30011 = 1 THEN 'edit' ELSE (ARRAY['retain', 'recall', 'consolidate'])[1 + n % 3] END,
    'user:' || n % 101, (ARRAY['python', 'http', 'worker'])[1 + n % 3],
    jsonb_build_object('count', 2, 'ids', ARRAY[gen_random_uuid(), gen_random_uuid()]),
    now() - interval '90 days' * (1 - n::float / {events})
FROM generate_series(1, {events}) n
"""


def pages() -> dict[str, str]:
    start, end = (datetime.now(UTC) - timedelta(days=days) for days in (60, 20))
    filters: dict[str, dict[str, Any]] = {
        "no filter": {},
        "a common action": {"action": "recall"},
        "a rare action": {"action": "edit"},
        "an action that none has": {"action": "export"},
        "a way in that none has": {"transport": "mcp"},
        "a pair that none has": {"action": "recall", "transport": "worker"},
        "from a date": {"start_date": start},
        "40 days": {"start_date": start, "end_date": end},
        "40 days and an action": {"start_date": start, "end_date": end, "action": "recall"},
    }
    urls = {
        f"HTTP, {name}": f"/v1/default/banks/acme/audit-logs?{urlencode(q)}" for name, q in filters.items()
    }
    filters |= {
        "a bank and a rare action": {"bank": "acme", "action": "edit"},
        "a small bank": {"bank": "bank-7"},
        "an actor": {"actor": "user:77"},
        "an actor that none has": {"actor": "nobody"},
        "a document": {"about": "doc-300"},
        "a memory": {"about": uuid.uuid4()},
        "an operation": {"operation": uuid.uuid4()},
    }
    in_admin = {"action": "action__exact", "start_date": "from", "end_date": "until"}
    for name, given in filters.items():
        query = {
            in_admin.get(key, key): v.date() if isinstance(v, datetime) else v for key, v in given.items()
        }
        urls[f"Admin, {name}"] = page_url("memory.event", **query)
    return urls


def fill(events: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute(FILL.format(events=events))
    harness.analyze()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    events = parser.parse_args().events
    with harness.scratch_database(EMBEDDING_MODEL=harness.HASH_EMBEDDER):
        configure_bank("acme")
        key = APIKey.objects.issue()[1]
        client, small, large = two_databases(fill, events // 10, events)
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {key}"
        harness.report(f"{events // 10:,} and {events:,} events", measure(pages(), client, small, large))


if __name__ == "__main__":
    main()
