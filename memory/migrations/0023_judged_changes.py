"""What a judge says of a link, which facts it has seen, and which tags are only labels."""

import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

CASCADES = [
    f"ALTER TABLE hindsight_possible_change ADD CONSTRAINT hindsight_possible_change_{column}_cascade "
    f"FOREIGN KEY ({column}) REFERENCES hindsight_unit (id) ON DELETE CASCADE"
    for column in ("old_id", "new_id")
]

OWNERS = """
-- The tags that say whose a fact is: all but its labels.
CREATE FUNCTION hindsight_owner(unit hindsight_unit) RETURNS varchar[] LANGUAGE sql STABLE AS $$
    SELECT ARRAY(
        SELECT DISTINCT tag COLLATE "C" FROM unnest(unit.tags) tag, hindsight_bank bank
        WHERE bank.id = unit.bank_id AND tag <> ALL(unit.label_tags) AND NOT tag ^@ ANY(bank.label_prefixes)
        ORDER BY 1
    )
$$;

-- Other prefixes make other owners. What joins two owners goes, and the facts are judged again.
CREATE FUNCTION hindsight_labels_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM hindsight_supersession s USING hindsight_unit o, hindsight_unit n
    WHERE o.bank_id = NEW.id AND o.id = s.old_id AND n.id = s.new_id AND s.undone_at IS NULL
        AND hindsight_owner(o) <> hindsight_owner(n);
    DELETE FROM hindsight_possible_change s USING hindsight_unit o WHERE o.bank_id = NEW.id AND o.id = s.old_id;
    UPDATE hindsight_unit SET judged = false WHERE bank_id = NEW.id AND judged;
    RETURN NULL;
END $$;
CREATE TRIGGER hindsight_labels_changed AFTER UPDATE ON hindsight_bank FOR EACH ROW
    WHEN (OLD.label_prefixes <> NEW.label_prefixes) EXECUTE FUNCTION hindsight_labels_changed();
"""
UNDO = "DROP FUNCTION hindsight_labels_changed, hindsight_owner CASCADE"


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_memory", "0022_decimal_commas"),
    ]

    operations = [
        migrations.CreateModel(
            name="PossibleChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("confidence", models.FloatField()),
            ],
            options={
                "db_table": "hindsight_possible_change",
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="bank",
            name="label_prefixes",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(max_length=256),
                blank=True,
                db_default=[],
                default=list,
                help_text='Tags that start with one of these, such as "chat:", do not say whose a fact is. '
                "A fact may replace one that differs only in them.",
                size=None,
            ),
        ),
        migrations.AddField(
            model_name="memoryunit",
            name="judged",
            field=models.BooleanField(
                db_default=False,
                default=False,
                editable=False,
                help_text="It was compared with the facts near it.",
            ),
        ),
        migrations.AddField(
            model_name="supersession",
            name="confidence",
            field=models.FloatField(blank=True, help_text="A judge's, from 0 to 1.", null=True),
        ),
        migrations.AddField(
            model_name="supersession",
            name="end",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="supersession",
            name="start",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="supersession",
            name="takes_back",
            field=models.BooleanField(
                db_default=False, default=False, help_text="No new value takes its place."
            ),
        ),
        migrations.AddIndex(
            model_name="memoryunit",
            index=models.Index(
                condition=models.Q(
                    ("consolidated_at__isnull", False), ("invalidated_at", None), ("judged", False)
                ),
                fields=["bank", "created_at"],
                name="hindsight_unit_unjudged",
            ),
        ),
        migrations.AddField(
            model_name="possiblechange",
            name="new",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="hindsight_memory.memoryunit",
            ),
        ),
        migrations.AddField(
            model_name="possiblechange",
            name="old",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="hindsight_memory.memoryunit",
            ),
        ),
        migrations.AddConstraint(
            model_name="possiblechange",
            constraint=models.UniqueConstraint(fields=("old", "new"), name="hindsight_possible_change_once"),
        ),
        migrations.RunSQL([*CASCADES, OWNERS], UNDO),
    ]
