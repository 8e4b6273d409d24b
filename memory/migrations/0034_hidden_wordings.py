"""A raw write to a wording that is already hidden, or to both wordings at once, leaves the other facts as they are.

Otherwise clearing out hidden memories would delete the very correction that hid one.
"""

from django.db import migrations

CORRECTED, HIDDEN = "Another wording of it was corrected.", "Another wording of it is hidden."
SQL = f"""
CREATE OR REPLACE FUNCTION hindsight_wordings_removed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    WITH others AS (
        DELETE FROM hindsight_unit WHERE id = ANY(ARRAY(
            SELECT other.id FROM units gone, LATERAL (
                SELECT id FROM hindsight_unit
                WHERE passage_id = gone.passage_id AND search_only <> gone.search_only OFFSET 0
            ) other
            WHERE NOT gone.search_only OR gone.invalidated_at IS NULL
                OR gone.invalidation_reason NOT IN ('{CORRECTED}', '{HIDDEN}')
        )) RETURNING passage_id
    )
    UPDATE hindsight_passage SET corrected = true WHERE id = ANY(ARRAY(SELECT passage_id FROM others));
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION hindsight_wordings_edited() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    edited uuid[] := ARRAY(SELECT id FROM (
        SELECT id, text, tags, invalidated_at IS NULL FROM new_units WHERE NOT erasing
        EXCEPT SELECT id, text, tags, invalidated_at IS NULL FROM old_units
    ) changed);
    reworded uuid[];
    still_hidden uuid[];
    in_both uuid[];
    passages uuid[];
BEGIN
    IF cardinality(edited) = 0 THEN RETURN NULL; END IF;
    reworded := ARRAY(SELECT id FROM (SELECT id, text FROM new_units EXCEPT SELECT id, text FROM old_units) c);
    still_hidden := ARRAY(
        SELECT id FROM new_units WHERE invalidated_at IS NOT NULL
        INTERSECT SELECT id FROM old_units WHERE invalidated_at IS NOT NULL
    );
    in_both := ARRAY(
        SELECT passage_id FROM new_units WHERE (id IN (SELECT unnest(edited))) IS TRUE
        GROUP BY passage_id HAVING bool_or(search_only) AND NOT bool_and(search_only)
    );
    WITH pairs AS (
        SELECT other.id, alone AND n.invalidated_at IS NOT NULL AND NOT stays AS hides,
            alone AND NOT (stays AND n.invalidation_reason = '{CORRECTED}') AND (
                (n.id IN (SELECT unnest(reworded))) IS TRUE
                OR NOT (other.tags <@ (n.tags || other.label_tags) AND n.tags <@ (other.tags || n.label_tags))
            ) AS corrects
        FROM unnest(edited) e (id),
            LATERAL (SELECT * FROM hindsight_unit WHERE id = e.id OFFSET 0) n,
            LATERAL (SELECT
                (n.id IN (SELECT unnest(still_hidden))) IS TRUE AS stays,
                (n.passage_id IN (SELECT unnest(in_both))) IS NOT TRUE AS alone
            ) flags,
            LATERAL (
                SELECT * FROM hindsight_unit WHERE passage_id = n.passage_id AND search_only <> n.search_only
                    AND (invalidated_at IS NULL OR invalidation_reason = '{HIDDEN}') OFFSET 0
            ) other
        WHERE (other.id IN (SELECT unnest(edited))) IS NOT TRUE
    ), fates AS (
        SELECT id, bool_or(corrects) AS corrects, bool_or(hides) AS hides FROM pairs GROUP BY id
    ), written AS (
        UPDATE hindsight_unit u SET
            invalidated_at = CASE WHEN corrects OR hides THEN statement_timestamp() END,
            invalidation_reason = CASE WHEN corrects THEN '{CORRECTED}' WHEN hides THEN '{HIDDEN}' ELSE '' END
        FROM fates WHERE u.id = fates.id AND (corrects OR hides OR u.invalidated_at IS NOT NULL AND NOT EXISTS (
            SELECT FROM hindsight_unit
            WHERE passage_id = u.passage_id AND search_only <> u.search_only AND invalidated_at IS NOT NULL
        ))
        RETURNING passage_id, corrects
    )
    SELECT array_agg(passage_id) INTO passages FROM written WHERE corrects;
    IF passages IS NULL THEN RETURN NULL; END IF;
    UPDATE hindsight_passage SET corrected = true WHERE id = ANY(passages);
    -- A passage's unit whose facts are hidden for good is consolidated in their place.
    UPDATE hindsight_unit SET search_only = false
    WHERE passage_id = ANY(passages) AND search_only AND invalidated_at IS NULL;
    RETURN NULL;
END $$;
"""


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_memory", "0033_sketches_by_scope"),
    ]

    operations = [migrations.RunSQL(SQL, migrations.RunSQL.noop)]
