import django.db.models.deletion
from django.db import migrations, models

NOTE_DELETIONS = """
ALTER TABLE hindsight_deleted_document ADD CONSTRAINT hindsight_deleted_document_bank_id_cascade
    FOREIGN KEY (bank_id) REFERENCES hindsight_bank (id) ON DELETE CASCADE;

-- A bank that is being deleted has no row left to join, and is skipped.
CREATE FUNCTION hindsight_documents_removed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO hindsight_deleted_document (bank_id, digest)
    SELECT bank_id, left(encode(sha256(convert_to(external_id, 'UTF8')), 'hex'), 32)::uuid
    FROM documents JOIN hindsight_bank ON hindsight_bank.id = bank_id
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
CREATE TRIGGER hindsight_removed AFTER DELETE ON hindsight_document REFERENCING OLD TABLE AS documents
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_documents_removed();
"""


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_memory", "0008_strategies_and_aliases"),
    ]

    operations = [
        migrations.CreateModel(
            name="DeletedDocument",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.UUIDField(help_text="Of the document id.")),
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
                "db_table": "hindsight_deleted_document",
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(fields=("bank", "digest"), name="hindsight_deleted_once")
                ],
            },
        ),
        migrations.RunSQL([NOTE_DELETIONS], ["DROP FUNCTION hindsight_documents_removed CASCADE"]),
    ]
