import secrets

import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_consolidation", "0006_sources_of_versions"),
        ("hindsight_memory", "0027_rows_of_the_first_release"),
    ]

    operations = [
        migrations.CreateModel(
            name="Pause",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.UUIDField(help_text="Of the person's tags.")),
                (
                    "bank",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="hindsight_memory.bank",
                    ),
                ),
            ],
            options={
                "db_table": "hindsight_pause",
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(fields=("bank", "digest"), name="hindsight_pause_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="SeenChat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.UUIDField(help_text="Of the document id.")),
                ("salt", models.CharField(default=secrets.token_hex, max_length=64)),
                (
                    "ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(),
                        default=list,
                        help_text="A digest of each message's id, or 0.",
                        size=None,
                    ),
                ),
                (
                    "texts",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(),
                        default=list,
                        help_text="A digest of each message's words.",
                        size=None,
                    ),
                ),
                (
                    "bank",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="hindsight_memory.bank",
                    ),
                ),
            ],
            options={
                "db_table": "hindsight_seen_chat",
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(fields=("bank", "digest"), name="hindsight_seen_chat_once")
                ],
            },
        ),
        migrations.RunSQL(
            [
                f"ALTER TABLE {table} ADD CONSTRAINT {table}_bank_id_cascade"
                " FOREIGN KEY (bank_id) REFERENCES hindsight_bank (id) ON DELETE CASCADE"
                for table in ("hindsight_pause", "hindsight_seen_chat")
            ],
            migrations.RunSQL.noop,
        ),
    ]
