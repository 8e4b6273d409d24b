from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_memory", "0016_events_and_retention"),
    ]

    operations = [
        migrations.AddField(
            model_name="passage",
            name="corrected",
            field=models.BooleanField(
                db_default=False,
                default=False,
                editable=False,
                help_text="A person changed or deleted a fact of it.",
            ),
        ),
        migrations.AddField(
            model_name="passage",
            name="strategy",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="The retain strategy that it named.",
                max_length=100,
            ),
        ),
    ]
