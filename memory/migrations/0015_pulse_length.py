from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_memory", "0014_passage_key"),
    ]

    operations = [
        migrations.AddField(
            model_name="workerpulse",
            name="lasts_seconds",
            field=models.PositiveIntegerField(db_default=150),
        ),
    ]
