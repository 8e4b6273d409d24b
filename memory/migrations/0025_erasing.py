"""What keeps erased text out, and links that outlast an edit or the removal of a fact."""

import secrets
from importlib import import_module

import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

ERASING = """
ALTER TABLE hindsight_erased_passages ADD CONSTRAINT hindsight_erased_passages_bank_id_cascade
    FOREIGN KEY (bank_id) REFERENCES hindsight_bank (id) ON DELETE CASCADE;
UPDATE hindsight_unit SET erasing = true, invalidation_reason = ''
WHERE invalidated_at IS NOT NULL AND invalidation_reason ~ '^Being erased by operation [0-9a-f-]{36}[.]$';
-- So that a worker notes the digest of their text.
UPDATE hindsight_followed_row SET due_at = now() WHERE forgotten;
"""

LINKS = """
-- Of links that have just ended: where they led through facts that are gone or invalid, link the two ends.
-- Links between two facts of one key are left to hindsight_link_key.
CREATE FUNCTION hindsight_join_links(ended hindsight_supersession[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM unnest(ended) WHERE decided_by <> 'key') THEN RETURN; END IF;
    WITH RECURSIVE links AS MATERIALIZED (
        SELECT link.*,
            EXISTS (SELECT FROM hindsight_unit WHERE id = old_id AND invalidated_at IS NULL OFFSET 0) AS old_stays,
            EXISTS (SELECT FROM hindsight_unit WHERE id = new_id AND invalidated_at IS NULL OFFSET 0) AS new_stays
        FROM unnest(ended) link
    ), joined AS (
        SELECT old_id, new_id, decided_by, confidence, takes_back, start, "end", new_stays
        FROM links WHERE old_stays AND NOT new_stays
        UNION
        SELECT j.old_id, next.new_id, CASE j.decided_by WHEN 'key' THEN next.decided_by ELSE j.decided_by END,
            j.confidence, next.takes_back, j.start, j."end", next.new_stays
        FROM joined j JOIN links next ON next.old_id = j.new_id AND next.start IS NULL WHERE NOT j.new_stays
    )
    INSERT INTO hindsight_supersession (old_id, new_id, decided_by, confidence, takes_back, start, "end")
    SELECT old_id, new_id, decided_by, confidence, takes_back, start, "end" FROM joined
    WHERE new_stays AND decided_by <> 'key' AND old_id <> new_id
    ON CONFLICT DO NOTHING;
END $$;

CREATE FUNCTION hindsight_links_removed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM hindsight_join_links(ARRAY(SELECT l::hindsight_supersession FROM links l WHERE undone_at IS NULL));
    RETURN NULL;
END $$;
CREATE TRIGGER hindsight_rejoined AFTER DELETE ON hindsight_supersession REFERENCING OLD TABLE AS links
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_links_removed();

-- A person's link outlasts an edit. While its facts could not be linked, it is suspended.
CREATE OR REPLACE FUNCTION hindsight_unlink_edited() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    edited uuid[] := ARRAY(SELECT id FROM (
        SELECT id, bank_id, text, tags, key, mentioned_at, invalidated_at FROM new_units
        EXCEPT SELECT id, bank_id, text, tags, key, mentioned_at, invalidated_at FROM old_units
    ) changed);
    links hindsight_supersession[];
BEGIN
    IF cardinality(edited) = 0 THEN RETURN NULL; END IF;
    links := ARRAY(
        SELECT s FROM hindsight_supersession s
        WHERE (undone_at IS NULL OR suspended) AND (old_id = ANY(edited) OR new_id = ANY(edited))
    );
    DELETE FROM hindsight_possible_change WHERE old_id = ANY(edited) OR new_id = ANY(edited);
    DELETE FROM hindsight_supersession
    WHERE id = ANY(ARRAY(SELECT id FROM unnest(links) WHERE decided_by <> 'person'));
    UPDATE hindsight_supersession s SET suspended = NOT holds, undone_at = CASE WHEN NOT holds THEN now() END
    FROM (
        SELECT link.id, o.bank_id = n.bank_id AND hindsight_owner(o) = hindsight_owner(n)
            AND o.invalidated_at IS NULL AND n.invalidated_at IS NULL
            AND (o.mentioned_at, o.created_at) < (n.mentioned_at, n.created_at) AS holds
        FROM unnest(links) link, hindsight_unit o, hindsight_unit n
        WHERE link.decided_by = 'person' AND o.id = link.old_id AND n.id = link.new_id
    ) judged WHERE s.id = judged.id AND s.suspended = holds;
    PERFORM hindsight_join_links(ARRAY(SELECT l FROM unnest(links) l WHERE undone_at IS NULL));
    PERFORM hindsight_link_key(bank_id, key, hindsight_tag_set(tags), min(mentioned_at))
    FROM (SELECT * FROM old_units UNION ALL SELECT * FROM new_units) sides
    WHERE key <> '' AND (id IN (SELECT unnest(edited))) IS TRUE
    GROUP BY bank_id, key, hindsight_tag_set(tags) ORDER BY bank_id;
    RETURN NULL;
END $$;
"""
EDITS_BEFORE = import_module("memory.migrations.0011_supersession").EDITS
UNDO = "DROP FUNCTION hindsight_links_removed, hindsight_join_links, hindsight_unlink_edited CASCADE"


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_memory", "0024_kinds_of_sentences"),
    ]

    operations = [
        migrations.CreateModel(
            name="ErasedPassages",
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
                    "passages",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(),
                        default=list,
                        help_text="A digest of each.",
                        size=None,
                    ),
                ),
            ],
            options={
                "db_table": "hindsight_erased_passages",
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="followedrow",
            name="text_digest",
            field=models.TextField(db_default="", help_text="The same, of its text alone."),
        ),
        migrations.AddField(
            model_name="memoryunit",
            name="erasing",
            field=models.BooleanField(
                db_default=False,
                default=False,
                editable=False,
                help_text="It is hidden, and an operation erases it.",
            ),
        ),
        migrations.AddField(
            model_name="passage",
            name="original",
            field=models.BigIntegerField(
                editable=False,
                help_text="If a part was erased, the digest of what it said before.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="supersession",
            name="suspended",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="It is undone only until both facts allow it again.",
            ),
        ),
        migrations.AlterField(
            model_name="followedrow",
            name="forgotten",
            field=models.BooleanField(
                db_default=False, help_text="It stays out of memory until its text changes."
            ),
        ),
        migrations.AddIndex(
            model_name="memoryunit",
            index=models.Index(
                condition=models.Q(("erasing", True)), fields=["bank"], name="hindsight_unit_erasing"
            ),
        ),
        migrations.AddField(
            model_name="erasedpassages",
            name="bank",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="hindsight_memory.bank",
            ),
        ),
        migrations.AddConstraint(
            model_name="erasedpassages",
            constraint=models.UniqueConstraint(fields=("bank", "digest"), name="hindsight_erased_once"),
        ),
        migrations.RunSQL([ERASING, LINKS], [UNDO, EDITS_BEFORE]),
    ]
