from django.db import migrations, models

# Each statement folds in the rows that no other transaction is folding, so writers never wait for one another
# and a bank keeps about one row for each action and transport.
COUNTING = """
CREATE FUNCTION hindsight_count_events() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    WITH change AS (
        SELECT bank_id, action, transport, count(*) * CASE TG_OP WHEN 'DELETE' THEN -1 ELSE 1 END AS events
        FROM changed GROUP BY 1, 2, 3
    ), folded AS (
        DELETE FROM hindsight_event_count WHERE id = ANY(ARRAY(
            SELECT known.id FROM hindsight_event_count known JOIN change USING (bank_id, action, transport)
            -- At a stricter level, a row that another has folded meanwhile would abort the transaction.
            WHERE current_setting('transaction_isolation') = 'read committed'
            FOR UPDATE OF known SKIP LOCKED
        )) RETURNING bank_id, action, transport, events
    )
    INSERT INTO hindsight_event_count (bank_id, action, transport, events)
    SELECT bank_id, action, transport, sum(events) FROM (TABLE change UNION ALL TABLE folded) parts
    GROUP BY 1, 2, 3 HAVING sum(events) <> 0;
    RETURN NULL;
END $$;

CREATE TRIGGER count_inserted AFTER INSERT ON hindsight_event REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_count_events();
CREATE TRIGGER count_deleted AFTER DELETE ON hindsight_event REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_count_events();

INSERT INTO hindsight_event_count (bank_id, action, transport, events)
SELECT bank_id, action, transport, count(*) FROM hindsight_event GROUP BY 1, 2, 3;
"""


class Migration(migrations.Migration):
    dependencies = [("hindsight_memory", "0025_erasing")]

    operations = [
        migrations.CreateModel(
            name="EventCount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("bank_id", models.TextField()),
                ("action", models.CharField(max_length=16)),
                ("transport", models.CharField(max_length=16)),
                ("events", models.BigIntegerField()),
            ],
            options={
                "db_table": "hindsight_event_count",
                "default_permissions": (),
                "indexes": [models.Index(fields=["bank_id", "action"], name="hindsight_event_count_bank")],
            },
        ),
        migrations.RunSQL(COUNTING, "DROP FUNCTION hindsight_count_events CASCADE"),
    ]
