from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("hindsight_memory", "0011_supersession"),
    ]

    operations = [
        migrations.AddField(
            model_name="embeddingspace",
            name="switched_at",
            field=models.DateTimeField(
                help_text="When `hindsight_reembed` made it the active one.", null=True
            ),
        ),
        migrations.AddIndex(
            model_name="asyncoperation",
            index=models.Index(
                condition=models.Q(("status__in", ["pending", "processing"]), ("lock_key", "retain:large")),
                fields=["bank", "created_at"],
                name="hindsight_operation_large",
            ),
        ),
    ]
