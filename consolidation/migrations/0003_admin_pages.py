from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_consolidation", "0002_rules"),
    ]

    operations = [
        migrations.CreateModel(
            name="StaleMentalModel",
            fields=[],
            options={
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("hindsight_consolidation.mentalmodel",),
        ),
    ]
