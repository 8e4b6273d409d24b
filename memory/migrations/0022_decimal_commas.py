from django.db import migrations


class Migration(migrations.Migration):
    """The workers index again the units whose fingerprint may have taken a decimal comma for a grouping one."""

    dependencies = [("hindsight_memory", "0021_space_reading")]

    operations = [
        migrations.RunSQL(
            "UPDATE hindsight_unit SET indexed = false WHERE indexed AND text ~ '[0-9],[0-9]{3}'",
            migrations.RunSQL.noop,
        ),
    ]
