from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_memory", "0003_ledger"),
    ]

    operations = [
        migrations.CreateModel(
            name="InFlightOperation",
            fields=[],
            options={
                "verbose_name": "in-flight operation",
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("hindsight_memory.asyncoperation",),
        ),
        migrations.CreateModel(
            name="Overview",
            fields=[],
            options={
                "verbose_name_plural": "overview",
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("hindsight_memory.bank",),
        ),
        migrations.AddIndex(
            model_name="memoryunit",
            index=models.Index(
                condition=models.Q(("invalidated_at__isnull", False)),
                fields=["bank"],
                name="hindsight_unit_invalidated",
            ),
        ),
    ]
