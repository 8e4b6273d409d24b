"""How the admin's lists slow down as everything grows a hundredfold: python -m benchmarks.admin_lists

Two databases, of 10,000 units in 50 banks and of 1,000,000 in 5,000, are asked for each page in turn, so that
other load on the machine falls on both. The rows are synthetic, and only the bank that is searched has vectors.
"""

import argparse
import statistics
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from typing import Any

from benchmarks import harness

# isort: split
from django.contrib.auth.models import User
from django.db import connection, connections
from django.test import Client

from consolidation.models import MentalModel
from consolidation.models.mental_models import QUESTION
from memory.api import retain
from memory.templatetags.hindsight_admin import page_url

SMALL = 10_000
UNITS_A_BANK = 200
# A document has ten units: nine facts and an observation on two of them. A fifth of all documents are in
# bank-0. One fact in 100 waits for consolidation, and one mental model in ten is stale.
FILL = """
SET session_replication_role = replica;
CREATE FUNCTION pg_temp.id(kind int, n bigint) RETURNS uuid LANGUAGE sql
    AS $$ SELECT (kind || lpad(to_hex(n), 31, '0'))::uuid $$;
CREATE TEMP VIEW banks AS SELECT b, 'bank-' || b AS bank FROM generate_series(0, {banks} - 1) b;
CREATE TEMP TABLE docs AS
    SELECT d, b, 'bank-' || b AS bank, ARRAY['topic-' || d % 7]::varchar[] AS tags,
        now() - interval '365 days' * (1 - d * 10.0 / {units}) AS at
    FROM generate_series(1, {units} / 10) d,
        LATERAL (SELECT CASE WHEN d % 5 = 0 THEN 0 ELSE d / 5 % {banks} END AS b) chosen;
CREATE TEMP VIEW units AS
    SELECT *, d * 10 + i AS n, 'Order ' || d * 10 + i || ' left the depot before six, a day late.' AS text
    FROM docs, generate_series(0, 9) i;

INSERT INTO hindsight_bank (id, name, mission, retain_mission, observations_mission, extraction_mode,
    enable_observations, skepticism, literalism, empathy, created_at, updated_at)
SELECT bank, '', '', '', '', 'facts', true, 3, 3, 3, now(), now() FROM banks;
INSERT INTO hindsight_document (id, bank_id, external_id, tags) SELECT 1000 + d, bank, 'doc-' || d, tags FROM docs;
INSERT INTO hindsight_passage (id, bank_id, document_id, position, text, starts_item, speaker, context,
    utc_offset, tags, metadata, entities, extracted, extraction_error)
SELECT pg_temp.id(1, n), bank, 1000 + d, i, text, true, '', '', 0, tags, '{{}}', '[]', true, ''
FROM units WHERE i < 9 ORDER BY n;
INSERT INTO hindsight_unit (id, bank_id, document_id, passage_id, position, fact_type, text, speaker, context,
    tags, metadata, mentioned_at, proof_count, consolidated_at, consolidation_error, invalidation_reason,
    indexed, created_at, updated_at)
SELECT pg_temp.id(2, n), bank, CASE WHEN i < 9 THEN 1000 + d END, CASE WHEN i < 9 THEN pg_temp.id(1, n) END, i,
    CASE WHEN i < 9 THEN 'world' ELSE 'observation' END, text, '', '', tags, '{{}}', at, 1 + i / 9,
    CASE WHEN i < 9 AND n % 101 > 0 THEN at END, '', '', true, at + i * interval '1 ms', at
FROM units ORDER BY n;
SELECT hindsight_bump(ARRAY(
    SELECT (bank_id, tags, fact_type, 'added', count(*))::hindsight_change
    FROM hindsight_unit WHERE bank_id LIKE 'bank-%' GROUP BY bank_id, tags, fact_type
));
INSERT INTO hindsight_observation_source (observation_id, fact_id)
SELECT pg_temp.id(2, d * 10 + 9), pg_temp.id(2, n) FROM units WHERE i < 2;
INSERT INTO hindsight_observation_history (observation_id, text, proof_count, added_sources, reason)
SELECT pg_temp.id(2, d * 10 + 9), 'Orders leave late.', 1, '{{}}', '' FROM docs;
INSERT INTO hindsight_entity (id, bank_id, name, key, kind)
SELECT pg_temp.id(3, d), bank, 'Driver ' || d, 'driver ' || d, '' FROM docs;
INSERT INTO hindsight_mention (unit_id, entity_id) SELECT pg_temp.id(2, n), pg_temp.id(3, d) FROM units WHERE i < 2;
INSERT INTO hindsight_operation (id, bank_id, operation_type, status, task_payload, result, error_message,
    dedupe_key, lock_key, waiting_reason, attempts, failures, worker, progress_done, created_at, finished_at)
SELECT pg_temp.id(4, d), bank, 'retain',
    CASE WHEN d % 19 = 0 THEN 'pending' WHEN d % 101 = 0 THEN 'failed' ELSE 'completed' END,
    '{{}}', '{{}}', '', '', 'retain', '', 1, 0, '', 0, queued, CASE WHEN d % 19 > 0 THEN queued END
FROM docs, LATERAL (SELECT now() - (now() - at) * 14 / 365 AS queued) kept_two_weeks;
INSERT INTO hindsight_llm_call (bank_id, purpose, model, outcome, tokens, input_tokens, output_tokens, day,
    created_at, expires_at)
SELECT bank, 'extract', 'model', 'ok', 900, 800, 100, at::date, at, at FROM docs;
INSERT INTO hindsight_mental_model (id, bank_id, slug, name, source_query, tags, tags_match, tag_groups,
    fact_types, max_tokens, mode, refresh_after_consolidation, refresh_cron, min_refresh_interval_seconds,
    content, evidence, note, extractive, seen_revision, answered, last_refreshed_at, stale_since,
    refresh_failures, created_at)
SELECT pg_temp.id(5, b), bank, 'orders', 'Orders', 'What is late?', '{{}}', 'all_strict', '[]', '{{}}', 2048, 'full',
    false, '0 3 * * *', 0, repeat('Orders are late. ', 100), '{{}}', '', true, (b % 10 > 0)::int, '', now(),
    CASE WHEN b % 10 = 0 THEN now() - b * interval '1 s' END, 0, now()
FROM banks;
INSERT INTO hindsight_mental_model_history (mental_model_id, content, evidence)
SELECT pg_temp.id(5, b), repeat('Orders were late. ', 100), '{{}}' FROM banks, generate_series(1, 3);
INSERT INTO hindsight_directive (id, bank_id, name, content, priority, is_active, tags, created_at, updated_at)
SELECT pg_temp.id(6, b), bank, 'Be brief', 'Answer in a line.', 0, true, '{{}}', now(), now() FROM banks;
RESET session_replication_role;
"""


def pages() -> dict[str, str]:
    units = partial(page_url, "memory.memoryunit")
    start = date.today() - timedelta(days=300)
    dates: dict[str, Any] = {"from": start, "until": start + timedelta(days=7)}
    return {
        "Overview": page_url("memory.overview"),
        "Stale mental models": page_url("consolidation.stalementalmodel"),
        "In-flight operations": page_url("memory.inflightoperation"),
        "Memory units": units(),
        "Memory units, largest bank": units(bank="bank-0"),
        "Memory units, observations": units(fact_type__exact="observation"),
        "Memory units, a type that none has": units(fact_type__exact="experience"),
        "Memory units, a common tag": units(tag="topic-3"),
        "Memory units, a rare tag": units(tag="searched"),
        "Memory units, waiting": units(state="waiting"),
        "Memory units, one week": units(**dates),
        "Memory units, search in a bank": units(bank="searched", q="late pallets"),
        "Banks": page_url("memory.bank"),
        "Documents": page_url("memory.document"),
        "Passages": page_url("memory.passage"),
        "Entities": page_url("memory.entity"),
        "Observation sources": page_url("memory.observationsource"),
        "Observation history": page_url("memory.observationhistory"),
        "Operations": page_url("memory.asyncoperation"),
        "LLM calls": page_url("memory.llmcall"),
        "Mental models": page_url("consolidation.mentalmodel"),
        "Mental model history": page_url("consolidation.mentalmodelhistory"),
        "Directives": page_url("consolidation.directive"),
    }


def fill(units: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute(FILL.format(units=units, banks=units // UNITS_A_BANK))
    MentalModel.objects.update(answered=QUESTION)
    harness.analyze()


def two_databases(fill: Callable[[int], None], few: int, many: int) -> tuple[Client, Any, Any]:
    """A logged-in client, and a connection to each database."""
    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.create_superuser("benchmark"))
    small = connections["default"]
    large = small.copy()
    with connection.cursor() as cursor:
        cursor.execute(f'CREATE DATABASE large TEMPLATE "{small.settings_dict["NAME"]}"')
    large.settings_dict["NAME"] = "large"
    for database, size in ((small, few), (large, many)):
        connections["default"] = database
        fill(size)
    return client, small, large


def measure(
    urls: dict[str, str], client: Client, small: Any, large: Any, rounds: int = 9
) -> list[dict[str, Any]]:
    def once(database: Any, url: str) -> float:
        connections["default"] = database
        responses = []
        seconds = harness.timed(lambda: responses.append(client.get(url)))
        if responses[0].status_code != 200:
            raise RuntimeError(f"{url} answered {responses[0].status_code}.")
        return 1000 * seconds

    rows = []
    for name, url in urls.items():
        pairs = [(once(small, url), once(large, url)) for _ in range(rounds + 1)][1:]
        before, after = (statistics.median(times) for times in zip(*pairs, strict=True))
        rows.append({"List": name, "Small, ms": before, "Large, ms": after, "Ratio": after / before})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    with harness.scratch_database(EMBEDDING_MODEL=harness.HASH_EMBEDDER):
        retain("searched", [f"Pallet {n} came late." for n in range(UNITS_A_BANK)], tags=["searched"])
        rows = measure(pages(), *two_databases(fill, SMALL, options.units), options.rounds)
        harness.report(f"Admin lists at {SMALL:,} and {options.units:,} units", rows)


if __name__ == "__main__":
    main()
