"""Give what the first release stored the values that later rows have, so that no code has to tell them apart."""

from django.db import migrations

ROLES = """
UPDATE hindsight_passage SET role = named.role FROM (VALUES
    ('user', ARRAY['user', 'human']),
    ('assistant', ARRAY['assistant', 'agent', 'ai', 'bot', 'chatgpt']),
    ('system', ARRAY['system']),
    ('tool', ARRAY['tool', 'function', 'tool result', 'tool call', 'toolresult'])
) named (role, speakers) WHERE hindsight_passage.role = '' AND lower(speaker) = ANY(speakers)
"""
# Sent again, its text may be cut differently. What a person has ruled on is then kept as it is.
CORRECTED = """
UPDATE hindsight_passage SET corrected = true WHERE cut_version < 2 AND NOT corrected AND id IN (
    SELECT passage_id FROM hindsight_unit WHERE edited_at IS NOT NULL OR invalidated_at IS NOT NULL
    UNION
    SELECT passage_id FROM hindsight_supersession link JOIN hindsight_unit unit ON unit.id IN (old_id, new_id)
    WHERE decided_by = 'person' OR undone_at IS NOT NULL
)
"""
PAYLOADS = """
UPDATE hindsight_operation SET task_payload = jsonb_set(task_payload, '{documents}', (
    SELECT coalesce(jsonb_agg('{"cut": []}' || jsonb_set(document, '{items}', (
        SELECT coalesce(jsonb_agg(
            '{"speaker": "", "role": "", "fact_type": "", "title": "", "key": "", "strategy": ""}' || item
            ORDER BY place
        ), '[]') FROM jsonb_array_elements(document -> 'items') WITH ORDINALITY items (item, place)
    )) ORDER BY place), '[]')
    FROM jsonb_array_elements(task_payload -> 'documents') WITH ORDINALITY documents (document, place)
)) WHERE operation_type = 'retain' AND task_payload ? 'documents'
"""


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_memory", "0026_event_counts"),
    ]

    operations = [
        migrations.RunSQL([ROLES, CORRECTED, PAYLOADS], migrations.RunSQL.noop),
        migrations.RemoveField(model_name="passage", name="cut_version"),
    ]
