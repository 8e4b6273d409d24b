"""Following the host's models. `memory.host.triggers` puts the function on their tables."""

from django.db import migrations, models

# Arguments: the followed model's label, the path to this table's model ('' for its own), the key column,
# and for a parent the watched columns. No column is named in the trigger itself, so the host can alter any.
FOLLOW = """
CREATE FUNCTION hindsight_follow() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    label text := TG_ARGV[0];
    parent_path text := TG_ARGV[1];
    key_column text := TG_ARGV[2];
    watched text;
    keys text[];
BEGIN
    IF to_regclass('hindsight_event') IS NULL OR to_regclass('hindsight_followed_row') IS NULL
    OR NOT TG_ARGV[2:] <@ ARRAY(
        SELECT attname::text FROM pg_attribute WHERE attrelid = TG_RELID AND NOT attisdropped
    ) THEN
        RETURN NULL;  -- `migrate` replaces the triggers of a table whose columns it has changed.
    ELSIF TG_OP = 'TRUNCATE' THEN
        keys := ARRAY(SELECT key FROM hindsight_followed_row WHERE model = label AND path = '');
    ELSIF parent_path <> '' THEN
        SELECT string_agg(format('%I::text', name), ', ') INTO watched FROM unnest(TG_ARGV[2:]) name;
        EXECUTE format(
            'SELECT array_agg(%I) FROM (SELECT %2$s FROM new_rows EXCEPT SELECT %2$s FROM old_rows) changed',
            key_column, watched
        ) INTO keys;
    ELSE
        EXECUTE format('SELECT array_agg(key) FROM (' || CASE TG_OP
            WHEN 'INSERT' THEN 'SELECT %1$I::text FROM new_rows'
            WHEN 'DELETE' THEN 'SELECT %1$I::text FROM old_rows'
            ELSE 'SELECT %1$I::text FROM new_rows UNION SELECT %1$I::text FROM old_rows'
        END || ') changed (key)', key_column) INTO keys;
    END IF;

    INSERT INTO hindsight_followed_row (model, path, key, due_at)
    SELECT label, parent_path, key, statement_timestamp() FROM unnest(keys) key ORDER BY key
    ON CONFLICT (model, path, key) DO UPDATE SET due_at = excluded.due_at;

    IF TG_OP IN ('DELETE', 'TRUNCATE') THEN
        -- The documents leave recall with their rows. A worker then erases what was derived from them.
        PERFORM FROM hindsight_bank WHERE id IN (
            SELECT bank_id FROM hindsight_followed_row WHERE model = label AND path = '' AND key = ANY(keys)
        ) ORDER BY id FOR NO KEY UPDATE;
        WITH gone AS (
            UPDATE hindsight_followed_row SET digest = '' WHERE model = label AND path = '' AND key = ANY(keys)
            RETURNING bank_id, model || ':' || key AS external_id
        ), deleted AS (
            DELETE FROM hindsight_document WHERE (bank_id, external_id) IN (SELECT * FROM gone)
            RETURNING id, bank_id, external_id
        )
        INSERT INTO hindsight_event (id, bank_id, document_id, action, actor, transport, details)
        SELECT gen_random_uuid(), bank_id, external_id, 'delete', '', 'database', jsonb_build_object(
            'change', 'document_deleted',
            'facts_removed', (SELECT count(*) FROM hindsight_unit WHERE document_id = deleted.id)
        ) FROM deleted;
    END IF;
    RETURN NULL;
END $$;

-- It runs with its owner's rights, so that any role which may write the host's table still can.
REVOKE EXECUTE ON FUNCTION hindsight_follow() FROM PUBLIC;
DO $$ BEGIN
    EXECUTE format('ALTER FUNCTION hindsight_follow() SET search_path = %I, pg_temp', current_schema());
END $$;
"""


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_memory", "0009_deleted_documents"),
    ]

    operations = [
        migrations.CreateModel(
            name="FollowedRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.TextField(help_text="The label of the followed model, in lower case.")),
                (
                    "path",
                    models.TextField(
                        db_default="", help_text="If set, this stands for a parent that changed."
                    ),
                ),
                ("key", models.TextField(help_text="The row's primary key.")),
                (
                    "due_at",
                    models.DateTimeField(help_text="When a worker should read the row again.", null=True),
                ),
                (
                    "bank_id",
                    models.TextField(db_default="", help_text="Where its document is. Empty if it has none."),
                ),
                (
                    "digest",
                    models.TextField(db_default="", help_text="A hash of what was last queued for it."),
                ),
                ("queued_at", models.DateTimeField(null=True)),
                (
                    "forgotten",
                    models.BooleanField(
                        db_default=False, help_text="It stays out of memory until it changes."
                    ),
                ),
                ("error", models.TextField(db_default="")),
            ],
            options={
                "db_table": "hindsight_followed_row",
                "default_permissions": (),
                "indexes": [
                    models.Index(
                        condition=models.Q(("due_at__isnull", False)),
                        fields=["due_at"],
                        name="hindsight_followed_due",
                    ),
                    models.Index(
                        condition=models.Q(("error", ""), _negated=True),
                        fields=["model"],
                        name="hindsight_followed_failing",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("model", "path", "key"), name="hindsight_followed_once")
                ],
            },
        ),
        migrations.RunSQL([FOLLOW], ["DROP FUNCTION hindsight_follow CASCADE"]),
    ]
