import django.contrib.postgres.fields
import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_memory", "0007_operation_types_from_kinds"),
    ]

    operations = [
        migrations.CreateModel(
            name="BankAlias",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "alias",
                    models.CharField(
                        max_length=256,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A(?!\\s)[^/\\x00-\\x1f\\x7f\\ud800-\\udfff]+(?<!\\s)\\Z",
                                "A bank id holds no slash or control character, and no space at either end.",
                            )
                        ],
                    ),
                ),
                (
                    "primary",
                    models.BooleanField(
                        default=False, help_text="Clients show it in place of the bank's id."
                    ),
                ),
            ],
            options={
                "db_table": "hindsight_bank_alias",
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="bank",
            name="consolidation_strategies",
            field=models.JSONField(
                blank=True,
                db_default=[],
                default=list,
                help_text="Observation missions for scopes that match a pattern.",
            ),
        ),
        migrations.AddField(
            model_name="bank",
            name="entities_allow_free_form",
            field=models.BooleanField(
                db_default=True,
                default=True,
                help_text="Keep the names that an LLM finds, beside its labels.",
            ),
        ),
        migrations.AddField(
            model_name="bank",
            name="entity_labels",
            field=models.JSONField(
                blank=True,
                db_default=[],
                default=list,
                help_text="Groups of labels that an LLM gives to facts.",
            ),
        ),
        migrations.AddField(
            model_name="bank",
            name="http_options",
            field=models.JSONField(
                blank=True,
                db_default={},
                default=dict,
                help_text="Settings that only HTTP and MCP clients set and see.",
            ),
        ),
        migrations.AddField(
            model_name="bank",
            name="retain_chunk_size",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="Characters that an LLM reads in one call. Empty means about 4,000.",
                null=True,
                validators=[django.core.validators.MinValueValidator(1)],
            ),
        ),
        migrations.AddField(
            model_name="bank",
            name="retain_custom_instructions",
            field=models.TextField(
                blank=True, db_default="", default="", help_text="What an LLM follows in the custom mode."
            ),
        ),
        migrations.AddField(
            model_name="bank",
            name="retain_default_strategy",
            field=models.CharField(
                blank=True, db_default="", default="", help_text="For items that name none.", max_length=100
            ),
        ),
        migrations.AddField(
            model_name="bank",
            name="retain_strategies",
            field=models.JSONField(
                blank=True,
                db_default={},
                default=dict,
                help_text="Named sets of these settings, which an item may choose.",
            ),
        ),
        migrations.AddField(
            model_name="memoryunit",
            name="label_tags",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(max_length=256),
                blank=True,
                db_default=[],
                default=list,
                editable=False,
                help_text="Those of its tags that an LLM gave it, and not its passage.",
                size=None,
            ),
        ),
        migrations.AddField(
            model_name="mention",
            name="named_as",
            field=models.CharField(
                db_default="",
                default="",
                help_text="After a merge, the key of the name that the unit uses.",
                max_length=200,
            ),
        ),
        migrations.AlterField(
            model_name="bank",
            name="extraction_mode",
            field=models.CharField(
                choices=[
                    ("facts", "Extract facts when an LLM is set"),
                    ("verbose", "Extract facts with their details and reasons"),
                    ("custom", "Extract facts as the custom instructions say"),
                    ("verbatim", "Keep passages verbatim"),
                ],
                default="facts",
                max_length=16,
            ),
        ),
        migrations.AddIndex(
            model_name="mention",
            index=models.Index(
                condition=models.Q(("named_as", ""), _negated=True),
                fields=["named_as"],
                name="hindsight_mention_merged",
            ),
        ),
        migrations.AddField(
            model_name="bankalias",
            name="bank",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="aliases",
                to="hindsight_memory.bank",
            ),
        ),
        migrations.AddConstraint(
            model_name="bankalias",
            constraint=models.UniqueConstraint(
                condition=models.Q(("primary", True)), fields=("bank",), name="hindsight_one_primary_alias"
            ),
        ),
        migrations.RunSQL(
            "ALTER TABLE hindsight_bank_alias ADD CONSTRAINT hindsight_bank_alias_bank_id_cascade "
            "FOREIGN KEY (bank_id) REFERENCES hindsight_bank (id) ON DELETE CASCADE",
            migrations.RunSQL.noop,
        ),
    ]
