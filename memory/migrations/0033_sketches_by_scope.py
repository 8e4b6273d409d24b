"""Keeps the sketches of one bank and tag set together, so that recall reads a scope from one index alone.

The model leaves `tag_set_key` out: only recall's own SQL reads it, and nothing may write it.
"""

from django.db import migrations

FORWARD = """
ALTER TABLE hindsight_unit
    ADD tag_set_key bigint GENERATED ALWAYS AS (hash_array_extended(hindsight_tag_set(tags), 0)) STORED;
CREATE INDEX hindsight_unit_sketches ON hindsight_unit (bank_id, tag_set_key)
    INCLUDE (id, fact_type, personal, mentioned_at, occurred_start, sketch) WHERE invalidated_at IS NULL;
CREATE INDEX hindsight_unit_unsketched ON hindsight_unit (bank_id) WHERE sketch IS NULL;
ANALYZE hindsight_unit;
"""
BACKWARD = "DROP INDEX hindsight_unit_unsketched; ALTER TABLE hindsight_unit DROP tag_set_key"


class Migration(migrations.Migration):
    dependencies = [("hindsight_memory", "0032_other_wordings")]

    operations = [migrations.RunSQL(FORWARD, BACKWARD)]
