"""Keys, links between a fact and its successor, and the rules that keep the links true."""

import django.db.models.deletion
import django.db.models.functions.datetime
from django.db import migrations, models

CASCADES = [
    f"ALTER TABLE hindsight_supersession ADD CONSTRAINT hindsight_supersession_{column}_cascade "
    f"FOREIGN KEY ({column}) REFERENCES hindsight_unit (id) ON DELETE CASCADE"
    for column in ("old_id", "new_id")
]

KEYS = """
-- Link each fact of a key to the first fact of the next item, from the item before `since` on.
CREATE FUNCTION hindsight_link_key(bank varchar, name varchar, scope varchar[], since timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    olds uuid[];
    news uuid[];
BEGIN
    PERFORM FROM hindsight_bank WHERE id = bank FOR NO KEY UPDATE;
    IF NOT FOUND THEN RETURN; END IF;
    since := coalesce((
        SELECT mentioned_at FROM hindsight_unit
        WHERE bank_id = bank AND key = name AND key <> '' AND hindsight_tag_set(tags) = scope
            AND invalidated_at IS NULL AND mentioned_at < since
        ORDER BY mentioned_at DESC LIMIT 1
    ), since);
    WITH items AS (
        SELECT array_agg(id ORDER BY position, created_at) AS facts, mentioned_at, min(created_at) AS created_at
        FROM hindsight_unit u
        WHERE bank_id = bank AND key = name AND key <> '' AND hindsight_tag_set(tags) = scope
            AND invalidated_at IS NULL AND mentioned_at >= since
        GROUP BY mentioned_at, coalesce((
            SELECT id FROM hindsight_passage p
            WHERE p.document_id = u.document_id AND p.position <= u.position AND starts_item
            ORDER BY p.position DESC LIMIT 1
        ), u.id)
    ), links AS (
        SELECT unnest(facts) AS old_id, successor
        FROM (SELECT facts, lead(facts[1]) OVER (ORDER BY mentioned_at, created_at) AS successor FROM items) ordered
    )
    SELECT array_agg(old_id), array_agg(successor) INTO olds, news FROM links;
    DELETE FROM hindsight_supersession WHERE id = ANY(ARRAY(
        SELECT s.id FROM unnest(olds, news) AS due (old_id, new_id),
            LATERAL (SELECT * FROM hindsight_supersession WHERE old_id = due.old_id OFFSET 0) s
        WHERE decided_by = 'key' AND undone_at IS NULL AND s.new_id IS DISTINCT FROM due.new_id
    ));
    INSERT INTO hindsight_supersession (old_id, new_id, decided_by)
    SELECT old_id, new_id, 'key' FROM unnest(olds, news) AS due (old_id, new_id) WHERE new_id IS NOT NULL
    ON CONFLICT DO NOTHING;
END $$;

CREATE FUNCTION hindsight_keys_came_or_went() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM hindsight_link_key(bank_id, key, hindsight_tag_set(tags), min(mentioned_at))
    FROM units WHERE key <> '' GROUP BY bank_id, key, hindsight_tag_set(tags) ORDER BY bank_id;
    RETURN NULL;
END $$;
CREATE TRIGGER hindsight_keys_added AFTER INSERT ON hindsight_unit REFERENCING NEW TABLE AS units
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_keys_came_or_went();
CREATE TRIGGER hindsight_keys_removed AFTER DELETE ON hindsight_unit REFERENCING OLD TABLE AS units
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_keys_came_or_went();
"""

EDITS = """
CREATE FUNCTION hindsight_unlink_edited() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    edited uuid[] := ARRAY(SELECT id FROM (
        SELECT id, bank_id, text, tags, key, mentioned_at, invalidated_at FROM new_units
        EXCEPT SELECT id, bank_id, text, tags, key, mentioned_at, invalidated_at FROM old_units
    ) changed);
BEGIN
    IF cardinality(edited) = 0 THEN RETURN NULL; END IF;
    DELETE FROM hindsight_supersession WHERE undone_at IS NULL AND (old_id = ANY(edited) OR new_id = ANY(edited));
    PERFORM hindsight_link_key(bank_id, key, hindsight_tag_set(tags), min(mentioned_at))
    FROM (SELECT * FROM old_units UNION ALL SELECT * FROM new_units) sides
    WHERE key <> '' AND (id IN (SELECT unnest(edited))) IS TRUE
    GROUP BY bank_id, key, hindsight_tag_set(tags) ORDER BY bank_id;
    RETURN NULL;
END $$;
CREATE TRIGGER hindsight_updated_links AFTER UPDATE ON hindsight_unit
    REFERENCING OLD TABLE AS old_units NEW TABLE AS new_units
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_unlink_edited();
"""

LINKS = """
-- A link changes what holds now, so mental models go stale. A new one is news, unless a person made it: that
-- is a correction. When one ends, the observations further down the chain are withdrawn, since their history
-- quotes the old fact, and that fact is consolidated again.
CREATE FUNCTION hindsight_links_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM links) THEN RETURN NULL; END IF;
    PERFORM hindsight_bump(ARRAY(
        SELECT DISTINCT (bank_id, tags, fact_type, kind, 0)::hindsight_change
        FROM hindsight_unit, (
            SELECT CASE WHEN TG_OP = 'INSERT' AND bool_and(decided_by <> 'person') THEN 'added' ELSE 'edited' END
            FROM links
        ) change (kind)
        WHERE id = ANY(ARRAY(SELECT old_id FROM links))
    ));
    IF TG_OP = 'INSERT' THEN RETURN NULL; END IF;
    DELETE FROM hindsight_observation_source WHERE fact_id = ANY(ARRAY(
        WITH RECURSIVE later (id) AS (
            SELECT new_id FROM links WHERE undone_at IS NULL
            UNION SELECT new_id FROM later, LATERAL (
                SELECT new_id FROM hindsight_supersession WHERE old_id = later.id AND undone_at IS NULL OFFSET 0
            ) next
        ) SELECT id FROM later
    ));
    UPDATE hindsight_unit u SET consolidated_at = NULL
    WHERE id = ANY(ARRAY(SELECT old_id FROM links WHERE undone_at IS NULL)) AND consolidated_at IS NOT NULL
        AND EXISTS (SELECT FROM hindsight_bank WHERE id = u.bank_id);
    RETURN NULL;
END $$;
CREATE TRIGGER hindsight_added AFTER INSERT ON hindsight_supersession REFERENCING NEW TABLE AS links
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_links_changed();
CREATE TRIGGER hindsight_updated AFTER UPDATE ON hindsight_supersession REFERENCING OLD TABLE AS links
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_links_changed();
CREATE TRIGGER hindsight_removed AFTER DELETE ON hindsight_supersession REFERENCING OLD TABLE AS links
    FOR EACH STATEMENT EXECUTE FUNCTION hindsight_links_changed();
"""


def withdrawal(condition: str) -> str:
    return f"""
        CREATE OR REPLACE TRIGGER hindsight_removed AFTER DELETE ON hindsight_observation_source
        REFERENCING OLD TABLE AS links FOR EACH STATEMENT {condition} EXECUTE FUNCTION hindsight_sources_removed();
    """


# Consolidation sets this while it moves replaced facts from an observation's proof to its history.
UNLESS_RETIRING = "WHEN (current_setting('hindsight.retiring', true) IS DISTINCT FROM 'on')"
UNDO = """
DROP FUNCTION hindsight_links_changed, hindsight_unlink_edited, hindsight_keys_came_or_went, hindsight_link_key CASCADE;
"""


class Migration(migrations.Migration):
    dependencies = [("hindsight_memory", "0010_followed_rows")]

    operations = [
        migrations.CreateModel(
            name="Supersession",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "decided_by",
                    models.CharField(
                        choices=[
                            ("key", "a key"),
                            ("person", "a person"),
                            ("llm", "the LLM"),
                            ("model", "the local model"),
                        ],
                        max_length=8,
                    ),
                ),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("undone_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "db_table": "hindsight_supersession",
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="memoryunit",
            name="key",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="A later fact with this key and these tags replaces it.",
                max_length=256,
            ),
        ),
        migrations.AddIndex(
            model_name="memoryunit",
            index=models.Index(
                condition=models.Q(("key", ""), _negated=True),
                fields=["bank", "key", "mentioned_at"],
                name="hindsight_unit_key",
            ),
        ),
        migrations.AddField(
            model_name="supersession",
            name="new",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="predecessor_links",
                to="hindsight_memory.memoryunit",
            ),
        ),
        migrations.AddField(
            model_name="supersession",
            name="old",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="successor_links",
                to="hindsight_memory.memoryunit",
            ),
        ),
        migrations.AddConstraint(
            model_name="supersession",
            constraint=models.UniqueConstraint(fields=("old", "new"), name="hindsight_supersession_once"),
        ),
        migrations.AddConstraint(
            model_name="supersession",
            constraint=models.CheckConstraint(
                condition=models.Q(("old", models.F("new")), _negated=True),
                name="hindsight_supersession_of_another",
            ),
        ),
        migrations.RunSQL(
            [*CASCADES, KEYS, EDITS, LINKS, withdrawal(UNLESS_RETIRING)], [withdrawal(""), UNDO]
        ),
    ]
