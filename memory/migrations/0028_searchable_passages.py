"""With an LLM, a passage has a unit of its own beside its facts. The workers add it to earlier passages."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_memory", "0027_rows_of_the_first_release"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="memoryunit",
            name="hindsight_unit_backlog",
        ),
        migrations.RemoveIndex(
            model_name="memoryunit",
            name="hindsight_unit_set_aside",
        ),
        migrations.AddField(
            model_name="memoryunit",
            name="search_only",
            field=models.BooleanField(
                db_default=False,
                default=False,
                editable=False,
                help_text="It is a passage that an LLM reads. The facts drawn from it are consolidated in its place.",
            ),
        ),
        migrations.AddField(
            model_name="passage",
            name="searchable",
            field=models.BooleanField(
                db_default=False,
                default=False,
                editable=False,
                help_text="It has its own unit, or is not to have one.",
            ),
        ),
        migrations.AddIndex(
            model_name="memoryunit",
            index=models.Index(
                condition=models.Q(
                    ("consolidated_at", None),
                    ("fact_type__in", ["world", "experience"]),
                    ("invalidated_at", None),
                    ("search_only", False),
                    ("consolidation_failed_at", None),
                ),
                fields=["bank", "created_at"],
                name="hindsight_unit_backlog",
            ),
        ),
        migrations.AddIndex(
            model_name="memoryunit",
            index=models.Index(
                condition=models.Q(
                    ("consolidated_at", None),
                    ("fact_type__in", ["world", "experience"]),
                    ("invalidated_at", None),
                    ("search_only", False),
                    ("consolidation_failed_at__isnull", False),
                ),
                fields=["bank"],
                name="hindsight_unit_set_aside",
            ),
        ),
        migrations.AddIndex(
            model_name="memoryunit",
            index=models.Index(
                condition=models.Q(("search_only", True)), fields=["bank"], name="hindsight_unit_search_only"
            ),
        ),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(
                condition=models.Q(("searchable", False)), fields=["bank"], name="hindsight_passage_unindexed"
            ),
        ),
    ]
