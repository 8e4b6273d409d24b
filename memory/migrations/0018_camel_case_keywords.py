from django.db import migrations


class Migration(migrations.Migration):
    """The workers index again the units that hold a camelCase name. Until then their old keywords serve."""

    dependencies = [("hindsight_memory", "0017_passage_strategy")]

    operations = [
        migrations.RunSQL(
            "UPDATE hindsight_unit SET indexed = false"
            " WHERE indexed AND text || ' ' || context ~ '[a-z][A-Z]|[A-Z0-9][A-Z][a-z]{2}'",
            migrations.RunSQL.noop,
        ),
    ]
