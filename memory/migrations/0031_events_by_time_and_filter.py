from importlib import import_module

from django.contrib.postgres.indexes import GinIndex
from django.db import migrations, models

EARLIER_COUNTING = import_module("memory.migrations.0026_event_counts").COUNTING
DROP_COUNTING = "DROP FUNCTION hindsight_count_events CASCADE; TRUNCATE hindsight_event_count"
# Each statement folds in the rows that no other transaction is folding, so writers never wait for one another.
# A trigger's argument is what each of its rows counts for.
COUNTING = """
CREATE FUNCTION hindsight_count_events() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    WITH change AS (
        SELECT bank_id, action, transport, span, date_trunc(span, created_at, 'UTC') AS starts_at,
            count(*) * TG_ARGV[0]::int AS events
        FROM changed, (VALUES ('day'), ('hour')) spans (span) GROUP BY 1, 2, 3, 4, 5
    ), folded AS (
        DELETE FROM hindsight_event_count WHERE id = ANY(ARRAY(
            SELECT known.id FROM hindsight_event_count known
                JOIN change USING (bank_id, action, transport, span, starts_at)
            -- At a stricter level, a row that another has folded meanwhile would abort the transaction.
            WHERE current_setting('transaction_isolation') = 'read committed'
            FOR UPDATE OF known SKIP LOCKED
        )) RETURNING bank_id, action, transport, span, starts_at, events
    )
    INSERT INTO hindsight_event_count (bank_id, action, transport, span, starts_at, events)
    SELECT bank_id, action, transport, span, starts_at, sum(events) FROM (TABLE change UNION ALL TABLE folded) parts
    GROUP BY 1, 2, 3, 4, 5 HAVING sum(events) <> 0;
    RETURN NULL;
END $$;

CREATE TRIGGER count_inserted AFTER INSERT ON hindsight_event REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_count_events('1');
CREATE TRIGGER count_deleted AFTER DELETE ON hindsight_event REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_count_events('-1');
CREATE TRIGGER count_updated_from AFTER UPDATE ON hindsight_event REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_count_events('-1');
CREATE TRIGGER count_updated_to AFTER UPDATE ON hindsight_event REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_count_events('1');

INSERT INTO hindsight_event_count (bank_id, action, transport, span, starts_at, events)
SELECT bank_id, action, transport, span, date_trunc(span, created_at, 'UTC'), count(*)
FROM hindsight_event, (VALUES ('day'), ('hour')) spans (span) GROUP BY 1, 2, 3, 4, 5;
"""
# Without it, PostgreSQL takes a pair that no event has for a common one, if each of its halves is.
STATISTICS = "CREATE STATISTICS hindsight_event_pairs (mcv) ON action, transport FROM hindsight_event"


def index(name, *fields):
    return migrations.AddIndex("event", models.Index(fields=fields, name=f"hindsight_event_{name}"))


class Migration(migrations.Migration):
    dependencies = [("hindsight_memory", "0030_entity_aliases")]

    operations = [
        migrations.RunSQL(DROP_COUNTING, EARLIER_COUNTING),
        migrations.RemoveIndex("eventcount", "hindsight_event_count_bank"),
        migrations.AddField("eventcount", "span", models.CharField(help_text="day or hour", max_length=4)),
        migrations.AddField("eventcount", "starts_at", models.DateTimeField()),
        migrations.AddIndex(
            "eventcount",
            models.Index(fields=["bank_id", "span", "starts_at"], name="hindsight_event_count_span"),
        ),
        migrations.RunSQL(COUNTING, DROP_COUNTING),
        migrations.RemoveIndex("event", "hindsight_event_document"),
        index("action", "action", "bank_id", "created_at"),
        index("transport", "transport", "bank_id", "created_at"),
        index("pair", "action", "transport", "bank_id"),
        index("actor", "actor", "bank_id"),
        index("operation", "operation_id"),
        index("about", "document_id", "bank_id"),
        migrations.AddIndex(
            "event",
            GinIndex(fields=["details"], name="hindsight_event_details", opclasses=["jsonb_path_ops"]),
        ),
        migrations.RunSQL(STATISTICS, "DROP STATISTICS hindsight_event_pairs"),
    ]
