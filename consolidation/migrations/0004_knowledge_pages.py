import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_consolidation", "0003_admin_pages"),
        ("hindsight_memory", "0008_strategies_and_aliases"),
    ]

    operations = [
        migrations.CreateModel(
            name="KnowledgeNode",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("name", models.CharField(max_length=256)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "bank",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="knowledge_nodes",
                        to="hindsight_memory.bank",
                    ),
                ),
                (
                    "mental_model",
                    models.OneToOneField(
                        db_constraint=False,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="page",
                        to="hindsight_consolidation.mentalmodel",
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="children",
                        to="hindsight_consolidation.knowledgenode",
                        verbose_name="folder",
                    ),
                ),
            ],
            options={
                "verbose_name": "knowledge page",
                "db_table": "hindsight_knowledge_node",
                "constraints": [
                    models.UniqueConstraint(
                        fields=("bank", "parent", "name"),
                        name="hindsight_node_name_once",
                        nulls_distinct=False,
                    ),
                ],
            },
        ),
        migrations.RunSQL(
            """
            ALTER TABLE hindsight_knowledge_node
                ADD CONSTRAINT hindsight_knowledge_node_bank_id_cascade
                    FOREIGN KEY (bank_id) REFERENCES hindsight_bank (id) ON DELETE CASCADE,
                ADD CONSTRAINT hindsight_knowledge_node_mental_model_id_cascade
                    FOREIGN KEY (mental_model_id) REFERENCES hindsight_mental_model (id) ON DELETE CASCADE,
                ADD CONSTRAINT hindsight_knowledge_node_parent_id_cascade
                    FOREIGN KEY (parent_id) REFERENCES hindsight_knowledge_node (id) ON DELETE CASCADE
            """,
            "ALTER TABLE hindsight_knowledge_node DROP CONSTRAINT hindsight_knowledge_node_parent_id_cascade",
        ),
    ]
