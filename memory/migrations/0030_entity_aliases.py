import django.core.validators
from django.db import migrations, models

# Of a name that was merged away only the key was kept, which is in lower case.
EARLIER_MERGES = """
UPDATE hindsight_entity SET aliases = merged.names FROM (
    SELECT entity_id, jsonb_object_agg(named_as, initcap(named_as)) AS names
    FROM hindsight_mention WHERE named_as <> '' GROUP BY entity_id
) merged WHERE id = entity_id
"""


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_memory", "0029_conversations_of_rows"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="mention",
            name="hindsight_mention_merged",
        ),
        migrations.AddField(
            model_name="entity",
            name="aliases",
            field=models.JSONField(
                db_default={},
                default=dict,
                editable=False,
                help_text="The names that were merged into it, by their keys.",
            ),
        ),
        migrations.AddField(
            model_name="mention",
            name="opening",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="The name only opens a sentence, so recall counts it only once its entity has been merged.",
            ),
        ),
        migrations.AlterField(
            model_name="bank",
            name="id",
            field=models.CharField(
                max_length=256,
                primary_key=True,
                serialize=False,
                validators=[
                    django.core.validators.RegexValidator(
                        "\\A(?!\\s)[^/\\x00-\\x1f\\x7f\\ud800-\\udfff]+(?<!\\s)\\Z",
                        "A bank id holds no slash or control character, and no space at either end.",
                    ),
                    django.core.validators.RegexValidator(
                        "\\A\\.\\.?\\Z",
                        "A bank id cannot be “.” or “..”, which no web address can hold.",
                        inverse_match=True,
                    ),
                ],
            ),
        ),
        migrations.AlterField(
            model_name="bankalias",
            name="alias",
            field=models.CharField(
                max_length=256,
                unique=True,
                validators=[
                    django.core.validators.RegexValidator(
                        "\\A(?!\\s)[^/\\x00-\\x1f\\x7f\\ud800-\\udfff]+(?<!\\s)\\Z",
                        "A bank id holds no slash or control character, and no space at either end.",
                    ),
                    django.core.validators.RegexValidator(
                        "\\A\\.\\.?\\Z",
                        "A bank id cannot be “.” or “..”, which no web address can hold.",
                        inverse_match=True,
                    ),
                ],
            ),
        ),
        migrations.AddIndex(
            model_name="entity",
            index=models.Index(
                condition=models.Q(("aliases", {}), _negated=True),
                fields=["bank"],
                name="hindsight_entity_merged",
            ),
        ),
        migrations.RunSQL(EARLIER_MERGES, migrations.RunSQL.noop),
    ]
