"""What PostgreSQL enforces, so that it survives a host's `QuerySet.update()` and `.delete()`."""

from django.db import migrations

CASCADES = [
    ("bank_counter", "bank_id", "bank"),
    ("scope_revision", "bank_id", "bank"),
    ("document", "bank_id", "bank"),
    ("passage", "bank_id", "bank"),
    ("passage", "document_id", "document"),
    ("unit", "bank_id", "bank"),
    ("unit", "document_id", "document"),
    ("unit", "passage_id", "passage"),
    ("observation_source", "observation_id", "unit"),
    ("observation_source", "fact_id", "unit"),
    ("observation_history", "observation_id", "unit"),
    ("entity", "bank_id", "bank"),
    ("mention", "unit_id", "unit"),
    ("mention", "entity_id", "entity"),
    ("causal_link", "cause_id", "unit"),
    ("causal_link", "effect_id", "unit"),
    ("embedding", "unit_id", "unit"),
    ("embedding", "space_id", "embedding_space"),
    ("unit_terms", "unit_id", "unit"),
    ("unit_terms", "bank_id", "bank"),
    ("term_count", "bank_id", "bank"),
    ("operation", "bank_id", "bank"),
]


def claim(row: str) -> str:
    """The columns that an observation's truth rests on."""
    columns = (
        "bank_id text fact_type context tags observation_scopes "
        "mentioned_at occurred_start occurred_end invalidated_at"
    )
    return f"({', '.join(f'{row}.{column}' for column in columns.split())})"


REVISIONS = f"""
CREATE FUNCTION hindsight_tag_set(tags varchar[]) RETURNS varchar[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(SELECT DISTINCT tag COLLATE "C" FROM unnest(tags) tag ORDER BY 1)
$$;

CREATE TYPE hindsight_change AS (bank_id varchar, tags varchar[], fact_type varchar, kind text, units bigint);

-- The bank's lock is held until commit, so revisions become visible in order. A bank that is being
-- deleted has no row left to join, and is skipped.
CREATE FUNCTION hindsight_bump(changes hindsight_change[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF cardinality(changes) = 0 THEN RETURN; END IF;
    WITH banks AS (
        SELECT id FROM hindsight_bank WHERE id = ANY(ARRAY(SELECT c.bank_id FROM unnest(changes) c))
        ORDER BY id FOR NO KEY UPDATE
    ), bumped AS (
        INSERT INTO hindsight_bank_counter AS counter (bank_id, revision) SELECT id, 1 FROM banks
        ON CONFLICT (bank_id) DO UPDATE SET revision = counter.revision + 1
        RETURNING bank_id, revision
    ), scopes AS (
        SELECT bank_id, hindsight_tag_set(tags) AS tags, fact_type, sum(units) AS units, array_agg(kind) AS kinds
        FROM unnest(changes) GROUP BY 1, 2, 3
    )
    INSERT INTO hindsight_scope_revision AS known (
        bank_id, tags, fact_type, digest, units, revision,
        added_revision, edited_revision, removed_revision, changed_at
    )
    SELECT bank_id, tags, fact_type,
        left(encode(sha256(convert_to(fact_type || tags::text, 'UTF8')), 'hex'), 32)::uuid, units, revision,
        revision * ('added' = ANY(kinds))::int, revision * ('edited' = ANY(kinds))::int,
        revision * ('removed' = ANY(kinds))::int, clock_timestamp()
    FROM scopes JOIN bumped USING (bank_id)
    ON CONFLICT (bank_id, digest) DO UPDATE SET
        units = known.units + excluded.units,
        revision = excluded.revision,
        added_revision = greatest(known.added_revision, excluded.added_revision),
        edited_revision = greatest(known.edited_revision, excluded.edited_revision),
        removed_revision = greatest(known.removed_revision, excluded.removed_revision),
        changed_at = excluded.changed_at;
END $$;

CREATE FUNCTION hindsight_units_came_or_went() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM hindsight_bump(ARRAY(
        SELECT (bank_id, tags, fact_type, TG_ARGV[0], count(*) * TG_ARGV[1]::int)::hindsight_change
        FROM units GROUP BY bank_id, tags, fact_type
    ));
    RETURN NULL;
END $$;
CREATE TRIGGER hindsight_added AFTER INSERT ON hindsight_unit REFERENCING NEW TABLE AS units
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_units_came_or_went('added', '1');
CREATE TRIGGER hindsight_removed AFTER DELETE ON hindsight_unit REFERENCING OLD TABLE AS units
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_units_came_or_went('removed', '-1');

-- The only row trigger: a statement trigger cannot amend the row that is being written.
CREATE FUNCTION hindsight_unit_edited() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF (OLD.fact_type = 'observation') <> (NEW.fact_type = 'observation') THEN
        RAISE check_violation USING MESSAGE = 'A fact cannot become an observation, nor the reverse.';
    END IF;
    NEW.updated_at := statement_timestamp();
    IF (OLD.bank_id, OLD.text, OLD.context, OLD.occurred_start)
        IS DISTINCT FROM (NEW.bank_id, NEW.text, NEW.context, NEW.occurred_start) THEN
        NEW.indexed := false;
    END IF;
    IF NEW.fact_type <> 'observation' THEN
        IF OLD.text <> NEW.text THEN NEW.edited_at := statement_timestamp(); END IF;
        NEW.consolidated_at := NULL;
        NEW.consolidation_failed_at := NULL;
        NEW.consolidation_error := '';
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER hindsight_edited BEFORE UPDATE ON hindsight_unit FOR EACH ROW
    WHEN ({claim("OLD")} IS DISTINCT FROM {claim("NEW")}) EXECUTE FUNCTION hindsight_unit_edited();

-- Old and new rows are paired by set operations, which hash. A cached plan for a join of the two
-- transition tables can be a nested loop, and quadratic.
CREATE FUNCTION hindsight_units_updated() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    touched uuid[] := ARRAY(SELECT id FROM (
        SELECT id, {claim("n")[1:-1]}, metadata, proof_count FROM new_units n
        EXCEPT SELECT id, {claim("o")[1:-1]}, metadata, proof_count FROM old_units o
    ) changed);
BEGIN
    IF cardinality(touched) = 0 THEN RETURN NULL; END IF;
    PERFORM hindsight_bump(ARRAY(
        SELECT (bank_id, tags, fact_type, kind, sum(units))::hindsight_change FROM (
            SELECT id, bank_id, tags, fact_type, 'edited' AS kind, -1 AS units FROM old_units
            UNION ALL
            SELECT id, bank_id, tags, fact_type,
                CASE WHEN invalidated_at IS NULL THEN 'edited' ELSE 'removed' END, 1 FROM new_units
        ) sides WHERE (id IN (SELECT unnest(touched))) IS TRUE GROUP BY bank_id, tags, fact_type, kind
    ));
    DELETE FROM hindsight_observation_source WHERE fact_id = ANY(ARRAY(SELECT id FROM (
        SELECT id, {claim("n")[1:-1]} FROM new_units n
        EXCEPT SELECT id, {claim("o")[1:-1]} FROM old_units o
    ) edited));
    RETURN NULL;
END $$;
CREATE TRIGGER hindsight_updated AFTER UPDATE ON hindsight_unit
    REFERENCING OLD TABLE AS old_units NEW TABLE AS new_units
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_units_updated();
"""

PROVENANCE = """
CREATE FUNCTION hindsight_sources_added() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE hindsight_unit u
    SET proof_count = (SELECT count(*) FROM hindsight_observation_source WHERE observation_id = u.id)
    WHERE id = ANY(ARRAY(SELECT DISTINCT observation_id FROM links));
    RETURN NULL;
END $$;
CREATE TRIGGER hindsight_added AFTER INSERT ON hindsight_observation_source REFERENCING NEW TABLE AS links
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_sources_added();

-- Deleting the observation removes its other links, which brings their facts here in turn.
CREATE FUNCTION hindsight_sources_removed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM links) THEN RETURN NULL; END IF;
    DELETE FROM hindsight_unit
    WHERE id = ANY(ARRAY(SELECT DISTINCT observation_id FROM links)) AND fact_type = 'observation';
    UPDATE hindsight_unit u SET consolidated_at = NULL
    WHERE id = ANY(ARRAY(SELECT DISTINCT fact_id FROM links)) AND consolidated_at IS NOT NULL
        AND EXISTS (SELECT FROM hindsight_bank WHERE id = u.bank_id);
    RETURN NULL;
END $$;
CREATE TRIGGER hindsight_removed AFTER DELETE ON hindsight_observation_source REFERENCING OLD TABLE AS links
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_sources_removed();

CREATE FUNCTION hindsight_mentions_removed() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    named uuid[] := ARRAY(SELECT DISTINCT entity_id FROM mentions);
BEGIN
    IF cardinality(named) = 0 THEN RETURN NULL; END IF;
    PERFORM FROM hindsight_bank WHERE id = ANY(ARRAY(SELECT bank_id FROM hindsight_entity WHERE id = ANY(named)))
        ORDER BY id FOR NO KEY UPDATE;
    DELETE FROM hindsight_entity e
    WHERE id = ANY(named) AND (SELECT 1 FROM hindsight_mention WHERE entity_id = e.id LIMIT 1) IS NULL;
    RETURN NULL;
END $$;
CREATE TRIGGER hindsight_removed AFTER DELETE ON hindsight_mention REFERENCING OLD TABLE AS mentions
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_mentions_removed();
"""

KEYWORDS = """
CREATE FUNCTION hindsight_count_terms() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    sign int := TG_ARGV[0]::int;
    bank varchar;
BEGIN
    FOR bank IN
        SELECT id FROM hindsight_bank WHERE id = ANY(ARRAY(SELECT DISTINCT bank_id FROM entries))
        ORDER BY id FOR NO KEY UPDATE
    LOOP
        UPDATE hindsight_bank_counter SET (indexed_units, indexed_terms) = (
            SELECT indexed_units + sign * count(*), indexed_terms + sign * sum(cardinality(terms))
            FROM entries WHERE bank_id = bank
        ) WHERE bank_id = bank;
        INSERT INTO hindsight_term_count AS known (bank_id, term, units)
        SELECT bank, term, sign * count(*)
        FROM (SELECT DISTINCT unit_id, unnest(terms) AS term FROM entries WHERE bank_id = bank) found GROUP BY term
        ON CONFLICT (bank_id, term) DO UPDATE SET units = known.units + excluded.units;
        IF sign < 0 THEN
            DELETE FROM hindsight_term_count WHERE bank_id = bank AND units <= 0
                AND term = ANY(ARRAY(SELECT DISTINCT unnest(terms) FROM entries WHERE bank_id = bank));
        END IF;
    END LOOP;
    RETURN NULL;
END $$;
CREATE TRIGGER hindsight_added AFTER INSERT ON hindsight_unit_terms REFERENCING NEW TABLE AS entries
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_count_terms('1');
CREATE TRIGGER hindsight_removed AFTER DELETE ON hindsight_unit_terms REFERENCING OLD TABLE AS entries
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_count_terms('-1');
"""

# The index of the default model is ready, so that a default install never runs DDL outside migrations.
VECTORS = """
ALTER TABLE hindsight_embedding ALTER vector SET STORAGE MAIN;
CREATE INDEX hindsight_hnsw_1_384 ON hindsight_embedding USING hnsw ((vector::halfvec(384)) halfvec_ip_ops)
    WHERE space_id = 1 AND vector_dims(vector) = 384;
"""

UNDO = """
DROP FUNCTION hindsight_count_terms, hindsight_mentions_removed, hindsight_sources_removed,
    hindsight_sources_added, hindsight_units_updated, hindsight_unit_edited, hindsight_units_came_or_went,
    hindsight_bump, hindsight_tag_set CASCADE;
DROP TYPE hindsight_change;
DROP INDEX IF EXISTS hindsight_hnsw_1_384;
"""


class Migration(migrations.Migration):
    dependencies = [("hindsight_memory", "0001_initial")]

    operations = [
        *(
            migrations.RunSQL(
                f"ALTER TABLE hindsight_{table} ADD CONSTRAINT hindsight_{table}_{column}_cascade "
                f"FOREIGN KEY ({column}) REFERENCES hindsight_{target} (id) ON DELETE CASCADE",
                f"ALTER TABLE hindsight_{table} DROP CONSTRAINT hindsight_{table}_{column}_cascade",
            )
            for table, column, target in CASCADES
        ),
        migrations.RunSQL([REVISIONS, PROVENANCE, KEYWORDS, VECTORS], [UNDO]),
    ]
