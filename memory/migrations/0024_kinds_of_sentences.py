"""What kind of thing each unit says, and a sketch of its vector. The workers fill them in."""

import pgvector.django.bit
from django.db import migrations, models

# The first release stored a speaker's name and no role.
ROLES = """
UPDATE hindsight_unit SET role = named.role FROM (VALUES
    ('user', ARRAY['user', 'human']),
    ('assistant', ARRAY['assistant', 'agent', 'ai', 'bot', 'chatgpt']),
    ('system', ARRAY['system']),
    ('tool', ARRAY['tool', 'function', 'tool result', 'tool call', 'toolresult'])
) named (role, speakers) WHERE hindsight_unit.role = '' AND lower(speaker) = ANY(speakers)
"""


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_memory", "0023_judged_changes"),
    ]

    operations = [
        migrations.AddField(
            model_name="memoryunit",
            name="personal",
            field=models.SmallIntegerField(
                choices=[(0, "No"), (1, "Event"), (2, "Fact"), (3, "Constraint"), (4, "Instruction")],
                db_default=0,
                default=0,
                editable=False,
            ),
        ),
        migrations.AddField(
            model_name="memoryunit",
            name="sketch",
            field=pgvector.django.bit.BitField(
                editable=False,
                help_text="The signs of its vector in the default model.",
                length=384,
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="unitterms",
            name="sentences",
            field=models.BinaryField(
                help_text="Their places and kinds. Empty until a worker has read it.", null=True
            ),
        ),
        migrations.AddIndex(
            model_name="memoryunit",
            index=models.Index(
                condition=models.Q(("personal__gt", 0)),
                fields=["bank", "personal", "mentioned_at"],
                name="hindsight_unit_personal",
            ),
        ),
        migrations.AddIndex(
            model_name="unitterms",
            index=models.Index(
                condition=models.Q(("sentences", None)), fields=["bank"], name="hindsight_terms_unread"
            ),
        ),
        migrations.RunSQL(ROLES, migrations.RunSQL.noop),
    ]
