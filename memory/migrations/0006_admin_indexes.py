import django.db.models.functions.comparison
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_memory", "0005_token_signs"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="memoryunit",
            index=models.Index(
                django.db.models.functions.comparison.Coalesce("occurred_start", "mentioned_at"),
                name="hindsight_unit_when",
            ),
        ),
        migrations.AddIndex(
            model_name="memoryunit",
            index=models.Index(
                condition=models.Q(("fact_type", "experience")),
                fields=["created_at"],
                name="hindsight_unit_experience",
            ),
        ),
    ]
