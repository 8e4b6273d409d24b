"""Cascades, and the tag rules of `memory.scope` for filters that are stored in rows."""

from django.db import migrations

CASCADES = [
    ("mental_model", "bank_id", "bank"),
    ("mental_model_history", "mental_model_id", "mental_model"),
    ("directive", "bank_id", "bank"),
]

SCOPES = """
CREATE FUNCTION hindsight_tags_match(tags varchar[], wanted varchar[], mode text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN mode = 'exact' THEN tags @> wanted AND tags <@ wanted
        WHEN cardinality(wanted) = 0 THEN true
        WHEN cardinality(tags) = 0 THEN mode IN ('any', 'all')
        WHEN mode IN ('any', 'any_strict') THEN tags && wanted
        ELSE tags @> wanted
    END
$$;

-- Paths never raise, so one malformed row that was written around the API cannot stop every bank's sweep.
CREATE FUNCTION hindsight_group_matches(tags varchar[], node jsonb) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF jsonb_typeof(node) IS DISTINCT FROM 'object' THEN
        RETURN false;
    ELSIF node ? 'tags' THEN
        RETURN hindsight_tags_match(
            tags, ARRAY(SELECT jsonb_path_query(node, '$.tags[*]') #>> '{}')::varchar[],
            coalesce(node ->> 'match', 'any_strict')
        );
    ELSIF node ? 'not' THEN
        RETURN NOT hindsight_group_matches(tags, node -> 'not');
    ELSIF node ? 'or' THEN
        RETURN EXISTS (SELECT FROM jsonb_path_query(node, '$.or[*]') n WHERE hindsight_group_matches(tags, n));
    END IF;
    RETURN NOT EXISTS (
        SELECT FROM jsonb_path_query(node, '$.and[*]') n WHERE NOT hindsight_group_matches(tags, n)
    );
END $$;

CREATE FUNCTION hindsight_scope_matches(
    tags varchar[], fact_type varchar, wanted varchar[], mode varchar, groups jsonb, types varchar[]
) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT (cardinality(types) = 0 OR fact_type = ANY(types))
        AND hindsight_tags_match(tags, wanted, mode)
        AND (jsonb_typeof(groups) <> 'array' OR groups = '[]'
            OR hindsight_group_matches(tags, jsonb_build_object('and', groups)))
$$;
"""


class Migration(migrations.Migration):
    dependencies = [("hindsight_consolidation", "0001_initial")]

    operations = [
        *(
            migrations.RunSQL(
                f"ALTER TABLE hindsight_{table} ADD CONSTRAINT hindsight_{table}_{column}_cascade "
                f"FOREIGN KEY ({column}) REFERENCES hindsight_{target} (id) ON DELETE CASCADE",
                f"ALTER TABLE hindsight_{table} DROP CONSTRAINT hindsight_{table}_{column}_cascade",
            )
            for table, column, target in CASCADES
        ),
        migrations.RunSQL(
            [SCOPES], ["DROP FUNCTION hindsight_scope_matches, hindsight_group_matches, hindsight_tags_match"]
        ),
    ]
