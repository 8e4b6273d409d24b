"""An empty list in a tag group matches no tagged unit. Models that it let see everyone are built again."""

from django.db import migrations

SCOPES = """
CREATE OR REPLACE FUNCTION hindsight_tags_match(tags varchar[], wanted varchar[], mode text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN mode = 'exact' THEN tags @> wanted AND tags <@ wanted
        WHEN cardinality(tags) = 0 THEN mode IN ('any', 'all')
        WHEN mode IN ('any', 'any_strict') OR cardinality(wanted) = 0 THEN tags && wanted
        ELSE tags @> wanted
    END
$$;

CREATE OR REPLACE FUNCTION hindsight_scope_matches(
    tags varchar[], fact_type varchar, wanted varchar[], mode varchar, groups jsonb, types varchar[]
) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT (cardinality(types) = 0 OR fact_type = ANY(types))
        AND (cardinality(wanted) = 0 AND mode <> 'exact' OR hindsight_tags_match(tags, wanted, mode))
        AND (jsonb_typeof(groups) <> 'array' OR groups = '[]'
            OR hindsight_group_matches(tags, jsonb_build_object('and', groups)))
$$;
"""
REBUILD = """
UPDATE hindsight_mental_model SET seen_revision = NULL
WHERE jsonb_path_exists(tag_groups, 'strict $.** ? (@.tags.size() == 0 && @.match != "exact")')
"""


class Migration(migrations.Migration):
    dependencies = [("hindsight_consolidation", "0004_knowledge_pages")]

    operations = [migrations.RunSQL([SCOPES, REBUILD], migrations.RunSQL.noop)]
