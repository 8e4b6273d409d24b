import django.contrib.postgres.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_consolidation", "0005_empty_tag_lists"),
    ]

    operations = [
        migrations.AddField(
            model_name="mentalmodel",
            name="first_said_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="mentalmodel",
            name="origins",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(max_length=32),
                db_default=[],
                default=list,
                editable=False,
                help_text="Digests of their document ids and tags.",
                size=None,
            ),
        ),
        migrations.AddField(
            model_name="mentalmodel",
            name="sources",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.UUIDField(),
                editable=False,
                help_text="The facts behind its evidence, if known.",
                null=True,
                size=None,
            ),
        ),
        migrations.AddField(
            model_name="mentalmodelhistory",
            name="first_said_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="mentalmodelhistory",
            name="origins",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(max_length=32),
                db_default=[],
                default=list,
                editable=False,
                help_text="Digests of their document ids and tags.",
                size=None,
            ),
        ),
        migrations.AddField(
            model_name="mentalmodelhistory",
            name="sources",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.UUIDField(),
                editable=False,
                help_text="The facts behind its evidence, if known.",
                null=True,
                size=None,
            ),
        ),
    ]
