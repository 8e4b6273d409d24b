from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_memory", "0028_searchable_passages"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(
                models.F("bank"),
                models.F("metadata__hindsight_conversation"),
                condition=models.Q(("metadata__has_key", "hindsight_conversation")),
                name="hindsight_passage_conversation",
            ),
        ),
    ]
