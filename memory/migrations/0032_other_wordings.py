"""With an LLM, a passage's own unit and its facts say the same, so a host's raw write to one reaches the other.

Our own writes set `hindsight.both_wordings`, and see to that themselves.
"""

from django.db import migrations

RAW = "pg_trigger_depth() = 0 AND current_setting('hindsight.both_wordings', true) IS DISTINCT FROM 'on'"
SQL = f"""
CREATE FUNCTION hindsight_wordings_removed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    WITH others AS (
        DELETE FROM hindsight_unit WHERE id = ANY(ARRAY(
            SELECT other.id FROM units gone, LATERAL (
                SELECT id FROM hindsight_unit
                WHERE passage_id = gone.passage_id AND search_only <> gone.search_only OFFSET 0
            ) other
        )) RETURNING passage_id
    )
    UPDATE hindsight_passage SET corrected = true WHERE id = ANY(ARRAY(SELECT passage_id FROM others));
    RETURN NULL;
END $$;
CREATE TRIGGER hindsight_wordings_removed AFTER DELETE ON hindsight_unit REFERENCING OLD TABLE AS units
    FOR EACH STATEMENT WHEN ({RAW}) EXECUTE FUNCTION hindsight_wordings_removed();

CREATE FUNCTION hindsight_wordings_edited() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    edited uuid[] := ARRAY(SELECT id FROM (
        SELECT id, text, tags, invalidated_at IS NULL FROM new_units WHERE NOT erasing
        EXCEPT SELECT id, text, tags, invalidated_at IS NULL FROM old_units
    ) changed);
    reworded uuid[];
    passages uuid[];
    hidden text := 'Another wording of it is hidden.';
BEGIN
    IF cardinality(edited) = 0 THEN RETURN NULL; END IF;
    reworded := ARRAY(SELECT id FROM (SELECT id, text FROM new_units EXCEPT SELECT id, text FROM old_units) c);
    WITH pairs AS (
        SELECT other.id, n.invalidated_at IS NOT NULL AS hides,
            (n.id IN (SELECT unnest(reworded))) IS TRUE
                OR NOT (other.tags <@ (n.tags || other.label_tags) AND n.tags <@ (other.tags || n.label_tags))
                AS corrects
        FROM unnest(edited) e (id),
            LATERAL (SELECT * FROM hindsight_unit WHERE id = e.id OFFSET 0) n,
            LATERAL (
                SELECT * FROM hindsight_unit WHERE passage_id = n.passage_id AND search_only <> n.search_only
                    AND (invalidated_at IS NULL OR invalidation_reason = hidden) OFFSET 0
            ) other
        WHERE (other.id IN (SELECT unnest(edited))) IS NOT TRUE
    ), fates AS (
        SELECT id, bool_or(corrects) AS corrects, bool_or(hides) AS hides FROM pairs GROUP BY id
    ), written AS (
        UPDATE hindsight_unit u SET
            invalidated_at = CASE WHEN corrects OR hides THEN statement_timestamp() END,
            invalidation_reason = CASE
                WHEN corrects THEN 'Another wording of it was corrected.' WHEN hides THEN hidden ELSE '' END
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
CREATE TRIGGER hindsight_wordings_edited AFTER UPDATE ON hindsight_unit
    REFERENCING OLD TABLE AS old_units NEW TABLE AS new_units
    FOR EACH STATEMENT WHEN ({RAW}) EXECUTE FUNCTION hindsight_wordings_edited();
"""
UNDO = "DROP FUNCTION hindsight_wordings_removed, hindsight_wordings_edited CASCADE"


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_memory", "0031_events_by_time_and_filter"),
    ]

    operations = [migrations.RunSQL(SQL, UNDO)]
